// Turns a metric into plain numbers to compute with, and the result into a metric again.
import { COUNT, FIRST, joinOutlines, LAST, outlineOf } from '../../model/outline'
import { STRIDE, VALUE } from '../../model/points'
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
  const training = latestTraining(metric, chunksOf)
  const count = training
    .flatMap(({ chunks }) => chunks)
    .reduce((sum, { outline }) => sum + outline[COUNT]!, 0)
  const points = new Float64Array(count * STRIDE)
  const steps = new Float64Array(count)
  const values = new Float64Array(count)
  let end = 0
  const parts = training.map(({ part, chunks }) => {
    for (const chunk of chunks) {
      const room = points.subarray(end * STRIDE, (end + chunk.outline[COUNT]!) * STRIDE)
      const own = chunk.points(room)
      if (own !== room) room.set(own)
      for (let at = 0; at < room.length; at += STRIDE, end++) {
        const step = stepAt(part.clock, room, at)
        steps[end] = Number.isNaN(step) ? (steps[end - 1] ?? 0) + 1 : step
        values[end] = room[at + VALUE]!
      }
    }
    return { part, end }
  })
  return { steps, values, source: { points, parts }, start: 0 }
}

function inChunks(points: Float64Array): Chunk[] {
  return Array.from({ length: Math.ceil(points.length / CHUNK_LENGTH) }, (_, index) => {
    const own = points.subarray(index * CHUNK_LENGTH, (index + 1) * CHUNK_LENGTH)
    return { outline: outlineOf(own), points: () => own }
  })
}

/** It writes over the source's values. */
export function partsOf({ values, source: { points, parts }, start }: Values): Part[] {
  for (let at = 0; at < values.length; at++) points[(start + at) * STRIDE + VALUE] = values[at]!
  return parts.flatMap(({ part, end }, index) => {
    const from = Math.max(start, parts[index - 1]?.end ?? 0)
    const to = Math.min(start + values.length, end)
    if (from >= to) return []
    const chunks = inChunks(points.subarray(from * STRIDE, to * STRIDE))
    const outline = chunks.map((chunk) => chunk.outline).reduce(joinOutlines)
    const series = { ...part.series, unit: null, outline }
    return { ...part, series, after: -Infinity, supersededFrom: Infinity, merged: () => chunks }
  })
}
