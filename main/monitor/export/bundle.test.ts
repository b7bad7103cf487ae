import { createHash, randomBytes } from 'node:crypto'
import { appendFileSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { unzipSync, zipSync } from 'fflate'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Catalog } from '../../catalog/catalog'
import { exported, parseLines } from '../../testing/exporting'
import { stepLines, Workspace } from '../../testing/workspace'
import { Monitor } from '../monitor'
import { LOG_SLICE_BYTES } from './bundle-writer'

const madeUpToken = `hf_${'x'.repeat(30)}`
const CRASH =
  'Traceback (most recent call last):\n  File "train.py", line 1\nValueError: bad batch\n'

const listed = (workspace) => workspace.ask('runs.list').runs
const label = (workspace, { id }, labels) =>
  workspace.ask('runs.label', { changes: [{ run: id, ...labels }] })
const open = (workspace, bytes) => workspace.add(workspace.write('shared.data', bytes))

async function bundleOf(workspace, run) {
  const now = Date.now()
  await vi.waitUntil(() => Date.now() > now, { interval: 1 })
  return exported(workspace, [run], 'bundle')
}

async function sender(log = stepLines(1, 5)) {
  const here = new Workspace()
  const run = await here.add(here.write('train.log', log))
  return { here, run, there: new Workspace() }
}

/** Changes one JSON file, and mends the checksums. */
function edited(bundle, suffix, change) {
  const files = unzipSync(bundle)
  const parse = (name) => JSON.parse(Buffer.from(files[name]).toString())
  const name = Object.keys(files).find((one) => one.endsWith(suffix))
  const data = parse(name)
  change(data)
  files[name] = Buffer.from(JSON.stringify(data))
  const checksum = createHash('sha256').update(files[name]).digest('hex')
  files['checksums.json'] = Buffer.from(
    JSON.stringify({ ...parse('checksums.json'), [name]: checksum }),
  )
  return zipSync(files)
}

/** A run with a joined run, a split-off attempt, a resume and a crash. */
async function curated() {
  const here = new Workspace()
  const early = await here.add(here.write('early.csv', 'step,loss\n1,9\n2,8\n'))
  const log = `Namespace(lr=0.001, batch_size=8)\n${stepLines(3, 20)}${stepLines(10, 700)}${stepLines(600, 800)}${CRASH}`
  const run = await here.add(here.write('train.log', log))
  await here.ask('runs.split', { run: run.id, attempt: 1 })
  here.ask('runs.join', { runs: [early.id, run.id] })
  label(here, run, { name: 'best', tags: ['sweep'], notes: 'Keep.', color: 5, archived: true })
  here.ask('series.adjust', { run: run.id, key: 'loss', role: 'eval_loss' })
  await here.monitor.catchUp(run.id)
  return { here, run: await here.run(run.id) }
}

test('a curated run arrives whole', async () => {
  const { here, run } = await curated()
  const there = new Workspace()
  await there.add(there.write('other.log', stepLines(1, 3)))
  const copy = await open(there, await bundleOf(here, run))

  const { source: _source, addedAt: _at, revision: _revision, points: _points, ...rest } = run
  const { logs: _logs, evidence, ...same } = rest
  expect(copy).toMatchObject({ ...same, source: { kind: 'stored' } })
  expect(copy.evidence).toEqual({ ...evidence, place: { ...evidence.place, log: copy.logs[0].id } })
  expect(there.logText(copy)).toBe(here.logText(run))
  expect(await exported(there, [copy], 'csv')).toEqual(await exported(here, [run], 'csv'))
  expect(listed(there)).toHaveLength(2)
})

