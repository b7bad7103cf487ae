// Turns a metric into plain numbers to compute with, and the result into a metric again.
import type { Clock } from '../../model/digest'
import {
  COUNT,
  FINITE_COUNT,
  FINITE_SUM,
  FIRST,
  HIGHEST,
  joinOutlines,
  LAST,
  LOWEST,
  outlineOf,
  type Outline,
} from '../../model/outline'
import { OFFSET, STEP, STRIDE, VALUE } from '../../model/points'
import { CHUNK_LENGTH, type Chunk } from '../../model/series'
import { stepAt } from '../../model/steps'
import type { Metric } from '../series/metric'
import { chunksOfPart, type ChunksOf, type Part } from '../series/parts'
import type { Values } from './arithmetic'

/** After a restart from zero, the latest training counts. */
function latestTraining(metric: Metric, chunksOf: ChunksOf) {
  const all = metric.parts
    .map((part) => ({ part, chunks: chunksOfPart(part, chunksOf, 'current') }))
    .filter(({ chunks }) => chunks.length > 0)
  const start = all.findLastIndex(({ part, chunks }, at) => {
    const before = all[at - 1]
    const lastStep = before ? stepAt(before.part.clock, before.chunks.at(-1)!.outline, LAST) : NaN
    return stepAt(part.clock, chunks[0]!.outline, FIRST) < lastStep
  })
  return all.slice(Math.max(0, start))
}

/** A point without a step counts by its place in the series. */
export function valuesOf(metric: Metric, chunksOf: ChunksOf): Values {
  const parts = latestTraining(metric, chunksOf)
  const count = parts
    .flatMap(({ chunks }) => chunks)
    .reduce((sum, { outline }) => sum + outline[COUNT]!, 0)
  const [steps, values, offsets] = [
    new Float64Array(count),
    new Float64Array(count),
    new Float64Array(count),
  ]
  const scratch = new Float64Array(CHUNK_LENGTH)
  const take = (clock: Clock, points: Float64Array, start: number) => {
    for (let at = 0, to = start; at < points.length; at += STRIDE, to++) {
      let step = points[at + STEP]!
      if (Number.isNaN(step)) step = stepAt(clock, points, at)
      steps[to] = Number.isNaN(step) ? (steps[to - 1] ?? 0) + 1 : step
      values[to] = points[at + VALUE]!
      offsets[to] = points[at + OFFSET]!
    }
    return start + points.length / STRIDE
  }
  let end = 0
  for (const { part, chunks } of parts)
    for (const chunk of chunks) end = take(part.clock, chunk.points(scratch), end)
  return { steps, values, source: { parts, offsets }, start: 0 }
}

/** The source's outline with other values. Its extremes get a step and an offset, which is all that a chart by step reads. */
function outlineWith(
  { outline: before }: Chunk,
  { steps, values, source, start }: Values,
  from: number,
): Outline {
  const to = from + before[COUNT]!
  let [lowest, highest, finite, sum] = [-1, -1, 0, 0]
  for (let at = from; at < to; at++) {
    const value = values[at]!
    if (!Number.isFinite(value)) continue
    if (lowest < 0 || value < values[lowest]!) lowest = at
    if (highest < 0 || value > values[highest]!) highest = at
    finite++
    sum += value
  }
  const outline = before.slice().fill(NaN, LOWEST, COUNT)
  for (const [slot, at] of finite > 0
    ? ([
        [LOWEST, lowest],
        [HIGHEST, highest],
      ] as const)
    : []) {
    outline[slot + VALUE] = values[at]!
    outline[slot + STEP] = steps[at]!
    outline[slot + OFFSET] = source.offsets[start + at]!
  }
  outline[FIRST + VALUE] = values[from]!
  outline[LAST + VALUE] = values[to - 1]!
  outline[FINITE_COUNT] = finite
  outline[FINITE_SUM] = sum
  return outline
}

/** `first` is the place in the result of the chunk's first point, which may lie before the result's. */
function chunkWith(chunk: Chunk, result: Values, first: number, isSparse: boolean): Chunk | [] {
  const count = chunk.outline[COUNT]!
  const [from, to] = [Math.max(0, first), Math.min(result.values.length, first + count)]
  if (from >= to) return []
  const points = () => {
    const own = chunk.points().slice((from - first) * STRIDE, (to - first) * STRIDE)
    for (let at = from; at < to; at++) own[(at - from) * STRIDE + VALUE] = result.values[at]!
    return own
  }
  const isQuick = !isSparse && to - from === count && count === CHUNK_LENGTH / STRIDE
  return { outline: isQuick ? outlineWith(chunk, result, from) : outlineOf(points()), points }
}

export function partsOf(result: Values): Part[] {
  let end = -result.start
  return result.source.parts.flatMap(({ part, chunks: all }) => {
    const isSparse =
      part.series.byEpoch || Number.isNaN(stepAt(part.clock, part.series.outline, LAST))
    const chunks = all.flatMap((chunk) => {
      const first = end
      end += chunk.outline[COUNT]!
      return chunkWith(chunk, result, first, isSparse)
    })
    if (chunks.length === 0) return []
    const outline = chunks.map((chunk) => chunk.outline).reduce(joinOutlines)
    const series = { ...part.series, unit: null, outline }
    return { ...part, series, after: -Infinity, supersededFrom: Infinity, merged: () => chunks }
  })
}
