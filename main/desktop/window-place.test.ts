import { expect, test } from 'vitest'
import { Workspace } from '../testing/workspace'
import { fitToDisplays, loadPlace, savePlace } from './window-place'

const box = (x, y, width, height) => ({ x, y, width, height })
const LAPTOP = box(0, 25, 1280, 775)
const MONITOR = box(-2560, 0, 2560, 1440)

test.each([
  ['the first time', null, [LAPTOP], LAPTOP],
  ['where it was', box(-2000, 100, 1600, 1000), [LAPTOP, MONITOR], box(-2000, 100, 1600, 1000)],
  ['when its display is gone', box(-2000, 100, 1000, 675), [LAPTOP], box(140, 75, 1000, 675)],
  ['when it no longer fits', box(-2000, 100, 1600, 1000), [LAPTOP], LAPTOP],
  ['when only a corner shows', box(1270, 790, 900, 600), [LAPTOP], box(380, 200, 900, 600)],
  ['from across two displays', box(-800, 50, 900, 600), [LAPTOP, MONITOR], box(-900, 50, 900, 600)],
])('the window opens in sight %s', (_, last, displays, expected) => {
  expect(fitToDisplays(last, LAPTOP, displays)).toEqual(expected)
})

test('a place comes back, and a missing or damaged one is no place', () => {
  const workspace = new Workspace()
  const place = { ...MONITOR, isMaximized: true }
  expect(loadPlace(workspace.path('place.json'))).toBeNull()
  savePlace(workspace.path('place.json'), place)
  expect(loadPlace(workspace.path('place.json'))).toEqual(place)
  for (const text of ['{"x":', JSON.stringify({ ...place, width: -1 })])
    expect(loadPlace(workspace.write('place.json', text))).toBeNull()
})
