// Spoilt input goes the whole way: it is read, stored, explained, charted and exported. `npm run stress`
// runs many more cases, with a new seed.
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { IS_FULL, SEED, sized } from '../../stress/support/plan'
import { FUNCTIONS } from '../insight/expressions/arithmetic'
import { framed } from '../testing/event-files'
import { exported } from '../testing/exporting'
import { seeded } from '../testing/loss-curves'
import { chooser, spoilMessage, spoilText } from '../testing/mutations'
import { wandbFile } from '../testing/stores'
import { Workspace } from '../testing/workspace'
import { forEachRecord } from './trackers/wandb-framing'

const CASES = sized(25, Number(process.env.STEPWATCH_FUZZ_CASES ?? 3000))
const TIMEOUT_MS = sized(60_000, 3_600_000)
const LONGEST_CASE_MS = 5000
const MOST_MEMORY_BYTES = 1024 ** 3
const LONGEST_LOG = 20_000

const ROOT = join(__dirname, '..')
const fixtures = (pattern) =>
  readdirSync(ROOT, { recursive: true })
    .filter((path) => path.includes('fixtures') && pattern.test(path))
    .sort()
    .map((path) => readFileSync(join(ROOT, path)))

function eventsIn(bytes) {
  const messages = []
  for (let at = 0; at < bytes.length; at += 16 + messages.at(-1).length)
    messages.push(bytes.subarray(at + 12, at + 12 + bytes.readUInt32LE(at)))
  return messages
}

function recordsIn(bytes) {
  const records = []
  const keep = (record, start, end) => records.push(Buffer.from(record.subarray(start, end)))
  forEachRecord(bytes, 0, () => false, keep)
  return records
}

function spoilSome(messages, choose) {
  const spoilt = [...messages]
  for (let turn = choose.below(8); turn >= 0; turn--) {
    const at = choose.below(spoilt.length)
    spoilt[at] = spoilMessage(spoilt[at], choose)
  }
  return spoilt
}

const INPUTS = {
  'train.log': {
    samples: () =>
      fixtures(/\.(log|out|jsonl)$/).map((bytes) => bytes.toString('utf8', 0, LONGEST_LOG)),
    spoil(samples, choose) {
      let text = choose.pick(samples)
      for (let turn = choose.below(6); turn >= 0; turn--)
        text = spoilText(text, choose.pick(samples), choose)
      // Enough text that it is not refused as a binary file.
      return `${'a line of plain text\n'.repeat(400)}${text}`
    },
  },
  'events.out.tfevents.1': {
    samples: () => fixtures(/tfevents/).map(eventsIn),
    spoil: (samples, choose) => Buffer.concat(spoilSome(choose.pick(samples), choose).map(framed)),
  },
  'run-fuzz0001.wandb': {
    samples: () => fixtures(/\.wandb$/).map(recordsIn),
    spoil: (samples, choose) => wandbFile(spoilSome(choose.pick(samples), choose)),
  },
}

/** Each case has a seed of its own, which a failure names. */
async function forEachCase(count, attempt) {
  for (let number = 0; number < count; number++) {
    const seed = Number(SEED) + number
    const start = performance.now()
    await attempt(chooser(seeded(seed).uniform)).catch((error) => {
      throw new Error(`With STEPWATCH_STRESS_SEED=${seed}, its first case`, { cause: error })
    })
    // The first case also loads the readers and the exporters.
    if (!IS_FULL || number === 0) continue
    expect(performance.now() - start, `seed ${seed}`).toBeLessThan(LONGEST_CASE_MS)
    expect(process.memoryUsage.rss(), `seed ${seed}`).toBeLessThan(MOST_MEMORY_BYTES)
  }
}

async function useRun(workspace, run) {
  expect(run.warnings.join()).not.toMatch(/fault in Stepwatch|could not be read:/)
  const curves = run.series.slice(0, 10).map(({ key }) => ({ run: run.id, key }))
  for (const axis of run.axes)
    await workspace.ask('series.curves', { curves, axis, range: null, columns: 100 })
  for (const { id } of run.logs) await workspace.ask('logs.page', { log: id, count: 50 })
  await exported(workspace, [run], 'summary')
  await workspace.ask('runs.remove', { run: run.id })
}

test.each(Object.entries(INPUTS))(
  'a spoilt %s is read without a fault',
  async (name, { samples, spoil }) => {
    const workspace = new Workspace()
    const all = samples()
    let [read, withSeries] = [0, 0]
    await forEachCase(CASES, async (choose) => {
      const path = workspace.write(`${read++}/${name}`, spoil(all, choose))
      const run = await workspace.add(path)
      withSeries += Number(run.series.length > 0)
      await useRun(workspace, run)
      rmSync(path)
    })
    expect(withSeries).toBeGreaterThan(CASES / 2)
  },
  TIMEOUT_MS,
)

const PIECES = [
  'loss',
  'val/loss',
  'step',
  'lr',
  '"loss"',
  'settings.lr',
  '0',
  '1',
  '-1',
  '0.5',
  '1e308',
  '1e9',
  '$0',
  '_',
  'constructor',
  '"',
  '(',
  ')',
  ',',
  '.',
  'true',
  'this',
]
const OPERATORS = ['+', '-', '*', '/', '%', '^', '**', ' ', '']

test(
  'any formula gives points, or a complaint that points at a place in it',
  async () => {
    const workspace = new Workspace()
    const rows = 'step,loss,val/loss\n1,3,\n2,nan,2\n3,0,\n4,-1,inf\n5,1e300,1\n'
    workspace.write('run/config.json', '{"lr": 0.1}')
    workspace.write('run/metrics.csv', rows)
    const { id: run } = await workspace.add(workspace.path('run'))
    let valid = 0
    await forEachCase(CASES * 10, async (choose) => {
      const { below, pick } = choose
      const term = (depth) =>
        pick([
          () => pick(PIECES.slice(0, 12)),
          () => pick(PIECES),
          () => (depth > 0 ? `${term(depth - 1)}${pick(OPERATORS)}${term(depth - 1)}` : 'loss'),
          () =>
            `${pick([...FUNCTIONS.keys(), '', '-'])}(${Array.from({ length: depth && 1 + below(2) }, () => term(depth - 1))})`,
        ])()
      const formula =
        below(5) === 0 ? spoilText(term(4), 'loss', choose).replaceAll('\0', '') : term(4)
      const problem = workspace.ask('expressions.check', { run, formula })
      if (problem) return expect(problem.to, formula).toBeLessThanOrEqual(formula.length + 1)
      valid++
      expect(
        workspace.ask('series.points', { run, key: formula }).points.length,
      ).toBeLessThanOrEqual(5)
    })
    expect(valid).toBeGreaterThan(CASES / 2)
  },
  TIMEOUT_MS,
)
