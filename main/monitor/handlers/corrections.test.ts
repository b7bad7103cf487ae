import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { range, stepLines, Workspace } from '../../testing/workspace'

const fixture = (name) =>
  readFileSync(join(__dirname, '../../testing/fixtures/teach', name), 'utf8')

/** A log in which numbers are selected and corrected as in the Log tab. */
async function open(text, workspace = new Workspace(), name = 'train.log') {
  const { id, logs } = await workspace.add(workspace.write(name, text))
  const log = logs[0].id
  const rows = text.split('\n')
  function select(printed) {
    const row = rows.findIndex((line) => line.includes(printed))
    const column = rows[row].indexOf(printed) + printed.search(/[\d.]+\D*$/)
    return workspace.ask('logs.explainNumber', { run: id, log, row, column })
  }
  async function current() {
    await workspace.monitor.catchUp(id)
    return workspace.run(id)
  }
  async function correct(printed, use, name = undefined) {
    const { kind, slot } = await select(printed)
    const number = kind.numbers[slot]
    await workspace.ask('corrections.set', {
      run: id,
      kind: kind.id,
      slot,
      use,
      name,
      readAs: number.takenFor === 'metric' ? number.name : undefined,
      template: kind.template,
    })
    return current()
  }
  const explain = () => workspace.ask('logs.explain', { run: id, log })
  return { workspace, id, select, correct, current, explain }
}

const values = (run, key) => run.points(key).map(([, value]) => value)
const printedIn = (text, pattern) => [...text.matchAll(pattern)].map((found) => Number(found[1]))

test.each([
  ['second-of-three.log', '0.420, 0.520', /are now [\d.]+, ([\d.]+)/g],
  ['table-row.log', '0.520 | 0.320', /liver \| [\d.]+ \| ([\d.]+)/g],
  ['list.log', 'np.float32(0.320', /\), np.float32\(([\d.]+)\), /g],
  ['two-speakers.log', 'scored 0.720', /teacher.*scored ([\d.]+)/g],
  ['before-settings.log', 'came to 0.010', /came to ([\d.]+)/g],
])('a correction yields exactly the selected number of %s', async (name, printed, pattern) => {
  const text = fixture(name)
  const log = await open(text)
  const before = await log.current()
  const run = await log.correct(printed, 'metric', 'chosen')
  expect(values(run, 'chosen')).toEqual(printedIn(text, pattern))
  expect(run.settings).toMatchObject({ lr: 0.001, batch_size: 32 })
  expect(run.points('loss')).toEqual(before.points('loss'))
  expect(run.attempts).toBe(1)
})

test('two numbers that the same words would name are two series', async () => {
  const log = await open(fixture('two-speakers.log'))
  await log.correct('scored 0.120', 'metric')
  const run = await log.correct('scored 0.720', 'metric')
  expect([values(run, 'set scored')[0], values(run, 'set scored (2)')[0]]).toEqual([0.12, 0.72])
})

test('a name that the run has already is refused', async () => {
  const log = await open(fixture('two-patterns.log'))
  await expect(log.correct('came to 0.520', 'metric', 'loss')).rejects.toThrow(
    'already has a series',
  )
})

test('a correction reaches later runs only through the same kind of line', async () => {
  const log = await open(fixture('second-of-three.log'))
  await log.correct('0.420, 0.520', 'metric', 'kidney')
  const next = await open(fixture('second-of-three.log'), log.workspace, 'next.log')
  const unrelated = await open(fixture('unrelated.log'), log.workspace, 'unrelated.log')
  expect((await next.current()).keys).toContain('kidney')
  expect(await unrelated.current()).toMatchObject({ keys: ['loss'], settings: { seed: 7 } })
})

const TWO_COUNTERS = range(1, 5)
  .map((step) => `step ${step} frames ${step * 100} loss ${1 / step} noise 0.${step * step}\n`)
  .join('')

test('another number becomes the step, and undoing it brings the first back', async () => {
  const log = await open(TWO_COUNTERS)
  const steps = (run) => run.points('loss').map(([step]) => step)
  expect(steps(await log.correct('frames 100', 'step'))).toEqual(range(100, 500, 100))
  const [{ kind, slot }] = await log.workspace.ask('corrections.list')
  await log.workspace.ask('corrections.remove', { run: log.id, kind, slot })
  expect(steps(await log.current())).toEqual(range(1, 5))
})