test('a bundle of version 1 opens whole', async () => {
  const there = new Workspace()
  const run = await there.add(join(__dirname, 'fixtures/version-1.stepwatch.zip'))
  expect(run).toMatchObject({
    name: 'best',
    tags: ['sweep'],
    notes: 'Keep.',
    color: 5,
    archived: true,
    state: 'failed',
    cause: 'ValueError: bad batch',
    settings: { lr: 0.001, batch_size: 8 },
    series: [{ key: 'loss', role: 'eval_loss', first: 9, last: 1 / 800 }],
    attemptList: [
      { firstStep: 1, lastStep: 2, joinedFrom: 'early' },
      { firstStep: 10, lastStep: 700 },
      { firstStep: 600, lastStep: 800 },
    ],
  })
  expect(parseLines(await exported(there, [run], 'jsonl'))).toHaveLength(2 + 691 + 201)
  expect(there.logText(run)).toContain(CRASH)
})

test('tokens are masked everywhere, also across two slices, and offsets hold', async () => {
  const padding = '.\n'.repeat(LOG_SLICE_BYTES / 2 - 5)
  const log = `${padding}${madeUpToken}\nstep 1 loss 2 tokens=123\nValueError: bad ${madeUpToken}`
  const { here, run, there } = await sender(log)
  label(here, run, { notes: `Used ${madeUpToken}` })
  const bundle = await bundleOf(here, run)
  for (const bytes of Object.values(unzipSync(bundle)))
    expect(Buffer.from(bytes).includes('xxxxx')).toBe(false)
  const masked = log.replaceAll(madeUpToken, '*'.repeat(madeUpToken.length))
  expect(there.logText(await open(there, bundle)) === masked).toBe(true)
})

test('a newer bundle updates the run and keeps what both sides wrote; an older one does nothing', async () => {
  const { here, run, there } = await sender()
  label(here, run, { tags: ['old', 'kept'], notes: 'Sent.' })
  const older = await bundleOf(here, run)
  await open(there, older)
  label(there, run, { tags: ['old', 'kept', 'mine'], notes: 'Sent. Mine.', name: 'renamed' })
  appendFileSync(here.path('train.log'), stepLines(6, 9))
  await here.add(here.path('train.log'))
  label(here, run, { tags: ['kept', 'new'], notes: 'Sent again.', color: 7 })
  const newer = await bundleOf(here, run)

  for (const bundle of [newer, newer, older]) {
    expect(await open(there, bundle)).toMatchObject({
      step: 9,
      name: 'renamed',
      color: 7,
      tags: ['kept', 'new', 'mine'],
      notes: 'Sent again. Mine.',
    })
  }
  expect(listed(there)).toHaveLength(1)
})

test('an update keeps joins and splits', async () => {
  const { here, run } = await curated()
  const there = new Workspace()
  await open(there, await bundleOf(here, run))
  expect((await open(there, await bundleOf(here, run))).attemptList).toEqual(run.attemptList)
  expect(listed(there)).toHaveLength(1)
})

test('a bundle leaves the run that it was made of alone', async () => {
  const { here, run } = await sender()
  const bundle = await bundleOf(here, run)
  appendFileSync(here.path('train.log'), stepLines(6, 9))
  expect(await open(here, bundle)).toMatchObject({ id: run.id, step: 9, source: run.source })
  expect(listed(here)).toHaveLength(1)
})

test('a live run arrives still, with fields unknown today, and reads no file', async () => {
  const { here, run, there } = await sender()
  const { runs } = here.monitor.catalog
  const { observation, choices } = runs.get(run.id)
  const alive = { ...observation, process: { kind: 'alive' }, canStop: true, later: 1 }
  runs.saveStatus(run.id, { ...run, state: 'running' }, alive, true)
  runs.saveChoices(run.id, { ...choices, later: 2 })
  const bundle = edited(await bundleOf(here, run), 'run.json', ({ streams }) => {
    streams[0].digest.later = 3
  })
  appendFileSync(here.path('train.log'), stepLines(6, 9))

  expect(await open(there, bundle)).toMatchObject({ state: 'unknown', canStop: false, step: 5 })
  const { catalog } = there.monitor
  expect(catalog.runs.get(run.id)).toMatchObject({
    observation: { later: 1 },
    choices: { later: 2 },
  })
  expect(catalog.streams.ofRun(run.id)[0].digest.later).toBe(3)
})

