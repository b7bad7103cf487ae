import { appendFileSync, existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { LocalHost } from '../../hosts/local/local-host'
import { range, stepLines, Workspace } from '../../testing/workspace'

async function growingLog(workspace, name = 'a.log') {
  const path = workspace.write(name, '')
  await workspace.add(path)
  appendFileSync(path, stepLines(1, 3))
  return { path, run: await workspace.add(path) }
}

test('a log is running while it grows, and unknown once it has been still', async () => {
  const workspace = new Workspace()
  const { path, run } = await growingLog(workspace)
  expect(run).toMatchObject({ state: 'running', ending: 'unknown', timeIsApproximate: true })
  vi.setSystemTime(Date.now() + 600_000)
  onTestFinished(() => void vi.useRealTimers())
  workspace.restart()
  expect(await workspace.add(path)).toMatchObject({ state: 'unknown', updatedAt: run.updatedAt })
})

test('a commit that fails leaves nothing behind, and the next one reads it all', async () => {
  const workspace = new Workspace()
  const { path, run } = await growingLog(workspace)
  const { database } = workspace.monitor.catalog
  appendFileSync(path, stepLines(4, 20_000))
  database.get('PRAGMA max_page_count = 1')
  await expect(workspace.monitor.catchUp(run.id)).rejects.toMatchObject({ code: 'SQLITE_FULL' })
  expect(workspace.logText(run)).toBe(stepLines(1, 3))
  database.get('PRAGMA max_page_count = 1000000')
  const whole = await workspace.add(path)
  expect([whole.series[0].count, workspace.logText(whole)]).toEqual([20_000, stepLines(1, 20_000)])
})

test('a pattern reads the past of a live run, and its future, and can be removed', async () => {
  const workspace = new Workspace()
  const lines = (from, to) =>
    stepLines(from, to, (step) => `1\nthe probe came back at ${step * 10} this time`)
  const path = workspace.write('a.log', lines(1, 2))
  const { id } = await workspace.add(path)
  const pattern = { name: 'probe', template: 'came back at {value}' }
  expect(() =>
    workspace.ask('patterns.add', { run: id, pattern: { ...pattern, name: 'loss' } }),
  ).toThrow('already has')
  workspace.ask('patterns.add', { run: id, pattern })
  appendFileSync(path, lines(3, 3))
  expect((await workspace.add(path)).points('probe')).toEqual([
    [1, 10],
    [2, 20],
    [3, 30],
  ])
  workspace.ask('patterns.remove', { run: id, name: 'probe' })
  expect((await workspace.add(path)).keys).toEqual(['loss'])
})

test('following many runs and closing leaves no timer, watcher or lease', async () => {
  const workspace = new Workspace()
  const resources = () =>
    process.getActiveResourcesInfo().filter((name) => /Timeout|FSEvent/.test(name)).length
  const before = resources()
  for (const round of range(1, 5)) {
    await growingLog(workspace, `${round}.log`)
    await workspace.monitor.keepFollowing()
    await expect
      .poll(() => workspace.monitor.catalog.database.all('SELECT * FROM leases').length)
      .toBe(round)
    workspace.restart()
  }
  expect(workspace.monitor.catalog.database.all('SELECT * FROM leases')).toEqual([])
  expect(resources()).toBeLessThanOrEqual(before)
})

test('files that are uploaded together pair up, and keep their folder until the last run goes', async () => {
  const workspace = new Workspace()
  const upload = (name, text) =>
    workspace.ask('uploads.append', { upload: 'abcdef0123', name, base64: btoa(text) }).path
  const out = upload('train.out', stepLines(1, 3))
  const err = upload('train.err', 'A warning.\n')
  const other = upload('other.log', stepLines(1, 5))
  const runs = [await workspace.add(out), await workspace.add(err), await workspace.add(other)]
  expect(runs.map(({ name }) => name)).toEqual(['train', 'train', 'other'])
  expect(runs[1].id).toBe(runs[0].id)

  await workspace.ask('runs.remove', { run: runs[0].id })
  expect([existsSync(out), existsSync(other)]).toEqual([false, true])
  await workspace.ask('runs.remove', { run: runs[2].id })
  expect(existsSync(dirname(other))).toBe(false)
})

test('a search that is stopped adds nothing, and the next one is whole', async () => {
  const workspace = new Workspace()
  for (const name of ['a', 'b']) workspace.write(`runs/${name}/train.log`, stepLines(1, 3))
  const source = workspace.path('runs')
  const list = vi.spyOn(LocalHost.prototype, 'list').mockImplementationOnce(async () => {
    workspace.ask('runs.stopSearching')
    return []
  })
  onTestFinished(() => list.mockRestore())
  await expect(workspace.ask('runs.add', { source })).rejects.toThrow('nothing was added')
  expect(workspace.ask('runs.list').runs).toEqual([])
  expect(workspace.monitor.catalog.preferences.watchedFolders()).toEqual([])
  expect(await workspace.addAll(source)).toHaveLength(2)
})

test('a reader that loses its lease midway still waits until the run is read', async () => {
  const workspace = new Workspace()
  const [{ id }] = await workspace.ask('runs.add', {
    source: workspace.write('a.log', stepLines(1, 5)),
  })
  const { leases } = workspace.monitor.catalog
  const acquire = leases.acquire.bind(leases)
  vi.spyOn(leases, 'acquire').mockImplementationOnce((...given) => {
    const lease = acquire(...given)
    leases.revoke(id)
    return lease
  })
  await workspace.monitor.catchUp(id)
  expect((await workspace.run(id)).step).toBe(5)
})
