import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { scalar } from '../../testing/event-files'
import { range, read, Workspace } from '../../testing/workspace'

const loss = (step, attempt = 0) => 1 + attempt + 1 / (step + 2.3)
const rounded = (value) => Number(value.toFixed(4))
const log = (steps, attempt = 0) =>
  steps.map((step) => `step ${step} loss ${loss(step, attempt).toFixed(4)}\n`).join('')
const rows = (steps, attempt = 0) =>
  steps.map((step) => `${step},${loss(step, attempt)}\n`).join('')
const exact = (steps, attempt = 0) => steps.map((step) => [step, loss(step, attempt)])
const printed = (steps, attempt = 0) => steps.map((step) => [step, rounded(loss(step, attempt))])

function runWith(logText, table, workspace = new Workspace(), folder = 'run') {
  workspace.write(`${folder}/train.log`, logText)
  workspace.write(`${folder}/metrics.csv`, `step,loss\n${table}`)
  return workspace.add(workspace.path(folder))
}

describe('a metric in a log and in a table', () => {
  test('has every step of either, with the table’s value where it has one', async () => {
    const workspace = new Workspace()
    const someSteps = fc.oneof(
      fc.subarray(range(1, 40), { minLength: 3, size: 'max' }),
      fc
        .tuple(fc.integer({ min: 1, max: 900 }), fc.integer({ min: 1, max: 3 }))
        .map(([from, stride]) => range(from, from + 1200, stride)),
    )
    // Far enough apart that rounding never makes two neighbours look like one point.
    const value = (step) => 1 + ((step * 37) % 101) / 7
    let count = 0
    const property = fc.asyncProperty(someSteps, someSteps, async (inLog, inTable) => {
      const run = await runWith(
        inLog.map((step) => `step ${step} loss ${value(step).toFixed(4)}\n`).join(''),
        inTable.map((step) => `${step},${value(step)}\n`).join(''),
        workspace,
        `run${count++}`,
      )
      const all = [...new Set([...inLog, ...inTable])].sort((a, b) => a - b)
      expect(run.points('loss')).toEqual(
        all.map((step) => [step, inTable.includes(step) ? value(step) : rounded(value(step))]),
      )
      expect(run.series).toMatchObject([{ count: all.length, firstStep: all[0] }])
    })
    await fc.assert(property, { numRuns: 15 })
  })

  test('keeps what the log had before its resume, past the table’s end', async () => {
    const run = await runWith(log(range(1, 200)) + log(range(181, 300), 1), rows(range(1, 100)))
    expect(run.points('loss')).toEqual([
      ...exact(range(1, 100)),
      ...printed(range(101, 180)),
      ...printed(range(181, 300), 1),
    ])
  })

  test('drops the table’s rows that the log’s resume replaced', async () => {
    const run = await runWith(log(range(1, 50)) + log(range(41, 45), 1), rows(range(1, 50)))
    expect(run.points('loss')).toEqual([...exact(range(1, 40)), ...printed(range(41, 45), 1)])
  })

  test('keeps the first attempt when the resume wrote the table anew', async () => {
    const run = await runWith(log(range(1, 50)) + log(range(41, 60), 1), rows(range(41, 70), 1))
    expect(run.points('loss')).toEqual([...printed(range(1, 40)), ...exact(range(41, 70), 1)])
  })

  test('is cut where the denser of the two resumes', async () => {
    const run = await runWith(
      log(range(1, 45)) + log(range(23, 50), 1),
      rows(range(10, 40, 10)) + rows(range(30, 50, 10), 1),
    )
    expect(run.points('loss').map(([step, value]) => [step, rounded(value)])).toEqual([
      ...printed(range(1, 22)),
      ...printed(range(23, 50), 1),
    ])
  })

  test.each([0, 1])('keeps both trainings when the table has only number %i', async (which) => {
    const steps = range(1, 30)
    const run = await runWith(log(steps) + log(steps, 1), rows(steps, which))
    expect(run.points('loss')).toEqual(
      [0, 1].flatMap((attempt) => (attempt === which ? exact : printed)(steps, attempt)),
    )
  })

  test('is shown twice when the log counts steps and the table only epochs', async () => {
    const workspace = new Workspace()
    workspace.write('run/train.log', log(range(1, 30)))
    workspace.write('run/metrics.csv', 'epoch,loss\n1,3\n2,2\n')
    const { series } = await workspace.add(workspace.path('run'))
    expect(series.map(({ key, count }) => [key, count])).toEqual([
      ['loss (log train.log)', 30],
      ['loss', 2],
    ])
  })

  test('is not doubled when one counts from 0 and the other from 1', async () => {
    const table = range(10, 50, 10).map((step) => `${step - 1},${loss(step)}\n`)
    const run = await runWith(log(range(10, 40, 10)), table.join(''))
    expect(run.points('loss').map(([step]) => step)).toEqual(range(9, 49, 10))
  })
})

