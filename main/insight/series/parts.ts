// A metric is made of parts: one for each attempt of each stream that it is read from.
import type { Clock } from '../../model/digest'
import {
  emptyOutline,
  FIRST,
  joinOutlines,
  LAST,
  outlineOf,
  type Outline,
} from '../../model/outline'
import { pointAt, PointBuffer, STRIDE } from '../../model/points'
import type { Chunk, StoredSeries } from '../../model/series'
import { stepAt } from '../../model/steps'
import type { Stream } from '../../model/stream'

export type ChunksOf = (seriesId: number) => Chunk[]

/** A stored series, and which of its steps count towards the metric. */
export interface Part {
  series: StoredSeries
  stream: Stream
  clock: Clock
  attempt: number
  /** Steps up to here are left to another stream. */
  after: number
  supersededFrom: number
  /** Its points with those that another file or rank adds, in place of the stored ones. */
  merged?: (chunksOf: ChunksOf) => Chunk[]
}

/** The part's chunks, cut down to its current points, or to those that a later attempt replaced. */
export function chunksOfPart(
  part: Part,
  chunksOf: ChunksOf,
  which: 'current' | 'superseded',
): Chunk[] {
  if (which === 'superseded' && part.supersededFrom === Infinity) return []
  const chunks = part.merged?.(chunksOf) ?? chunksOf(part.series.id)
  if (isWhole(part)) return chunks

  const standing = (points: Float64Array, at: number) => {
    const step = stepAt(part.clock, points, at)
    if (step <= part.after) return 'elsewhere'
    return step >= part.supersededFrom ? 'superseded' : 'current'
  }
  return chunks.flatMap((chunk) => {
    const first = standing(chunk.outline, FIRST)
    if (first === standing(chunk.outline, LAST)) return first === which ? [chunk] : []
    const all = chunk.points()
    const kept = new PointBuffer()
    for (let at = 0; at < all.length; at += STRIDE) {
      if (standing(all, at) === which) kept.push(pointAt(all, at))
    }
    return kept.points.length > 0
      ? [{ outline: outlineOf(kept.points), points: () => kept.points }]
      : []
  })
}

const isWhole = (part: Part) => part.after === -Infinity && part.supersededFrom === Infinity

export function currentOutline(part: Part, chunksOf: ChunksOf): Outline {
  if (isWhole(part) && !part.merged) return part.series.outline
  return chunksOfPart(part, chunksOf, 'current').reduce(
    (all, chunk) => joinOutlines(all, chunk.outline),
    emptyOutline(),
  )
}
