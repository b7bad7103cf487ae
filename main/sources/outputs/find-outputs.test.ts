import { appendFileSync, utimesSync } from 'node:fs'
import { describe, expect, test, vi } from 'vitest'
import { beginJob, csv, csvRows, eventFileOf, events, lossOf, printed } from '../../testing/jobs'
import { range, Workspace } from '../../testing/workspace'

const found = ({ fileList }) =>
  fileList
    .filter(({ evidence }) => evidence)
    .map(
      ({ path, evidence }) =>
        `${path
          .split('/work/')
          .at(-1)
          .replace(/events\.out.*/, 'events')} ${evidence}`,
    )
const listed = (workspace) =>
  workspace
    .ask('runs.list')
    .runs.map(({ name }) => name)
    .sort()

/** File times are coarse, and the next job must start after these files were written. */
function backdate(workspace, ...names) {
  const before = new Date(Date.now() - 60_000)
  for (const name of names) utimesSync(workspace.path(name), before, before)
}

test('two jobs in one folder each get the event file with their pid', async () => {
  const workspace = new Workspace()
  const jobs = [1001, 1002].map((pid) => beginJob(workspace, `job${pid}`, { pid }))
  workspace.write(`work/runs/${eventFileOf(1001)}`, events(1, 5))
  workspace.write(`work/runs/${eventFileOf(1002)}`, events(1, 7))
  workspace.write('work/runs/metrics.csv', csv(1, 3, lossOf(3)))
  const runs = [await jobs[0].end(), await jobs[1].end()]
  expect(runs.map((run) => [found(run), run.step])).toEqual([
    [['runs/events pid'], 5],
    [['runs/events pid'], 7],
  ])
  expect(runs[0].candidateFiles).toEqual([workspace.path('work/runs/metrics.csv')])
})

test.each([
  ['holds it open', { open: ['a/rows.csv'] }, '', 'open'],
  ['names it', { command: ['--log=a/rows.csv'] }, '', 'named'],
  ['names its folder', { command: ['--out', 'a'] }, '', 'named'],
  ['prints its path', {}, 'Logging to a/rows.csv\n', 'named'],
  ['has its path in the script', { script: 'open("a/rows.csv", "a")' }, '', 'named'],
  ['prints its values', {}, printed(1, 9), 'values'],
  ['is told to watch it', { watch: ['a'] }, '', 'user'],
])('a job that %s gets that table, and not the other', async (_how, options, log, evidence) => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job', options)
  workspace.write('work/a/rows.csv', csv(1, 9))
  workspace.write('work/b/rows.csv', csv(1, 9, lossOf(2)))
  const run = await job.end(log)
  expect([found(run), run.points('loss').at(-1)]).toEqual([
    [`a/rows.csv ${evidence}`],
    [9, lossOf(1)(9)],
  ])
})

test('of two folders under the one that both jobs name, neither is taken', async () => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job', { command: ['--out', 'exp'] })
  workspace.write('work/exp/first/metrics.csv', csv(1, 9))
  workspace.write('work/exp/second/metrics.csv', csv(1, 9, lossOf(2)))
  expect(found(await job.end())).toEqual([])
})

test('what was written before the job is not its own, though it names the folder', async () => {
  const workspace = new Workspace()
  workspace.write('work/out/metrics.csv', csv(1, 9))
  backdate(workspace, 'work/out/metrics.csv')
  expect(found(await beginJob(workspace, 'job', { command: ['--out', 'out'] }).end())).toEqual([])
})

