// What is particular to the series of a tracker's store.
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import { FIRST } from '../../model/outline'
import { STEP, STRIDE, VALUE } from '../../model/points'
import type { StoredSeries } from '../../model/series'
import { stepAt } from '../../model/steps'
import { SYSTEM_LANE, type Stream } from '../../model/stream'
import { agree } from './merge-parts'
import type { Metric } from './metric'
import type { ChunksOf, Part } from './parts'

const COMPARED_POINTS = 20

export const isTrackersSample = (stream: Stream, { outline }: StoredSeries): boolean =>
  traitsOf(stream).isTracker && Number.isNaN(outline[FIRST + STEP])

/** They are of the whole machine, other jobs' GPUs included, so they are shown and nothing is worked out from them. */
export function samplesOfTrackers(
  streams: Stream[],
  seriesOf: (stream: Stream) => StoredSeries[],
): Metric[] {
  const parts = streams.flatMap((stream) =>
    seriesOf(stream)
      .filter((series) => isTrackersSample(stream, series))
      .map((series): Part => ({
        series,
        stream,
        clock: stream.digest.clock,
        attempt: 1,
        after: -Infinity,
        supersededFrom: Infinity,
      })),
  )
  return [...groupBy(parts, ({ series }) => series.key)].map(([key, own]) => ({
    key,
    role: 'other',
    split: null,
    rank: null,
    hidden: false,
    lane: SYSTEM_LANE,
    parts: own,
    foldedRanks: [],
  }))
}

function firstPoints([part]: Part[], chunksOf: ChunksOf) {
  const points = chunksOf(part!.series.id)[0]?.points() ?? []
  return Array.from({ length: points.length / STRIDE }, (_, index) => ({
    step: stepAt(part!.clock, points as Float64Array, index * STRIDE),
    value: points[index * STRIDE + VALUE]!,
  }))
}

/**
 * A tracker may count its calls where a log counts batches. So a copy of its metric goes with it
 * only if most of their first values agree, each at the same step or the next.
 */
export function countAlike(one: Part[], other: Part[], chunksOf: ChunksOf): boolean {
  if (![one, other].some(([part]) => traitsOf(part!.stream).isTracker)) return true
  const [own, others] = [firstPoints(one, chunksOf), firstPoints(other, chunksOf)]
  const matchesOf = (points: typeof own, among: typeof own) => {
    const compared = points
      .filter(({ step }) => step <= (among.at(-1)?.step ?? -Infinity) + 1)
      .slice(0, COMPARED_POINTS)
    const matches = compared.filter(({ step, value }) =>
      among.some((near) => Math.abs(near.step - step) <= 1 && agree(near.value, value)),
    )
    return matches.length > compared.length / 2 && matches.length >= Math.min(2, points.length)
  }
  return matchesOf(own, others) || matchesOf(others, own)
}
