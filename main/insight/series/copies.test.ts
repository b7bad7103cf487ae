import { expect, test } from 'vitest'
import { beginJob, csv, eventFileOf, events, lossOf } from '../../testing/jobs'
import { range, Workspace } from '../../testing/workspace'

const RANKS = ['loss', 'loss (mean of ranks)', 'loss (rank 1)']

test.each([
  ['a folder each', (rank) => `exp/rank${rank}/events.out.tfevents.1.a.1.0`, events],
  ['one folder', (rank) => `exp/events.out.tfevents.1700000000.a.${rank + 9}.0`, events],
  ['a table each', (rank) => `exp/exp_rank_${rank}.csv`, csv],
])('ranks with %s are one attempt of one run, with a mean', async (_how, pathOf, contents) => {
  const workspace = new Workspace()
  for (const rank of [0, 1])
    workspace.write(
      pathOf(rank),
      contents(1, 4, (step) => step + rank * 10),
    )
  const [run, ...others] = await workspace.addAll(workspace.path('exp'))
  expect([run.name, run.attempts, run.keys, others]).toEqual(['exp', 1, RANKS, []])
  expect(run.points(RANKS[1])).toEqual(range(1, 4).map((step) => [step, step + 5]))
})

test("a launched job's ranks are its own, and those with the same values are shown once", async () => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job')
  for (const rank of [0, 1])
    workspace.write(`work/runs/rank${rank}/${eventFileOf(1000)}`, events(1, 5))
  expect([(await job.end()).keys, workspace.ask('runs.list').runs.length]).toEqual([['loss'], 1])
})

test("a sweep over a LoRA's rank is no job's ranks", async () => {
  const workspace = new Workspace()
  for (const rank of [1, 2, 4])
    workspace.write(`exp/rank${rank}/metrics.csv`, csv(1, 5, lossOf(rank)))
  expect(await workspace.addAll(workspace.path('exp'))).toHaveLength(3)
})

test("a bar's frames fill no gaps in a logger's curve", async () => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job', { open: ['metrics.csv'] })
  workspace.write('work/metrics.csv', 'step,loss\n5,0.912345\n10,0.812345\n')
  const frame = (step) =>
    `\r${step}0%|##  | ${step}/10 [00:01<00:01, 2.00it/s, loss=0.${99 - step}]`
  const run = await job.end(`${[2, 7, 8].map(frame).join('')}\n`)
  expect(run.points('loss')).toEqual([
    [5, 0.912345],
    [10, 0.812345],
  ])
})

test('a metric that is printed under another name is shown once', async () => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job', { open: ['metrics.csv'] })
  workspace.write('work/metrics.csv', csv(1, 9).replace('loss', 'rmse'))
  const run = await job.end(
    [1, 5, 9].map((step) => `step ${step} loss ${lossOf(1)(step).toFixed(5)}\n`).join(''),
  )
  expect(run.headline).toMatchObject([{ key: 'rmse', role: 'train_loss', count: 9 }])
  expect(run.series.find(({ key }) => key === 'loss').hiddenAs).toBe('duplicate')
})

test('a fresh start after a closing evaluation replaces nothing', async () => {
  const workspace = new Workspace()
  const training = (steps, scale) =>
    Buffer.concat(steps.map((step) => events(step, step, lossOf(scale))))
  workspace.write('out/events.out.tfevents.1.a.1.0', training([5, 10, 15], 1))
  workspace.write('out/events.out.tfevents.2.a.1.1', events(15, 15, lossOf(2), 'eval/loss'))
  workspace.write('out/events.out.tfevents.3.a.2.0', training([5, 10], 3))
  expect((await workspace.add(workspace.path('out'))).points('loss')).toHaveLength(5)
})