test('a dataset is not listed, even one that the command names', async () => {
  const workspace = new Workspace()
  for (const index of range(1, 600)) workspace.write(`work/photos/picture-number-${index}.jpg`, '')
  workspace.write('work/pets/train/cats/1.jpg', '')
  workspace.write('work/data/fresh/1.jpg', '')
  backdate(workspace, 'work/photos', 'work/pets', 'work/pets/train', 'work/pets/train/cats')
  const job = beginJob(workspace, 'job', { command: ['--images', 'photos'] })
  workspace.write(`work/logs/a/b/${eventFileOf(1000)}`, events(1, 5))
  const list = vi.spyOn(workspace.monitor.parts.hosts.local, 'list')
  expect(found(await job.end())).toEqual(['logs/a/b/events pid'])
  expect(list.mock.calls.flat().filter((path) => /photos|cats|data/.test(path))).toEqual([])
})

test('a script that trains twice gives a run for each training', async () => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'loop', { tags: ['sweep'] })
  workspace.write(`work/runs/slow/${eventFileOf(1000)}`, events(1, 5))
  workspace.write(`work/runs/fast/${eventFileOf(1000)}`, events(1, 5, lossOf(2)))
  const run = await job.end()
  expect([found(run), listed(workspace)]).toEqual([[], ['fast', 'loop', 'slow']])
  expect(await workspace.run('fast')).toMatchObject({
    tags: ['sweep'],
    project: 'work',
    launch: run.launch,
  })
})

test("a writer's folder for each split is one job", async () => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job')
  workspace.write(`work/runs/x_train/${eventFileOf(1000)}`, events(1, 5))
  workspace.write(`work/runs/x_val/${eventFileOf(1000)}`, events(1, 5, lossOf(2)))
  expect((await job.end()).keys).toEqual(['eval/loss', 'loss'])
})

describe('its folder', () => {
  const writeFiles = (workspace) => {
    workspace.write(`work/out/${eventFileOf(1000)}`, events(1, 5))
    workspace.write('work/out/metrics.csv', csv(1, 5))
  }

  test('added later makes no second run, nor once the job is deleted', async () => {
    const workspace = new Workspace()
    const job = beginJob(workspace, 'job')
    writeFiles(workspace)
    const { id } = await job.end()
    expect((await workspace.addAll(workspace.path('work'))).map((run) => run.id)).toEqual([id])
    const { importer, hosts } = workspace.monitor.parts
    for (const request of ['runs.delete', 'trash.remove']) {
      await workspace.ask(request, { runs: [id] })
      await importer.rescan(hosts.local, workspace.path('work'), {})
      expect(listed(workspace)).toEqual([])
    }
  })

  test('found first becomes the job, and its id goes on resolving', async () => {
    const workspace = new Workspace()
    const job = beginJob(workspace, 'job')
    writeFiles(workspace)
    const early = await workspace.add(workspace.path('work'))
    await job.end()
    expect([listed(workspace), (await workspace.run(early.id)).name]).toEqual([['job'], 'job'])
  })

  test("keeps another process's event file as a run of its own", async () => {
    const workspace = new Workspace()
    const job = beginJob(workspace, 'job')
    workspace.write(`work/out/${eventFileOf(1000)}`, events(1, 5))
    workspace.write(`work/out/${eventFileOf(2000)}`, events(1, 8, lossOf(2)))
    await job.end()
    expect((await workspace.addAll(workspace.path('work'))).map(({ step }) => step)).toEqual([5, 8])
  })
})

test('the user takes a file out for good, and adds another', async () => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job', { open: ['a/rows.csv'] })
  const path = workspace.write('work/a/rows.csv', csv(1, 9))
  workspace.write('work/b/rows.csv', csv(1, 4))
  const { id, fileList } = await job.end()
  await workspace.ask('runs.unwatch', { run: id, path })
  await workspace.ask('runs.watch', { run: id, path: 'b/rows.csv' })
  const run = await workspace.add(workspace.path('runs/job'))
  expect([found(run), run.step]).toEqual([['b/rows.csv user'], 4])
  expect(() => workspace.ask('runs.unwatch', { run: id, path: fileList[0].path })).toThrow(
    'cannot do without',
  )
  await expect(workspace.ask('runs.watch', { run: id, path: 'c' })).rejects.toThrow(
    'c does not exist.',
  )
})

