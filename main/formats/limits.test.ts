import { expect, test } from 'vitest'
import { exported, parseLines } from '../testing/exporting'
import { range, read, stepLines, Workspace } from '../testing/workspace'
import { MAX_KEY_LENGTH, MAX_LINE_BYTES, MAX_NESTING, MAX_SERIES } from './limits'

test('a line that is too long costs only itself', async () => {
  const run = await read(`${stepLines(1, 1)}${'x'.repeat(MAX_LINE_BYTES + 1)}\n${stepLines(2, 2)}`)
  expect(run.points('loss')).toHaveLength(2)
  expect(run.warnings.join()).toContain('Lines longer than 256 KiB')
})

test('values that are nested too deep are skipped, and those beside them kept', async () => {
  const deep = `${'{"a": '.repeat(MAX_NESTING + 2)}1${'}'.repeat(MAX_NESTING + 2)}`
  const run = await read(`{"step": 1, "deep": ${deep}, "loss": 0.5}\n`, 'log.jsonl')
  expect(run.keys).toEqual(['loss'])
  expect(run.warnings.join()).toContain(`nested more than ${MAX_NESTING} deep`)
})

test('a name that is too long is skipped', async () => {
  const run = await read(`{"step": 1, "loss": 1, "${'k'.repeat(MAX_KEY_LENGTH + 1)}": 2}\n`)
  expect(run.keys).toEqual(['loss'])
  expect(run.warnings.join()).toContain(`longer than ${MAX_KEY_LENGTH} characters`)
})

test('series past the limit are dropped', async () => {
  const fields = range(0, MAX_SERIES).map((number) => `"m${number}": 1`)
  const run = await read(`{"step": 1, ${fields.join(', ')}}\n`, 'log.jsonl')
  expect(run.series).toHaveLength(MAX_SERIES)
  expect(run.warnings.join()).toContain('Only the first 5,000 series')
})

const FILLERS = [
  '1',
  '1,',
  ' ',
  '\t',
  '[',
  '(',
  '{',
  '"',
  '|',
  '%',
  'a',
  'a=1 ',
  '{"a":',
  '━',
  'loss 1 ',
]
const OPENINGS = ['', 'epoch loss\n', 'step 1 loss 1 ', 'Training: 1%|| 1/9 [00:01<00:02, 1it/s, ']
/** A pattern that backtracks over a line this long takes a minute or more. */
const TIMEOUT_MS = 10_000

test.each(FILLERS)('200 KB of %j are read in linear time', async (filler) => {
  const line = `${filler.repeat(200_000 / Buffer.byteLength(filler))}x 1\n`
  const started = performance.now()
  const log = await read(OPENINGS.map((opening) => opening + line).join(''))
  const table = await read(`${line}step,loss\n1,${line}`, 'metrics.csv')
  expect(performance.now() - started).toBeLessThan(TIMEOUT_MS)
  expect([...log.warnings, ...table.warnings].join()).not.toContain('fault')
})

test('a dict that repeats a name thousands of times is exported with its last value', async () => {
  const workspace = new Workspace()
  const line = (step) =>
    `{"step": ${step}, "loss": 1, ${'"note": "a", '.repeat(3000)}"note": "b"}\n`
  const run = await workspace.add(workspace.write('train.log', line(1) + line(2)))
  const rows = parseLines(await exported(workspace, [run], 'jsonl'))
  expect(Object.keys(rows[0]).filter((name) => name.startsWith('note'))).toEqual(['note'])
})
