// Curves drawn with characters.
import { formatValue } from '@shared/display'
import type { Axis, Curve, SeriesSummary } from '@shared/model'
import { tickFormat } from '@shared/charts/axis-words'

const BARS = '▁▂▃▄▅▆▇█'
const NOT_FINITE = '!'
const BRAILLE = 0x2800
/** The bit of each of a braille cell's dots, by column and then from the top. */
const DOTS = [
  [0x01, 0x02, 0x04, 0x40],
  [0x08, 0x10, 0x20, 0x80],
]
const LABEL_WIDTH = 8

export const axisOf = ({ byEpoch, firstStep }: SeriesSummary): Axis =>
  byEpoch ? 'epoch' : firstStep === null ? 'point' : 'step'

const currentTraces = ({ traces }: Curve) => traces.filter(({ superseded }) => !superseded)

/** Places values from 0 to `slots - 1`. If all are equal, they take the middle. */
function scaleOf(values: number[], slots: number) {
  const [low, high] = [Math.min(...values), Math.max(...values)]
  const place = (value: number) =>
    Math.round((high > low ? (value - low) / (high - low) : 0.5) * (slots - 1))
  return { low, high, place }
}

/** A bar for the mean of each stretch, and `!` where a value was not finite. */
export function sparkline(curve: Curve, width: number): string {
  const traces = currentTraces(curve)
  const points = traces.flatMap(({ means }) =>
    means.x.map((x, at) => ({ x, y: means.y[at]!, count: means.count[at]! })),
  )
  const broken = traces.flatMap(({ nonFinite }) => nonFinite.map(({ x }) => x))
  const places = [...points.map(({ x }) => x), ...broken]
  if (places.length < 2) return ''
  const slots = Math.min(width, places.length)
  const { place } = scaleOf(places, slots)
  const stretches = Array.from({ length: slots }, () => ({ sum: 0, count: 0 }))
  for (const { x, y, count } of points) {
    stretches[place(x)]!.sum += y * count
    stretches[place(x)]!.count += count
  }
  const means = stretches.map(({ sum, count }) => sum / count)
  const heights = scaleOf(means.filter(Number.isFinite), BARS.length)
  const bars = means.map((mean) => BARS[heights.place(mean)] ?? ' ')
  for (const x of broken) bars[place(x)] = NOT_FINITE
  return bars.join('')
}

/** How many dots a chart of this width has across. */
export const dotsAcross = (width: number): number => 2 * Math.max(1, width - LABEL_WIDTH - 2)

/** `height` rows of the curve with its highest and lowest value, and one with the ends of its axis. */
export function dotChart(curve: Curve, axis: Axis, width: number, height: number): string[] {
  const traces = currentTraces(curve)
  const broken = traces.flatMap(({ nonFinite }) => nonFinite.map(({ x }) => x))
  const values = traces.flatMap(({ y }) => y)
  if (values.length === 0) return []
  const across = dotsAcross(width)
  const xs = scaleOf([...traces.flatMap(({ x }) => x), ...broken], across)
  const ys = scaleOf(values, 4 * height)
  const cells = Array.from({ length: height }, () => Array<number>(across / 2).fill(0))
  const mark = (column: number, fromBottom: number) => {
    const row = 4 * height - 1 - fromBottom
    cells[row >> 2]![column >> 1]! |= DOTS[column & 1]![row & 3]!
  }
  for (const { x, y } of traces) {
    x.forEach((_, at) => {
      const before = Math.max(0, at - 1)
      const [left, from] = [xs.place(x[before]!), ys.place(y[before]!)]
      const [right, to] = [xs.place(x[at]!), ys.place(y[at]!)]
      const dots = Math.max(1, Math.abs(right - left), Math.abs(to - from))
      for (let dot = 1; dot <= dots; dot++)
        mark(
          Math.round(left + ((right - left) * dot) / dots),
          Math.round(from + ((to - from) * dot) / dots),
        )
    })
  }
  const rows = cells.map((row) =>
    row.map((bits) => (bits ? String.fromCharCode(BRAILLE + bits) : ' ')),
  )
  for (const x of broken) rows[0]![xs.place(x) >> 1] = NOT_FINITE
  const labels = new Map([
    [height - 1, ys.low],
    [0, ys.high],
  ])
  const [first, last] = [xs.low, xs.high].map(tickFormat([xs.low, xs.high])) as [string, string]
  return [
    ...rows.map((row, at) => {
      const label = labels.has(at) ? formatValue(labels.get(at)!) : ''
      return `${label.padStart(LABEL_WIDTH)} ${label ? '┤' : '│'}${row.join('')}`
    }),
    ' '.repeat(LABEL_WIDTH + 2) + first + ` ${axis} ${last}`.padStart(across / 2 - first.length),
  ]
}
