// Paints a chart's lines on a canvas. Thousands of points would be too slow as SVG.
import { formatValue } from '@shared/display'
import type { Curve } from '@shared/model'
import { smooth } from '@shared/smoothing'
import { unbroken, type Points, type TracePart } from '@shared/traces'
import { dashOf } from '@shared/charts/palette'
import type { Range } from './chart-link'
import type { Frame } from './frame'
import { colorOfLine, type DrawnLine } from './lines'

export interface CheckpointMark {
  x: number
  isBest: boolean
}

export interface Drawing {
  checkpoints: CheckpointMark[]
  lines: DrawnLine[]
  restarts: Curve['restarts']
  xDomain: Range
  yDomain: Range
  smoothing: number
}

type Context = CanvasRenderingContext2D

/** Points further apart than this on average get a dot each. */
const DOT_SPACING = 14
const MARK_SPACING = 7
/** With more lines than this, the faint unsmoothed curves are left out. */
const MAX_RAW_LINES = 24
const FONT = '11px "Inter Variable", system-ui, sans-serif'
/** Canvas drops a line whose end lies absurdly far outside. */
const FAR = 1e5

function stroke(
  context: Context,
  frame: Frame,
  { x, y }: { x: number[]; y: number[] },
  gaps: number[],
  width: number,
  alpha: number,
): void {
  context.beginPath()
  let gap = 0
  x.forEach((at, index) => {
    const gapsBefore = gap
    while (gaps[gap]! < at) gap++
    const pixel = frame.toY(y[index]!)
    const clamped = Number.isNaN(pixel) ? FAR : Math.max(-FAR, Math.min(FAR, pixel))
    if (index === 0 || gap > gapsBefore) context.moveTo(frame.toX(at), clamped)
    else context.lineTo(frame.toX(at), clamped)
  })
  Object.assign(context, { lineWidth: width, globalAlpha: alpha })
  context.stroke()
  context.globalAlpha = 1
}

/** The outline of a mean's band: along its top, and back along its bottom. */
export function bandOutline(
  { band, traces }: DrawnLine,
  span: number,
  smoothing: number,
): Points | null {
  const means = traces[0]?.means
  if (!band || !means) return null
  const edge = (y: number[]) => smooth({ ...means, y }, span, smoothing)?.y ?? y
  return {
    x: [...means.x, ...means.x.toReversed()],
    y: [...edge(band.high), ...edge(band.low).toReversed()],
  }
}

function drawBand(
  context: Context,
  frame: Frame,
  line: DrawnLine,
  { xDomain, smoothing }: Drawing,
): void {
  const outline = bandOutline(line, xDomain[1] - xDomain[0], smoothing)
  if (!outline) return
  stroke(context, frame, outline, [], 1, 0)
  context.globalAlpha = 0.16
  context.fill()
  context.globalAlpha = 1
}

function drawTrace(
  context: Context,
  frame: Frame,
  line: DrawnLine,
  trace: TracePart,
  { lines, xDomain, smoothing }: Drawing,
): void {
  const gaps = trace.nonFinite.map((point) => point.x)
  const smoothed = smooth(trace.means, xDomain[1] - xDomain[0], smoothing)
  const span = frame.toX(trace.x.at(-1) ?? 0) - frame.toX(trace.x[0] ?? 0)
  const isDense = trace.x.length > span
  // Round joins on a jagged line of thousands of points cost more than all the rest.
  context.lineJoin = isDense ? 'bevel' : 'round'
  const isCrowd = lines.length > MAX_RAW_LINES
  if (smoothed && !isCrowd && !line.band)
    stroke(context, frame, trace, gaps, 1, lines.length > 4 ? 0.16 : 0.3)
  context.setLineDash(isCrowd ? [] : dashOf(line.color))
  stroke(
    context,
    frame,
    smoothed ?? trace,
    gaps,
    isCrowd || (isDense && !smoothed) ? 1 : 1.7,
    isCrowd ? 0.7 : 1,
  )
  context.setLineDash([])
  if (smoothed || isCrowd) return

  if (trace.x.length > 1 && span / (trace.x.length - 1) < DOT_SPACING) return
  trace.x.forEach((x, index) => {
    context.beginPath()
    context.arc(frame.toX(x), frame.toY(trace.y[index]!), 2.6, 0, 2 * Math.PI)
    context.fill()
  })
}

/** Keeps one of the marks that would overlap. */
function spaced<Mark extends { pixel: number }>(marks: Mark[]): Mark[] {
  let last = -Infinity
  return marks.filter(({ pixel }) => pixel - last >= MARK_SPACING && (last = pixel) > -Infinity)
}

function label(context: Context, frame: Frame, text: string, pixel: number, y: number): void {
  const fitsRight = pixel + 8 + context.measureText(text).width < frame.left + frame.width
  context.textAlign = fitsRight ? 'left' : 'right'
  const x = pixel + (fitsRight ? 7 : -7)
  // An outline in the card's colour keeps the text readable over a line.
  context.save()
  context.setLineDash([])
  Object.assign(context, {
    lineWidth: 4,
    lineJoin: 'round',
    strokeStyle: getComputedStyle(context.canvas).getPropertyValue('--surface'),
  })
  context.strokeText(text, x, y)
  context.restore()
  context.fillText(text, x, y)
}

