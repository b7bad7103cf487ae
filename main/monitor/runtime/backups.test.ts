import { rmSync, truncateSync, utimesSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { usableBackups } from '../../catalog/backups'
import { Catalog } from '../../catalog/catalog'
import { Database } from '../../catalog/database'
import { MIGRATIONS } from '../../catalog/migrations'
import { stepLines, Workspace } from '../../testing/workspace'
import { isBackupDue } from './backups'
import { restoreCatalog } from './restoring'

const DAY_MS = 86_400_000
const NFS = 0x6969

/** No network file system can be mounted in a test, so only the type that it reports is made up. */
const disk = vi.hoisted(() => ({ type: null }))
vi.mock('node:fs', async (original) => {
  const fs = await original()
  const statfsSync = (path) => ({ ...fs.statfsSync(path), ...(disk.type && disk) })
  return { ...fs, statfsSync }
})

async function withRun() {
  const workspace = new Workspace()
  await workspace.add(workspace.write('first.log', stepLines(1, 5)))
  return { workspace, catalog: workspace.monitor.catalog, path: workspace.home.catalog }
}

function makeOlder({ path }, days) {
  const time = new Date(Date.now() - days * DAY_MS)
  utimesSync(path, time, time)
  return path
}

test('three rolling backups are kept, and all that the user made', async () => {
  const { catalog, path } = await withRun()
  const own = makeOlder(catalog.database.backUp(), 9)
  const rolling = [5, 4, 3, 2, 1].map((days) =>
    makeOlder(catalog.database.backUp({ isRolling: true }), days),
  )
  expect(usableBackups(path).map((one) => one.path)).toEqual([...rolling.slice(2).reverse(), own])
})

test('a backup is due once a day, after a change, unless it is switched off', async () => {
  const { workspace, catalog } = await withRun()
  expect(isBackupDue(catalog, Date.now())).toBe(true)
  const backup = catalog.database.backUp({ isRolling: true })
  expect(isBackupDue(catalog, Date.now() + 1000)).toBe(false)
  makeOlder(backup, -0.1)
  expect(isBackupDue(catalog, Date.now() + 2 * DAY_MS)).toBe(false)
  makeOlder(backup, 1.1)
  expect(isBackupDue(catalog, Date.now())).toBe(true)
  workspace.ask('settings.change', { backsUp: false })
  expect(isBackupDue(catalog, Date.now())).toBe(false)
})

test.each([truncateSync, rmSync])(
  'a catalog that is gone beside a backup is no new one',
  async (lose) => {
    const { workspace, catalog, path } = await withRun()
    const backup = catalog.database.backUp()
    workspace.monitor.close()
    lose(path)
    expect(() => Catalog.open(path)).toThrow('damaged')
    restoreCatalog(workspace.home, backup.path)
    workspace.restart()
    expect((await workspace.run('first')).points('loss')).toHaveLength(5)
  },
)

test('a restore names the runs that only the old catalog has', async () => {
  const { workspace, catalog } = await withRun()
  const backup = catalog.database.backUp()
  const path = workspace.write('later.log', stepLines(1, 5))
  await workspace.add(path)
  workspace.monitor.close()
  expect(restoreCatalog(workspace.home, backup.path).leftBehind).toEqual([
    { name: 'later', host: 'local', path },
  ])
})

test('a check, a backup, a restore and an upgrade each announce their phases', async () => {
  const { workspace, path } = await withRun()
  workspace.ask('catalog.check')
  const backup = await workspace.ask('catalog.backUp')
  workspace.monitor.close()
  const onWork = (work) => workspace.events.push(work)
  restoreCatalog(workspace.home, backup.path, onWork)
  new Database(path, 1000, [...MIGRATIONS, 'CREATE TABLE next (id)'], onWork).close()

  expect(workspace.events.map(({ phase }) => phase)).toEqual([
    'checking',
    'checking',
    'backingUp',
    'copyingBackup',
    'checkingBackup',
    'checking',
    'backingUp',
    'upgrading',
  ])
  for (const { bytes } of workspace.events) expect(bytes / backup.bytes).toBeCloseTo(1, 0)
})

test.runIf(process.platform === 'linux')(
  'on a network file system, an idle Stepwatch is noticed',
  async () => {
    disk.type = NFS
    onTestFinished(() => void (disk.type = null))
    const { workspace, catalog } = await withRun()
    expect(catalog.database.get('PRAGMA journal_mode')).toEqual({ journal_mode: 'delete' })
    expect(() => restoreCatalog(workspace.home)).toThrow('has the catalog open')
    workspace.monitor.close()
    expect(restoreCatalog(workspace.home).leftBehind).toHaveLength(1)
  },
)
