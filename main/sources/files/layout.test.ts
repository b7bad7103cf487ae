import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { zipSync } from 'fflate'
import { describe, expect, onTestFinished, test } from 'vitest'
import { range, stepLines, Workspace } from '../../testing/workspace'

const FIXTURES = join(__dirname, '../../formats/fixtures')
const eventsIn = (folder) =>
  readFileSync(join(FIXTURES, folder, readdirSync(join(FIXTURES, folder))[0]))

function folderOf(files) {
  const workspace = new Workspace()
  for (const [name, contents] of Object.entries(files)) {
    workspace.write(
      `root/${name}`,
      typeof contents === 'string' || Buffer.isBuffer(contents)
        ? contents
        : JSON.stringify(contents),
    )
  }
  return { workspace, runs: () => workspace.addAll(workspace.path('root')) }
}

const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')

test('a folder gives the runs under it, and nothing else', async () => {
  const { workspace, runs } = folderOf({
    'jobs/slurm-1.out': stepLines(1, 3),
    'jobs/slurm-1.err':
      'slurmstepd: error: *** JOB 1 ON n CANCELLED AT 2030-01-01T00:00:00 DUE TO TIME LIMIT ***\n',
    'jobs/slurm-2.out': stepLines(1, 4),
    'lightning_logs/version_0/metrics.csv': 'step,loss\n1,2\n',
    'lightning_logs/version_0/hparams.yaml': 'lr: 0.1\noptim:\n  name: adam\n',
    'lightning_logs/version_0/checkpoints/checkpoint-1/trainer_state.json': {
      log_history: [{ step: 1, loss: 1 }],
    },
    'wandb/run-1-abc/files/output.log': stepLines(1, 5),
    'wandb/run-1-abc/files/config.yaml':
      '_wandb:\n  value:\n    cli: 1\nseed:\n  desc: null\n  value: 7\n',
    'wandb/run-1-abc/logs/debug.log': stepLines(1, 2),
    'data/reviews.csv': 'id,score,text\n1,5,good\n',
    'notes.txt': 'Try a smaller batch.\n',
    'node_modules/x/train.log': stepLines(1, 2),
  })
  symlinkSync('run-1-abc', workspace.path('root/wandb/latest-run'), 'dir')
  symlinkSync('..', workspace.path('root/jobs/up'), 'dir')
  expect(
    (await runs()).map(({ name, step, ending, settings }) => [name, step, ending, settings]),
  ).toEqual([
    ['slurm-1', 3, 'time_limit', {}],
    ['slurm-2', 4, 'unknown', {}],
    ['lightning_logs/version_0', 1, 'unknown', { lr: 0.1, 'optim.name': 'adam' }],
    ['run-1-abc/files', 5, 'unknown', { seed: 7 }],
  ])
})

test('a metric that three files carry shows once, from the most precise', async () => {
  const { workspace, runs } = folderOf({
    'train.log': readFileSync(join(FIXTURES, 'hf-trainer.piped.log')),
  })
  cpSync(join(FIXTURES, 'hf-trainer'), workspace.path('root'), { recursive: true })
  const [run, ...others] = await runs()
  expect(others).toEqual([])
  expect(run.series.filter(({ role }) => role === 'train_loss')).toMatchObject([
    { count: 12, first: 0.6944635391235352 },
  ])
  expect(run).toMatchObject({ state: 'succeeded', step: 60, totalSteps: 60, attempts: 1 })
})

test('the newer tail of a less precise file is shown too', async () => {
  const { runs } = folderOf({
    'metrics.csv': 'step,loss\n1,0.123456\n2,0.234567\n',
    'train.log': stepLines(1, 3, () => 0.2),
  })
  expect((await runs())[0].points('loss')).toEqual([
    [1, 0.123456],
    [2, 0.234567],
    [3, 0.2],
  ])
})

test('train and validation folders are one run', async () => {
  const events = eventsIn('summarywriter-nan-resume')
  const { runs } = folderOf({
    'train/events.out.tfevents.1.a': events,
    'validation/events.out.tfevents.1.a': eventsIn('hf-trainer/tensorboard'),
  })
  expect((await runs()).map(({ files }) => files.length)).toEqual([2])
})

test("a trainer's folder is read from its newest checkpoint until it has a state of its own", async () => {
  const state = (last) => ({ log_history: range(1, last).map((step) => ({ step, loss: 1 })) })
  const { workspace, runs } = folderOf({
    'checkpoint-9/trainer_state.json': state(9),
    'checkpoint-10/trainer_state.json': state(10),
  })
  expect(await runs()).toMatchObject([{ step: 10 }])
  workspace.write('root/checkpoint-20/trainer_state.json', JSON.stringify(state(20)))
  workspace.restart()
  expect(await runs()).toMatchObject([{ step: 20, attempts: 1, series: [{ count: 20 }] }])
})

test('a file reached by two routes is one run', async () => {
  const { workspace, runs } = folderOf({
    'metrics.csv': 'step,acc\n1,0.5\n',
    'train.log': stepLines(1, 3),
  })
  symlinkSync(workspace.path('root/train.log'), workspace.path('link.log'))
  await workspace.add(workspace.path('link.log'))
  await workspace.add(workspace.path('root/metrics.csv'))
  expect(await runs()).toMatchObject([{ keys: ['acc', 'loss'] }])
  expect(workspace.ask('runs.list').runs).toHaveLength(1)
  expect((await workspace.add(workspace.path('root/train.log'))).series[0].count).toBe(3)
})

