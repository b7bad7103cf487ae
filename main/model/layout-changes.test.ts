import { expect, test } from 'vitest'
import { changedLayout, EMPTY_LAYOUT } from './layout-changes'

const save = (id, more = {}) => ({ kind: 'saveChart', chart: { id, metrics: ['loss'] }, ...more })
const after = (...changes) => changes.reduce(changedLayout, EMPTY_LAYOUT)
const outline = ({ sections }) =>
  sections.map(({ name, charts }) => `${name}: ${charts.map(({ id }) => id)}`)
const START = [
  save('a'),
  save('b'),
  { kind: 'saveSection', id: 's', name: 'More' },
  save('c', { section: 's' }),
]

test.each([
  [save('a'), ['My charts: a,b', 'More: c']],
  [save('a', { section: 's' }), ['My charts: b', 'More: c,a']],
  [{ kind: 'moveChart', id: 'c', section: 'own', before: 'b' }, ['My charts: a,c,b', 'More: ']],
  [{ kind: 'moveChart', id: 'a', section: 'own', before: 'a' }, ['My charts: a,b', 'More: c']],
  [{ kind: 'moveSection', id: 's', before: 'own' }, ['More: c', 'My charts: a,b']],
])('%j', (change, expected) => {
  expect(outline(after(...START, change))).toEqual(expected)
})

test('what another window has removed is no error, and loses no chart', () => {
  const gone = [
    { kind: 'removeChart', id: 'a' },
    { kind: 'removeSection', id: 's' },
  ]
  const late = [
    { kind: 'moveChart', id: 'a', section: 'own', before: null },
    save('d', { section: 's' }),
  ]
  expect(outline(after(...START, ...gone, ...late))).toEqual(['My charts: b,d'])
})
