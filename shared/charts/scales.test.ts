import { expect, test } from 'vitest'
import { tickFormat } from './axis-words'
import { yScale } from './scales'

const healthy = Array.from(
  { length: 200 },
  (_, step) => 2 + 1 / (1 + step / 20) + Math.sin(step) / 20,
)
const top = (curves, ignoresOutliers = true) =>
  yScale(curves, 5, { isLog: false, ignoresOutliers }).domain[1]

test('one wild value does not flatten a curve, unless outliers are asked for', () => {
  expect(top([[...healthy, 1e6]])).toBeLessThan(4)
  expect(top([[...healthy, 1e6]], false)).toBeGreaterThan(1e6)
})

test('nor does a run that diverges for its last third', () => {
  expect(
    top([[...healthy, ...Array.from({ length: 100 }, (_, step) => 1e4 * 2 ** step)]]),
  ).toBeLessThan(4)
})

test('a healthy curve, a schedule and a few evaluations are shown whole', () => {
  expect(top([healthy])).toBeGreaterThan(3)
  expect(
    top([Array.from({ length: 100 }, (_, step) => 0.1 ** Math.floor(step / 20))]),
  ).toBeGreaterThan(1)
  expect(top([Array.from({ length: 100 }, (_, step) => 0.8 ** step)])).toBeGreaterThan(1)
  expect(top([healthy, [9, 3]])).toBeGreaterThan(9)
})

test('a log scale leaves out what it cannot show', () => {
  expect(yScale([[0, -1, 0.01, 1]], 5, { isLog: true, ignoresOutliers: true }).ticks).toEqual([
    0.01, 0.03, 0.1, 0.3, 1,
  ])
})

test('ticks stay apart at any zoom', () => {
  for (const [ticks, labels] of [
    [[0, 5000, 10_000], '0 5k 10k'],
    [[700_000, 700_002], '700,000 700,002'],
    [[2.00001, 2.00002], '2.00001 2.00002'],
  ]) {
    expect(ticks.map(tickFormat(ticks)).join(' ')).toBe(labels)
  }
})
