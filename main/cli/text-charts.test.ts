import { expect, test } from 'vitest'
import { names } from './options'
import { dotChart, sparkline } from './text-charts'

function curveOf(values, superseded = false) {
  const points = values.map((value, x) => ({ x, value }))
  const finite = points.filter(({ value }) => Number.isFinite(value))
  const [x, y] = [finite.map((one) => one.x), finite.map((one) => one.value)]
  const nonFinite = points.filter((one) => !finite.includes(one))
  return { traces: [{ superseded, x, y, nonFinite, means: { x, y, count: x.map(() => 1) } }] }
}

test('a sparkline has the mean of each stretch, and shows a NaN', () => {
  expect(sparkline(curveOf([7, 6, 5, 4, 3, 2, 1, 0]), 12)).toBe('█▇▆▅▄▃▂▁')
  expect(sparkline(curveOf([7, 7, 0, 14, 0, 0]), 3)).toBe('██▁')
  expect(sparkline(curveOf([2, 1, NaN]), 12)).toBe('█▁!')
  expect([sparkline(curveOf([1]), 12), sparkline(curveOf([2, 1], true), 12)]).toEqual(['', ''])
})

test('a chart of dots runs from its highest value to its lowest', () => {
  expect(dotChart(curveOf([7, 6, 5, 4, 3, 2, 1, 0]), 'step', 14, 2)).toEqual([
    '       7 ┤⠑⢄  ',
    '       0 ┤  ⠑⢄',
    '          0 step 7',
  ])
})

test('a comma within a formula or quotes parts no names', () => {
  expect(names('lr, ema(loss, 0.9),"a,b"', ['x'])).toEqual(['x', 'lr', 'ema(loss, 0.9)', 'a,b'])
  expect(() => names('a,,b')).toThrow(/commas/)
})