describe('a second job in the same output folder', () => {
  async function twoJobs(writeSecond, writeFirst = () => {}) {
    const workspace = new Workspace()
    const first = beginJob(workspace, 'first', {
      command: ['--out', 'out'],
      pid: 1,
      tags: ['kept'],
    })
    workspace.write('work/out/metrics.csv', csv(1, 20))
    writeFirst(workspace)
    await first.end('ValueError: bad batch\n', 1)
    // File systems date a file's making to a few milliseconds, and over SSH to a second.
    vi.spyOn(workspace.monitor.parts.hosts.local, 'stat').mockImplementation(async function (path) {
      const info = await Object.getPrototypeOf(this).stat.call(this, path)
      return info && path.endsWith('metrics.csv')
        ? { ...info, createdAt: info.createdAt - 60_000 }
        : info
    })
    const second = beginJob(workspace, 'second', { command: ['--out', 'out'], pid: 2 })
    const log = writeSecond(workspace, workspace.path('work/out/metrics.csv'))
    return { workspace, run: await second.end(log) }
  }

  test.each([
    ['prints its steps', () => printed(16, 30)],
    ['only adds to the table', () => ''],
  ])('that goes on, and %s, is its next attempt', async (_how, log) => {
    const { workspace, run } = await twoJobs((_, table) => {
      appendFileSync(table, csvRows(16, 30))
      return log()
    })
    expect(listed(workspace)).toEqual(['second'])
    expect(await workspace.run('first')).toMatchObject({
      id: run.id,
      state: 'succeeded',
      attempts: 2,
      tags: ['kept'],
    })
    expect(run.points('loss')).toEqual(range(1, 30).map((step) => [step, lossOf(1)(step)]))
  })

  test("that starts over is another run, without the first one's rows", async () => {
    const { workspace, run } = await twoJobs(
      (_, table) => appendFileSync(table, csvRows(1, 30, lossOf(2))) ?? '',
    )
    expect(listed(workspace)).toEqual(['first', 'second'])
    expect([run.attempts, run.points('loss')]).toEqual([
      1,
      range(1, 30).map((step) => [step, lossOf(2)(step)]),
    ])
    expect((await workspace.run('first')).step).toBe(20)
  })
})

test('a resume keeps the id and the labels, and the newest command and ending', async () => {
  const workspace = new Workspace()
  await beginJob(workspace, 'aaa', { name: 'gpt' }).end(printed(1, 20), 137)
  await workspace.ask('runs.label', { changes: [{ run: 'aaa', notes: 'Keep.' }] })
  await beginJob(workspace, 'bbb', { name: 'gpt', resumes: 'aaa' }).end('', 1)
  const run = await beginJob(workspace, 'ccc', {
    name: 'gpt',
    resumes: 'bbb',
    command: ['--resume'],
  }).end(printed(11, 30))
  expect(run).toMatchObject({
    id: 'aaa',
    notes: 'Keep.',
    state: 'succeeded',
    attempts: 3,
    launch: { command: ['python', 'train.py', '--resume'] },
    earlierLaunches: [{ command: ['python', 'train.py'] }, { hasOtherCode: false }],
  })
  expect([listed(workspace), run.points('loss').length, (await workspace.run('ccc')).id]).toEqual([
    ['gpt'],
    30,
    'aaa',
  ])
})

test('joined to files that it wrote meanwhile, a job keeps its command and its ending', async () => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job')
  const table = workspace.write('elsewhere/rows.csv', csv(1, 9))
  const { id } = await job.end('ValueError: bad batch\n', 1)
  await workspace.ask('runs.join', { runs: [id, (await workspace.add(table)).id] })
  expect(await workspace.run('last')).toMatchObject({
    id,
    state: 'failed',
    exitStatus: 1,
    attempts: 1,
    keys: ['loss'],
  })
})
