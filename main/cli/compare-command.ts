// `stepwatch compare`.
import type { CodeComparison } from '@shared/code'
import {
  MAX_COMPARED,
  testStandsIn,
  type Best,
  type ComparedBy,
  type ComparedMetric,
  type Comparison,
  type Directions,
  type HandGroup,
  type Score,
  type TableFormat,
} from '@shared/comparison'
import {
  describeX,
  formatChange,
  formatSetting,
  formatValue,
  formatWithUnit,
  plural,
} from '@shared/display'
import { UsageError } from '@shared/errors'
import type { Axis } from '@shared/model'
import { someRuns, type WhereOption } from './choosing'
import { currentRun, withMonitor, type Ask } from './client'
import { colors, harmless, print, printJson, table } from './terminal'

interface Options extends WhereOption {
  x?: Axis
  at?: number
  by?: ComparedBy
  format?: TableFormat
  metric?: string
  lower?: string[]
  higher?: string[]
  seeds?: boolean
  group?: string[]
  json?: boolean
}

const MAX_CELL = 48
const MAX_ROWS = 30
const STANDING_COLORS = { better: colors.green, worse: colors.red, withinNoise: colors.dim }

function cell(text: string): string {
  const plain = harmless(text)
  return plain.length > MAX_CELL ? `${plain.slice(0, MAX_CELL - 1)}…` : plain
}

function meanCell({ value, spread, n }: Score | Best, unit: string | null): string {
  return (
    formatWithUnit(value, unit) + (spread === null ? '' : ` ± ${formatValue(spread, 2)} (n=${n})`)
  )
}

function bestCell(best: Best | null, unit: string | null, axis: Axis): string {
  if (!best) return formatValue(null)
  return meanCell(best, unit) + (best.n > 1 ? '' : ` at ${describeX(axis, best.x)}`)
}

function scoreCell(score: Score | null, unit: string | null): string {
  if (!score) return formatValue(null)
  const { change, standing } = score
  const text = meanCell(score, unit)
  if (change === null) return text
  const note = formatChange(change) + (standing === 'withinNoise' ? ', within noise' : '')
  return `${text} ${(standing ? STANDING_COLORS[standing] : colors.dim)(`(${note})`)}`
}

function section(title: string, heading: string[], rows: string[][]): string[] {
  if (rows.length === 0) return []
  const more = rows.length > MAX_ROWS ? [`and ${rows.length - MAX_ROWS} more, in --json`] : []
  return ['', table([[title, ...heading].map(colors.bold), ...rows.slice(0, MAX_ROWS)]), ...more]
}

function placeRows({ byBest, contenders }: Comparison): string[][] {
  const runs = contenders.flatMap((one) =>
    one.runs.length > 1 ? one.runs : { ...one.runs[0]!, name: one.name },
  )
  return (byBest?.places ?? []).map(({ run, x, checkpoint }) => [
    cell(runs.find(({ id }) => id === run)!.name),
    describeX(byBest!.axis, x),
    checkpoint
      ? harmless(checkpoint.path) + (checkpoint.exists === false ? ' (gone)' : '')
      : 'none there',
  ])
}

function report(comparison: Comparison): string {
  const { verdict, whyNotGrouped, contenders, settings, metrics, byBest } = comparison
  const axis = byBest?.axis ?? comparison.axis
  const names = contenders.map(({ name }) => cell(name))
  const scored = metrics.filter(({ at, scores }) => at !== null || scores.some(Boolean))
  const marked = (metric: ComparedMetric, cells: string[]) =>
    cells.map((text, index) => (testStandsIn(metric, contenders[index]!) ? `test ${text}` : text))
  const bestCells = (metric: ComparedMetric) =>
    marked(
      metric,
      metric.bests.map((best) => bestCell(best, metric.unit, axis)),
    )
  return [
    harmless(verdict),
    ...(whyNotGrouped ? [colors.dim(`${harmless(whyNotGrouped)} See --seeds and --group.`)] : []),
    ...section(
      'Settings that differ',
      names,
      settings.differing.map(({ name, values }) => [name, ...values.map(formatSetting)].map(cell)),
    ),
    ...section(
      'Metric',
      ['At', ...names],
      scored.map((metric) => [
        cell(metric.label),
        metric.at === null ? 'its best' : describeX(axis, metric.at),
        ...marked(
          metric,
          metric.scores.map((score) => scoreCell(score, metric.unit)),
        ),
      ]),
    ),
    ...section('Run', ['Best at', 'Checkpoint'], placeRows(comparison)),
    ...section(
      'Best',
      names,
      scored
        .filter(({ direction }) => direction !== 'neither' && !byBest)
        .map((metric) => [cell(metric.label), ...bestCells(metric)]),
    ),
  ].join('\n')
}

