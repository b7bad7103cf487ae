// A chart's curves as a figure for a paper.
import type { DrawnAxis } from '@shared/model'
import { smooth } from '@shared/smoothing'
import { unbroken, type Points } from '@shared/traces'
import { dashOf, printColor } from '@shared/charts/palette'
import { labelled, ticksAlong } from '@shared/charts/axis-words'
import type { Range } from './chart-link'
import { bandOutline } from './draw'
import {
  element,
  framedFigure,
  type FigureContents,
  type FigureStyle,
  type Picture,
} from '@shared/charts/figure-frame'
import type { DrawnLine } from './lines'
import { plotScales, type ScaleOptions } from './plot-scales'
import { measuredWidth } from './text-width'

export interface ChartFigure {
  lines: DrawnLine[]
  axis: DrawnAxis
  shown: Range
  look: ScaleOptions
}

const SPARSE_POINTS = 40
const REPLACED_INK = '#999'
/** Ticks are spaced as on a screen whose text has this size. */
const SCREEN_FONT_SIZE = 13

const inkOf = ({ color, replacedAttempt }: DrawnLine) =>
  replacedAttempt === undefined ? printColor(color) : REPLACED_INK

export function figureOf({ lines, axis, shown, look }: ChartFigure, style: FigureStyle): Picture {
  const { inches, aspect, fontSize } = style.size
  const pixel = fontSize / SCREEN_FONT_SIZE
  const width = (inches * 72) / pixel
  const { x, y, isLog } = plotScales(
    lines,
    axis,
    shown,
    { width, height: width * aspect * 0.8 },
    { ...look, yRange: style.yRange },
  )
  const span = x.domain[1] - x.domain[0]
  const strokeOf = (line: DrawnLine, thickness: number) => ({
    fill: 'none',
    stroke: inkOf(line),
    'stroke-width': thickness * pixel,
    'stroke-linejoin': 'round',
    'stroke-dasharray':
      dashOf(line.color)
        .map((length) => length * pixel)
        .join(' ') || 'none',
  })

  const draw: FigureContents['draw'] = (toX, toY) => {
    const pathOf = (points: Points, gaps: number[] = []) =>
      points.x
        .map((at, index) => {
          const isBreak = index === 0 || gaps.some((gap) => gap > points.x[index - 1]! && gap < at)
          return `${isBreak ? 'M' : 'L'}${toX(at)} ${toY(points.y[index]!)}`
        })
        .join('')
    return lines.flatMap((line) => {
      const band = bandOutline(line, span, look.smoothing)
      const fill = inkOf(line)
      const segments = unbroken(line.traces).flatMap((segment) => {
        const gaps = segment.nonFinite.map((point) => point.x)
        const smoothed = smooth(segment.means, span, look.smoothing)
        const raw = { d: pathOf(segment, gaps), ...strokeOf(line, smoothed ? 0.8 : 1.6) }
        if (!smoothed) {
          const dots = segment.x.length > SPARSE_POINTS ? [] : segment.x
          const dot = (at: number, index: number) =>
            element('circle', { cx: toX(at), cy: toY(segment.y[index]!), r: 2.4 * pixel, fill })
          return [element('path', raw), ...dots.map(dot)]
        }
        const main = element('path', { d: pathOf(smoothed, gaps), ...strokeOf(line, 1.8) })
        return band ? [main] : [element('path', { ...raw, 'stroke-opacity': 0.3 }), main]
      })
      return band
        ? [element('path', { d: `${pathOf(band)}Z`, fill, 'fill-opacity': 0.16 }), ...segments]
        : segments
    })
  }

  return framedFigure(
    {
      x: { domain: x.domain, ticks: ticksAlong(axis, x.ticks) },
      y: { domain: y.domain, ticks: labelled(y.ticks), isLog },
      legend: lines.map((line) => ({ name: line.label, stroke: strokeOf(line, 2) })),
      draw,
    },
    style,
    measuredWidth,
  )
}
