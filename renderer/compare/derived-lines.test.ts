import { expect, test } from 'vitest'
import { differences, linesOfContenders } from './derived-lines'

function line(run, x, y) {
  const means = { x, y, count: x.map(() => 1) }
  return { run, key: 'loss', traces: [{ superseded: false, x, y, means, nonFinite: [] }] }
}

test('seeds become a mean with a band, as far as all of them reach', () => {
  const seeds = [
    line('a', [1, 2, 3], [2, 1, 0]),
    line('b', [1, 2], [4, 1]),
    line('c', [0, 2], [11, 1]),
  ]
  const [group] = linesOfContenders(seeds, [
    { name: 'g', runs: seeds.map(({ run }) => ({ id: run })) },
  ])
  expect(group).toMatchObject({
    label: 'g (n=3)',
    traces: [{ x: [1, 2], y: [4, 1] }],
    band: { low: [2, 1], high: [6, 1] },
  })
})

test('a difference is taken against the baseline between its points', () => {
  const [zero, gap] = differences([line('a', [0, 10], [0, 10]), line('b', [5, 10, 15], [7, 7, 7])])
  expect([zero.traces[0].y, gap.traces[0].x, gap.traces[0].y]).toEqual([
    [0, 0],
    [5, 10],
    [2, -3],
  ])
})

test('the mean goes on without a seed that became NaN', () => {
  const broken = line('a', [1, 1.2, 1.5, 2], [9, 8, 7, 6])
  broken.traces[0].nonFinite = [{ x: 3, value: 'NaN' }]
  const seeds = [broken, line('b', [1, 2, 3], [5, 2, 1]), line('c', [1, 2, 3], [7, 4, 3])]
  const [group] = linesOfContenders(seeds, [
    { name: 'g', runs: seeds.map(({ run }) => ({ id: run })) },
  ])
  expect(group).toMatchObject({
    label: 'g (n=3, 1 NaN)',
    traces: [{ x: [1, 2, 3], y: [7, 4, 2], nonFinite: [] }],
  })
})