/** An arrowhead at the edge shows where the line left the chart, and the wildest value is named. */
function markCutOff(
  context: Context,
  frame: Frame,
  line: DrawnLine,
  { lines, xDomain, yDomain }: Drawing,
): void {
  const points: { at: number; value: number }[] = []
  for (const { x, y } of line.traces.filter((trace) => !trace.superseded))
    y.forEach((value, index) => {
      if (value < yDomain[0] || value > yDomain[1]) points.push({ at: x[index]!, value })
    })
  const shown = points.filter(({ at }) => at >= xDomain[0] && at <= xDomain[1])
  for (const direction of [1, -1]) {
    const edge = direction > 0 ? frame.top : frame.top + frame.height
    const cut = shown
      .filter(({ value }) => (direction > 0 ? value > yDomain[1] : value < yDomain[0]))
      .map((point) => ({ ...point, pixel: frame.toX(point.at) }))
    if (cut.length === 0) continue
    for (const { pixel } of spaced(cut)) {
      context.beginPath()
      context.moveTo(pixel, edge - direction * 6)
      context.lineTo(pixel - 3.5, edge)
      context.lineTo(pixel + 3.5, edge)
      context.fill()
    }
    const wildest = cut.reduce((best, next) =>
      direction * (next.value - best.value) > 0 ? next : best,
    )
    // The marks for NaN and their label take the first rows under the top edge.
    const isCrowded = direction > 0 && line.traces.some(({ nonFinite }) => nonFinite.length > 0)
    const y = edge + direction * (isCrowded ? 32 : 8)
    if (lines.length <= 4) label(context, frame, formatValue(wildest.value, 3), wildest.pixel, y)
  }
}

function markNonFinite(context: Context, frame: Frame, lines: DrawnLine[]): void {
  const points = lines
    .flatMap((line) => line.traces)
    .filter((trace) => !trace.superseded)
    .flatMap((trace) => trace.nonFinite)
  const marks = spaced(
    points
      .map(({ x, value }) => ({ pixel: frame.toX(x), value }))
      .sort((a, b) => a.pixel - b.pixel),
  )
  const y = frame.top + 4
  context.lineWidth = 1.5
  context.beginPath()
  for (const { pixel } of marks) {
    context.moveTo(pixel - 2.5, y - 2.5)
    context.lineTo(pixel + 2.5, y + 2.5)
    context.moveTo(pixel + 2.5, y - 2.5)
    context.lineTo(pixel - 2.5, y + 2.5)
  }
  context.stroke()
  if (marks[0]) label(context, frame, formatValue(marks[0].value), marks[0].pixel - 4, y + 14)
}

function markRestarts(context: Context, frame: Frame, { restarts, xDomain }: Drawing): void {
  const shown = restarts.filter(({ x }) => x >= xDomain[0] && x <= xDomain[1])
  context.setLineDash([3, 3])
  context.lineWidth = 1
  for (const { x, label: text } of shown) {
    const pixel = Math.round(frame.toX(x)) + 0.5
    context.beginPath()
    context.moveTo(pixel, frame.top)
    context.lineTo(pixel, frame.top + frame.height)
    context.stroke()
    if (text && shown.length <= 2 && frame.width > 420)
      label(context, frame, text, pixel, frame.top)
  }
  context.setLineDash([])
}

/** A small triangle on the x axis for each checkpoint. The best is larger, and named. */
function markCheckpoints(
  context: Context,
  frame: Frame,
  marks: CheckpointMark[],
  [from, to]: Range,
): void {
  const bottom = frame.top + frame.height
  for (const { x, isBest } of marks.filter((mark) => mark.x >= from && mark.x <= to)) {
    const [pixel, size] = [frame.toX(x), isBest ? 5 : 3.5]
    context.beginPath()
    context.moveTo(pixel, bottom - 1.6 * size)
    context.lineTo(pixel + size, bottom)
    context.lineTo(pixel - size, bottom)
    context.fill()
    if (isBest && frame.width > 420)
      label(context, frame, 'best checkpoint', pixel + 4, bottom - 15)
  }
}

export function draw(canvas: HTMLCanvasElement, frame: Frame, drawing: Drawing): void {
  const style = getComputedStyle(canvas)
  const context = canvas.getContext('2d')!
  const setColor = (variable: string) =>
    (context.strokeStyle = context.fillStyle = style.getPropertyValue(variable))
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio)
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio)
  context.scale(devicePixelRatio, devicePixelRatio)
  Object.assign(context, { font: FONT, textBaseline: 'middle' })

  setColor('--muted')
  markRestarts(context, frame, drawing)
  const { checkpoints, xDomain } = drawing
  markCheckpoints(
    context,
    frame,
    checkpoints.filter(({ isBest }) => !isBest),
    xDomain,
  )
  setColor('--good')
  markCheckpoints(
    context,
    frame,
    checkpoints.filter(({ isBest }) => isBest),
    xDomain,
  )
  setColor('--muted')
  context.save()
  context.beginPath()
  context.rect(frame.left - 3, frame.top - 1, frame.width + 6, frame.height + 4)
  context.clip()
  for (const trace of drawing.lines.flatMap((line) => line.traces)) {
    if (trace.superseded)
      stroke(
        context,
        frame,
        trace,
        trace.nonFinite.map(({ x }) => x),
        1,
        0.35,
      )
  }
  for (const line of drawing.lines) {
    setColor(colorOfLine(line))
    drawBand(context, frame, line, drawing)
    for (const segment of unbroken(line.traces)) drawTrace(context, frame, line, segment, drawing)
  }
  context.restore()
  for (const line of drawing.lines) {
    setColor(colorOfLine(line))
    markCutOff(context, frame, line, drawing)
  }
  setColor('--bad')
  markNonFinite(context, frame, drawing.lines)
}