test('a dropped bundle leaves no copy', async () => {
  const { here, run, there } = await sender()
  const base64 = (await bundleOf(here, run)).toString('base64')
  const { path } = there.ask('uploads.append', { upload: 'abcdef12', name: 'run.zip', base64 })
  expect((await there.add(path)).step).toBe(5)
  expect(existsSync(path)).toBe(false)
})

/** Its clock runs so fast that each step of the unpacking seems long enough to report. */
function slowReceiver(onShare) {
  const there = new Workspace()
  there.monitor.close()
  const onEvent = (event) => event.type === 'unpacking' && onShare(event.share)
  there.monitor = new Monitor({ home: there.home, onEvent })
  let now = performance.now()
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 250))
  onTestFinished(() => clock.mockRestore())
  return there
}

test('a bundle is stored in steps that leave the catalog free, and shows only when whole', async () => {
  const { here, run } = await sender(stepLines(1, 3000))
  const bundle = await bundleOf(here, run)
  const shares = []
  const there = slowReceiver((share) => {
    shares.push(share)
    expect(listed(there)).toEqual([])
    const neighbour = Catalog.open(there.home.catalog, 0)
    neighbour.preferences.set('share', share)
    neighbour.close()
  })
  expect((await open(there, bundle)).points('loss')).toEqual(run.points('loss'))
  expect(shares).toEqual(shares.toSorted((a, b) => a - b))
  expect(shares.at(-1)).toBeGreaterThan(0.9)
})

test.each([0, 0.26])('a bundle that is stopped past %d leaves nothing', async (stopAt) => {
  const { here, run } = await sender(stepLines(1, 3000))
  const bundle = await bundleOf(here, run)
  const there = slowReceiver((share) => share > stopAt && there.ask('runs.stopSearching'))
  await expect(open(there, bundle)).rejects.toThrow('It was stopped, and nothing was added.')
  for (const table of ['runs', 'removed_runs', 'streams', 'chunks', 'log_chunks'])
    expect(there.monitor.catalog.database.all(`SELECT 1 FROM ${table}`)).toEqual([])
})

/** A megabyte that says it unpacks to a gigabyte. */
function withHugeFile(bundle) {
  const packed = Buffer.from(zipSync({ ...unzipSync(bundle), huge: randomBytes(2 ** 20) }))
  packed.writeUInt32LE(2 ** 30, packed.lastIndexOf('PK\x01\x02') + 24)
  return packed
}
const withRun = (change) => (bundle) => edited(bundle, 'run.json', change)
function withOtherLog(bundle) {
  const files = unzipSync(bundle)
  files[Object.keys(files).find((name) => name.endsWith('log.txt'))][0] ^= 1
  return zipSync(files)
}

test.each([
  ['cut short', (bundle) => bundle.subarray(0, -40)],
  ['does not match its checksum', withOtherLog],
  ['unpacks to more than', withHugeFile],
  ['a newer Stepwatch', (bundle) => edited(bundle, 'bundle.json', (data) => data.version++)],
  ['no valid labels.tags', withRun((run) => (run.labels.tags = 'x'))],
  [
    'links.0.url',
    withRun((run) => run.streams[0].digest.links.push({ tracker: 'x', url: 'file:///' })),
  ],
  ['twice', withRun((run) => (run.choices.joined = [run.id]))],
  ['points.bin is not valid', withRun((run) => run.streams[0].series[0].count++)],
  ['wrong length', withRun((run) => run.streams[0].length++)],
])('a bad bundle stores nothing: %s', async (words, spoil) => {
  const { here, run, there } = await sender()
  await expect(open(there, spoil(await bundleOf(here, run)))).rejects.toThrow(words)
  expect(listed(there)).toEqual([])
})
