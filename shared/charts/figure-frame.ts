// The part that all figures for a paper share: white, with named axes and a legend, whatever the theme.
// Its units are points, so that text is as large in print as it says.
import type { Limits } from '../layout'
import type { Range } from './scales'

export const FIGURE_WIDTHS = [
  { name: 'One column (3.25 in)', inches: 3.25, aspect: 0.68, fontSize: 8 },
  { name: 'Text width (5.5 in)', inches: 5.5, aspect: 0.55, fontSize: 9 },
  { name: 'Two columns (6.75 in)', inches: 6.75, aspect: 0.45, fontSize: 9 },
  { name: 'Slide (10 in)', inches: 10, aspect: 0.52, fontSize: 15 },
]

/** What the user has chosen. */
export interface FigureStyle extends FrameStyle {
  xRange: Limits
  yRange: Limits
}

export interface FrameStyle {
  size: (typeof FIGURE_WIDTHS)[number]
  title: string
  xLabel: string
  yLabel: string
  /** By the names that the entries first had. An empty one leaves its entry out. */
  names: Record<string, string>
  hasLegend: boolean
}

export interface Picture {
  svg: string
  /** In points. */
  width: number
  height: number
}

/** An SVG element, as opposed to text that must still be escaped. */
export interface Markup {
  xml: string
}

/** How wide a text is in letters of this size. */
export type TextWidth = (content: string, fontSize: number) => number

export interface FigureAxis {
  domain: Range
  ticks: { at: number; label: string }[]
  isLog?: boolean
}

export interface FigureContents {
  x: FigureAxis
  y: FigureAxis
  legend: { name: string; stroke: Record<string, string | number> }[]
  draw(toX: (x: number) => number, toY: (y: number) => number): Markup[]
}

export const POINTS_PER_INCH = 72
export const MAX_LEGEND_ENTRIES = 50
const INK = '#222'
export const FAMILY = 'Helvetica, Arial, sans-serif'
const FAR = 1e4

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' }

const escaped = (content: string) =>
  content
    // oxlint-disable-next-line no-control-regex -- XML cannot hold these
    .replace(/[\0-\x1f]/g, ' ')
    .replace(/[&<>"]/g, (sign) => ENTITIES[sign]!)

export function element(
  name: string,
  attributes: Record<string, string | number>,
  ...children: (Markup | string)[]
): Markup {
  const pairs = Object.entries(attributes).map(([one, value]) => ` ${one}="${escaped(`${value}`)}"`)
  const inner = children.map((child) => (typeof child === 'string' ? escaped(child) : child.xml))
  return { xml: `<${name}${pairs.join('')}>${inner.join('')}</${name}>` }
}

const text = (x: number, y: number, anchor: string, content: string, more = {}) =>
  element('text', { x, y, 'text-anchor': anchor, fill: INK, ...more }, content)

function legendOf(
  { legend }: FigureContents,
  { names, hasLegend, size }: FrameStyle,
  left: number,
  top: number,
  widthOf: TextWidth,
) {
  const { fontSize: em } = size
  const entries = (hasLegend && legend.length <= MAX_LEGEND_ENTRIES ? legend : [])
    .map(({ name, stroke }) => ({
      stroke,
      label: Object.hasOwn(names, name) ? names[name]! : name,
    }))
    .filter(({ label }) => label !== '')
  let [x, y] = [left, top + 1.2 * em]
  const nodes = entries.flatMap(({ label, stroke }) => {
    const width = 2.2 * em + widthOf(label, em)
    if (x > left && x + width > size.inches * POINTS_PER_INCH) [x, y] = [left, y + 1.3 * em]
    const own = [
      element('path', { d: `M${x} ${y - 0.33 * em}h${1.7 * em}`, ...stroke }),
      text(x + 2.2 * em, y, 'start', label),
    ]
    x += width + 1.2 * em
    return own
  })
  return { nodes, bottom: entries.length > 0 ? y + 0.5 * em : top }
}

function placeOn({ domain, isLog }: FigureAxis, start: number, length: number) {
  const warp = isLog ? Math.log10 : (value: number) => value
  const [from, to] = domain.map(warp) as Range
  return (value: number) => {
    const place = start + (length * (warp(value) - from)) / (to - from)
    return Number.isNaN(place) ? FAR : Number(Math.max(-FAR, Math.min(FAR, place)).toFixed(2))
  }
}

export function framedFigure(
  contents: FigureContents,
  style: FrameStyle,
  widthOf: TextWidth,
): Picture {
  const { x, y } = contents
  const { size, title, xLabel, yLabel } = style
  const { fontSize: em } = size
  const width = size.inches * POINTS_PER_INCH
  const left =
    (yLabel ? 2.2 : 0.8) * em + Math.max(0, ...y.ticks.map(({ label }) => widthOf(label, em)))
  const top = (title ? 2.2 : 0.7) * em
  const bottom = width * size.aspect - 3.2 * em
  const plot = { x: left, y: top, width: width - left - 1.6 * em, height: bottom - top }
  const [toX, toY] = [placeOn(x, left, plot.width), placeOn(y, bottom, -plot.height)]
  const legend = legendOf(contents, style, left, bottom + (xLabel ? 3.2 : 1.9) * em, widthOf)
  const height = Math.ceil(legend.bottom)
  const middle = top + plot.height / 2
  /** A long label gets smaller, and is not cut. */
  const fitted = (label: string, room: number) => ({
    'font-size': em * Math.min(1, room / widthOf(label, em)),
  })
  const rule = { stroke: INK, fill: 'none', 'stroke-width': em / 16 }

  const svg = element(
    'svg',
    {
      xmlns: 'http://www.w3.org/2000/svg',
      width: `${width}pt`,
      height: `${height}pt`,
      viewBox: `0 0 ${width} ${height}`,
      'font-family': FAMILY,
      'font-size': em,
    },
    element('title', {}, title || yLabel),
    element('rect', { width, height, fill: '#fff' }),
    element('clipPath', { id: 'plot' }, element('rect', { ...plot, width: plot.width + em / 3 })),
    ...y.ticks.flatMap(({ at, label }) => [
      element('path', { d: `M${left} ${toY(at)}h${plot.width}`, ...rule, stroke: '#e4e4e4' }),
      text(left - 0.5 * em, toY(at) + 0.33 * em, 'end', label),
    ]),
    ...x.ticks.flatMap(({ at, label }) => [
      element('path', { d: `M${toX(at)} ${bottom}v${em / 3}`, ...rule }),
      text(toX(at), bottom + 1.4 * em, 'middle', label),
    ]),
    element('g', { 'clip-path': 'url(#plot)' }, ...contents.draw(toX, toY)),
    element('path', { d: `M${left} ${top}V${bottom}h${plot.width}`, ...rule }),
    text(left + plot.width / 2, 1.3 * em, 'middle', title, {
      'font-weight': 'bold',
      ...fitted(title, 0.9 * plot.width),
    }),
    text(left + plot.width / 2, bottom + 2.8 * em, 'middle', xLabel, fitted(xLabel, plot.width)),
    text(em, middle, 'middle', yLabel, {
      transform: `rotate(-90 ${em} ${middle})`,
      ...fitted(yLabel, 2 * middle),
    }),
    ...legend.nodes,
  )
  return { width, height, svg: svg.xml }
}
