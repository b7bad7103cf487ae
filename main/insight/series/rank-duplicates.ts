// Tells a rank that prints the reduced value again from one with values of its own.
import { COUNT, FINITE_SUM, FIRST, HIGHEST, LAST, LOWEST } from '../../model/outline'
import { STRIDE, VALUE } from '../../model/points'
import { CHUNK_LENGTH, type Chunk } from '../../model/series'
import { stepAt } from '../../model/steps'
import { areComparable } from './merge-parts'
import type { ChunksOf, Part } from './parts'

const SLOTS = [FIRST, LAST, LOWEST, HIGHEST]
/** Ranks with values of their own may still agree at a few steps, such as the first. */
const ENOUGH_SHARED = 10

/** Step and value, in order. A point without a step goes by its number. */
function* pairsOf({ clock }: Part, chunks: Chunk[]): Generator<[number, number], undefined> {
  let number = 0
  for (const chunk of chunks) {
    const points = chunk.points()
    for (let at = 0; at < points.length; at += STRIDE, number++) {
      const step = stepAt(clock, points, at)
      yield [Number.isNaN(step) ? number : step, points[at + VALUE]!]
    }
  }
}

/** How many steps both print; NaN if they differ at one. */
function agreeingSteps(lead: Part, other: Part, chunksOf: ChunksOf): number {
  const [leadChunks, otherChunks] = [chunksOf(lead.series.id), chunksOf(other.series.id)]
  // Full chunks with one sum, and the same ends and extremes at the same steps, need not be read.
  const isCopy = ({ outline }: Chunk, twin: Chunk | undefined) =>
    outline[COUNT]! * STRIDE === CHUNK_LENGTH &&
    twin?.outline[FINITE_SUM] === outline[FINITE_SUM] &&
    !Number.isInteger(outline[FINITE_SUM]) &&
    SLOTS.every(
      (slot) =>
        Object.is(outline[slot + VALUE], twin!.outline[slot + VALUE]) &&
        Object.is(stepAt(lead.clock, outline, slot), stepAt(other.clock, twin!.outline, slot)),
    )
  let copies = 0
  while (leadChunks[copies] && isCopy(leadChunks[copies]!, otherChunks[copies])) copies++

  const leads = pairsOf(lead, leadChunks.slice(copies))
  const others = pairsOf(other, otherChunks.slice(copies))
  let shared = (copies * CHUNK_LENGTH) / STRIDE
  for (let a = leads.next().value, b = others.next().value; a && b;) {
    const order = a[0] - b[0]
    if (order === 0 && !Object.is(a[1], b[1])) return NaN
    if (order === 0) shared++
    if (order <= 0) a = leads.next().value
    if (order >= 0) b = others.next().value
  }
  return shared
}

export const pointCount = (parts: Part[]): number =>
  parts.reduce((sum, { series }) => sum + series.outline[COUNT]!, 0)

const sharedSteps = (one: Part[], other: Part[], chunksOf: ChunksOf) =>
  other
    .flatMap((part) =>
      one
        .filter(({ attempt }) => attempt === part.attempt)
        .map((twin) => agreeingSteps(twin, part, chunksOf)),
    )
    .reduce((sum, count) => sum + count, 0)

/**
 * Whether a rank agrees with the folded ones wherever both print, and at enough steps to tell: ten,
 * or most of those that the sparser has.
 */
export function repeatsValues(
  [lead, ...folded]: Part[][],
  rank: Part[],
  chunksOf: ChunksOf,
): boolean {
  const shared = sharedSteps(lead!, rank, chunksOf)
  if (shared === pointCount(rank)) return true
  const fewer = Math.min(pointCount(lead!), pointCount(rank))
  return (
    (shared >= ENOUGH_SHARED || (shared > 1 && shared > fewer / 2)) &&
    // The steps that it adds must find their place, and not be another rank's with other values.
    areComparable(lead!, rank) &&
    folded.every((other) => sharedSteps(other, rank, chunksOf) >= 0)
  )
}
