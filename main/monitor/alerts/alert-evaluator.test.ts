import { appendFileSync } from 'node:fs'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { range, stepLines, Workspace } from '../../testing/workspace'
import { Monitor } from '../monitor'
import { AlertEvaluator } from './alert-evaluator'
import { noteWatchedEnd } from './end-claims'

const CRASH = 'Traceback (most recent call last):\n  File "t.py", line 1\nValueError: bad batch\n'

const lossesOver100 = (view) =>
  view
    .points('loss', 'step')
    .points.filter(([, loss]) => loss > 100)
    .map(([step, loss]) => ({ id: `high ${step}`, kind: 'high', step, text: `Loss is ${loss}.` }))

/** An evaluator with a clock that the test sets. */
function evaluatorOf(monitor, reader = {}) {
  const reads = []
  const state = { now: Date.now() - 60_000, looks: 0, pass }
  const evaluator = new AlertEvaluator(monitor.catalog, {
    findingsOf: (view) => (state.looks++, lossesOver100(view)),
    findLaunched: () => monitor.parts.importer.findLaunched(),
    catchUp: (id) => reads[reads.push(monitor.catchUp(id)) - 1],
    ...reader,
  })
  async function pass(seconds) {
    for (const _ of range(1, seconds)) {
      await evaluator.tick((state.now += 1000))
      await Promise.all(reads)
      await nextTurn()
    }
  }
  return state
}

class Runs extends Workspace {
  async live(name, lines = stepLines(1, 5)) {
    const { id } = await this.add(this.write(`${name}.log`, lines))
    const run = {
      id,
      write: (text) => appendFileSync(this.path(`${name}.log`), text),
      print: (text) => (run.write(text), this.monitor.catchUp(id)),
    }
    await run.print(stepLines(6, 9))
    return run
  }

  get alerts() {
    return this.monitor.catalog.alerts.after(0)
  }

  get titles() {
    return this.alerts.map(({ title }) => title)
  }
}

test('a finding and an end are each told once, with two processes and a restart', async () => {
  const runs = new Runs()
  const other = new Monitor({ home: runs.home })
  onTestFinished(() => other.close())
  const both = [evaluatorOf(runs.monitor), evaluatorOf(other)]
  async function pass(seconds) {
    for (const _ of range(1, seconds)) for (const one of both) await one.pass(1)
  }
  await pass(1)
  const run = await runs.live('gpt')
  await run.print('step 10 loss 500\nstep 11 loss 1\n')
  await pass(40)
  await run.print(CRASH)
  await pass(5)
  runs.restart()
  await evaluatorOf(runs.monitor).pass(40)
  expect(runs.alerts).toMatchObject([
    { title: 'gpt met trouble', body: 'Loss is 500.', run: run.id, isDigest: false },
    { title: 'gpt failed', body: 'ValueError: bad batch · step 11' },
  ])
})

test('imports, the past of a live log and muted kinds raise nothing', async () => {
  const runs = new Runs()
  const evaluator = evaluatorOf(runs.monitor)
  await evaluator.pass(1)
  await runs.add(runs.write('old.log', `${stepLines(1, 5, () => 200)}${CRASH}`))
  const run = await runs.live(
    'midway',
    stepLines(1, 5, (step) => (step === 3 ? 200 : 1)),
  )
  await evaluator.pass(5)
  runs.ask('settings.change', { mutedAlerts: ['failed'] })
  await run.print(CRASH)
  await evaluator.pass(5)
  expect(runs.alerts).toEqual([])
})

test('fifty ends make one message', async () => {
  const runs = new Runs()
  const evaluator = evaluatorOf(runs.monitor)
  await evaluator.pass(1)
  const array = []
  for (const task of range(1, 50)) array.push(await runs.live(`task-${task}`))
  for (const [index, run] of array.entries()) {
    await run.print(CRASH)
    if (index % 10 === 0) await evaluator.pass(1)
  }
  await evaluator.pass(5)
  expect(runs.alerts).toMatchObject([{ title: '50 runs failed', run: null }])
  expect(runs.alerts[0].body).toMatch(/and 45 more$/)
})

