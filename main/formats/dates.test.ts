import { appendFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { read, Workspace } from '../testing/workspace'

const local = (month, day, hour = 13, minute = 5) =>
  new Date(2025, month - 1, day, hour, minute).getTime()
const logOf = (...stamps) => stamps.map((stamp, at) => `${stamp} step ${at + 1} loss 1\n`).join('')
const tableOf = (...stamps) =>
  `step,loss,timestamp\n${stamps.map((stamp, at) => `${at + 1},1,"${stamp}"\n`).join('')}`

describe.each([
  ['a log', 'a.log', logOf],
  ['a table', 'a.csv', tableOf],
])('in %s', (_, name, textOf) => {
  test.each([
    '25/12/2025 13:05:00',
    '12/25/2025 01:05:00 PM',
    '12/25/25 1:05 PM',
    '25.12.2025 13:05',
    '25-12-2025 13:05:00',
    '2025/12/25 13:05:00',
    '25 Dec 2025 13:05:00',
    '25-Dec-25 13:05:00',
    'Thu, 25 Dec 2025 13:05:00',
    'December 25, 2025 1:05:00 pm',
    'Thu Dec 25 13:05:00 2025',
  ])('%s', async (stamp) => {
    expect(await read(textOf(stamp), name)).toMatchObject({
      startedAt: local(12, 25),
      warnings: [],
    })
  })

  test('twelve in the morning is midnight', async () => {
    const run = await read(textOf('12/25/2025 11:59:00 PM', '12/26/2025 12:01:00 AM'), name)
    expect(run.elapsedSeconds).toBe(120)
  })

  test('an ambiguous date is said to be so, until the next day settles it for all', async () => {
    const workspace = new Workspace()
    const whole = textOf('03/04/2025 13:05:00', '04/04/2025 13:05:00')
    const first = textOf('03/04/2025 13:05:00')
    const path = workspace.write(name, first)
    expect(await workspace.add(path)).toMatchObject({
      startedAt: local(3, 4),
      warnings: [expect.stringContaining('03/04/2025 was taken for 4 March 2025')],
    })
    appendFileSync(path, whole.slice(first.length))
    const run = await workspace.add(path)
    expect(run.warnings).toEqual([])
    expect(run.points('loss', 'time').map(([seconds]) => seconds)).toEqual([0, 86_400])
  })
})

test('of two-digit years, the recent one is meant', async () => {
  expect((await read(logOf('25/03/04 13:05:00'))).startedAt).toBe(local(3, 4))
})

test('a table may have the day and the time in two columns', async () => {
  const run = await read('date,time,step,loss\n25/12/2025,13:05:00,1,1\n', 'a.csv')
  expect(run).toMatchObject({ startedAt: local(12, 25), keys: ['loss'] })
})

test('a time that is no date is not dropped in silence', async () => {
  const run = await read(tableOf('Boxing Day'), 'a.csv')
  expect(run.warnings).toEqual([expect.stringContaining('"Boxing Day"')])
})
