// Reads a metric's points for a chart, or in full.
import { ColumnReducer } from '@shared/column-reducer'
import { plainAxis } from '@shared/display'
import type { Limits } from '@shared/layout'
import { toValue, type DrawnAxis, type Trace, type Value } from '@shared/model'
import { COUNT, FINITE_COUNT, FINITE_SUM, FIRST, HIGHEST, LAST, LOWEST } from '../../model/outline'
import { OFFSET, STEP, STRIDE, VALUE } from '../../model/points'
import { CHUNK_LENGTH, type Chunk } from '../../model/series'
import { stepAt } from '../../model/steps'
import type { PlaceOnAxis } from './axes'
import type { Metric } from './metric'
import { chunksOfPart, type ChunksOf, type Part } from './parts'

/** Strokes this close to each other merge, so a chunk's extremes hide what else it holds. */
const OUTLINED_COLUMNS = 3
const BY_STEP = { stride: STRIDE, x: STEP, y: VALUE, offset: OFFSET }
const scratch = new Float64Array(CHUNK_LENGTH)

/** A chunk with its place on the axis. `from` and `to` are NaN where its outline cannot tell. */
interface PlacedChunk {
  chunk: Chunk
  /** The points of the metric before this chunk. */
  before: number
  from: number
  to: number
}

interface PartLine {
  part: Part
  superseded: boolean
  chunks: PlacedChunk[]
}

export interface CurveRequest {
  axis: DrawnAxis
  place: PlaceOnAxis
  chunksOf: ChunksOf
}

function linesOf(metric: Metric, { place, chunksOf, ...request }: CurveRequest): PartLine[] {
  const axis = plainAxis(request.axis)
  // Another series may rise and fall within a chunk, so its ends say nothing about the rest.
  const isOrdered = !axis.startsWith('series:')
  let before = 0
  return metric.parts.flatMap((part) =>
    (axis === 'point' ? (['current'] as const) : (['current', 'superseded'] as const)).map(
      (which) => ({
        part,
        superseded: which === 'superseded',
        chunks: chunksOfPart(part, chunksOf, which).map((chunk) => {
          const start = before
          before += chunk.outline[COUNT]!
          const from = place(part.clock, chunk.outline, FIRST, start + 1)
          const to = place(part.clock, chunk.outline, LAST, before)
          return isOrdered && from <= to
            ? { chunk, before: start, from, to }
            : { chunk, before: start, from: NaN, to: NaN }
        }),
      }),
    ),
  )
}

function forEachPoint(
  part: Part,
  { chunk, before }: PlacedChunk,
  place: PlaceOnAxis,
  visit: (x: number, y: number, offset: number) => void,
): void {
  const points = chunk.points(scratch)
  for (let at = 0, ordinal = before + 1; at < points.length; at += STRIDE, ordinal++) {
    visit(place(part.clock, points, at, ordinal), points[at + VALUE]!, points[at + OFFSET]!)
  }
}

function extentOf(lines: PartLine[], place: PlaceOnAxis): [number, number] {
  let [low, high] = [Infinity, -Infinity]
  const include = (x: number) => {
    if (!Number.isFinite(x)) return
    low = Math.min(low, x)
    high = Math.max(high, x)
  }
  for (const { part, chunks } of lines) {
    for (const placed of chunks) {
      if (Number.isNaN(placed.from)) forEachPoint(part, placed, place, include)
      include(placed.from)
      include(placed.to)
    }
  }
  return [low, high]
}

/** Most of a chart's time is spent here, so points with printed steps are taken a column at a time. */
function addPoints(
  reducer: ColumnReducer,
  { clock }: Part,
  { chunk, before }: PlacedChunk,
  place: PlaceOnAxis,
): void {
  const points = chunk.points(scratch)
  const isByStep = place === stepAt
  for (let at = 0; at < points.length;) {
    const next = isByStep ? reducer.addWhileInColumn(points, at, BY_STEP) : at
    if (next === at) {
      const x = place(clock, points, at, before + 1 + at / STRIDE)
      reducer.add(x, points[at + VALUE]!, points[at + OFFSET]!)
    }
    at = Math.max(next, at + STRIDE)
  }
}

