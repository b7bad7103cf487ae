// Chooses and reduces the curves of a report, so that its size does not grow with its runs' length.
import type { Comparison } from '@shared/comparison'
import { formatCount, namesInBrief, plural } from '@shared/display'
import type { Limits, Section } from '@shared/layout'
import { axisOfChart, keysOfChart, rangeOfChart } from '@shared/metric-patterns'
import type { Axis, DrawnAxis, RunDetail, Trace } from '@shared/model'
import type { Report } from '@shared/report'
import type { RunView } from '../../insight/run-view'

export interface WantedCurve {
  run: string
  key: string
  axis: DrawnAxis
  range: Limits | null
}

const MAX_CURVES = 1000
const MAX_COMPARED_METRICS = 24
/** A column takes about 30 bytes in the file. */
const COLUMNS = { inAll: 80_000, least: 80, most: 2000 }
const DIGITS = 6

/** Those of the project's own charts, and then the others in the order of their weight. */
export function wantedCurves(
  runs: RunDetail[],
  comparison: Comparison | null,
  sections: Section[],
  axis: Axis,
): WantedCurve[] {
  const own = sections
    .flatMap(({ charts }) => charts)
    .flatMap((chart) =>
      runs.flatMap(({ id, series }) =>
        keysOfChart(chart, series).map((key) => ({
          run: id,
          key,
          axis: axisOfChart(chart, axis),
          range: rangeOfChart(chart) ?? null,
        })),
      ),
    )
  const count = Math.min(MAX_COMPARED_METRICS, Math.floor(MAX_CURVES / runs.length))
  const usual = comparison
    ? comparison.metrics.slice(0, count).flatMap(({ series }) => series)
    : runs[0]!.series.flatMap(({ key, hidden }) => (hidden ? [] : { run: runs[0]!.id, key }))
  const all = [
    ...usual.slice(0, MAX_CURVES).map(({ run, key }) => ({ run, key, axis, range: null })),
    ...own.slice(0, MAX_CURVES),
  ]
  // Where two charts have a curve in different ranges, it is taken whole.
  const unique = new Map<string, WantedCurve>()
  for (const curve of all) {
    const identity = JSON.stringify([curve.run, curve.key, curve.axis])
    unique.set(identity, unique.has(identity) ? { ...curve, range: null } : curve)
  }
  return [...unique.values()]
}

export const sampleCurves = (runs: RunDetail[]): WantedCurve[] =>
  runs.flatMap(({ id, system }) =>
    system.map(({ key }) => ({ run: id, key, axis: 'time', range: null })),
  )

const rounded = (values: number[], digits = DIGITS) =>
  values.map((value) => (Number.isInteger(value) ? value : Number(value.toPrecision(digits))))

/** The log does not come along, so neither do places in it. */
function lightened({ x, y, means, nonFinite, ...trace }: Trace): Trace {
  return {
    ...trace,
    log: null,
    x: rounded(x, DIGITS + 2),
    y: rounded(y),
    offset: [],
    means: { x: rounded(means.x, DIGITS + 1), y: rounded(means.y), count: means.count },
    nonFinite: nonFinite.map((point) => ({ ...point, offset: 0 })),
  }
}

export const columnsFor = (curves: WantedCurve[]): number =>
  Math.max(COLUMNS.least, Math.min(COLUMNS.most, Math.floor(COLUMNS.inAll / curves.length)))

export function reducedCurve(
  view: RunView,
  { key, axis, range }: WantedCurve,
  columns: number,
): Report['curves'][number] {
  const curve = view.curve(key, axis, range, columns)
  return { ...curve, axis, traces: curve.traces.map(lightened) }
}

/** Null if every curve has all its points. */
export function noteOnReduction(curves: Report['curves'], columns: number): string | null {
  const pointsOf = ({ means }: Trace) => means.count.reduce((sum, count) => sum + count, 0)
  const reduced = curves.filter(({ traces }) =>
    traces.some((trace) => pointsOf(trace) > trace.x.length),
  )
  if (reduced.length === 0) return null
  const keys = [...new Set(reduced.map(({ key }) => key))]
  return (
    `Reduced, in ${plural(reduced.length, 'curve')}: ${namesInBrief(keys, 8)}. Each keeps the first, last, lowest and highest point ` +
    `of ${formatCount(columns)} stretches, so no spike is lost, and a zoom shows no more detail. Tables are of all points.`
  )
}
