import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, closeSync, openSync, utimesSync } from 'node:fs'
import { hostname } from 'node:os'
import { expect, onTestFinished, test } from 'vitest'
import { newsOfEnd } from '../../monitor/alerts/wording'
import { eventFileOf, events, printed } from '../../testing/jobs'
import { Workspace } from '../../testing/workspace'

function startTrainer(output = 'ignore') {
  const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], {
    stdio: ['ignore', output, 'ignore'],
  })
  onTestFinished(() => void child.kill())
  return { pid: child.pid, end: () => child.kill() && once(child, 'exit') }
}

function setAge(path, minutes) {
  const time = new Date(Date.now() - minutes * 60_000)
  utimesSync(path, time, time)
}

test('an event file runs while its process lives, however quiet, and no longer', async () => {
  const workspace = new Workspace()
  const trainer = startTrainer()
  const path = workspace.write(`out/${eventFileOf(trainer.pid, hostname())}`, events(1, 5))
  setAge(path, 30)
  expect(await workspace.add(workspace.path('out'))).toMatchObject({
    state: 'running',
    ending: null,
  })
  appendFileSync(path, events(6, 9))
  await trainer.end()
  const run = await workspace.add(workspace.path('out'))
  expect(run).toMatchObject({ state: 'unknown', step: 9 })
  expect(newsOfEnd(workspace.monitor.catalog.runs.get(run.id))).toMatchObject({ kind: 'ended' })
})

test('a file that grows after its pid is gone, as in a container, is judged by its growth', async () => {
  const workspace = new Workspace()
  const trainer = startTrainer()
  await trainer.end()
  const path = workspace.write(`out/${eventFileOf(trainer.pid, hostname())}`, events(1, 5))
  setAge(path, 1)
  expect((await workspace.add(workspace.path('out'))).state).toBe('unknown')
  appendFileSync(path, events(6, 9))
  expect(await workspace.add(workspace.path('out'))).toMatchObject({
    state: 'running',
    ending: 'unknown',
  })
})

test.each([
  ['of another host', (pid) => eventFileOf(pid, 'elsewhere')],
  ['older than the process', (pid) => `events.out.tfevents.1700000000.${hostname()}.${pid}.0`],
])('the pid of a file %s proves nothing alive', async (_how, nameOf) => {
  const workspace = new Workspace()
  setAge(workspace.write(`out/${nameOf(startTrainer().pid)}`, events(1, 5)), 30)
  expect((await workspace.add(workspace.path('out'))).state).toBe('unknown')
})

test.runIf(process.platform === 'linux')('a log runs while a process holds it open', async () => {
  const workspace = new Workspace()
  const path = workspace.write('train.log', printed(1, 5))
  const descriptor = openSync(path, 'a')
  const trainer = startTrainer(descriptor)
  closeSync(descriptor)
  setAge(path, 30)
  expect((await workspace.add(path)).state).toBe('running')
  await trainer.end()
  expect((await workspace.add(path)).state).toBe('unknown')
})
