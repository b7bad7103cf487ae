import type { Limits } from './layout'
import type { Trace, Value } from './model'

/** Many series at a glance. A cell has its stretch's value that lies furthest from zero. */
export interface HeatMap {
  range: [number, number] | null
  /** One for each key, with null where it has no point. */
  rows: (Value | null)[][]
}

type TracesOf = (key: string, range: Limits | null, columns: number) => Trace[]

/** A value that is not finite outranks any other, so that neither it nor a spike is lost. */
const sizeOf = (value: Value | null) =>
  value === null ? -1 : typeof value === 'number' ? Math.abs(value) : Infinity

function forEachPoint(traces: Trace[], visit: (x: number, value: Value) => void): void {
  for (const { superseded, x, y, nonFinite } of traces) {
    if (superseded) continue
    x.forEach((at, index) => visit(at, y[index]!))
    for (const point of nonFinite) visit(point.x, point.value)
  }
}

export function heatMapOf(
  keys: string[],
  limits: Limits | null,
  columns: number,
  tracesOf: TracesOf,
): HeatMap {
  const curves = keys.map((key) => tracesOf(key, limits, columns))
  let [low, high] = [Infinity, -Infinity]
  forEachPoint(curves.flat(), (x) => {
    low = Math.min(low, x)
    high = Math.max(high, x)
  })
  const [from, to] = [limits?.[0] ?? low, limits?.[1] ?? high]
  if (!(from <= to)) return { range: null, rows: [] }

  const rows = curves.map((traces) => {
    const cells: (Value | null)[] = Array.from({ length: columns }, () => null)
    forEachPoint(traces, (x, value) => {
      const at = Math.min(columns - 1, Math.floor(((x - from) / (to - from || 1)) * columns))
      if (x >= from && x <= to && sizeOf(value) > sizeOf(cells[at]!)) cells[at] = value
    })
    return cells.map((cell) => (typeof cell === 'number' ? Number(cell.toPrecision(5)) : cell))
  })
  return { range: [from, to], rows }
}
