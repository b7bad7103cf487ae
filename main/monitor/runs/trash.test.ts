import { expect, onTestFinished, test, vi } from 'vitest'
import { range, stepLines, Workspace } from '../../testing/workspace'
import { Trash } from './trash'

const DAY_MS = 86_400_000

test('a deleted run outlasts a restart, and goes for good after 30 days', async () => {
  const workspace = new Workspace()
  const { id } = await workspace.add(workspace.write('a.log', stepLines(1, 5)))
  workspace.ask('runs.label', { changes: [{ run: id, notes: 'mine' }] })
  workspace.ask('runs.delete', { runs: [id] })
  workspace.restart()
  const trash = new Trash(workspace.monitor.parts)
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => vi.useRealTimers())

  vi.setSystemTime(Date.now() + 29 * DAY_MS)
  await trash.removeExpired()
  expect(workspace.ask('trash.list')).toMatchObject([{ id, notes: 'mine' }])
  vi.setSystemTime(Date.now() + 2 * DAY_MS)
  await trash.removeExpired()
  expect(workspace.ask('trash.list')).toEqual([])
  expect(() => workspace.ask('runs.restore', { runs: [id] })).toThrow('no longer in the Trash')
})

test('emptying the Trash spares a run that another window has restored', async () => {
  const workspace = new Workspace()
  const { id } = await workspace.add(workspace.write('a.log', stepLines(1, 5)))
  workspace.ask('runs.delete', { runs: [id] })
  workspace.ask('runs.restore', { runs: [id] })
  await workspace.ask('trash.remove', { runs: [id] })
  expect((await workspace.run(id)).points('loss')).toHaveLength(5)
})

/** Three runs in the Trash, and a clock so fast that each is a batch of its own. */
async function withFullTrash() {
  const workspace = new Workspace()
  const runs = []
  for (const number of range(1, 3))
    runs.push((await workspace.add(workspace.write(`${number}.log`, stepLines(1, 5)))).id)
  workspace.ask('runs.delete', { runs })
  let now = performance.now()
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000))
  onTestFinished(() => clock.mockRestore())
  return { workspace, runs }
}

test('emptying the Trash counts its runs, and shrinks the catalog once', async () => {
  const { workspace, runs } = await withFullTrash()
  const shrink = vi.spyOn(workspace.monitor.catalog.database, 'shrink')
  await workspace.ask('trash.remove', { runs })
  expect(workspace.events).toEqual(
    range(1, 3).map((done) => ({ type: 'removing', done, count: 3 })),
  )
  expect(workspace.ask('trash.list')).toEqual([])
  expect(shrink).toHaveBeenCalledOnce()
})

test('a stop leaves the other runs whole, and does not hold for the next removal', async () => {
  const { workspace, runs } = await withFullTrash()
  const removal = workspace.ask('trash.remove', { runs })
  workspace.ask('trash.stopRemoving')
  await removal
  expect(workspace.ask('trash.list')).toHaveLength(2)
  workspace.ask('runs.restore', { runs: [runs[1]] })
  expect((await workspace.run(runs[1])).points('loss')).toHaveLength(5)
  await workspace.ask('trash.remove', { runs })
  expect(workspace.ask('trash.list')).toEqual([])
})
