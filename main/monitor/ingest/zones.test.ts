import { appendFileSync, utimesSync } from 'node:fs'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { HOUR, stampedSteps, stampOf } from '../../testing/stamped'
import { range, read, Workspace } from '../../testing/workspace'

beforeEach(() => void vi.stubEnv('TZ', 'UTC'))
afterEach(() => void vi.unstubAllEnvs())

/** A log that is followed while it grows. `append` gives the file the time of that write. */
async function follow(text, name = 'train.log') {
  const workspace = new Workspace()
  const path = workspace.write(name, '')
  const { id } = await workspace.add(path)
  async function append(more, time = Date.now()) {
    appendFileSync(path, more)
    utimesSync(path, time / 1000, time / 1000)
    await workspace.monitor.catchUp(id)
    return { ...(await workspace.run(id)), ...workspace.ask('runs.efficiency', { run: id }) }
  }
  workspace.ask('runs.stateFact', { run: id, key: 'gpus', value: '8' })
  workspace.ask('runs.stateFact', { run: id, key: 'price_per_gpu_hour', value: '3' })
  return { append, workspace, run: text === '' ? null : await append(text) }
}

const wholeSecond = () => Math.floor(Date.now() / 1000) * 1000
const gaps = (run) =>
  new Set(
    run
      .points('loss', 'time')
      .map(([x], at, all) => x - (all[at - 1]?.[0] ?? x))
      .slice(1),
  )

test.each([
  [8, 'UTC'],
  [-8, 'UTC'],
  [5.5, 'UTC'],
  [5.75, 'America/Los_Angeles'],
  [-3.5, 'Asia/Tokyo'],
  [0, 'Asia/Kolkata'],
  [14, 'Pacific/Pago_Pago'],
])(
  'half an hour of 8 GPUs at 3 costs 12, stamped at %d h from UTC and read in %s',
  async (zone, ours) => {
    vi.stubEnv('TZ', ours)
    const start = wholeSecond() - HOUR / 2
    const { run } = await follow(stampedSteps(1, 181, start, { zone }))
    expect(run).toMatchObject({ state: 'running', startedAt: start, findings: [] })
    expect(run.figures.cost.value).toBeCloseTo(12, 1)
    expect(run.timeSplit.stalls).toBe(0)
  },
)

test.each([9, -7])(
  'stamps at %d h from UTC that only open a log are dated by its making',
  async (zone) => {
    const start = wholeSecond()
    const { run } = await follow(
      `${stampOf(start, zone)} INFO Starting\nstep 1 loss 3\nstep 2 loss 2\n`,
    )
    expect(run.startedAt).toBe(start)
  },
)

test.each([9, -7])('a JSON field at %d h from UTC is corrected too', async (zone) => {
  const start = wholeSecond() - 100_000
  const row = (step) => ({
    timestamp: stampOf(start + step * 10_000, zone),
    step,
    loss: 1 / (step + 1),
  })
  const { run } = await follow(
    range(0, 10)
      .map((step) => `${JSON.stringify(row(step))}\n`)
      .join(''),
    'log.jsonl',
  )
  expect(run.startedAt).toBe(start)
})

test.each([
  [-4, -5],
  [2, 3],
  [0, 5.5],
  [1, -8],
])('a live log goes on evenly from %d h to %d h, also after a restart', async (first, then) => {
  const start = wholeSecond() - 590_000
  const { append, workspace } = await follow('')
  await append(stampedSteps(1, 30, start, { zone: first }), start + 290_000)
  workspace.restart()
  const run = await append(stampedSteps(31, 60, start + 300_000, { zone: then }))
  expect([run.startedAt, gaps(run), run.attempts]).toEqual([start, new Set([10]), 1])
})

test('a log that had moved west before it was added ends at its last change', async () => {
  const start = wholeSecond() - 590_000
  const { run } = await follow(
    stampedSteps(1, 30, start, { zone: 9 }) + stampedSteps(31, 60, start + 300_000, { zone: 2 }),
  )
  expect([run.startedAt, gaps(run)]).toEqual([start, new Set([10])])
})

