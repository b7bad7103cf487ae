// One screen of `stepwatch show --watch`: the state, the headline curves and the end of the log.
import { formatAgo, formatWithUnit } from '@shared/display'
import { leadingSeries } from '@shared/leading-series'
import { isLive, type RunDetail, type SeriesSummary } from '@shared/model'
import { latestLog, type Ask } from './client'
import { progressLine, resultLine, stateOf } from './describe'
import { colors, harmless } from './terminal'
import { axisOf, dotChart, dotsAcross } from './text-charts'

export interface ScreenSize {
  columns: number
  rows: number
}

const LEAST_CHART = { width: 38, height: 3 }
const MOST_CHART_HEIGHT = 10
/** Its title, its axis and a blank line. */
const ROWS_AROUND_CHART = 3
const LEAST_LOG_ROWS = 4
const MAX_CHARTS = 4
const GAP = 2

function chartedSeries({ headline, series }: RunDetail): SeriesSummary[] {
  const leading = leadingSeries(headline)
  const all = [...(leading ? [leading] : []), ...headline, ...series.filter((one) => !one.hidden)]
  const byKey = new Map(all.map((one) => [one.key, one]))
  return [...byKey.values()].filter(({ count, min, max }) => count > 1 && min !== max)
}

async function chartOf(ask: Ask, run: string, series: SeriesSummary, size: ScreenSize) {
  const { key, last, unit } = series
  const axis = axisOf(series)
  const request = { curves: [{ run, key }], axis, range: null, columns: dotsAcross(size.columns) }
  const [curve] = await ask('series.curves', request)
  const title = `${harmless(key).slice(0, size.columns - 16)} ${formatWithUnit(last, unit)}`
  const lines = dotChart(curve!, axis, size.columns, size.rows)
  const padded = (line = '') => line.padEnd(size.columns)
  return [
    colors.bold(padded(title)),
    ...Array.from({ length: size.rows }, (_, at) => colors.cyan(padded(lines[at]))),
    colors.dim(padded(lines[size.rows])),
  ]
}

/** As many as fit, two abreast where the screen is wide enough. */
async function chartsOf(ask: Ask, run: RunDetail, { columns, rows }: ScreenSize) {
  const all = chartedSeries(run).slice(0, MAX_CHARTS)
  const abreast = all.length > 1 && columns >= 2 * LEAST_CHART.width + GAP ? 2 : 1
  const fitting = Math.floor(rows / (LEAST_CHART.height + ROWS_AROUND_CHART))
  const bands = Math.min(Math.ceil(all.length / abreast), fitting)
  const size = {
    columns: Math.floor((columns - GAP * (abreast - 1)) / abreast),
    rows: Math.min(MOST_CHART_HEIGHT, Math.floor(rows / bands) - ROWS_AROUND_CHART),
  }
  const lines: string[] = []
  for (let band = 0; band < bands && columns >= LEAST_CHART.width; band++) {
    const own = all.slice(band * abreast, (band + 1) * abreast)
    const charts = await Promise.all(own.map((series) => chartOf(ask, run.id, series, size)))
    lines.push('', ...charts[0]!.map((_, at) => charts.map((one) => one[at]).join(' '.repeat(GAP))))
  }
  return lines
}

function headOf(run: RunDetail): string[] {
  if (!isLive(run.state)) return resultLine(run).split('\n')
  const written = run.updatedAt === null ? '' : `last write ${formatAgo(run.updatedAt, Date.now())}`
  const finding = run.findings.at(-1)
  return [
    `${colors.bold(harmless(run.name))} ${stateOf(run)}  ${colors.dim(written)}`,
    harmless(progressLine(run)),
    ...(finding ? [colors.yellow(harmless(finding.text))] : []),
  ]
}

/** At most `rows` lines. */
export async function liveView(ask: Ask, run: RunDetail, size: ScreenSize): Promise<string[]> {
  const head = headOf(run)
  const log = await latestLog(ask, run)
  const room = size.rows - head.length - (log ? LEAST_LOG_ROWS + 1 : 0)
  const lines = [...head, ...(await chartsOf(ask, run, { ...size, rows: room }))]
  const count = size.rows - lines.length - 1
  if (!log || count < 1) return lines.slice(0, size.rows)
  const { rows } = await ask('logs.page', { log: log.id, count })
  return [...lines, '', ...rows.map((row) => harmless(row).slice(0, size.columns))]
}
