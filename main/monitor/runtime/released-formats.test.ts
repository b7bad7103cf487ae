// What users stored with a release must open whole in every later one. These fixtures are never
// made anew: a new version of a format gets a fixture of its own beside them.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { homeAt } from '../../hosts/local/home'
import { traitsOf } from '../../model/format-traits'
import { range, stepLines, Workspace } from '../../testing/workspace'
import { Monitor } from '../monitor'

const fixture = (name) => join(__dirname, '../../testing/fixtures', name)

function openCatalog(name) {
  const workspace = new Workspace()
  const home = homeAt(workspace.path('released'))
  mkdirSync(home.folder)
  writeFileSync(home.catalog, gunzipSync(readFileSync(fixture(name))))
  workspace.monitor.close()
  workspace.monitor = new Monitor({ home })
  return workspace
}

function expectLaunchedRun(run) {
  expect(run).toMatchObject({
    state: 'succeeded',
    exitStatus: 0,
    elapsedSeconds: 20,
    launch: { command: ['python', 'train.py'], hostname: 'box' },
    facts: { params: { value: 1e9 }, gpus: { value: 1 } },
  })
  expect(run.points('loss', 'time')).toEqual(
    range(1, 20).map((step) => [step, Number((5 / step).toFixed(3))]),
  )
  expect(run.efficiency.ofu).toBeCloseTo(0.3)
  expect(run.efficiency.mfu).toBeCloseTo((50_000 * 6e9) / 989e12)
}

test.each(['as stored', 'read again'])(
  'a catalog of version 1 opens whole, %s, with its sources gone',
  async (when) => {
    const workspace = openCatalog('catalog-1.sqlite.gz')
    await workspace.ask('runs.refresh')
    const { streams, database } = workspace.monitor.catalog
    if (when === 'read again') {
      const versionsOfLogs = () =>
        database.all('SELECT DISTINCT reader_version AS version FROM streams WHERE keeps_text')
      expect(versionsOfLogs()).toContainEqual({ version: 3 })
      for (const id of streams.outdatedRuns()) await workspace.monitor.catchUp(id)
      expect(versionsOfLogs()).toEqual([{ version: traitsOf({ format: 'text' }).version }])
    }
    const names = workspace.ask('runs.list').runs.map(({ name }) => name)
    expect(names.sort()).toEqual(['best', 'experiments/events', 'made', 'table'])

    const best = await workspace.run('best')
    expect(best).toMatchObject({
      tags: ['sweep'],
      notes: 'Keep.',
      color: 5,
      state: 'failed',
      cause: 'ValueError: bad batch',
      settings: { lr: 0.001, batch_size: 8 },
      attemptList: [
        { firstStep: 1, lastStep: 9, joinedFrom: 'early/train' },
        { firstStep: 10, lastStep: 700 },
        { firstStep: 600, lastStep: 3000 },
      ],
      findings: [{ kind: 'threshold', step: 1001 }],
    })
    expect(best.points('loss')).toEqual(range(1, 3000).map((step) => [step, 1 / step]))
    expect(workspace.logText(best)).toContain(
      `${stepLines(10, 700)}Resuming from step 600\n${stepLines(600, 3000)}`,
    )

    const table = await workspace.run('table')
    expect(table.archived).toBe(true)
    expect(table.points('val_loss')).toEqual([
      [10, 0.4],
      [20, 0.2],
      [30, 0.1333],
      [40, 0.1],
    ])

    const events = await workspace.run('experiments/events')
    const fresh = await new Workspace().add(
      join(__dirname, '../../formats/fixtures/summarywriter-nan-resume'),
    )
    expect(events.keys).toEqual(fresh.keys)
    for (const key of fresh.keys) expect(events.points(key)).toEqual(fresh.points(key))

    expectLaunchedRun(await workspace.run('made'))
    expect(workspace.ask('preferences.get', { key: 'charts' })).toEqual({ smoothing: 0.3 })
    const { groups } = await workspace.ask('runs.table', { filter: 'lr=0.001' })
    expect(groups[0].rows).toMatchObject([{ id: best.id }])
  },
)

test('a catalog of version 2 opens whole, and its pattern serves the newer reader', async () => {
  const workspace = openCatalog('catalog-2.sqlite.gz')
  const expectWhole = async () => {
    const run = await workspace.run('lab/train')
    expect(run.settings).toEqual({ lr: 0.001 })
    expect(run.points('loss')).toEqual(range(1, 700).map((step) => [step, 1 / step]))
    expect(run.points('overlap')).toEqual(range(100, 700, 100).map((step) => [step, step / 1000]))
    expect((await workspace.run('table')).points('val_loss')).toEqual([
      [10, 0.4],
      [20, 0.2],
    ])
  }
  await expectWhole()
  expect((await workspace.run('cycles')).keys).toEqual([])

  for (const id of workspace.monitor.catalog.streams.outdatedRuns())
    await workspace.monitor.catchUp(id)
  await expectWhole()
  expect((await workspace.run('cycles')).points('energy').at(-1)).toEqual([20, 0.05])
})

test('a run folder of version 1 opens whole', async () => {
  expectLaunchedRun(await new Workspace().add(fixture('run-folder-1')))
})

test('a migrated catalog keeps its references, and a run still takes its rows with it', async () => {
  const workspace = openCatalog('catalog-1.sqlite.gz')
  const { database } = workspace.monitor.catalog
  expect(database.all('PRAGMA foreign_key_check')).toEqual([])
  expect(database.all('SELECT DISTINCT key FROM runs')).toEqual([{ key: '' }])
  const { id } = await workspace.run('table')
  const streams = () => database.all('SELECT id FROM streams WHERE run_id = ?', id)
  expect(streams()).toHaveLength(1)
  await workspace.ask('runs.remove', { run: id })
  expect(streams()).toEqual([])
})

test('a catalog of version 4 opens whole, with its rule and its alert, which is not sent again', async () => {
  const workspace = openCatalog('catalog-4.sqlite.gz')
  const run = await workspace.run('gpt')
  expect(run).toMatchObject({ state: 'failed', exitStatus: 3, project: 'lab', retryNotes: [] })
  expect(run.points('loss')).toEqual([
    [1, 2],
    [2, 30],
  ])
  const [rule] = workspace.ask('rules.list')
  expect([rule.metric, rule.stops, run.findings[0].kind]).toEqual(['loss', undefined, 'threshold'])
  expect(workspace.ask('alerts.list')).toMatchObject([
    { title: 'While Stepwatch was away: gpt failed', deliveries: [] },
  ])
  expect(workspace.monitor.catalog.deliveries.waiting()).toEqual([])
})
