// Goes between a step and the place in a log where it was printed.
import type { LogPlace } from '@shared/model'
import { COUNT, FIRST } from '../../model/outline'
import { OFFSET, STRIDE } from '../../model/points'
import { known, stepAt } from '../../model/steps'
import type { Metric } from './metric'
import { chunksOfPart, type ChunksOf, type Part } from './parts'

type Measure = (part: Part, points: Float64Array, at: number) => number

const stepOf: Measure = (part, points, at) => stepAt(part.clock, points, at)
const offsetOf: Measure = (_part, points, at) => points[at + OFFSET]!

/** The last point whose measure is at most `limit`, or else the first. */
function lastUpTo(parts: Part[], chunksOf: ChunksOf, measure: Measure, limit: number) {
  const chunks = parts.flatMap((part) =>
    chunksOfPart(part, chunksOf, 'current').map((chunk) => ({ part, chunk })),
  )
  const found =
    chunks.findLast(({ part, chunk }) => measure(part, chunk.outline, FIRST) <= limit) ?? chunks[0]
  if (!found) return null
  const { part } = found
  const points = found.chunk.points()
  let at = 0
  while (at + STRIDE < points.length && measure(part, points, at + STRIDE) <= limit) at += STRIDE
  return { step: stepOf(part, points, at), log: part.stream.id, offset: offsetOf(part, points, at) }
}

/** The parts of the metric that its logs print most often. */
function densestPrinted(metrics: Metric[], log?: number): Part[] {
  const isPrinted = ({ stream }: Part) => stream.keepsText && (log ?? stream.id) === stream.id
  const count = (parts: Part[]) => parts.reduce((sum, part) => sum + part.series.outline[COUNT]!, 0)
  const candidates = metrics.map(({ parts }) => parts.filter(isPrinted))
  return candidates.sort((a, b) => count(b) - count(a))[0] ?? []
}

export function placeOfStep(
  metrics: Metric[],
  chunksOf: ChunksOf,
  step: number,
): (LogPlace & { step: number }) | null {
  const found = lastUpTo(densestPrinted(metrics), chunksOf, stepOf, step)
  return found && Number.isFinite(found.step) ? found : null
}

export function stepOfPlace(metrics: Metric[], chunksOf: ChunksOf, place: LogPlace): number | null {
  return known(lastUpTo(densestPrinted(metrics, place.log), chunksOf, offsetOf, place.offset)?.step)
}
