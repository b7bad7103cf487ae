import fc from 'fast-check'
import { expect, test } from 'vitest'
import { range, read, stepLines, Workspace } from '../../testing/workspace'
import { thinPoints } from './curves'

async function curvesOf(log) {
  const workspace = new Workspace()
  const { id } = await workspace.add(workspace.write('a.log', log))
  return (options) =>
    workspace.ask('series.curves', {
      curves: [{ run: id, key: 'loss' }],
      axis: 'step',
      range: null,
      columns: 50,
      ...options,
    })[0]
}

test('at any zoom, a chart has the highest and the lowest point of its range, and the mean of all', async () => {
  const loss = (step) => Number((Math.sin(step * 12.9898) * (step % 997)).toFixed(3))
  const curve = await curvesOf(stepLines(1, 60_000, loss))
  const property = fc.property(
    fc.integer({ min: 1, max: 59_000 }),
    fc.integer({ min: 1, max: 60_000 }),
    (from, length) => {
      const to = Math.min(60_000, from + length)
      const [{ x, y, means }] = curve({ range: [from, to] }).traces
      const shown = y.filter((_, index) => x[index] >= from && x[index] <= to)
      const all = range(from, to).map(loss)
      expect([Math.min(...shown), Math.max(...shown)]).toEqual([Math.min(...all), Math.max(...all)])
      expect(x.length).toBeLessThanOrEqual(4 * 50 + 2)
      expect(x).toEqual(x.toSorted((a, b) => a - b))
      expect(means.y.reduce((sum, mean, index) => sum + mean * means.count[index], 0)).toBeCloseTo(
        all.reduce((sum, value) => sum + value),
        4,
      )
    },
  )
  fc.assert(property, { seed: 4, numRuns: 40 })
})

test('a NaN in a long curve is marked', async () => {
  const curve = await curvesOf(stepLines(1, 60_000, (step) => (step === 31_234 ? 'nan' : 1)))
  expect(curve().traces[0].nonFinite).toMatchObject([{ x: 31_234, value: 'NaN' }])
})

test('a resume supersedes from its step on, and the old points stay for drawing', async () => {
  const log = stepLines(1, 2000, () => 5) + stepLines(1201, 1500, () => 4)
  expect(await read(log)).toMatchObject({
    attempts: 2,
    step: 1500,
    series: [{ count: 1500, last: 4, lastStep: 1500 }],
  })
  const { traces, restarts } = (await curvesOf(log))()
  expect(traces.map(({ superseded, x }) => [superseded, x[0], x.at(-1)])).toEqual([
    [false, 1, 1200],
    [true, 1201, 2000],
    [false, 1201, 1500],
  ])
  expect(restarts).toEqual([{ x: 1200, label: 'resumed at 1,200' }])
})

test('a restart from zero hides nothing', async () => {
  expect(await read(stepLines(1, 20) + stepLines(1, 10, () => 7))).toMatchObject({
    attempts: 2,
    series: [{ count: 30 }],
  })
})

test('a point without a place on an axis is left off it', async () => {
  const run = await read('loss: 3.5\nloss: 2.5\n')
  expect([run.axes, run.points('loss', 'step'), run.points('loss')]).toEqual([
    ['point'],
    [],
    [
      [1, 3.5],
      [2, 2.5],
    ],
  ])
})

test('thinning keeps to its limit, and keeps a spike', () => {
  const points = range(1, 1000).map((step) => [step, step === 613 ? 99 : 1])
  for (const limit of range(1, 30))
    expect(thinPoints(points, limit).length).toBeLessThanOrEqual(limit)
  for (const limit of range(3, 30)) expect(thinPoints(points, limit)).toContainEqual([613, 99])
})
