// Curves as an SVG figure, in the frame that the app's figures have.
import { labelled, ticksAlong } from '@shared/charts/axis-words'
import { element, framedFigure, type TextWidth } from '@shared/charts/figure-frame'
import { dashOf, printColor } from '@shared/charts/palette'
import { xScale, yScale } from '@shared/charts/scales'
import { axisName } from '@shared/display'
import type { Axis, Trace } from '@shared/model'

export interface FigureLine {
  label: string
  traces: Trace[]
}

const SIZE = { name: '', inches: 10, aspect: 0.55, fontSize: 13 }
const TICKS = 6
const SPARSE_POINTS = 40

/** There is no canvas to measure with. Few letters are wider than this. */
const estimatedWidth: TextWidth = (text, fontSize) => text.length * fontSize * 0.58

const strokeOf = (index: number) => ({
  fill: 'none',
  stroke: printColor(index),
  'stroke-width': 1.5,
  'stroke-linejoin': 'round',
  'stroke-dasharray': dashOf(index).join(' ') || 'none',
})

/** Unsmoothed and with its outliers. A dotted upright marks a value that is not finite. Null if nothing can be drawn. */
export function chartSvg(lines: FigureLine[], axis: Axis, yLabel: string, isLog: boolean) {
  const traces = lines.flatMap((line) => line.traces)
  const values = traces.map(({ y }) => y)
  const y = yScale(values, TICKS, { isLog, ignoresOutliers: false })
  if (!y) return null
  const places = traces.flatMap(({ x, nonFinite }) => [...x, ...nonFinite.map((one) => one.x)])
  const sorted = Float64Array.from(places).sort()
  const kind = axis === 'time' ? 'seconds' : axis === 'step' ? 'whole' : 'any'
  const x = xScale([sorted[0]!, sorted.at(-1)!], TICKS, kind)

  const draw = (toX: (x: number) => number, toY: (y: number) => number) =>
    lines.flatMap((line, index) =>
      line.traces.flatMap((trace) => {
        const stroke = strokeOf(index)
        const points = trace.x.map((at, own) => ({ cx: toX(at), cy: toY(trace.y[own]!) }))
        const path = points.map(({ cx, cy }, own) => `${own === 0 ? 'M' : 'L'}${cx} ${cy}`)
        const dots = points.length > SPARSE_POINTS ? [] : points
        const marks = trace.nonFinite.map(
          (one) => `M${toX(one.x)} ${toY(y.domain[0])}V${toY(y.domain[1])}`,
        )
        return [
          element('path', { d: path.join(''), ...stroke }),
          element('path', { d: marks.join(''), ...stroke, 'stroke-dasharray': '1 4' }),
          ...dots.map((dot) => element('circle', { ...dot, r: 2.4, fill: stroke.stroke })),
        ]
      }),
    )

  const contents = {
    x: { domain: x.domain, ticks: ticksAlong(axis, x.ticks) },
    y: { domain: y.domain, ticks: labelled(y.ticks), isLog },
    legend: lines.map(({ label }, index) => ({ name: label, stroke: strokeOf(index) })),
    draw,
  }
  const labels = { title: '', xLabel: axisName(axis), yLabel, names: {}, hasLegend: true }
  return framedFigure(contents, { ...labels, size: SIZE }, estimatedWidth).svg
}