function codeReport(
  { summary, packages, environment }: CodeComparison,
  { contenders }: Comparison,
): string[] {
  const names = contenders.flatMap(({ name, runs }) =>
    runs.map((run) => cell(runs.length > 1 ? run.name : name)),
  )
  const rows = [...packages, ...environment].map((row) => row.map((value) => cell(value ?? 'none')))
  return ['', harmless(summary), ...section('Environment', names, rows)]
}

const isComparable = (count: number) => count >= 2 && count <= MAX_COMPARED

export async function comparedRuns(ask: Ask, named: string[], where?: string): Promise<string[]> {
  if (where === undefined) return named
  const runs = await someRuns(ask, named, { where })
  if (isComparable(runs.length)) return runs.map(({ id }) => id)
  throw new Error(`That is ${plural(runs.length, 'run')}. A comparison has 2 to ${MAX_COMPARED}.`)
}

/** Reads `adam=run1,run2`. The name ends at the first "=". */
function parseGroup(text: string): HandGroup {
  const [, name = '', list = ''] = /^([^=]*)=(.*)$/s.exec(text) ?? []
  const runs = list.split(',').map((run) => run.trim())
  if (name.trim() === '' || runs.includes(''))
    throw new UsageError(`Write a group as NAME=RUN,RUN, not "${text}".`)
  return { name: name.trim(), runs }
}

export function compareCommand(named: string[], options: Options): Promise<number> {
  const groups = (options.group ?? []).map(parseGroup)
  const grouped = groups.flatMap(({ runs }) => runs).filter((run) => !named.includes(run))
  const { where } = options
  if (where === undefined && !isComparable(named.length + grouped.length))
    throw new UsageError(`Name from 2 to ${MAX_COMPARED} runs. The first is the baseline.`)
  if (options.by === 'best' && options.at !== undefined)
    throw new UsageError('Choose one of --at and --by best.')
  const directions: Directions = Object.fromEntries([
    ...(options.lower ?? []).map((metric) => [metric, 'lower']),
    ...(options.higher ?? []).map((metric) => [metric, 'higher']),
  ])
  return withMonitor(async (ask) => {
    const references = await comparedRuns(ask, [...named, ...grouped], where)
    const runs: string[] = []
    let hasCode = true
    for (const reference of references) {
      const run = await currentRun(ask, reference)
      runs.push(run.id)
      hasCode &&= run.hasCode
    }
    if (new Set(runs).size < 2) throw new UsageError('That is the same run each time.')
    const { x: axis, at, by, metric, seeds: groupsSeeds, format } = options
    const request = { runs, axis, at, by, metric, groupsSeeds, groups, directions }
    const comparison = await ask('runs.compare', request)
    const names = comparison.metrics.flatMap(({ id, series }) => [
      id,
      ...series.map(({ key }) => key),
    ])
    const stranger = Object.keys(directions).find((name) => !names.includes(name))
    if (stranger) throw new UsageError(`These runs have no metric "${stranger}".`)
    if (axis && comparison.axis !== axis) {
      const usable = comparison.axes.map((one) => one.replace(/^series:/, '')).slice(0, 12)
      throw new Error(`Not all of these runs have that axis. They share: ${usable.join(', ')}.`)
    }
    if (format) {
      const text = await ask('runs.compareTable', { ...request, format })
      if (options.json) printJson({ format, text })
      else print(text.trimEnd().split('\n').map(harmless).join('\n'))
      return 0
    }
    const [first, second, third] = new Set(runs)
    const code =
      hasCode && !third ? await ask('runs.compareCode', { first: first!, second: second! }) : null
    if (options.json) printJson({ ...comparison, code })
    else print([report(comparison), ...(code ? codeReport(code, comparison) : [])].join('\n'))
    return 0
  })
}