test.each([
  ['a line', TWO_COUNTERS, 'noise 0.1'],
  [
    'a dict',
    range(1, 3)
      .map((step) => `{"step": ${step}, "loss": 2, "noise": 0.${step}}\n`)
      .join(''),
    '"noise": 0.1',
  ],
  ['a table', 'step  loss  noise\n1  2.5  0.1\n2  1.5  0.3\n', '0.1'],
  ['a box', '| step | 1 |\n| loss | 2.5 |\n| noise | 0.1 |\n-----\n', '0.1'],
  ['a bar', 'Training: 10%|# | 1/10 [00:01<00:09, 1.00it/s, loss=2.5, noise=0.1]\n', 'noise=0.1'],
])('a metric of %s becomes nothing', async (_, text, printed) => {
  const log = await open(text)
  expect((await log.current()).keys).toContain('noise')
  expect((await log.correct(printed, 'nothing')).keys).not.toContain('noise')
})

test('a number that was hidden as a count is shown once the user calls it a metric', async () => {
  const log = await open(TWO_COUNTERS)
  const frames = ({ series }) => series.find(({ key }) => key === 'frames')
  expect(frames(await log.current()).hidden).toBe(true)
  expect(frames(await log.correct('frames 100', 'metric'))).toMatchObject({
    hidden: false,
    count: 5,
    lastStep: 5,
  })
})

test('so is one that stands under a heading', async () => {
  const epoch = (at) =>
    `step ${at} loss ${1 / at}\nValidation results:\naccuracy: 0.${at * at}1 frames: ${at * 100}\n`
  const log = await open(range(1, 6).map(epoch).join(''))
  const frames = ({ series }) => series.find(({ key }) => key.endsWith('frames'))
  expect(frames(await log.current()).hidden).toBe(true)
  expect(frames(await log.correct('frames: 100', 'metric')).hidden).toBe(false)
})

test('a correction leaves another number of the same name alone', async () => {
  const epoch = (at) =>
    `Train: ${at} [9/10] Loss: 2.5\nTest: [4/5] Acc@1: ${at}1.5 (${at}2.5)\nTest: [5/5] Acc@1: ${at}3.5 (${at}4.5)\n`
  const log = await open([1, 2].map(epoch).join(''))
  const before = await log.current()
  const run = await log.correct('Acc@1: 11.5', 'metric', 'batch accuracy')
  expect(values(before, 'test/Acc@1')).toEqual([14.5, 24.5])
  expect(run.points('test/Acc@1')).toEqual(before.points('test/Acc@1'))
  expect(run.keys).toContain('batch accuracy')
})

test('a correction of a line without words stays in its run', async () => {
  const log = await open('1 2.5 3\n2 1.5 3\n')
  expect(values(await log.correct('1 2.5', 'metric', 'loss'), 'loss')).toEqual([2.5, 1.5])
  expect((await (await open('1920 1080 3\n', log.workspace, 'other.log')).current()).keys).toEqual(
    [],
  )
})

test('a live run takes up a correction that was made in another', async () => {
  const log = await open(TWO_COUNTERS)
  const other = log.workspace.write('other.log', TWO_COUNTERS)
  await log.workspace.add(other)
  await log.correct('frames 100', 'step')
  appendFileSync(other, 'step 6 frames 600 loss 0.1 noise 0.7\n')
  const run = await log.workspace.add(other)
  expect(run.points('loss').map(([step]) => step)).toEqual(range(100, 600, 100))
})

test('a number of a stamp is not taken for an equal one of the line', async () => {
  const log = await open('2030-01-02 10:00:07 step 7 loss 2.5\n')
  expect(await log.select('10:00:07')).toBeNull()
  expect(await log.select('step 7')).toMatchObject({ slot: 0 })
})

test('a pattern for a number before the settings leaves them', async () => {
  const log = await open(fixture('before-settings.log'))
  const pattern = { name: 'overlap', template: 'came to {value}' }
  await log.workspace.ask('patterns.add', { run: log.id, pattern })
  expect(await log.current()).toMatchObject({ keys: ['loss', 'overlap'], settings: { seed: 7 } })
})

test('the explanation counts each kind of line, and says what its numbers are', async () => {
  const cycles = range(1, 4)
    .map((at) => `saved file ${at} of run 7\n`)
    .join('')
  const log = await open(`lr: 0.1\n${stepLines(1, 6)}${cycles}Final loss 0.1\n`)
  const { kinds } = await log.explain()
  expect(
    kinds.map(({ count, template, numbers }) => [
      count,
      template,
      ...numbers.map((one) => one.takenFor),
    ]),
  ).toEqual([
    [6, 'step {} loss {}', 'step', 'metric'],
    [1, 'Final loss {}', 'result'],
    [4, 'saved file {} of run {}', 'nothing', 'nothing'],
    [1, 'lr: {}', 'setting'],
  ])
  expect(kinds.flatMap(({ numbers }) => numbers).filter(({ why }) => why === '')).toEqual([])
})