test.each([-5, 5])('a stray line at %d h moves no other', async (zone) => {
  const start = Date.UTC(2025, 5, 2, 10)
  const stray = `${stampOf(start + 295_000, zone)} INFO Uploading\n`
  const run = await read(stampedSteps(1, 30, start) + stray + stampedSteps(31, 60, start + 300_000))
  expect([run.startedAt, gaps(run)]).toEqual([start, new Set([10])])
})

test.each([8, -8])('a live table stamped at %d h costs what it ran', async (zone) => {
  const start = wholeSecond() - HOUR / 2
  const rows = range(0, 180).map(
    (row) => `${stampOf(start + row * 10_000, zone).slice(0, 19)},${row + 1},0.5\n`,
  )
  const { run } = await follow(`timestamp,step,loss\n${rows.join('')}`, 'metrics.csv')
  expect([run.startedAt, run.points('loss').length]).toEqual([start, 181])
  expect(run.figures.cost.value).toBeCloseTo(12, 1)
})

test('a real stall of an hour is no change of zone', async () => {
  const start = wholeSecond() - HOUR - 590_000
  const { append } = await follow('')
  await append(stampedSteps(1, 30, start, { zone: 9 }), start + 290_000)
  const run = await append(stampedSteps(31, 60, start + HOUR + 300_000, { zone: 9 }))
  expect([run.startedAt, run.timeSplit.stalls]).toEqual([start, 3600])
})

test('a line that reaches its file half an hour late moves nothing', async () => {
  const start = wholeSecond() - HOUR
  const { append } = await follow('')
  await append(stampedSteps(1, 180, start), start + 1_790_000)
  expect((await append(stampedSteps(181, 181, start + HOUR / 2))).startedAt).toBe(start)
})

test.each([
  ['America/New_York', 'UTC', '2025-11-02T03:00Z', 60],
  ['America/New_York', 'UTC', '2025-03-09T04:00Z', 60],
  ['Europe/Berlin', 'Europe/Berlin', '2025-10-25T22:00Z', 60],
  ['Europe/Berlin', 'Europe/Berlin', '2025-03-29T22:00Z', 60],
  ['UTC', 'Europe/Berlin', '2025-10-25T22:00Z', 60],
  ['UTC', 'Europe/Berlin', '2025-03-29T22:00Z', 60],
  ['Australia/Adelaide', 'UTC', '2025-04-05T13:07Z', 1200],
  ['UTC', 'UTC', '2025-03-09T00:00Z', 3600],
])(
  'six hours stay six in %s, read in %s, on the night of %s',
  async (zone, ours, start, seconds) => {
    vi.stubEnv('TZ', ours)
    const run = await read(
      stampedSteps(1, 21_600 / seconds + 1, Date.parse(start), { zone, seconds }),
    )
    expect([run.elapsedSeconds, gaps(run)]).toEqual([21_600, new Set([seconds])])
  },
)

test('a clock of twelve hours, and one without a year, go on through their jumps', async () => {
  const logOf = (...stamps) =>
    read(stamps.map((stamp, at) => `${stamp} step ${at + 1} loss 3\n`).join(''))
  const noon = await logOf(
    '06/01/2025 11:59:00 AM',
    '06/01/2025 12:59:00 PM',
    '06/01/2025 01:01:00 PM',
  )
  const autumn = await logOf('[11/02 01:58:00]', '[11/02 01:59:00]', '[11/02 01:00:00]')
  expect([noon.elapsedSeconds, autumn.elapsedSeconds]).toEqual([3720, 120])
})

test('a start in the future costs nothing, and not less', async () => {
  const { run } = await follow(stampedSteps(1, 20, Date.now() + 100 * HOUR))
  expect([run.state, run.figures.cost.value]).toEqual(['running', 0])
})
