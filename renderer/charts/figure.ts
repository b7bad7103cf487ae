// A chart as an SVG for a paper: white, with named axes and a legend, whatever the theme.
import { axisName } from '@shared/display'
import type { Axis } from '@shared/model'
import { smooth } from '@shared/smoothing'
import { unbroken, type Points } from '@shared/traces'
import { dashOf, printColor } from '../ui/palette'
import { tickFormat } from './axis-words'
import type { Range } from './chart-link'
import { bandOutline } from './draw'
import type { DrawnLine } from './lines'
import { plotScales, type ScaleOptions } from './plot-scales'

export interface ChartFigure {
  title: string
  lines: DrawnLine[]
  axis: Axis
  shown: Range
  look: ScaleOptions
}

const WIDTH = 640
const PLOT = { left: 72, top: 14, width: 548, height: 320 }
const BOTTOM = PLOT.top + PLOT.height
const LEGEND = { top: BOTTOM + 66, rowHeight: 19, characterWidth: 7, maxEntries: 50, maxLength: 70 }
const SPARSE_POINTS = 40
const INK = '#222'
const REPLACED_INK = '#999'

export function element(
  name: string,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', name)
  for (const [attribute, value] of Object.entries(attributes))
    node.setAttribute(attribute, String(value))
  node.append(...children)
  return node
}

export const text = (x: number, y: number, anchor: string, content: string, more = {}) =>
  element('text', { x, y, 'text-anchor': anchor, fill: INK, ...more }, content)

const inkOf = ({ color, replacedAttempt }: DrawnLine) =>
  replacedAttempt === undefined ? printColor(color) : REPLACED_INK

const strokeOf = (line: DrawnLine, width: number) => ({
  fill: 'none',
  stroke: inkOf(line),
  'stroke-width': width,
  'stroke-linejoin': 'round',
  'stroke-dasharray': dashOf(line.color).join(' ') || 'none',
})

function legendOf(lines: DrawnLine[]): { nodes: Node[]; height: number } {
  let [x, y] = [PLOT.left, LEGEND.top]
  const named = lines.length > 1 && lines.length <= LEGEND.maxEntries ? lines : []
  const nodes = named.flatMap((line) => {
    const label = line.label.slice(0, LEGEND.maxLength)
    const width = 44 + label.length * LEGEND.characterWidth
    if (x > PLOT.left && x + width > WIDTH) [x, y] = [PLOT.left, y + LEGEND.rowHeight]
    const sample = element('path', { d: `M${x} ${y - 4}h20`, ...strokeOf(line, 2) })
    x += width
    return [sample, text(x - width + 26, y, 'start', label)]
  })
  return { nodes, height: named.length > 0 ? y + 12 : BOTTOM + 52 }
}

export interface Picture {
  svg: string
  width: number
  height: number
}

export const FONT = { 'font-family': 'Helvetica, Arial, sans-serif', 'font-size': 13 }

export function figureOf({ title, lines, axis, shown, look }: ChartFigure): Picture {
  const { x, y, isLog } = plotScales(
    lines,
    axis,
    shown,
    { width: PLOT.width, height: PLOT.height * 0.8 },
    look,
  )
  const warp = isLog ? Math.log10 : (value: number) => value
  const share = (value: number, [from, to]: number[]) => (value - from!) / (to! - from!)
  const round = (pixel: number) => Number(Math.max(-1e4, Math.min(1e4, pixel || 1e4)).toFixed(2))
  const toX = (value: number) => round(PLOT.left + PLOT.width * share(value, x.domain))
  const toY = (value: number) =>
    round(BOTTOM - PLOT.height * share(warp(value), y.domain.map(warp)))
  const pathOf = (points: Points, gaps: number[] = []) =>
    points.x
      .map((at, index) => {
        const isBreak = index === 0 || gaps.some((gap) => gap > points.x[index - 1]! && gap < at)
        return `${isBreak ? 'M' : 'L'}${toX(at)} ${toY(points.y[index]!)}`
      })
      .join('')

  const span = x.domain[1] - x.domain[0]
  const curves = lines.flatMap((line) => {
    const band = bandOutline(line, span, look.smoothing)
    const fill = inkOf(line)
    const segments = unbroken(line.traces).flatMap((segment) => {
      const gaps = segment.nonFinite.map((point) => point.x)
      const smoothed = smooth(segment.means, span, look.smoothing)
      const raw = { d: pathOf(segment, gaps), ...strokeOf(line, smoothed ? 0.8 : 1.6) }
      if (!smoothed) {
        const dots = segment.x.length > SPARSE_POINTS ? [] : segment.x
        const dot = (at: number, index: number) =>
          element('circle', { cx: toX(at), cy: toY(segment.y[index]!), r: 2.4, fill })
        return [element('path', raw), ...dots.map(dot)]
      }
      const main = element('path', { d: pathOf(smoothed, gaps), ...strokeOf(line, 1.8) })
      return band ? [main] : [element('path', { ...raw, 'stroke-opacity': 0.3 }), main]
    })
    return band
      ? [element('path', { d: `${pathOf(band)}Z`, fill, 'fill-opacity': 0.16 }), ...segments]
      : segments
  })

  const [formatX, formatY] = [tickFormat(x.ticks, axis === 'time'), tickFormat(y.ticks)]
  const unit = lines[0]?.unit
  const legend = legendOf(lines)
  const middle = PLOT.top + PLOT.height / 2
  const size = { width: WIDTH, height: legend.height }
  const svg = element(
    'svg',
    {
      ...size,
      viewBox: `0 0 ${WIDTH} ${legend.height}`,
      ...FONT,
    },
    element('title', {}, title),
    element('rect', { ...size, fill: '#fff' }),
    element(
      'clipPath',
      { id: 'plot' },
      element('rect', { x: PLOT.left, y: PLOT.top, width: PLOT.width + 3, height: PLOT.height }),
    ),
    ...y.ticks.flatMap((tick) => [
      element('path', { d: `M${PLOT.left} ${toY(tick)}h${PLOT.width}`, stroke: '#e4e4e4' }),
      text(PLOT.left - 8, toY(tick) + 4, 'end', formatY(tick)),
    ]),
    ...x.ticks.flatMap((tick) => [
      element('path', { d: `M${toX(tick)} ${BOTTOM}v5`, stroke: INK }),
      text(toX(tick), BOTTOM + 19, 'middle', formatX(tick)),
    ]),
    element('g', { 'clip-path': 'url(#plot)' }, ...curves),
    element('path', {
      d: `M${PLOT.left} ${PLOT.top}V${BOTTOM}h${PLOT.width}`,
      fill: 'none',
      stroke: INK,
    }),
    text(PLOT.left + PLOT.width / 2, BOTTOM + 40, 'middle', axisName(axis), { 'font-size': 14 }),
    text(18, middle, 'middle', unit ? `${title} (${unit})` : title, {
      'font-size': 14,
      transform: `rotate(-90 18 ${middle})`,
    }),
    ...legend.nodes,
  )
  return { ...size, svg: new XMLSerializer().serializeToString(svg) }
}
