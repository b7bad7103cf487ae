// Tells a rank that prints the reduced value again from one with values of its own.
import { COUNT, FINITE_SUM, FIRST, HIGHEST, LAST, LOWEST } from '../../model/outline'
import { STRIDE, VALUE } from '../../model/points'
import { CHUNK_LENGTH, type Chunk } from '../../model/series'
import { stepAt } from '../../model/steps'
import type { ChunksOf, Part } from './parts'

const SLOTS = [FIRST, LAST, LOWEST, HIGHEST]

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

/** Null if they have no step in common. */
function agreeAtSharedSteps(lead: Part, other: Part, chunksOf: ChunksOf): boolean | null {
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
  let hasShared = copies > 0
  for (let a = leads.next().value, b = others.next().value; a && b;) {
    const order = a[0] - b[0]
    if (order === 0 && !Object.is(a[1], b[1])) return false
    hasShared ||= order === 0
    if (order <= 0) a = leads.next().value
    if (order >= 0) b = others.next().value
  }
  return hasShared || null
}

/** Whether the rank has the lead's value at every step that both print, in every attempt. */
export function repeatsValues(lead: Part[], rank: Part[], chunksOf: ChunksOf): boolean {
  const verdicts = rank.flatMap((part) =>
    lead
      .filter(({ attempt }) => attempt === part.attempt)
      .map((one) => agreeAtSharedSteps(one, part, chunksOf)),
  )
  return verdicts.includes(true) && !verdicts.includes(false)
}
