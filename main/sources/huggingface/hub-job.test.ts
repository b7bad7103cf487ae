import { expect, test } from 'vitest'
import { factsOfFlavor } from './flavors'
import { describeJob, parseJob } from './hub-job'

const described = (fields) =>
  describeJob(
    parseJob({ id: 'abc', owner: { name: 'org' }, status: { stage: 'RUNNING' }, ...fields }),
    'http://127.0.0.1',
    [],
  )

test.each([
  ['SCHEDULING', null, 'queued', null, null],
  ['UPDATING', null, 'running', null, null],
  ['HIBERNATING', null, 'running', null, null],
  ['COMPLETED', null, 'succeeded', null, 0],
  ['ERROR', 'Job failed with exit code: 2', 'failed', null, 2],
  ['ERROR', 'Job failed with exit code: 137. Reason: OOMKilled', 'failed', 'host_oom', 137],
  ['ERROR', 'Job timeout', 'failed', 'time_limit', null],
  ['CANCELED', null, 'cancelled', 'cancelled', null],
  ['DELETED', null, 'cancelled', 'cancelled', null],
])('%s with the message %s', (stage, message, runState, ending, exitStatus) => {
  const job = described({ status: { stage, message } })
  expect(job).toMatchObject({ state: stage, runState, ending, exitStatus })
})

test('the time limit is the timeout of the reply', () => {
  expect(described({ timeout: 7200 }).limitSeconds).toBe(7200)
})

test.each([
  [null, undefined, null],
  ['NO_CREDITS', true, 'Hugging Face cancelled the job: the account has no credits left'],
  ['NEW_RULE', true, 'Hugging Face cancelled the job: NEW_RULE'],
])('a cancel for the reason %s', (cancelReason, byOthers, reason) => {
  const job = described({ status: { stage: 'CANCELED', cancelReason } })
  expect([job.runState, job.cancelledByOthers, job.reason]).toEqual(['cancelled', byOthers, reason])
})

test('an unknown stage with an end time is left to the log', () => {
  const job = described({ status: { stage: 'EVICTED' }, finishedAt: '2026-03-15T22:06:01Z' })
  expect(job.runState).toBe('unknown')
})

test('odd optional fields are passed over, and an id that is a path is refused', () => {
  const job = described({ command: null, environment: [], createdAt: 'soon', labels: 3 })
  expect(job).toMatchObject({ name: 'job', submittedAt: null })
  expect(parseJob({ id: '..', owner: { name: 'org' }, status: { stage: 'RUNNING' } })).toBe(null)
})

test.each([[['PLAIN']], [{ PLAIN: null }]])(
  'a variable among the secrets %j is hidden',
  (secrets) => {
    const { env } = described({ secrets, environment: { PLAIN: 'x', LR: '1' } }).details.launch
    expect(env).toEqual({ PLAIN: '[redacted]', LR: '1' })
  },
)

test('the live price list comes before the table', () => {
  const listed = (name, model, quantity, unitCostMicroUSD) => ({
    name,
    unitCostMicroUSD,
    unitLabel: 'minute',
    accelerator: { type: 'gpu', model, quantity, manufacturer: 'Nvidia' },
  })
  const hardware = [listed('t4-small', 'T4', '1', 8333), listed('b200x2', 'B200', '2', 300_000)]
  const facts = (flavor) => Object.values(factsOfFlavor(flavor, hardware))
  expect(facts('t4-small')).toEqual(['Tesla T4', 1, 0.5])
  expect(facts('b200x2')).toEqual(['NVIDIA B200', 2, 9])
  expect(facts('a10g-largex4')).toEqual(['NVIDIA A10G', 4, 1.25])
  expect(facts('cpu-basic')).toEqual([])
})
