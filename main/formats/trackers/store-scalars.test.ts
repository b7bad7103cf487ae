import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { writeMlflowRun } from '../../testing/stores'
import { range, Workspace } from '../../testing/workspace'

const line = (ms, step, value = step) => `${1_700_000_000_000 + ms} ${value} ${step}\n`
const lines = (steps, ms = 0) => steps.map((step, at) => line(ms + at, step)).join('')
const stepsOf = (run, key) => run.points(key).map(([step]) => step)

async function read(metrics) {
  const workspace = new Workspace()
  const files = Object.entries(metrics).map(([key, text]) => [`metrics/${key}`, text])
  const folder = writeMlflowRun(workspace.path('mlruns/1'), 'abc', Object.fromEntries(files))
  return { workspace, folder, run: await workspace.add(workspace.path('mlruns')) }
}

test('rows that threads wrote in any order, read in any pieces, are one curve', async () => {
  const steps = range(0, 1299)
  const shuffled = fc.shuffledSubarray(steps, { minLength: steps.length })
  const property = fc.asyncProperty(shuffled, fc.noBias(fc.nat(1299)), async (order, cut) => {
    const all = order.map((step) => line(step, step))
    const { workspace, folder } = await read({ loss: all.slice(0, cut).join('') })
    appendFileSync(join(folder, 'metrics/loss'), all.slice(cut).join(''))
    workspace.restart()
    const run = await workspace.add(workspace.path('mlruns'))
    expect(run.points('loss')).toEqual(steps.map((step) => [step, step]))
    expect(run).toMatchObject({
      attempts: 1,
      step: 1299,
      series: [{ count: 1300, first: 0, last: 1299 }],
    })
  })
  await fc.assert(property, { seed: 1, numRuns: 6 })
})

test.each([
  ['in one batch', [40, 30, 20, 10, 0].map((step) => line(0, step)).join(''), range(0, 40, 10)],
  ['one by one', lines([4, 3, 2, 1, 0]), range(0, 4)],
])('steps that count down %s are one curve', async (_how, loss, expected) => {
  const { run } = await read({ loss })
  expect([run.attempts, stepsOf(run, 'loss'), run.results]).toEqual([1, expected, {}])
})

test('a best value that is logged again at its step is a result, and cuts no curve', async () => {
  const { run } = await read({ loss: lines(range(0, 9)), acc: lines(range(0, 9)) + line(50, 4, 7) })
  expect([run.attempts, stepsOf(run, 'loss'), run.results]).toEqual([1, range(0, 9), { acc: 7 }])
})

test('checkpoints that are evaluated in any order restart nothing', async () => {
  const { run } = await read({ loss: lines(range(0, 9)), 'val/acc': lines([6, 2, 4, 8], 50) })
  expect([run.attempts, stepsOf(run, 'loss'), stepsOf(run, 'val/acc')]).toEqual([
    1,
    range(0, 9),
    [2, 4, 6, 8],
  ])
})

test('a resume after a closing value takes over from its own first step', async () => {
  const loss = lines([...range(1, 9), 0]) + lines(range(6, 12), 5000)
  const { run } = await read({ loss, lr: lines([3, 6, 9]) + line(5000, 6, 0.5) })
  expect([run.attempts, stepsOf(run, 'loss'), run.points('lr')]).toEqual([
    2,
    range(1, 12),
    [
      [3, 3],
      [6, 0.5],
    ],
  ])
})

test('keys that differ by a space are two metrics', async () => {
  const { run } = await read({ loss: lines([1, 2]), 'loss ': lines([5, 6], 10) })
  expect([stepsOf(run, 'loss'), stepsOf(run, 'loss (2)')]).toEqual([
    [1, 2],
    [5, 6],
  ])
})
