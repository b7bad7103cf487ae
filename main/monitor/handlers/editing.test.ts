import { existsSync, rmSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { range, stepLines, Workspace } from '../../testing/workspace'

const listed = (workspace) =>
  workspace
    .ask('runs.list')
    .runs.map(({ name }) => name)
    .sort()
const table = (from, to, loss) =>
  range(from, to)
    .map((step) => `${step},${loss}\n`)
    .join('')

test('a deleted run stays away from its folder, can be restored, and leaves its file', async () => {
  const workspace = new Workspace()
  const path = workspace.write('runs/a.log', stepLines(1, 5))
  workspace.write('runs/b.log', stepLines(1, 5))
  const [a] = await workspace.addAll(workspace.path('runs'))
  workspace.ask('runs.label', { changes: [{ run: a.id, notes: 'keep me' }] })
  workspace.ask('runs.delete', { runs: [a.id] })
  await workspace.addAll(workspace.path('runs'))
  expect(listed(workspace)).toEqual(['b'])

  workspace.ask('runs.restore', { runs: [a.id] })
  expect((await workspace.run('a')).notes).toBe('keep me')

  workspace.ask('runs.delete', { runs: [a.id] })
  vi.setSystemTime(Date.now() + 31 * 86_400_000)
  onTestFinished(() => vi.useRealTimers())
  await workspace.monitor.keepFollowing()
  await vi.waitUntil(() => !workspace.monitor.catalog.runs.get(a.id))
  await workspace.addAll(workspace.path('runs'))
  expect([listed(workspace), existsSync(path)]).toEqual([['b'], true])
})

test('joined runs are one curve with the later status, even from different formats', async () => {
  const workspace = new Workspace()
  const crash = 'Traceback (most recent call last):\nValueError: boom\n'
  const first = await workspace.add(
    workspace.write('a/first.log', stepLines(1, 60, () => 2) + crash),
  )
  const second = await workspace.add(
    workspace.write('b/second.csv', `step,train/loss\n${table(51, 80, 1)}`),
  )
  expect(workspace.ask('runs.join', { runs: [second.id, first.id] })).toEqual({
    run: second.id,
    earlier: [first.id],
  })

  const joined = await workspace.add(workspace.path('a/first.log'))
  expect(joined).toMatchObject({ id: second.id, attempts: 2, keys: ['train/loss'], cause: null })
  expect(joined.points('train_loss')).toEqual(range(1, 80).map((step) => [step, step > 50 ? 1 : 2]))
  expect(joined.attemptList).toEqual([
    { firstStep: 1, lastStep: 60, joinedFrom: first.name },
    { firstStep: 51, lastStep: 80, joinedFrom: null },
  ])
  expect(listed(workspace)).toEqual([second.name])

  expect(await workspace.ask('runs.split', { run: second.id, attempt: 1 })).toEqual([first.id])
  expect((await workspace.run(first.id)).points('loss')).toHaveLength(60)
  expect((await workspace.run(second.id)).points('train_loss')).toHaveLength(30)
})

test.each([
  ['folds.log', '', (loss) => stepLines(1, 20, () => loss)],
  ['folds.csv', 'step,loss\n', (loss) => table(1, 20, loss)],
])('an attempt of %s is split off, and the rest goes on growing', async (name, head, fold) => {
  const workspace = new Workspace()
  const run = await workspace.add(workspace.write(name, head + fold(1) + fold(2) + fold(3)))
  const [id] = await workspace.ask('runs.split', { run: run.id, attempt: 2 })
  workspace.write(name, head + fold(1) + fold(2) + fold(3) + fold(4))
  const rest = await workspace.add(workspace.path(name))
  rmSync(workspace.path(name))
  workspace.restart()

  const values = (one) => [...new Set(one.points('loss').map(([, value]) => value))]
  const part = await workspace.run(id)
  expect([part.name, part.step, values(part), part.points('loss').length]).toEqual([
    'folds (attempt 2)',
    20,
    [2],
    20,
  ])
  expect([rest.attempts, values(await workspace.run(run.id))]).toEqual([3, [1, 3, 4]])
})

test('a split attempt keeps the error that ended it', async () => {
  const workspace = new Workspace()
  const log = `${stepLines(1, 20)}RuntimeError: CUDA out of memory.\n${stepLines(1, 30)}`
  const run = await workspace.add(workspace.write('reused.log', log))
  const [id] = await workspace.ask('runs.split', { run: run.id, attempt: 2 })
  expect(await workspace.run(id)).toMatchObject({ ending: 'cuda_oom', step: 20 })
  expect(await workspace.run(run.id)).toMatchObject({ attempts: 1, step: 30 })
})
