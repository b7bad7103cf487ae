import { appendFileSync, readdirSync, statSync, truncateSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { loadSqlite } from '../../catalog/sqlite'
import { beginJob } from '../../testing/jobs'
import { copyStore, writeMlflowRun } from '../../testing/stores'
import { range, Workspace } from '../../testing/workspace'
import { storesInUsualPlaces } from './usual-places'

const LOSS = range(0, 11).map((step) => [step, 1 / (step + 1)])
const byName = (runs) => Object.fromEntries(runs.map((run) => [run.name, run]))
const stateOf = (folder) =>
  readdirSync(folder, { recursive: true }).map(
    (name) => `${name} ${statSync(join(folder, name)).mtimeMs}`,
  )

function opened(path) {
  const database = new (loadSqlite())(path)
  onTestFinished(() => void database.close())
  return database
}

test.each(['mlflow-files', 'mlflow-db'])(
  '%s gives its runs less the deleted one, and stays as it was',
  async (name) => {
    const workspace = new Workspace()
    const folder = copyStore(workspace, name)
    const before = stateOf(folder)
    const { parent, child, failed, ...others } = byName(await workspace.addAll(folder))
    expect(parent).toMatchObject({
      project: 'lab17',
      notes: 'A tiny run.',
      tags: ['team:vision'],
      state: 'succeeded',
      settings: { lr: 0.01, 'model/layers': 2, act: 'relu' },
      media: [
        { key: 'notes/hello.txt', kind: 'text' },
        { key: 'preds.json', kind: 'table' },
        { key: 'val/sample', kind: 'image', count: 3, firstStep: 3, lastStep: 11 },
      ],
    })
    expect([parent.points('loss'), parent.points('shaky')[5], parent.points('val/acc')[8]]).toEqual(
      [LOSS, [5, 'NaN'], [8, 0.5]],
    )
    expect([child.tags, failed.state, others, stateOf(folder)]).toEqual([
      ['parent:parent'],
      'failed',
      {},
      before,
    ])
    expect(
      (await workspace.ask('runs.table', { filter: 'tag:parent:parent' })).groups[0].rows,
    ).toHaveLength(1)
  },
)

describe("MLflow's files", () => {
  const read = async (files, options) => {
    const workspace = new Workspace()
    const folder = writeMlflowRun(workspace.path('mlruns/1'), 'abc', files, options)
    return { workspace, folder, run: await workspace.add(workspace.path('mlruns')) }
  }
  const lines = (steps, time) =>
    steps.map((step, at) => `${1_700_000_000_000 + time + at} ${at + 1} ${step}\n`).join('')

  test('with too many metrics keep the validation loss, and say what is left out', async () => {
    const keys = [...range(1, 5000).map((layer) => `a${layer}`), 'val_loss', 'a/'.repeat(9) + 'z']
    const files = Object.fromEntries(keys.map((key) => [`metrics/${key}`, '']))
    const { run } = await read({ ...files, 'metrics/val_loss': lines([1, 2], 0) })
    expect(run.keys).toEqual(['val_loss'])
    expect(run.warnings).toEqual([
      expect.stringMatching(/Only 5,000 of its 5,001 metrics are read.*more than 8 slashes/),
    ])
  })

  test('of any version: a name in a tag, two or five fields, CRLF, infinities and a broken line', async () => {
    const { run } = await read({
      'tags/mlflow.runName': 'tagged',
      'metrics/loss ':
        '1700000000001 inf 1 train abc123\r\nnonsense\r\n1700000000002 -inf 2 train abc123\r\n',
      'metrics/old': '1500000000 0.5\n',
    })
    expect([run.name, run.points('loss'), run.points('old'), run.warnings]).toEqual([
      'tagged',
      [
        [1, 'Infinity'],
        [2, '-Infinity'],
      ],
      [[0, 0.5]],
      [expect.stringContaining('1 damaged line')],
    ])
  })

  test('a last value without a step is a result, and a curve that starts over is an attempt', async () => {
    const { run: closed } = await read({ 'metrics/acc': lines([0, 1, 2, 0], 0) })
    expect([closed.attempts, closed.results, closed.points('acc').length]).toEqual([
      1,
      { acc: 4 },
      3,
    ])
    const twice = lines([0, 1, 2, 0, 1, 2], 0)
    const { run } = await read({ 'metrics/acc': twice, 'metrics/loss': twice })
    expect([
      run.attempts,
      run.results,
      run.points('acc').length,
      run.points('loss').length,
    ]).toEqual([2, {}, 6, 6])
  })

  test('whose meta.yaml was left empty still give their curves, with a warning', async () => {
    const workspace = new Workspace()
    const files = { 'meta.yaml': '', 'metrics/loss': lines([0, 1], 0), 'params/lr': '0.1' }
    utimesSync(join(writeMlflowRun(workspace.path('mlruns/1'), 'abc', files), 'meta.yaml'), 1, 1)
    expect(await workspace.add(workspace.path('mlruns'))).toMatchObject({
      state: 'unknown',
      keys: ['loss'],
      warnings: [expect.stringContaining('meta.yaml cannot be read')],
    })
  })

  test('grow: half a line waits, and settings and the end come late', async () => {
    const now = Date.now()
    const { workspace, folder, run } = await read(
      { 'metrics/loss': `${now} 2 1\n${now} 1.2` },
      { status: 1, startedAt: now },
    )
    expect([run.state, run.points('loss')]).toEqual(['running', [[1, 2]]])
    appendFileSync(join(folder, 'metrics/loss'), '5 2\n')
    writeMlflowRun(join(folder, '..'), 'abc', { 'params/lr': '0.1' }, { status: 5, startedAt: now })
    workspace.restart()
    const ended = await workspace.add(workspace.path('mlruns'))
    expect([ended.state, ended.settings, ended.points('loss')]).toEqual([
      'cancelled',
      { lr: 0.1 },
      [
        [1, 2],
        [2, 1.25],
      ],
    ])
  })

  test('that are longer than a slice lose no line, and an old run that never ended is not running', async () => {
    const long = lines(range(1, 60_000), 0)
    const { run } = await read({ 'metrics/a': long, 'metrics/b': long }, { status: 1 })
    expect([run.state, run.attempts, run.series.map(({ count }) => count)]).toEqual([
      'unknown',
      1,
      [60_000, 60_000],
    ])
  })
})

test("Trackio's database gives its runs, and no file appears beside it", async () => {
  const workspace = new Workspace()
  const folder = copyStore(workspace, 'trackio')
  const before = stateOf(folder)
  const [first, second] = await workspace.addAll(join(folder, 'lab17.db'))
  expect(first).toMatchObject({
    name: 'tiny-a',
    project: 'lab17',
    state: 'unknown',
    settings: { lr: 0.01, 'model.layers': 2 },
  })
  expect([first.points('loss'), first.points('shaky')[5], second.points('loss')[0]]).toEqual([
    LOSS,
    [5, 'NaN'],
    [0, 2],
  ])
  expect(first.media.map(({ key, kind, count }) => `${key} ${kind} ${count}`)).toEqual([
    'preds table 1',
    'report text 1',
    'sample image 3',
    'weights histogram 3',
  ])
  // The whole machine's GPUs are shown, and not charged to the run.
  expect([first.system.map(({ key }) => key), first.facts.gpus, stateOf(folder)]).toEqual([
    ['gpu/0/busy', 'system/cpu_share'],
    undefined,
    before,
  ])
})

test('rows that are only in a WAL are read, each once, and a row that is taken back goes', async () => {
  const workspace = new Workspace()
  const path = join(copyStore(workspace, 'trackio'), 'lab17.db')
  const writer = opened(path)
  const count = async () => (await workspace.add(path)).points('loss').length
  expect(await count()).toBe(12)
  writer.exec(`INSERT INTO metrics (run_id, run_name, timestamp, step, metrics)
    SELECT run_id, run_name, timestamp, 12, '{"loss": 0.01}' FROM metrics LIMIT 1`)
  expect([await count(), await count()]).toEqual([13, 13])
  writer.exec('DELETE FROM metrics WHERE step < 2')
  expect(await count()).toBe(11)
})

test("Optuna's trials are runs, with their choices by name", async () => {
  const workspace = new Workspace()
  const runs = await workspace.addAll(copyStore(workspace, 'optuna'))
  expect(runs.map(({ name, state }) => `${name} ${state}`).slice(1, 5)).toEqual([
    'tiny-trial-1 succeeded',
    'tiny-trial-2 cancelled',
    'tiny-trial-3 failed',
    'two-goals-trial-0 succeeded',
  ])
  expect(runs[1]).toMatchObject({
    project: 'tiny',
    settings: { optimizer: 'sgd', lr: 0.01 },
    results: { objective: 2 / 12 },
  })
  expect([runs[0].points('objective'), runs[3].points('objective')[2], runs[5].results]).toEqual([
    LOSS,
    [2, 'NaN'],
    { loss: 0.5, acc: 0.25 },
  ])
})

test('a damaged database says so, and a foreign one is passed over', async () => {
  const workspace = new Workspace()
  const path = join(copyStore(workspace, 'mlflow-db'), 'mlflow.db')
  truncateSync(path, statSync(path).size / 2)
  opened(workspace.path('mlflow-db/shop.db')).exec('CREATE TABLE metrics (price)')
  const runs = await workspace.addAll(workspace.path('mlflow-db'))
  expect(runs.map(({ warnings }) => warnings)).toEqual([[expect.stringContaining('malformed')]])
})

test('a launched job takes the run that it began in a database, and no older one', async () => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job', { script: 'import mlflow' })
  const path = join(copyStore(workspace, 'mlflow-db', 'work'), 'mlflow.db')
  opened(path).prepare("UPDATE runs SET start_time = ? WHERE name = 'child'").run(Date.now())
  opened(path).exec(
    "UPDATE runs SET start_time = 1, end_time = 2 WHERE name != 'child'; UPDATE metrics SET timestamp = 2; UPDATE runs SET end_time = start_time",
  )
  expect((await job.end()).points('loss')[0]).toEqual([0, 2])
  expect((await workspace.addAll(workspace.path('work'))).map(({ name }) => name).sort()).toEqual([
    'failed',
    'job',
    'parent',
  ])
})

