// The tools that read series, compare runs and search logs.
import { z } from 'zod'
import { plainText } from '@shared/ansi'
import { COMPARED_BY, testStandsIn, type Comparison } from '@shared/comparison'
import { UsageError } from '@shared/errors'
import { excerpt } from '@shared/log-excerpt'
import { currentRun, type Ask } from '../cli/client'
import { comparedRuns } from '../cli/compare-command'
import { axis as axisNamed } from '../cli/options'
import { searchedRuns, searchRuns, type RunMatches } from '../cli/search-command'
import { maskedRows } from './log-lines'
import {
  asLogText,
  axis,
  limit,
  nextOffset,
  offset,
  reply,
  run,
  tool,
  where,
  withoutEmpty,
} from './tool'

const MAX_SETTINGS = 8
const LINES_PER_RUN = 3

export const getSeries = tool({
  name: 'get_series',
  title: 'Get a series',
  description:
    'The points of a metric or a formula, as [x, value]. A long one is reduced to the lowest and highest ' +
    'of each stretch, so spikes and NaNs stay, but the mean of the points means nothing.',
  input: z.strictObject({
    run: run.default('last'),
    series: z
      .string()
      .min(1)
      .describe(
        'A key, a role (train_loss, eval_loss, accuracy, reward, lr, grad_norm), or a formula such as "val_loss - loss"',
      ),
    axis,
    from: z.number().optional().describe('The lowest x'),
    to: z.number().optional().describe('The highest x'),
    points: limit(40, 1000),
  }),
  async answer(ask, { run: reference, series, axis: x, from = null, to = null, points }) {
    const { id, series: all, system } = await currentRun(ask, reference)
    const request = { run: id, key: series, axis: x ? axisNamed(x) : undefined, limit: points }
    const found = await ask('series.points', { ...request, range: [from, to] })
    const unit = [...all, ...system].find(({ key }) => key === found.key)?.unit
    return reply({ run: id, unit: unit ?? 'as logged', ...found })
  },
})

/** A row for each contender, with what sets it apart and how it did. */
function contendersOf(comparison: Comparison, metricCount: number) {
  const { contenders, settings, byBest } = comparison
  const metrics = comparison.metrics
    .filter(({ scores }) => scores.some(Boolean))
    .sort((a, b) => Number(b.id === comparison.metric) - Number(a.id === comparison.metric))
    .slice(0, metricCount)
  return contenders.map((contender, at) => {
    const scores = metrics.flatMap((metric) => {
      const score = metric.scores[at]
      if (!score) return []
      const { value, spread: sd, standing, method } = score
      const own = withoutEmpty({
        value,
        unit: metric.unit,
        sd,
        at: byBest || metric.at === comparison.at ? null : metric.at,
        vsBaseline: standing,
        estimated: method === 'printed' ? null : method,
        ofTestSplit: testStandsIn(metric, contender) || null,
      })
      return [[metric.id, Object.keys(own).length > 1 ? own : value]]
    })
    const places = byBest?.places.filter((one) => contender.runs.some(({ id }) => id === one.run))
    const differing = settings.differing.slice(0, MAX_SETTINGS)
    return withoutEmpty({
      name: contender.name,
      runs: contender.runs.map(({ id }) => id),
      settings: Object.fromEntries(differing.map(({ name, values }) => [name, values[at]])),
      scores: Object.fromEntries(scores),
      bestAt: places?.map(({ x }) => x),
      checkpoints: places?.flatMap(({ checkpoint }) =>
        checkpoint?.exists === false ? [] : (checkpoint?.path ?? []),
      ),
    })
  })
}

export const compareRuns = tool({
  name: 'compare_runs',
  title: 'Compare runs',
  description:
    'Says which of 2 to 50 runs is ahead, whether the gap is more than noise, and which settings differ. ' +
    'Runs that differ only in their seed are averaged. The first is the baseline.',
  input: z.strictObject({
    runs: z.array(run).default([]),
    where: where.optional(),
    by: z
      .enum(COMPARED_BY)
      .default('step')
      .describe('At the last common step, or each at its best on validation'),
    metric: z.string().min(1).optional().describe('The key or role that the verdict is about'),
    metrics: limit(2, 24).describe('How many metrics to score'),
    limit: limit(10, 50),
    offset,
  }),
  async answer(ask, { by, metric, metrics, offset: from, ...input }) {
    const runs: string[] = []
    for (const reference of await comparedRuns(ask, input.runs, input.where))
      runs.push((await currentRun(ask, reference)).id)
    if (new Set(runs).size < 2)
      throw new UsageError('Give at least two runs, or a filter in `where`.')
    const comparison = await ask('runs.compare', { runs, by, metric })
    const all = contendersOf(comparison, metrics)
    const page = all.slice(from, from + input.limit)
    return reply(
      withoutEmpty({
        verdict: comparison.verdict,
        winner: comparison.winner === null ? null : all[comparison.winner],
        axis: comparison.byBest?.axis ?? comparison.axis,
        at: comparison.byBest ? null : comparison.at,
        contenders: page,
        nextOffset: nextOffset(from, page.length, all.length),
      }),
    )
  },
})

/** Null for a match inside a secret, since finding it would tell the secret letter by letter. */
async function quoted(
  ask: Ask,
  { log, line }: RunMatches['lines'][0],
  text: string,
  around: number,
) {
  const rows = await maskedRows(ask, log, line - 1 - around, line + around)
  if (!rows.some((row) => plainText(row).toLowerCase().includes(text.toLowerCase()))) return null
  return { line, text: rows.map((row) => excerpt(plainText(row), text)) }
}

export const searchLogs = tool({
  name: 'search_logs',
  title: 'Search logs',
  description:
    'Finds plain text, in any case, in the logs of all runs or of some. Gives the count for each run, ' +
    'and its first lines. Name one run to page through all of its lines.',
  input: z.strictObject({
    text: z.string().min(1),
    runs: z.array(run).default([]),
    where: where.optional(),
    linesPerRun: z
      .int()
      .min(1)
      .optional()
      .describe('Left out, 3 of each run, or all of a single one'),
    context: z.int().min(0).max(20).default(0).describe('Lines before and after each match'),
    limit: limit(15, 100).describe('Matching lines on a page'),
    offset,
  }),
  async answer(ask, { text, linesPerRun, context, offset: from, ...input }, signal) {
    const runs = await searchedRuns(ask, input.runs, input)
    const end = from + input.limit
    const perRun = Math.min(end + 1, linesPerRun ?? (runs.length > 1 ? LINES_PER_RUN : Infinity))
    const matches: object[] = []
    let seen = 0
    for await (const { lines, ...found } of searchRuns(ask, runs, text, perRun)) {
      signal.throwIfAborted()
      const shown = lines.slice(Math.max(0, from - seen), Math.max(0, end - seen))
      const quotes = await Promise.all(shown.map((line) => quoted(ask, line, text, context)))
      const visible = quotes.filter((quote) => quote !== null)
      if (visible.length > 0) matches.push({ ...found, ...asLogText(visible) })
      seen += lines.length
      if (seen > end) break
    }
    return reply({ matches, nextOffset: nextOffset(from, input.limit, seen) })
  },
})