test('what happened while closed is one digest, whoever read it first', async () => {
  const runs = new Runs()
  const [read, unread, troubled] = [
    await runs.live('a'),
    await runs.live('b'),
    await runs.live('c'),
  ]
  await read.print(CRASH)
  runs.restart()
  unread.write(CRASH)
  troubled.write('step 10 loss 500\nstep 11 loss 1\n')
  await evaluatorOf(runs.monitor).pass(10)
  expect(runs.titles).toEqual(['While Stepwatch was away: 1 run met trouble, 2 runs failed'])
})

test('after a sleep, the digest waits for a run that is slow to be read', async () => {
  const runs = new Runs()
  const [near, far] = [await runs.live('near'), await runs.live('far')]
  let link = Promise.resolve()
  const evaluator = evaluatorOf(runs.monitor, { catchUp: async (id) => id === far.id && link })
  await evaluator.pass(5)

  let reconnect
  link = new Promise((resolve) => (reconnect = resolve))
  await near.print(CRASH)
  evaluator.now += 3_600_000
  await evaluator.pass(20)
  expect(runs.alerts).toEqual([])
  await far.print(CRASH)
  reconnect()
  await evaluator.pass(5)
  expect(runs.titles).toEqual(['While Stepwatch was away: 2 runs failed'])
})

test('the digest leaves out a run whose end a terminal showed', async () => {
  const runs = new Runs()
  const [watched, left] = [await runs.live('watched'), await runs.live('left')]
  noteWatchedEnd(runs.monitor.catalog, left.id)
  for (const run of [watched, left]) await run.print(CRASH)
  noteWatchedEnd(runs.monitor.catalog, watched.id)
  const evaluator = evaluatorOf(runs.monitor)
  evaluator.now = Date.now()
  await evaluator.pass(10)
  expect(runs.titles).toEqual(['While Stepwatch was away: left failed'])
})

test('a stall is told only if it is still there once the run has been read again', async () => {
  const runs = new Runs()
  const stalled = new Set()
  let link = Promise.resolve()
  const evaluator = evaluatorOf(runs.monitor, {
    findingsOf: ({ stored }) =>
      stalled.has(stored.record.summary.id)
        ? [{ id: 'stall', kind: 'stall', step: 99, text: 'No output.' }]
        : [],
    catchUp: () => link,
  })
  await evaluator.pass(1)
  const [healthy, stuck] = [await runs.live('healthy'), await runs.live('stuck')]
  let reconnect
  link = new Promise((resolve) => (reconnect = resolve))
  stalled.add(healthy.id).add(stuck.id)
  await evaluator.pass(100)
  expect(runs.alerts).toEqual([])
  stalled.delete(healthy.id)
  reconnect()
  await evaluator.pass(5)
  expect(runs.titles).toEqual(['stuck met trouble'])
})

test('a cancelled job is news only if others cancelled it', async () => {
  const runs = new Runs()
  const evaluator = evaluatorOf(runs.monitor)
  await evaluator.pass(1)
  for (const name of ['own', 'evicted']) {
    const { id } = await runs.live(name)
    const { summary, observation } = runs.monitor.catalog.runs.get(id)
    const job = { id: '7', runState: 'cancelled', cancelledByOthers: name === 'evicted' }
    const status = { ...summary, state: 'cancelled', cause: 'CANCELLED by 0' }
    runs.monitor.catalog.runs.saveStatus(id, status, { ...observation, job }, true)
  }
  await evaluator.pass(5)
  expect(runs.alerts).toMatchObject([
    { title: 'evicted got cancelled', body: 'CANCELLED by 0 · step 9' },
  ])
})

test('a silent run is looked at every 30 seconds', async () => {
  const runs = new Runs()
  const evaluator = evaluatorOf(runs.monitor)
  await evaluator.pass(1)
  await runs.live('still')
  await evaluator.pass(65)
  expect(evaluator.looks).toBe(3)
})
