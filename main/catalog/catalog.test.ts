import { expect, onTestFinished, test, vi } from 'vitest'
import { UNREAD } from '../model/run'
import { stepLines, Workspace } from '../testing/workspace'
import { Catalog } from './catalog'
import { LeaseLostError } from './leases'

const holder = (pid) => ({ pid, started: '1', hostname: 'box', boot: null })

async function catalogWithRun() {
  const workspace = new Workspace()
  const { id } = await workspace.add(workspace.write('a.log', stepLines(1, 2)))
  return { workspace, id, leases: workspace.monitor.catalog.leases }
}

test('a lease passes on only when its holder is dead', async () => {
  const { id, leases } = await catalogWithRun()
  expect(leases.acquire(id, holder(1), () => false)).not.toBeNull()
  expect(leases.acquire(id, holder(2), () => false)).toBeNull()
  expect(leases.acquire(id, holder(2), ({ pid }) => pid === 1)).not.toBeNull()
})

test('a holder that wakes late writes nothing', async () => {
  const { id, leases } = await catalogWithRun()
  const first = leases.acquire(id, holder(1), () => false)
  vi.setSystemTime(Date.now() + 60_000)
  onTestFinished(() => void vi.useRealTimers())
  const second = leases.acquire(id, holder(2), () => false)
  const work = vi.fn(() => 'done')
  expect(() => leases.commit(first, work)).toThrow(LeaseLostError)
  expect(work).not.toHaveBeenCalled()
  expect(leases.commit(second, work)).toBe('done')
})

test('a catalog from a newer version is refused', async () => {
  const { workspace } = await catalogWithRun()
  workspace.monitor.catalog.database.run('PRAGMA user_version = 999')
  expect(() => Catalog.open(workspace.home.catalog)).toThrow('a newer Stepwatch')
})

test('a prefix of one id and of another name is refused', async () => {
  const workspace = new Workspace()
  const first = await workspace.add(workspace.write('one.log', stepLines(1, 2)))
  const prefix = first.id.slice(0, 6)
  await workspace.add(workspace.write(`${prefix}-rerun.log`, stepLines(1, 3)))
  expect(() => workspace.monitor.catalog.runs.resolve(prefix)).toThrow('several runs')
})

test('a run is named by its id, a prefix, its name or "last"', async () => {
  const workspace = new Workspace()
  const first = await workspace.add(workspace.write('sweep-100%.log', stepLines(1, 2)))
  const second = await workspace.add(workspace.write('sweep-two.log', stepLines(1, 2)))
  const idOf = (reference) => workspace.monitor.catalog.runs.resolve(reference).summary.id
  expect([first.id, first.id.slice(0, 8), 'sweep-100%', 'sweep-t', 'last'].map(idOf)).toEqual([
    first.id,
    first.id,
    first.id,
    second.id,
    second.id,
  ])
  expect(() => idOf('sweep')).toThrow('several runs')
  expect(() => idOf('%')).toThrow('no run')
})

test('runs at one path are told apart by their keys, also once removed', () => {
  const { runs } = new Workspace().monitor.catalog
  const place = ['local', '/mlflow.db']
  const add = (id, key) => {
    const locator = { kind: 'file', host: place[0], path: place[1], key }
    runs.add({ id, name: id, locator, tags: [], facts: {}, addedAt: 0, status: UNREAD })
  }
  add('a', 'first')
  add('b', 'second')
  expect(() => add('c', 'second')).toThrow('UNIQUE')
  expect(['first', 'second', ''].map((key) => runs.idAt(...place, key))).toEqual([
    'a',
    'b',
    undefined,
  ])
  expect(runs.get('b').locator.key).toBe('second')
  runs.remove('a')
  expect(['first', 'second'].map((key) => runs.wasRemoved(...place, key))).toEqual([true, false])
})
