import { expect, test } from 'vitest'
import { GridLines } from './grid-lines'

const row = (id) => ({ id, cells: [1] })
const GROUPS = [
  { label: 'a b', rows: [row('x')], ids: ['x', 'y'] },
  { label: 'c', rows: [], ids: ['y', 'z'] },
]

test('a heading takes a line, a folded group no more, and each line is found by its key', () => {
  const keysOf = (groups, folded) => {
    const lines = new GridLines(groups, folded)
    const keys = lines.slice(0, 100).map(({ key }) => key)
    expect(keys.map((key) => lines.indexOf(key))).toEqual([...keys.keys()])
    return keys
  }
  expect(keysOf(GROUPS, [])).toEqual(['a b', 'x a b', 'y a b', 'c', 'y c', 'z c'])
  expect(keysOf(GROUPS, ['a b'])).toEqual(['a b', 'c', 'y c', 'z c'])
  expect(keysOf([{ label: null, rows: [row('x'), row('y')] }], [])).toEqual(['x null', 'y null'])
  expect(new GridLines(GROUPS, ['a b']).indexOf('x a b')).toBe(-1)
})

test('a row that was not sent has its id and no cells', () => {
  const [heading, sent, unsent] = new GridLines(GROUPS, []).slice(0, 3)
  expect([heading.ids, sent.row, unsent.row]).toEqual([
    ['x', 'y'],
    row('x'),
    { id: 'y', cells: [] },
  ])
})
