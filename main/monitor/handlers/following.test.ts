import { expect, onTestFinished, test, vi } from 'vitest'
import { csv } from '../../testing/jobs'
import { png } from '../../testing/stores'
import { range, stepLines, Workspace } from '../../testing/workspace'

/** A run that is listed and not yet read, as a stopped `add` leaves it. */
async function withStoppedImport() {
  const workspace = new Workspace()
  const source = workspace.write('big.log', stepLines(1, 50))
  const [{ id }] = await workspace.ask('runs.add', { source })
  workspace.restart()
  return { workspace, id }
}

/** Lets an interval pass at each turn of the event loop, so that even a short read is reported. */
async function slowly(work) {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  onTestFinished(() => vi.useRealTimers())
  let next = setImmediate(function tick() {
    vi.advanceTimersByTime(250)
    next = setImmediate(tick)
  })
  await work().finally(() => clearImmediate(next))
}

test.each([{}, { run: 'big' }])(
  'a refresh of %o reports the import that it resumes',
  async (of) => {
    const { workspace, id } = await withStoppedImport()
    await slowly(() => workspace.ask('runs.refresh', of))
    expect(workspace.events[0]).toMatchObject({ type: 'reading', run: { id }, done: 0, count: 1 })
    expect((await workspace.run(id)).points('loss')).toHaveLength(50)
  },
)

test('a refresh without a backlog reports nothing', async () => {
  const workspace = new Workspace()
  await workspace.add(workspace.write('a.log', stepLines(1, 5)))
  await slowly(() => workspace.ask('runs.refresh', { run: 'a' }))
  expect(workspace.events).toEqual([])
})

test('a read counts the media that are still to be copied', async () => {
  const workspace = new Workspace()
  workspace.write('run/metrics.csv', csv(0, 3))
  for (const step of range(0, 3)) workspace.write(`run/samples/sample_${step}.png`, png(step))
  const { id, name } = await workspace.add(workspace.path('run'))
  await slowly(() => workspace.ask('runs.read', { runs: [id] }))
  expect(workspace.events).toContainEqual({ type: 'fetchingMedia', name, left: 4 })
})

test('a plain run is removed without being read', async () => {
  const { workspace, id } = await withStoppedImport()
  await workspace.ask('runs.refresh', { run: id, onlyIfLaunched: true })
  expect((await workspace.run(id)).series).toEqual([])
  workspace.ask('runs.remove', { run: id })
  await workspace.ask('runs.refresh')
  expect(workspace.ask('runs.list').runs).toEqual([])
})
