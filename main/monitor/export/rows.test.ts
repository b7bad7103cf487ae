import { appendFileSync } from 'node:fs'
import Papa from 'papaparse'
import { expect, test } from 'vitest'
import { scalar } from '../../testing/event-files'
import { exported, parseLines, readToEnd } from '../../testing/exporting'
import { range, stepLines, Workspace } from '../../testing/workspace'

async function exportOf(contents, format, name = 'train.log') {
  const workspace = new Workspace()
  return exported(workspace, [await workspace.add(workspace.write(name, contents))], format)
}

const parseCsv = (bytes) => Papa.parse(String(bytes).trimEnd(), { header: true }).data

test('a CSV has every attempt, and values that are not finite', async () => {
  const log =
    stepLines(1, 4, () => -1.5) + stepLines(3, 5, (step) => ['nan', 'inf', '-inf'][step - 3])
  const rows = parseCsv(await exportOf(log, 'csv'))
  expect(rows.map((row) => [row.attempt, row.superseded, row.step, row.loss].join(' '))).toEqual([
    '1 false 1 -1.5',
    '1 false 2 -1.5',
    '1 true 3 -1.5',
    '1 true 4 -1.5',
    '2 false 3 NaN',
    '2 false 4 Infinity',
    '2 false 5 -Infinity',
  ])
})

test('runs share columns, and their text is no formula', async () => {
  const workspace = new Workspace()
  const first = await workspace.add(workspace.write('a.log', 'step 1 loss 2 time 30ms\n'.repeat(2)))
  const second = await workspace.add(workspace.write('b.csv', 'step,loss,=cmd\n1,3,-4\n2,3,-5\n'))
  workspace.ask('runs.label', { changes: [{ run: first.id, name: '=SUM(1,"2")' }] })
  const rows = parseCsv(await exported(workspace, [first, second], 'csv'))
  expect(rows[0]).toMatchObject({ run: `'=SUM(1,"2")`, loss: '2', 'time (metric)': '30', time: '' })
  expect(rows.at(-1)).toMatchObject({ run_id: second.id, loss: '3', "'=cmd": '-5' })
})

test('the scalars of one step are one row, with its time', async () => {
  const events = ['loss', 'lr'].flatMap((tag) => [1, 2].map((step) => scalar(step, tag, step)))
  expect(
    parseLines(await exportOf(Buffer.concat(events), 'jsonl', 'events.out.tfevents.1')),
  ).toMatchObject([
    { step: 1, loss: 1, lr: 1, time: '2030-03-17T17:46:41.000Z', elapsed_s: 0 },
    { step: 2, loss: 2, lr: 2, elapsed_s: 1 },
  ])
})

test('text fields survive all through a long log, without their secrets', async () => {
  const line = (step) =>
    `{'step': ${step}, 'loss': 0.5, 'phase': 'étape ${step}', 'run': 'x', 'hub_token': 's3cret', 'pad': '${'y'.repeat(600)}'}\n`
  const rows = parseLines(await exportOf(range(1, 3000).map(line).join(''), 'jsonl'))
  expect(rows.map(({ phase }) => phase)).toEqual(range(1, 3000).map((step) => `étape ${step}`))
  expect(rows[0]).toMatchObject({
    run: expect.stringMatching(/train$/),
    'run (text)': 'x',
    hub_token: '******',
  })
})

test('two dicts of one step are two rows', async () => {
  const log = [1, 2].map(
    (step) =>
      `{'step': ${step}, 'loss': 1, 'note': 'a'}\n{'step': ${step}, 'eval_loss': 2, 'note': 'b'}\n`,
  )
  const rows = parseLines(await exportOf(log.join(''), 'jsonl'))
  expect(rows.map(({ step, note }) => step + note)).toEqual(['1a', '1b', '2a', '2b'])
})

test('a summary has the last five values and the median step time', async () => {
  const line = (step) =>
    `{'loss': ${10 - step}, 'reward': ${step}, 'step_time_ms': ${step * 100}, 'epoch': 0.${step}, 'phase': 'p'}\n`
  expect(JSON.parse(await exportOf(range(1, 7).map(line).join(''), 'summary'))).toMatchObject({
    counts: { rows: 7, points: 21, metrics: 3, attempts: 1 },
    latest: { loss: 3, reward: 7, epoch: 0.7, phase: 'p' },
    epochs: [0.3, 0.4, 0.5, 0.6, 0.7],
    losses: [7, 6, 5, 4, 3],
    rewards: [3, 4, 5, 6, 7],
    medianStepTime: 0.4,
    stepTimeUnit: 's',
  })
})

test('without a printed step time, the clock gives it', async () => {
  const log = [10, 20, 30].map((step) => `2026-01-01 10:00:${step} step ${step * 2} loss 1\n`)
  expect(JSON.parse(await exportOf(log.join(''), 'summary'))).toMatchObject({
    medianStepTime: 0.5,
    stepTimeFrom: 'clock',
  })
})

test('an export is a snapshot, and fails clearly if its run goes', async () => {
  const workspace = new Workspace()
  const path = workspace.write('train.log', stepLines(1, 700))
  const run = await workspace.add(path)
  const start = async () =>
    (await workspace.ask('exports.start', { runs: [run.id], format: 'jsonl' })).download
  const [first, second, third] = [await start(), await start(), await start()]
  appendFileSync(path, stepLines(701, 2000))
  await workspace.add(path)
  expect(parseLines(readToEnd(workspace, first)).map(({ step }) => step)).toEqual(range(1, 700))
  workspace.ask('exports.cancel', { download: second })
  expect(() => readToEnd(workspace, second)).toThrow('no longer open')
  workspace.ask('runs.remove', { run: run.id })
  expect(() => readToEnd(workspace, third)).toThrow('removed or read anew')
})
