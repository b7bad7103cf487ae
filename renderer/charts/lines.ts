// A chart's curves as they are drawn, and finding the point under the cursor.
import type { Curve, LogPlace, Trace, Value } from '@shared/model'
import { indexUpTo, scaled } from '@shared/traces'
import { colorVariable } from '@shared/charts/palette'
import type { Range } from './chart-link'

export interface ChartLine {
  run: string
  key: string
  label: string
  color: number
  unit: string | null
  /** Brings the values to `unit`. */
  factor?: number
}

export interface DrawnLine extends ChartLine {
  traces: Trace[]
  /** The spread around a mean, with one value for each of its trace's means. */
  band?: { low: number[]; high: number[] }
  /** Set on a line made of this attempt's points that a resume replaced. */
  replacedAttempt?: number
}

export interface PickedPoint {
  x: number
  value: Value
  attempt: number
  place: LogPlace | null
}

type LineName = Pick<DrawnLine, 'run' | 'key' | 'replacedAttempt'>

export const idOfLine = ({ run, key, replacedAttempt }: LineName): string =>
  `${run} ${key} ${replacedAttempt ?? ''}`

export const colorOfLine = ({ color, replacedAttempt }: DrawnLine): string =>
  replacedAttempt === undefined ? colorVariable(color) : '--muted'

export function withTraces(lines: ChartLine[], curves: Curve[]): DrawnLine[] {
  const traces = new Map(curves.map((curve) => [idOfLine(curve), curve.traces]))
  return lines.map((line) => ({
    ...line,
    traces: traces.get(idOfLine(line))?.map((trace) => scaled(trace, line.factor ?? 1)) ?? [],
  }))
}

/** The points that resumes replaced, as lines of their own. */
export function replacedLines(lines: DrawnLine[]): DrawnLine[] {
  return lines.flatMap((line) => {
    const replaced = line.traces.filter(({ superseded }) => superseded)
    return [...new Set(replaced.map(({ attempt }) => attempt))].map((attempt) => ({
      ...line,
      label: `${line.label} (replaced)`,
      replacedAttempt: attempt,
      traces: replaced
        .filter((trace) => trace.attempt === attempt)
        .map((trace) => ({ ...trace, superseded: false })),
    }))
  })
}

/** The replaced come first, so that the current lines are drawn over them. */
export const withReplaced = (lines: DrawnLine[], showsReplaced: boolean): DrawnLine[] =>
  showsReplaced ? [...replacedLines(lines), ...lines] : lines

export function extentOf(lines: DrawnLine[]): Range | null {
  const xs = lines
    .flatMap((line) => line.traces)
    .flatMap(({ x, nonFinite }) => [x[0], x.at(-1), nonFinite[0]?.x, nonFinite.at(-1)?.x])
  const known = xs.filter((x) => x !== undefined)
  return known.length === 0 ? null : [Math.min(...known), Math.max(...known)]
}

/** The values that the y axis should fit. Superseded attempts are drawn, but do not stretch it. */
export function valuesIn({ traces, band }: DrawnLine, [from, to]: Range): number[] {
  if (band) return [...band.low, ...band.high]
  const current = traces.filter((trace) => !trace.superseded)
  const inside = current.flatMap(({ x, y }) =>
    y.filter((_, index) => x[index]! >= from && x[index]! <= to),
  )
  return inside.length > 1 ? inside : current.flatMap(({ y }) => y)
}

/** Of the points within `reach` of the cursor and their two neighbours, the one at the least `distance`. */
export function pickPoint(
  line: DrawnLine,
  cursor: number,
  reach = 0,
  distance = (x: number, _value: Value) => Math.abs(x - cursor),
): PickedPoint | null {
  let best: PickedPoint | null = null
  let least = Infinity
  for (const { superseded, attempt, log, x, y, offset, nonFinite } of line.traces) {
    if (superseded) continue
    const consider = (at: number, value: Value, byte: number) => {
      const own = distance(at, value)
      if (!(own <= least)) return
      least = own
      best = { x: at, value, attempt, place: log === null ? null : { log, offset: byte } }
    }
    const last = Math.min(x.length - 1, indexUpTo(x, cursor + reach) + 1)
    for (let index = Math.max(0, indexUpTo(x, cursor - reach)); index <= last; index++)
      consider(x[index]!, y[index]!, offset[index]!)
    for (const point of nonFinite) consider(point.x, point.value, point.offset)
  }
  return best
}

export interface HoveredPoint {
  line: DrawnLine
  point: PickedPoint
  /** Its attempt was replaced there, or followed by a restart from zero. */
  isEarlier: boolean
}

/** Each line's point nearest to the cursor, and those of its other attempts that pass there. */
export function hoveredPoints(lines: DrawnLine[], cursor: number): HoveredPoint[] {
  const passes = (line: DrawnLine) => {
    const extent = extentOf([line])
    return extent !== null && extent[0] <= cursor && cursor <= extent[1]
  }
  return lines.flatMap((line) => {
    const point = pickPoint(line, cursor)
    const others = line.traces
      .filter(({ superseded, attempt }) => !superseded && attempt !== point?.attempt)
      .map((trace) => ({ ...line, traces: [trace] }))
    const earlier = [...replacedLines([line]), ...others].filter(passes)
    return [
      ...(point ? [{ line, point, isEarlier: false }] : []),
      ...earlier.map((one) => ({ line: one, point: pickPoint(one, cursor)!, isEarlier: true })),
    ]
  })
}

export function lastPoint(line: DrawnLine): PickedPoint | null {
  const latest = line.traces.filter(({ superseded }) => !superseded).slice(-1)
  const end = extentOf([{ ...line, traces: latest }])?.[1]
  return end === undefined ? null : pickPoint({ ...line, traces: latest }, end)
}
