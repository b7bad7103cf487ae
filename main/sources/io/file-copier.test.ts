import {
  appendFileSync,
  copyFileSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  utimesSync,
} from 'node:fs'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { scalar } from '../../testing/event-files'
import { range, read, stepLines, Workspace } from '../../testing/workspace'

async function following(name, contents) {
  const workspace = new Workspace()
  const path = workspace.write(name, contents)
  const { id } = await workspace.add(path)
  const now = async () => {
    workspace.restart()
    await workspace.monitor.catchUp(id)
    return workspace.run(id)
  }
  return { workspace, path, now }
}

const steps = (run) => run.points('loss').map(([step]) => step)

test('an unfinished line is read for now, and replaced when it completes', async () => {
  const { path, now } = await following('a.log', 'step 10 loss 3.5\nstep 11 loss 3')
  expect((await now()).points('loss')).toEqual([
    [10, 3.5],
    [11, 3],
  ])
  appendFileSync(path, '.25\nloss 9 step 1')
  expect(await now()).toMatchObject({ attempts: 1, series: [{ count: 2, last: 3.25 }] })
  appendFileSync(path, '2\n')
  expect(steps(await now())).toEqual([10, 11, 12])
})

test.each([
  ['renamed', renameSync],
  ['copied and truncated', copyFileSync],
])('a log that is %s loses and doubles nothing', async (_how, rotate) => {
  const { workspace, path, now } = await following('a.log', stepLines(1, 30))
  appendFileSync(path, stepLines(31, 40))
  rotate(path, `${path}.1`)
  workspace.write('a.log', stepLines(41, 90))
  const run = await now()
  expect([steps(run), run.attempts, workspace.logText(run)]).toEqual([
    range(1, 90),
    1,
    stepLines(1, 90),
  ])
})

test('a log that was rotated twice meanwhile is read in order', async () => {
  const { workspace, path, now } = await following('a.log', stepLines(1, 10))
  utimesSync(workspace.write('a.log.2', stepLines(1, 20)), 1000, 1000)
  workspace.write('a.log.1', stepLines(21, 30))
  rmSync(path)
  workspace.write('a.log', stepLines(31, 35))
  expect(steps(await now())).toEqual(range(1, 35))
})

test('a log that is written over is a new attempt, even if it has grown past the old one', async () => {
  const { workspace, now } = await following('a.log', `${stepLines(1, 10)}cut off`)
  workspace.write(
    'a.log',
    stepLines(1, 50, () => 2),
  )
  const run = await now()
  expect([run.attempts, run.series[0].count]).toEqual([2, 60])
  expect(workspace.logText(run)).toContain('cut off\nstep 1 loss 2\n')
})

test('a log that is replaced by a longer copy of itself just goes on', async () => {
  const { workspace, path, now } = await following('a.log', stepLines(1, 30))
  renameSync(workspace.write('copy', stepLines(1, 45)), path)
  expect(steps(await now())).toEqual(range(1, 45))
})