test('an evaluation after training, in an event file of its own, replaces no point', async () => {
  const workspace = new Workspace()
  const logged = (key, steps) =>
    Buffer.concat(
      steps.flatMap((step) => [scalar(step, key, 1), scalar(step, 'train/epoch', step / 10)]),
    )
  workspace.write('run/events.out.tfevents.1.host', logged('train/loss', [10, 20, 30]))
  workspace.write('run/events.out.tfevents.2.host', logged('test/loss', [30]))
  const run = await workspace.add(workspace.path('run'))
  expect([run.attempts, run.points('train/loss').length]).toEqual([1, 3])
})

describe('ranks', () => {
  const ranks = (count, steps, value) =>
    steps
      .flatMap((step) => range(0, count - 1).map((rank) => [rank, step, value(rank, step)]))
      .filter(([, , acc]) => acc !== null)
      .map(([rank, step, acc]) => `[rank${rank}]: step ${step} acc ${acc}\n`)
      .join('')

  test.each([
    [
      'share only their first step',
      100,
      (rank, step) => (step === 1 ? 0.5 : step % 2 === rank ? rank / 2 + step / 1000 : null),
    ],
    ['start and end alike', 100, (rank, step) => (step % 99 === 1 ? 1 : (rank + step) / 200)],
    [
      'differ at one step',
      1500,
      (rank, step) => (step === 700 ? 0.5 + rank / 100 : (step % 9) / 8),
    ],
    [
      'have the same values in another order',
      8,
      (rank, step) => [0, 1, ...(rank ? [0.2, 0.4] : [0.4, 0.2])][step - 1] ?? 0.5,
    ],
  ])('that %s stay apart', async (_how, last, value) => {
    const run = await read(ranks(2, range(1, last), value))
    expect([run.keys, run.warnings]).toEqual([['acc', 'acc (mean of ranks)', 'acc (rank 1)'], []])
  })

  test('that take turns on a plateau lose no point', async () => {
    const prints = (rank, step) => step <= 10 || step % 4 === rank
    const run = await read(
      ranks(4, range(1, 100), (rank, step) => (prints(rank, step) ? 0.5 : null)),
    )
    expect(run.points('acc')).toEqual(range(1, 100).map((step) => [step, 0.5]))
  })

  test('that differ only where the first is silent stay apart', async () => {
    const value = (rank, step) => (step === 15 ? [null, 0.5, 0.9][rank] : 0.5)
    expect((await read(ranks(3, range(1, 30), value))).keys).toEqual(['acc', 'acc (rank 2)'])
  })

  test('that part only after a resume stay apart', async () => {
    const before = ranks(2, range(1, 20), (_rank, step) => step / 100)
    const run = await read(before + ranks(2, range(15, 30), (rank, step) => (rank + step) / 100))
    expect(run.keys).toEqual(['acc', 'acc (mean of ranks)', 'acc (rank 1)'])
  })

  test('that print the same are one series with the steps of all, and are counted', async () => {
    const lacks = (rank, step) => rank === 0 && (step === 600 || step > 1190)
    const run = await read(
      ranks(4, range(1, 1200), (rank, step) => (lacks(rank, step) ? null : step / 2000)),
    )
    expect(run.points('acc')).toEqual(range(1, 1200).map((step) => [step, step / 2000]))
    expect([run.keys, run.warnings]).toEqual([
      ['acc'],
      ['Shown once, since 3 other ranks printed the same values: acc.'],
    ])
  })
})
