import { appendFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parseCondition } from '@shared/stop-rules'
import { viewOf } from '../../monitor/runs/stored-run'
import { stepLines, Workspace } from '../../testing/workspace'
import { ruleThatStops } from './stopping'

const MINUTE = 60_000

/** A live log that counts as stoppable. `before` is printed before the rule is added. */
async function ruledRun(typed, before, after, change = {}) {
  const workspace = new Workspace()
  const { catalog } = workspace.monitor
  const { id } = await workspace.add(workspace.write('train.log', before))
  const rule = catalog.rules.add({ ...parseCondition(typed), ...change, run: null, stops: true })
  appendFileSync(workspace.path('train.log'), after)
  await workspace.monitor.catchUp(id)
  const record = catalog.runs.get(id)
  record.summary.canStop = true
  return (laterMs = 0, wokeAt = 0, seen = {}) =>
    ruleThatStops(
      viewOf(catalog, { ...record, observation: { ...record.observation, ...seen } }),
      Date.now() + laterMs,
      wokeAt,
    )?.id === rule.id
}

/** Lines that are dated a moment from now. */
const stamped = (lines) =>
  lines.replace(/^step/gm, `${new Date(Date.now() + 5000).toISOString()} step`)
const high = () => 20

test('a limit stops a run while it is passed, or was just now, and not for its past', async () => {
  const past = await ruledRun('loss>10', stepLines(1, 9, high), stepLines(10, 12))
  const spike = await ruledRun(
    'loss>10',
    stamped(stepLines(1, 9)),
    stamped(stepLines(10, 10, high) + stepLines(11, 12)),
  )
  const lasting = await ruledRun('loss>10', stepLines(1, 9), stepLines(10, 12, high))
  expect([past(), spike(), spike(2 * MINUTE), lasting(600 * MINUTE)]).toEqual([
    false,
    true,
    false,
    true,
  ])
})

test('it takes all the points in a row, and whole lines', async () => {
  const short = await ruledRun('loss>10', stepLines(1, 9), stepLines(10, 11, high), { points: 3 })
  const unfinished = await ruledRun('loss>4', stepLines(1, 9), 'step 10 loss 5.1')
  expect([short(), unfinished()]).toEqual([false, false])
})

test('a NaN that the run has recovered from stops nothing', async () => {
  const lost = await ruledRun('nan', stepLines(1, 9), 'step 10 loss nan\n')
  const recovered = await ruledRun('nan', stepLines(1, 9), `step 10 loss nan\n${stepLines(11, 12)}`)
  expect([lost(), recovered()]).toEqual([true, false])
})

test('the time that this machine slept is no stall', async () => {
  const stops = await ruledRun('stall=30m', stepLines(1, 9), stepLines(10, 12))
  const wokeAt = Date.now() + 30 * MINUTE
  expect([stops(29 * MINUTE), stops(31 * MINUTE), stops(31 * MINUTE, wokeAt)]).toEqual([
    false,
    true,
    false,
  ])
})

test('a run whose output cannot be written has not stalled', async () => {
  const stops = await ruledRun('stall=30m', stepLines(1, 9), stepLines(10, 12))
  expect(stops(31 * MINUTE, 0, { losesOutput: true })).toBe(false)
})

test('a job is not stopped for the NaN of the job whose log it appends to', async () => {
  const stops = await ruledRun('nan', stamped(stepLines(1, 9)), stamped('step 10 loss nan\n'))
  const job = (startedAt) => ({ job: { id: '4812', restarts: 0, startedAt } })
  expect([stops(0, 0, job(Date.now() - MINUTE)), stops(0, 0, job(Date.now() + MINUTE))]).toEqual([
    true,
    false,
  ])
})

test.each(['loss', 'loss>high', '>3', 'stall=0', 'stall=soon'])('"%s" is no rule', (typed) => {
  expect(() => parseCondition(typed)).toThrow(/^Write /)
})