test.each([
  ['a.log', (text) => text],
  ['a.log', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['a.log.gz', gzipSync],
])('%s doubles nothing while a longer copy is written over it', async (name, encode) => {
  const longer = stepLines(1, 90)
  const { workspace, now } = await following(name, encode(longer.slice(0, 1000)))
  for (const length of [0, 3, 500, 0, 999, longer.length]) {
    workspace.write(name, encode(longer.slice(0, length)))
    expect((await now()).attempts).toBe(1)
  }
  const run = await now()
  expect([steps(run), workspace.logText(run)]).toEqual([range(1, 90), longer])
})

test('a log that is cut back and goes on differently is a resume, and can be copied over again', async () => {
  const { workspace, path, now } = await following('a.log', stepLines(1, 50))
  truncateSync(path, stepLines(1, 20).length)
  expect(steps(await now())).toEqual(range(1, 50))
  appendFileSync(
    path,
    stepLines(21, 30, () => 7),
  )
  expect(await now()).toMatchObject({ attempts: 2, series: [{ count: 30, last: 7 }] })

  const longer = readFileSync(path) + stepLines(31, 40)
  workspace.write('a.log', '')
  await now()
  workspace.write('a.log', longer)
  const run = await now()
  expect([steps(run), run.attempts]).toEqual([range(1, 40), 2])
})

test('a log that another training writes over has that one’s settings, and all of its text', async () => {
  const first = `seed: 1\nlr: 0.1\nwarmup: 5\nnumber of parameters: 1M\n${stepLines(1, 30)}`
  const second = `seed: 1\nlr: 0.2\nnumber of parameters: 2M\n${stepLines(1, 5, () => 2)}`
  const { workspace, now } = await following('a.log', first)
  workspace.write('a.log', second)
  const run = await now()
  expect(run).toMatchObject({ settings: { seed: 1, lr: 0.2 }, facts: { params: { value: 2e6 } } })
  expect(run.settings).not.toHaveProperty('warmup')
  expect([run.keys, workspace.logText(run)]).toEqual([['loss'], first + second])
})

test('a log that is emptied and goes on keeps its settings', async () => {
  const { workspace, now } = await following('a.log', `lr: 0.1\n${stepLines(1, 30)}`)
  workspace.write('a.log', stepLines(31, 35))
  expect(await now()).toMatchObject({ attempts: 1, settings: { lr: 0.1 }, series: [{ count: 35 }] })
})

test.each(['a.log.1', 'a.log.1.gz', 'a.1.log', 'a-20300101.log.gz'])(
  'a log that is rotated to %s in the middle of a number loses nothing',
  async (name) => {
    const whole = stepLines(1, 60)
    const cut = stepLines(1, 40).length - 3
    const { workspace, now } = await following('a.log', stepLines(1, 30))
    workspace.write(
      name,
      name.endsWith('.gz') ? gzipSync(whole.slice(0, cut)) : whole.slice(0, cut),
    )
    workspace.write('a.log', whole.slice(cut))
    const run = await now()
    expect(run.points('loss')).toEqual(range(1, 60).map((step) => [step, 1 / step]))
    expect([workspace.logText(run), run.warnings]).toEqual([whole, []])
  },
)

test('equal and damaged copies beside a rotated log do no harm', async () => {
  const { workspace, now } = await following('a.log', stepLines(1, 10))
  for (const name of ['a.log.1', 'a.log.old']) workspace.write(name, stepLines(1, 20))
  workspace.write('a.log.7.gz', gzipSync(stepLines(1, 20)).fill(0xff, 10))
  workspace.write('a.log', stepLines(21, 25))
  expect(steps(await now())).toEqual(range(1, 25))
})

test('a new, empty file is not running until something is written to it', async () => {
  const { path, now } = await following('a.log', '')
  expect((await now()).state).toBe('unknown')
  appendFileSync(path, stepLines(1, 2))
  expect((await now()).state).toBe('running')
})

test('a log that vanishes stays whole, and is followed when it returns', async () => {
  const { workspace, path, now } = await following('logs/a.log', stepLines(1, 5))
  renameSync(workspace.path('logs'), workspace.path('away'))
  expect(steps(await now())).toEqual(range(1, 5))
  renameSync(workspace.path('away'), workspace.path('logs'))
  appendFileSync(path, stepLines(6, 8))
  expect(steps(await now())).toEqual(range(1, 8))
})

test('rows that a resume writes anew are not doubled, and those it dropped are superseded', async () => {
  const rows = (from, to, loss, gap = '') =>
    range(from, to)
      .map((step) => `{"step":${gap}${step},"loss":${loss}}\n`)
      .join('')
  const { workspace, path, now } = await following('progress.jsonl', rows(1, 30, 5))
  renameSync(workspace.write('new', rows(1, 20, 5, ' ')), path)
  expect(await now()).toMatchObject({ attempts: 1, series: [{ count: 30 }] })
  appendFileSync(path, rows(21, 25, 4))
  expect(await now()).toMatchObject({ attempts: 2, series: [{ count: 25, last: 4 }] })
})

test('a table that is written anew with another column keeps one point per step', async () => {
  const { workspace, now } = await following('metrics.csv', 'step,loss\n1,3\n2,2\n')
  workspace.write('metrics.csv', 'acc,step,loss\n,1,3\n,2,2\n0.5,3,1\n')
  const run = await now()
  expect([run.attempts, run.points('loss'), run.points('acc')]).toEqual([
    1,
    [
      [1, 3],
      [2, 2],
      [3, 1],
    ],
    [[3, 0.5]],
  ])
})

test.each([
  ['step,loss\n1,3\n2,2\n', 'step,loss,acc\n1,3,0.1\n2,2,0.2\n3,1,0.3\n'],
  ['epoch,loss\n1,3\n2,2\n', 'epoch,loss,acc\n1,3,0.1\n2,2,0.2\n3,1,0.3\n'],
  ['step,loss\n1,3\n2,2', 'step,acc,loss\n1,0.1,3\n2,0.2,2\n3,0.3,1'],
  ['step,loss\n1,3\n2,2\n', 'step,loss,acc\n1,3,\n1,,0.1\n2,2,\n2,,0.2\n3,1,0.3\n'],
])('a column that is added to the old rows of %j is all that is new in them', async (old, anew) => {
  const { workspace, now } = await following('metrics.csv', old)
  workspace.write('metrics.csv', anew)
  const run = await now()
  expect([run.attempts, run.points('loss').flat(), run.points('acc').flat()]).toEqual([
    1,
    [1, 3, 2, 2, 3, 1],
    [1, 0.1, 2, 0.2, 3, 0.3],
  ])
})

test('a trainer_state.json that is saved again adds only what is new', async () => {
  const state = (last) =>
    JSON.stringify(
      {
        global_step: last,
        log_history: range(1, last).map((step) => ({ step, epoch: step / 10, loss: 1 / step })),
      },
      null,
      2,
    )
  const { workspace, now } = await following('trainer_state.json', state(5))
  workspace.write('trainer_state.json', state(9).slice(0, 200))
  expect(steps(await now())).toEqual(range(1, 5))
  workspace.write('trainer_state.json', state(9))
  const run = await now()
  expect([steps(run), run.attempts, run.warnings]).toEqual([range(1, 9), 1, []])
})

const tableRows = (from, to) =>
  range(from, to)
    .map((step) => `${step},${(1 + 1 / step).toFixed(6)}\n`)
    .join('')
const tablePoints = (from, to) =>
  range(from, to).map((step) => [step, Number((1 + 1 / step).toFixed(6))])
const withHole = (whole, from, to) => Buffer.from(whole).fill(0, from, to)

test.each([
  ['in the middle', 400, 2000, 4000, 6000],
  ['just before the end', 400, 2000, 4000, 4100],
  ['at the end', 400, 2000, 4000, 4000],
  ['at the start', 400, 0, 1000, 6000],
  ['far into a long log', 20_000, 300_000, 400_000, 500_000],
])('a hole %s that is filled in later leaves no trace', async (_where, last, from, to, size) => {
  const whole = stepLines(1, last)
  const { workspace, now } = await following('a.log', withHole(whole, from, to).subarray(0, size))
  expect((await now()).warnings.join().includes('zero bytes')).toBe(from > 0)
  workspace.write('a.log', whole)
  const run = await now()
  expect(run.points('loss')).toEqual(range(1, last).map((step) => [step, 1 / step]))
  expect([run.attempts, run.warnings, workspace.logText(run)]).toEqual([1, [], whole])
})

test.each([
  ['a.csv', `step,loss\n${tableRows(1, 400)}`],
  [
    'a.jsonl',
    range(1, 400)
      .map((step) => `{"step":${step},"loss":${1 / step}}\n`)
      .join(''),
  ],
  ['events.out.tfevents.1', Buffer.concat(range(1, 400).map((step) => scalar(step, 'loss', 1)))],
])('%s gets the points of a hole that is filled in', async (name, whole) => {
  const { workspace, now } = await following(name, withHole(whole, 1000, 2000).subarray(0, 4000))
  workspace.write(name, whole)
  const run = await now()
  expect([steps(run), run.attempts, run.warnings]).toEqual([range(1, 400), 1, []])
})

test('a log that is cut back to its hole and goes on keeps what it had after the hole', async () => {
  const start = stepLines(1, 20)
  const { workspace, now } = await following('a.log', start + '\0'.repeat(500) + stepLines(41, 60))
  workspace.write('a.log', start + stepLines(21, 22))
  expect(workspace.logText(await now())).toContain(stepLines(41, 60))
})

test.each([
  ['without a header', tableRows(1, 100), tableRows(101, 200)],
  ['with a header', tableRows(1, 100), `step,loss\n${tableRows(101, 200)}`],
  ['before a newline', tableRows(1, 100).trim(), `step,loss\n${tableRows(101, 200)}`],
  ['inside a number', tableRows(1, 200).slice(0, 1205), tableRows(1, 200).slice(1205)],
])('a table that is rotated %s loses no row', async (_how, old, anew) => {
  const { workspace, path, now } = await following('a.csv', `step,loss\n${tableRows(1, 50)}`)
  renameSync(workspace.write('a.csv', `step,loss\n${old}`), `${path}.1`)
  workspace.write('a.csv', anew)
  const run = await now()
  expect([run.points('loss'), run.attempts, run.warnings]).toEqual([tablePoints(1, 200), 1, []])
})

test('a table that is emptied under its writer goes on under its old header', async () => {
  const { workspace, now } = await following('a.csv', `step,loss\n${tableRows(1, 50)}`)
  workspace.write('a.csv', tableRows(51, 60))
  expect((await now()).points('loss')).toEqual(tablePoints(1, 60))
})

test.each([
  ['a.csv', 1, (to) => `step,loss\n${tableRows(1, to)}`, '9.010000'],
  ['a.csv', 2, (to) => `step,loss\n${tableRows(1, to)}`, '9.01'],
  ['a.log', 2, (to) => tableRows(1, to).replace(/(\d+),/g, 'step $1 loss '), '9.010000'],
])(
  'a value that is corrected in the middle of %s counts',
  async (name, attempts, textUpTo, value) => {
    const { workspace, now } = await following(name, textUpTo(200))
    workspace.write(name, textUpTo(210).replace('1.010000', value))
    const run = await now()
    expect([run.points('loss'), run.attempts]).toEqual([
      tablePoints(1, 210).with(99, [100, 9.01]),
      attempts,
    ])
  },
)

const LOG = `größe: 3\n${stepLines(1, 3)}`.replaceAll('\n', '\r\n')

test.each([
  ['with a byte order mark', Buffer.from(`\ufeff${LOG}`), 'a.log'],
  ['in UTF-16', Buffer.from(`\ufeff${LOG}`, 'utf16le'), 'a.log'],
  ['in big-endian UTF-16', Buffer.from(`\ufeff${LOG}`, 'utf16le').swap16(), 'a.log'],
  ['gzipped', gzipSync(LOG), 'a.log.gz'],
  ['gzipped, in UTF-16', gzipSync(Buffer.from(`\ufeff${LOG}`, 'utf16le')), 'a.log.gz'],
])('a log %s reads as the plain one', async (_how, bytes, name) => {
  const { workspace, now } = await following(name, bytes)
  const run = await now()
  expect([workspace.logText(run), steps(run)]).toEqual([LOG, [1, 2, 3]])
})

test('a gzipped log that gains another member adds only that', async () => {
  const { path, now } = await following('a.log.gz', gzipSync(stepLines(1, 100)))
  appendFileSync(path, gzipSync(stepLines(101, 120)))
  expect(steps(await now())).toEqual(range(1, 120))
})

test('a gzipped log that is replaced by another with the same start is not spliced', async () => {
  const preamble = 'Loading the data, which takes a while.\n'.repeat(20)
  const [first, second] = [stepLines(1, 30), stepLines(1, 200, () => 2)]
  const { workspace, now } = await following('a.log.gz', gzipSync(preamble + first))
  workspace.write('a.log.gz', gzipSync(preamble + second))
  const run = await now()
  expect([run.attempts, workspace.logText(run)]).toEqual([2, preamble + first + preamble + second])
})

test('a gzipped log that is cut short gives what it holds, and says so until it is whole', async () => {
  const packed = gzipSync(stepLines(1, 2000))
  const { path, now } = await following('a.log.gz', packed.subarray(0, -500))
  const cut = await now()
  expect(cut.warnings).toEqual([expect.stringContaining('cut short')])
  expect(steps(cut).length).toBeGreaterThan(1900)
  appendFileSync(path, packed.subarray(-500))
  const whole = await now()
  expect([whole.warnings, steps(whole)]).toEqual([[], range(1, 2000)])
})

test('a gzipped log of many slices is read whole, despite padding at its end', async () => {
  const text = `${'Nothing to see in this line of a long log.\n'.repeat(120_000)}${stepLines(1, 3)}`
  const padded = Buffer.concat([gzipSync(text), Buffer.alloc(100_000)])
  const run = await read(padded, 'a.log.gz')
  expect([run.logs[0].bytes, steps(run), run.warnings]).toEqual([text.length, [1, 2, 3], []])
})

test('a file made to fill the disk when unpacked is refused', async () => {
  const run = await read(gzipSync(Buffer.alloc(100 * 1024 ** 2, 'a')), 'a.log.gz')
  expect(run.warnings.join()).toContain('unpacks to more than')
})
