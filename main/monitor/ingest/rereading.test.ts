import { appendFileSync, rmSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { SeriesStore } from '../../catalog/series'
import { formatById } from '../../formats/registry'
import { LocalHost } from '../../hosts/local/local-host'
import { scalar } from '../../testing/event-files'
import { range, stepLines, Workspace } from '../../testing/workspace'
import { StreamFollower } from './stream-follower'

const sql = (workspace, statement) => workspace.monitor.catalog.database.run(statement)
const outdated = (workspace) => workspace.monitor.catalog.streams.outdatedRuns()
const steps = (run, key = 'loss') => run.points(key).map(([step]) => step)
const rows = (from, to) =>
  range(from, to)
    .map((step) => `${step},${1 / step}\n`)
    .join('')
const table = (from, to) => `step,loss\n${rows(from, to)}`
const events = (from, to) =>
  Buffer.concat(range(from, to).map((step) => scalar(step, 'loss', step)))

/** Makes the catalog look as if an older reader, with a state of another shape, had written it. */
function ageReader(workspace) {
  workspace.restart()
  sql(workspace, "UPDATE streams SET reader_version = 3, reader_state = 'not JSON'")
}

/** That reader also named the series otherwise, which shows whose points are on display. */
function ageReading(workspace) {
  ageReader(workspace)
  sql(workspace, "UPDATE series SET key = 'old ' || key")
}

async function caughtUp(workspace, id) {
  await workspace.monitor.catchUp(id)
  return workspace.run(id)
}

test('a kept log is read again by a newer reader, with its file gone', async () => {
  const workspace = new Workspace()
  const path = workspace.write('a.log', stepLines(1, 5))
  const { id } = await workspace.add(path)
  expect(outdated(workspace)).toEqual([])
  ageReading(workspace)
  rmSync(path)
  expect(outdated(workspace)).toEqual([id])
  const run = await caughtUp(workspace, id)
  expect([run.keys, steps(run), outdated(workspace)]).toEqual([['loss'], range(1, 5), []])
})

test.each([
  ['a.log', stepLines(1, 100_000)],
  ['metrics.csv', table(1, 100_000)],
])(
  'the old points of %s stay until the new ones are whole, also after a crash',
  async (name, contents) => {
    const workspace = new Workspace()
    const { id } = await workspace.add(workspace.write(name, contents))
    ageReading(workspace)
    const { commit } = SeriesStore.prototype
    const spy = vi
      .spyOn(SeriesStore.prototype, 'commit')
      .mockImplementationOnce(commit)
      .mockImplementationOnce(() => {
        throw Object.assign(new Error('The second slice fails.'), { code: 'SQLITE_IOERR' })
      })
    onTestFinished(() => spy.mockRestore())
    await expect(workspace.monitor.catchUp(id)).rejects.toThrow('second slice')
    workspace.restart()
    expect((await workspace.run(id)).series).toMatchObject([{ key: 'old loss', count: 100_000 }])
    expect((await caughtUp(workspace, id)).series).toMatchObject([{ key: 'loss', count: 100_000 }])
    expect(workspace.monitor.catalog.database.all('SELECT id FROM series')).toHaveLength(1)
  },
)

test('a table whose file is gone keeps its points, and is read again when it is back', async () => {
  const workspace = new Workspace()
  const path = workspace.write('metrics.csv', table(1, 5))
  const { id } = await workspace.add(path)
  ageReading(workspace)
  rmSync(path)
  expect(steps(await caughtUp(workspace, id), 'old loss')).toEqual(range(1, 5))
  workspace.write('metrics.csv', table(1, 6))
  const run = await caughtUp(workspace, id)
  expect([run.keys, steps(run)]).toEqual([['loss'], range(1, 6)])
})

test.each([
  ['metrics.csv', table, rows],
  ['events.out.tfevents.1', events, events],
])(
  '%s keeps the points that its file has lost, and goes on without the old state',
  async (name, file, more) => {
    const workspace = new Workspace()
    const path = workspace.write(name, file(1, 5))
    const { id } = await workspace.add(path)
    ageReader(workspace)
    workspace.write(name, file(4, 8))
    await workspace.monitor.catchUp(id)
    appendFileSync(path, more(9, 9))
    const run = await caughtUp(workspace, id)
    expect([steps(run), run.attempts, run.warnings]).toEqual([range(1, 9), 1, []])
    expect(outdated(workspace)).toEqual([])
  },
)

test.each([
  ['version', 'reader_version = 99'],
  ['format', "format = 'future'"],
])(
  "the reading of a newer Stepwatch's %s is left alone, and the run says so",
  async (_what, change) => {
    const workspace = new Workspace()
    const path = workspace.write('a.log', stepLines(1, 5))
    const { id } = await workspace.add(path)
    workspace.restart()
    sql(workspace, `UPDATE streams SET ${change}`)
    sql(workspace, "UPDATE series SET key = 'new loss'")
    workspace.ask('patterns.add', {
      run: id,
      pattern: { name: 'probe', template: 'probe {value}' },
    })
    appendFileSync(path, stepLines(6, 7))
    const run = await caughtUp(workspace, id)
    expect([run.keys, steps(run, 'new loss')]).toEqual([['new loss'], range(1, 5)])
    expect(run.warnings.join()).toContain('a newer Stepwatch')
    expect(outdated(workspace)).toEqual([])
  },
)

test('a split follows its attempt when a new reading numbers the attempts otherwise', async () => {
  const workspace = new Workspace()
  const lines = (value) => stepLines(1, 4, () => value)
  const missed = lines(1)
  const path = workspace.write('a.log', missed + lines(2) + lines(3))
  // The older reader misses the first attempt.
  const format = formatById('text')
  const read = format.read.bind(format)
  vi.spyOn(format, 'read').mockImplementation(
    (state, bytes, offset, recorder) =>
      missed.length + read(state, bytes.subarray(missed.length), offset + missed.length, recorder),
  )
  onTestFinished(() => void vi.restoreAllMocks())
  const { id, attempts } = await workspace.add(path)
  expect(attempts).toBe(2)
  vi.restoreAllMocks()
  const [copy] = await workspace.ask('runs.split', { run: id, attempt: 1 })
  ageReader(workspace)
  const values = (run) => [...new Set(run.points('loss').map(([, value]) => value))]
  expect(values(await caughtUp(workspace, id))).toEqual([1, 3])
  expect(values(await caughtUp(workspace, copy))).toContain(2)
})

test('joined runs are read again, and stay joined', async () => {
  const workspace = new Workspace()
  const first = await workspace.add(workspace.write('a.log', stepLines(1, 5)))
  const second = await workspace.add(workspace.write('b.log', stepLines(6, 9)))
  workspace.ask('runs.join', { runs: [first.id, second.id] })
  ageReading(workspace)
  for (const id of outdated(workspace)) await workspace.monitor.catchUp(id)
  const run = await workspace.run(second.id)
  expect([run.keys, steps(run)]).toEqual([['loss'], range(1, 9)])
  expect(workspace.ask('runs.list').runs).toHaveLength(1)
})

test('an open app reads old runs again unasked', async () => {
  const workspace = new Workspace()
  const { id } = await workspace.add(
    workspace.write('a.log', `${stepLines(1, 5)}Training complete.\n`),
  )
  ageReading(workspace)
  expect((await workspace.run(id)).keys).toEqual(['old loss'])
  await workspace.monitor.keepFollowing()
  await expect
    .poll(async () => (await workspace.run(id)).keys, { timeout: 15_000 })
    .toEqual(['loss'])
})

test('a cursor that counts rows commits with its points, and is taken up after a restart', async () => {
  const workspace = new Workspace()
  const { id } = await workspace.add(workspace.write('store.jsonl', ''))
  const store = []
  const copier = {
    holds: async () => true,
    async next(cursor) {
      const { row = 0 } = cursor
      return row < store.length
        ? { bytes: Buffer.from(store[row]), cursor: { ...cursor, row: row + 1 } }
        : null
    },
  }
  for (const added of [range(1, 3), range(4, 5)]) {
    store.push(...added.map((step) => `{"step": ${step}, "loss": 1}\n`))
    workspace.restart()
    const { catalog } = workspace.monitor
    const follower = new StreamFollower(
      catalog,
      new LocalHost(workspace.home),
      id,
      catalog.streams.ofRun(id)[0],
      false,
      copier,
    )
    for (let commit; (commit = await follower.next(undefined));) catalog.database.write(commit)
  }
  expect(workspace.monitor.catalog.streams.ofRun(id)[0].file).toMatchObject({ row: 5, offset: 0 })
  expect(steps(await workspace.run(id))).toEqual(range(1, 5))
})