test.each([
  ['one after the other are runs of the job', 0, ['child', 'failed', 'job', 'parent']],
  ['at once may be other jobs, and are only offered', 60_000, ['job']],
])('runs that begin in a database %s', async (_how, lastsMs, listed) => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job', { script: 'import mlflow' })
  const database = opened(join(copyStore(workspace, 'mlflow-db', 'work'), 'mlflow.db'))
  database.exec(`UPDATE runs SET start_time = ${Date.now()}`)
  database.exec(`UPDATE runs SET end_time = start_time + ${lastsMs}`)
  expect((await job.end()).series).toEqual([])
  const { runs } = await workspace.ask('runs.list', {})
  expect(runs.map(({ name }) => name).sort()).toEqual(listed)
})

test('stores are found under the home folder, and not inside a dataset', async () => {
  const workspace = new Workspace()
  for (const [name, to] of [
    ['wandb', 'code/gpt'],
    ['mlflow-db', 'vision'],
    ['mlflow-files', 'data'],
    ['trackio', '.cache/huggingface/trackio'],
  ])
    copyStore(workspace, name, to)
  const host = Object.create(workspace.monitor.parts.hosts.local, {
    resolve: { value: async () => workspace.folder },
  })
  const found = await storesInUsualPlaces(host, {})
  expect(found.map(({ path }) => path).sort()).toEqual(
    ['.cache/huggingface/trackio', 'code/gpt/wandb', 'vision/mlflow.db'].map((name) =>
      workspace.path(name),
    ),
  )
})
