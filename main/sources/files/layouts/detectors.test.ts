import { rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { copyJob, events } from '../../../testing/jobs'
import { scalar } from '../../../testing/event-files'
import { Workspace } from '../../../testing/workspace'

async function runsOf(name, inside = '') {
  const workspace = new Workspace()
  return workspace.addAll(join(copyJob(workspace, name), inside))
}

const lastOf = (run, key) => run.series.find((one) => one.key === key).last
const bestOf = (run) => run.checkpoints.find(({ best }) => best)

test("Lightning's console log and two loggers are one run, and test() is no attempt", async () => {
  const [run, ...others] = await runsOf('lightning-all-loggers')
  expect(others).toEqual([])
  expect(run).toMatchObject({ state: 'succeeded', attempts: 1, settings: { lr: 0.03, width: 64 } })
  expect(run.series.filter(({ role }) => role === 'eval_loss')).toMatchObject([
    { count: 8, first: 0.3538367748260498, firstStep: 39 },
  ])
  expect(run.checkpoints.map(({ path, step, exists }) => [basename(path), step, exists])).toEqual([
    ['epoch=0-step=40.ckpt', 40, false],
    ['epoch=1-step=80.ckpt', 80, false],
    ['epoch=3-step=160.ckpt', 160, false],
    ['epoch=5-step=240.ckpt', 240, true],
    ['last.ckpt', null, true],
  ])
  expect(bestOf(run).metric.value).toBeCloseTo(0.19786, 5)
})

test("the Trainer's folder takes the console logs of both its attempts", async () => {
  const [run, ...others] = await runsOf('trainer-resume')
  expect(others).toEqual([])
  expect(run).toMatchObject({ state: 'succeeded', attempts: 2, step: 200 })
  expect(run.logs.map(({ name }) => name)).toEqual(['train-1.log', 'train-2.log'])
  expect(run.points('train_loss')).toHaveLength(20)
  // The lowest loss is at step 75, where nothing was saved.
  expect(bestOf(run)).toMatchObject({ step: 50, exists: true, latest: false })
  expect(bestOf(run).metric.value).toBe(new Map(run.points('eval_loss')).get(50))
})

test('a closing evaluate() is a result, and leaves the last point as it was', async () => {
  const workspace = new Workspace()
  const during = [events(1, 20), scalar(10, 'eval/loss', 0.5), scalar(20, 'eval/loss', 0.75)]
  workspace.write('out/events.out.tfevents.1.a.1.0', Buffer.concat(during))
  workspace.write('out/events.out.tfevents.2.a.1.1', scalar(20, 'eval/loss', 0.5))
  const run = await workspace.add(workspace.path('out'))
  expect([run.attempts, run.points('eval/loss').at(-1), run.results]).toEqual([
    1,
    [20, 0.75],
    { 'eval/loss': 0.5 },
  ])
})

describe("Hydra's sweep", () => {
  const LAST_LOSSES = [0.1644, 0.2055, 0.0204, 0.0279]

  test.each(['', 'sweep.log', 'multirun'])('gives its four jobs from "%s"', async (inside) => {
    const runs = await runsOf('hydra-multirun', inside)
    expect(
      runs.map((run) => [
        run.attempts,
        run.settings['optim.lr'],
        run.settings.seed,
        lastOf(run, 'train_loss'),
      ]),
    ).toEqual([
      [1, 0.002, 0, LAST_LOSSES[0]],
      [1, 0.002, 1, LAST_LOSSES[1]],
      [1, 0.02, 0, LAST_LOSSES[2]],
      [1, 0.02, 1, LAST_LOSSES[3]],
    ])
  })

  test('keeps its runs when the log comes first and the folder later', async () => {
    const workspace = new Workspace()
    const folder = copyJob(workspace, 'hydra-multirun')
    const ids = (await workspace.addAll(join(folder, 'sweep.log'))).map(({ id }) => id)
    const runs = await workspace.addAll(folder)
    expect(runs.map(({ id, settings }) => [id, settings['net.width']])).toEqual(
      ids.map((id) => [id, 32]),
    )
    expect(Object.values(await workspace.ask('runs.labels')).sort()).toEqual([
      'lr=0.002 seed=0',
      'lr=0.002 seed=1',
      'lr=0.02 seed=0',
      'lr=0.02 seed=1',
    ])
  })

  test('gives a failure to the job that Hydra names, though it is printed after the last', async () => {
    const workspace = new Workspace()
    const job = (number, lr) =>
      `[2030-01-01 09:00:0${number},000][HYDRA] \t#${number} : lr=${lr}\nstep 1 loss ${lr}\nstep 2 loss 0.1\n`
    const log = `[2030-01-01 09:00:00,000][HYDRA] Launching 2 jobs locally\n${job(0, 9)}${job(1, 2)}Error executing job with overrides: ['lr=9']\nTraceback (most recent call last):\n  File "t.py", line 1, in <module>\nValueError: too high\n`
    const runs = await workspace.addAll(workspace.write('sweep.log', log))
    expect(runs.map(({ cause }) => cause)).toEqual(['ValueError: too high', null])
  })
})

test('add_scalars and add_hparams stay in their run', async () => {
  const runs = await runsOf('add-scalars')
  expect(runs.map(({ keys, settings, attempts }) => [keys, settings.lr, attempts])).toEqual(
    [0.01, 0.05].map((lr) => [['hparam/val_loss', 'loss/train', 'loss/val', 'lr'], lr, 1]),
  )
  expect(runs[0].series.find(({ key }) => key === 'loss/val')).toMatchObject({
    role: 'eval_loss',
    count: 20,
    first: 7.84588098526001,
  })
})

test('a run in a subfolder of another is not taken for add_scalars', async () => {
  const workspace = new Workspace()
  workspace.write('runs/events.out.tfevents.1.a.1.0', events(1, 5))
  workspace.write('runs/wide/events.out.tfevents.2.a.1.1', events(1, 5))
  expect(await workspace.addAll(workspace.path('runs'))).toHaveLength(2)
})

test("DVCLive's keys are its tables' paths", async () => {
  const [run, ...others] = await runsOf('dvclive')
  expect([others, run.keys, run.results]).toEqual([
    [],
    ['train/loss', 'val/acc', 'val/loss'],
    { final_acc: 0.9209535759096612 },
  ])
  expect(run.series.find(({ key }) => key === 'val/loss')).toMatchObject({
    role: 'eval_loss',
    first: 1.2361995327253148,
  })
})

describe('Ray Tune', () => {
  test('has a run for each trial, with each metric once, its state and its best checkpoint', async () => {
    const runs = await runsOf('ray-tune')
    expect(
      runs.map((run) => [run.name, run.state, basename(bestOf(run).path), bestOf(run).step]),
    ).toEqual([
      ['train_5ce27_00000', 'succeeded', 'checkpoint_000007', 8],
      ['train_5ce27_00001', 'succeeded', 'checkpoint_000005', 6],
      ['train_5ce27_00002', 'succeeded', 'checkpoint_000007', 8],
      ['train_5ce27_00003', 'succeeded', 'checkpoint_000002', 3],
    ])
    expect(runs[1].keys).toEqual([
      'time_this_iter_s',
      'time_total_s',
      'train_loss',
      'val_acc',
      'val_loss',
    ])
    expect(runs[1].settings).toEqual({ 'optim.lr': 0.05, width: 16 })
  })

  test("says nothing of a trial's state without the experiment's file", async () => {
    const workspace = new Workspace()
    const folder = copyJob(workspace, 'ray-tune')
    rmSync(join(folder, 'ray_results/digits/experiment_state-2026-12-26_09-18-50.json'))
    expect((await workspace.add(folder)).state).toBe('unknown')
  })
})

test("CatBoost's tables, event files and console log are one run", async () => {
  const [run, ...others] = await runsOf('catboost')
  expect([others, run.state]).toEqual([[], 'succeeded'])
  expect(
    run.series
      .filter(({ key }) => /Logloss/.test(key))
      .map(({ key, role, count, first }) => [key, role, count, first]),
  ).toEqual([
    ['Logloss', 'train_loss', 12, 0.6702064933],
    ['eval/Logloss', 'eval_loss', 12, 0.6752282827],
  ])
})
