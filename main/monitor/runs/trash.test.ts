import { expect, onTestFinished, test, vi } from 'vitest'
import { stepLines, Workspace } from '../../testing/workspace'
import { Trash } from './trash'

const DAY_MS = 86_400_000

test('a deleted run outlasts a restart, and goes for good after 30 days', async () => {
  const workspace = new Workspace()
  const { id } = await workspace.add(workspace.write('a.log', stepLines(1, 5)))
  workspace.ask('runs.label', { changes: [{ run: id, notes: 'mine' }] })
  workspace.ask('runs.delete', { runs: [id] })
  workspace.restart()
  const { catalog, followers } = workspace.monitor.parts
  const trash = new Trash(catalog, followers, workspace.home)
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => vi.useRealTimers())

  vi.setSystemTime(Date.now() + 29 * DAY_MS)
  trash.removeExpired()
  expect(workspace.ask('trash.list')).toMatchObject([{ id, notes: 'mine' }])
  vi.setSystemTime(Date.now() + 2 * DAY_MS)
  trash.removeExpired()
  expect(workspace.ask('trash.list')).toEqual([])
  expect(() => workspace.ask('runs.restore', { runs: [id] })).toThrow('no longer in the Trash')
})

test('emptying the Trash spares a run that another window has restored', async () => {
  const workspace = new Workspace()
  const { id } = await workspace.add(workspace.write('a.log', stepLines(1, 5)))
  workspace.ask('runs.delete', { runs: [id] })
  workspace.ask('runs.restore', { runs: [id] })
  workspace.ask('trash.remove', { runs: [id] })
  expect((await workspace.run(id)).points('loss')).toHaveLength(5)
})