test('a removed run keeps its files, and does not come back from its watched folder', async () => {
  const { workspace, runs } = folderOf({ 'a.log': stepLines(1, 2), 'b.log': stepLines(1, 2) })
  await runs()
  await workspace.ask('runs.remove', { run: 'a' })
  workspace.write('root/c.log', stepLines(1, 2))
  await workspace.monitor.keepFollowing()
  await expect
    .poll(() => workspace.ask('runs.list').runs.map(({ name }) => name))
    .toEqual(['c', 'b'])
  expect(existsSync(workspace.path('root/a.log'))).toBe(true)
})

describe('dragonfarm', () => {
  const files = (status) => ({
    'config.json': { schema_version: 1, stage: 'prefer', train: { epochs: 2, max_steps: null } },
    'status.json': { total_steps: 20, ...status },
    'progress.jsonl': jsonLines([
      { step: 5, epoch: 0.5, loss: 0.61234, elapsed_s: 3, eta_s: 9 },
      { step: 10, epoch: 1, loss: 0.51234, elapsed_s: 6 },
    ]),
    'log.txt': '[dragonfarm] step 5 loss 0.61\n[dragonfarm] step 10 loss 0.51\n',
  })

  test('its results come from its status, also out of a zip', async () => {
    const { workspace } = folderOf({})
    const finished = files({
      state: 'succeeded',
      perplexity: 3.5,
      pref_accuracy: 0.75,
      reward_margin: 0.25,
      reward_mean: 1.5,
    })
    const entries = Object.entries(finished).map(([name, contents]) => [
      `run/${name}`,
      Buffer.from(typeof contents === 'string' ? contents : JSON.stringify(contents)),
    ])
    const zip = workspace.write(
      'dragonfarm-results-x.zip',
      zipSync({ ...Object.fromEntries(entries), '../escape.log': Buffer.from('x') }),
    )
    expect(await workspace.addAll(zip)).toMatchObject([
      {
        state: 'succeeded',
        totalSteps: 20,
        settings: { 'train.epochs': 2 },
        series: [{ key: 'loss', count: 2, last: 0.51234 }],
        results: { perplexity: 3.5, pref_accuracy: 0.75, reward_margin: 0.25, reward_mean: 1.5 },
      },
    ])
  })

  test('a bundled run waits for a cloud GPU', async () => {
    const { runs } = folderOf({
      'config.json': { schema_version: 1 },
      'status.json': { state: 'bundled' },
    })
    expect(await runs()).toMatchObject([
      { state: 'queued', phase: { text: 'Waiting for a cloud GPU' } },
    ])
  })

  test('stop writes the request, and kills only when the time is up', async () => {
    const trainer = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'])
    onTestFinished(() => void trainer.kill())
    const { workspace, runs } = folderOf(files({ state: 'running', pid: trainer.pid }))
    expect(await runs()).toMatchObject([{ state: 'running', ending: null, canStop: true }])
    await workspace.ask('runs.stop', { run: 'last', graceSeconds: 600 })
    expect(readFileSync(workspace.path('root/cancel.request'), 'utf8')).toMatch(/^\d{4}-.*Z\n/)
    expect(await runs()).toMatchObject([{ state: 'running', stopping: true }])
    const [[, signal]] = await Promise.all([
      once(trainer, 'exit'),
      workspace.ask('runs.stop', { run: 'last', graceSeconds: 0 }),
    ])
    expect(signal).toBe(process.platform === 'win32' ? null : 'SIGKILL')
    expect((await runs())[0].state).toBe('cancelled')
  })

  test('a run whose process is gone has failed, whatever its status says', async () => {
    const trainer = spawn(process.execPath, ['-e', ''])
    await once(trainer, 'exit')
    expect(await folderOf(files({ state: 'running', pid: trainer.pid })).runs()).toMatchObject([
      { state: 'failed' },
    ])
  })
})

test('VideoModelStudio calls a run completed that printed an error', async () => {
  const log = [
    'Training steps:  10%|█   | 1/10 [00:14<02:06, 14.08s/it, grad_norm=0.01, step_loss=0.5, lr=3e-7]',
    'Error during training: no frames left',
    'Training completed successfully',
  ]
    .map((line) => `[2030-01-02 03:04:05] ${line}\n`)
    .join('')
  const { runs } = folderOf({
    'output/training.log': log,
    'output/last_session.log': log,
    'output/status.json': { status: 'completed' },
  })
  expect(await runs()).toMatchObject([
    {
      state: 'failed',
      cause: 'Error during training: no frames left',
      keys: ['grad_norm', 'lr', 'step_loss'],
    },
  ])
})

test("trainmeter's events are read, with times that count from the first", async () => {
  const metric = (t, step, value) => ({ kind: 'metric', t, d: { key: 'loss', value, step } })
  const events = [
    { kind: 'header', t: 500 },
    metric(501, 1, 3),
    metric(502.5, 2, 2),
    metric(503, 3, true),
    { kind: 'exit', t: 504, d: { code: 0 } },
  ]
  const [run] = await folderOf({
    '.trainmeter/runs/20300101T000000Z-a/events.jsonl': jsonLines(events),
  }).runs()
  expect([run.state, run.points('loss', 'time')]).toEqual([
    'succeeded',
    [
      [1, 3],
      [2.5, 2],
    ],
  ])
})