/** Returns false if the outline cannot stand in for the points: some are not finite, or out of order. */
function addOutline(
  reducer: ColumnReducer,
  { clock }: Part,
  { chunk: { outline }, before, from, to }: PlacedChunk,
  place: PlaceOnAxis,
): boolean {
  const count = outline[COUNT]!
  if (outline[FINITE_COUNT] !== count) return false
  const lowest = place(clock, outline, LOWEST, before + 1)
  const highest = place(clock, outline, HIGHEST, before + 1)
  if (!(lowest >= from && lowest <= to && highest >= from && highest <= to)) return false
  reducer.addToShape(from, outline[FIRST + VALUE]!, outline[FIRST + OFFSET]!)
  reducer.addToShape(lowest, outline[LOWEST + VALUE]!, outline[LOWEST + OFFSET]!)
  reducer.addToShape(highest, outline[HIGHEST + VALUE]!, outline[HIGHEST + OFFSET]!)
  reducer.addToShape(to, outline[LAST + VALUE]!, outline[LAST + OFFSET]!)
  reducer.addToMean((from + to) / 2, outline[FINITE_SUM]! / count, count)
  return true
}

/** A narrow chunk is drawn from its outline, without reading its points. */
function reduceLine(
  { part, chunks }: PartLine,
  place: PlaceOnAxis,
  [low, high]: [number, number],
  columns: number,
) {
  const reducer = new ColumnReducer(low, high, columns)
  const widest = OUTLINED_COLUMNS * reducer.columnWidth
  for (const placed of chunks) {
    const { from, to } = placed
    const { outline } = placed.chunk
    const isNarrow = from >= low && to <= high && to - from <= widest
    if (to < low) reducer.add(to, outline[LAST + VALUE]!, outline[LAST + OFFSET]!)
    else if (from > high) reducer.add(from, outline[FIRST + VALUE]!, outline[FIRST + OFFSET]!)
    else if (!isNarrow || !addOutline(reducer, part, placed, place))
      addPoints(reducer, part, placed, place)
  }
  return reducer.result()
}

export function tracesOf(
  metric: Metric,
  request: CurveRequest,
  range: Limits | null,
  columns: number,
): Trace[] {
  const lines = linesOf(metric, request).filter((line) => line.chunks.length > 0)
  const [from, to] = range ?? [null, null]
  const [low, high] = from === null || to === null ? extentOf(lines, request.place) : [from, to]
  const shown: [number, number] = [from ?? low, to ?? high]
  if (!(shown[0] <= shown[1])) return []
  return lines.map((line) => ({
    attempt: line.part.attempt,
    superseded: line.superseded,
    log: line.part.stream.keepsText ? line.part.stream.id : null,
    ...reduceLine(line, request.place, shown, columns),
  }))
}

/** Every current point that has a place on the axis. */
export function allPoints(metric: Metric, request: CurveRequest): [number, Value][] {
  const points: [number, Value][] = []
  for (const { part, chunks } of linesOf(metric, request).filter((line) => !line.superseded)) {
    for (const placed of chunks) {
      forEachPoint(part, placed, request.place, (x, y) => {
        if (Number.isFinite(x)) points.push([x, toValue(y)])
      })
    }
  }
  return points
}

/** At most `limit` points: the two ends, and the lowest and highest of each stretch between them. */
export function thinPoints(points: [number, Value][], limit: number): [number, Value][] {
  if (points.length <= limit) return points
  // A value that is not finite outranks any other, so that it is never the one left out.
  const height = (index: number) =>
    (typeof points[index]![1] === 'number' ? points[index]![1] : Infinity) as number
  const stretches = Math.max(1, Math.floor((limit - 2) / 2))
  const kept = new Set([points.length - 1, 0])
  for (let stretch = 0; stretch < stretches; stretch++) {
    const start = Math.floor((stretch * points.length) / stretches)
    const end = Math.floor(((stretch + 1) * points.length) / stretches)
    let [lowest, highest] = [start, start]
    for (let index = start; index < end; index++) {
      if (height(index) < height(lowest)) lowest = index
      if (height(index) > height(highest)) highest = index
    }
    kept.add(highest).add(lowest)
  }
  return [...kept]
    .slice(0, limit)
    .sort((a, b) => a - b)
    .map((index) => points[index]!)
}
