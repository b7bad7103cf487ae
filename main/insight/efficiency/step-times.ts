// When a run reached its steps, and its usual pace.
import { median } from '@shared/statistics'
import { groupBy } from '../../model/group-by'
import { COUNT, FIRST, LAST } from '../../model/outline'
import { isDate, OFFSET, STRIDE, TIME } from '../../model/points'
import type { Chunk, StoredSeries } from '../../model/series'
import { stepAt } from '../../model/steps'
import { stepsOfAttempts, type StreamAttempt } from '../series/attempts'
import type { ChunksOf } from '../series/parts'

export interface TimedStep {
  /** In seconds from the run's start. */
  time: number
  /** As its point has it. */
  stamp: number
  step: number
  isEvaluation: boolean
  offset: number
}

export interface Leg {
  stretch: StreamAttempt
  moments: TimedStep[]
  /** The steps before its first moment and after its last, whose times are not known. */
  untimed: { before: number; after: number }
  /** A later attempt did the steps from here on again. */
  redoneFrom: number
}

export interface StepTimes {
  legs: Leg[]
  /** The median seconds per step. */
  pace: number
  /** Times are good to about this many seconds. */
  grain: number
}

/** Beyond so many chunks, only the slowest are opened; the others show nothing but their pace. */
const OPENED_CHUNKS = 24
/** Times in whole seconds say little about one step, so the pace is taken over this long. */
const COARSE_SPAN = 8
const FEW_PACES = 3
const BACKLOG_SECONDS = 3

const isEvaluation = ({ split }: StoredSeries) => split === 'eval' || split === 'test'

function densestTimed({ series }: StreamAttempt, ofEvaluation: boolean): StoredSeries | undefined {
  return series
    .filter((one) => isEvaluation(one) === ofEvaluation && !Number.isNaN(one.outline[LAST + TIME]))
    .sort((a, b) => b.outline[COUNT]! - a.outline[COUNT]! || (a.key < b.key ? -1 : 1))[0]
}

function momentsOf(
  { stream }: StreamAttempt,
  series: StoredSeries | undefined,
  chunksOf: ChunksOf,
  startedAt: number | null,
): TimedStep[] {
  const chunks = series ? chunksOf(series.id) : []
  const duration = ({ outline }: Chunk) => outline[LAST + TIME]! - outline[FIRST + TIME]! || 0
  const opened = new Set(
    chunks.toSorted((a, b) => duration(b) - duration(a)).slice(0, OPENED_CHUNKS),
  )

  const moments: TimedStep[] = []
  for (const chunk of chunks) {
    const points = opened.has(chunk) ? chunk.points() : chunk.outline.subarray(FIRST, LAST + STRIDE)
    for (let at = 0; at < points.length; at += STRIDE) {
      const stamp = points[at + TIME]!
      const time = (isDate(stamp) ? stamp - (startedAt ?? NaN) : stamp) / 1000
      const step = stepAt(stream.digest.clock, points, at)
      if (Number.isFinite(time + step))
        moments.push({
          time,
          stamp,
          step,
          isEvaluation: isEvaluation(series!),
          offset: points[at + OFFSET]!,
        })
    }
  }
  return moments
}

/** The seconds per step of each stretch that is at least `shortest` long and holds no evaluation. */
function pacesOf(moments: TimedStep[], shortest: number): number[] {
  const paces: number[] = []
  let from = moments[0]!
  for (const to of moments.slice(1)) {
    const isLongEnough =
      to.time - from.time >= shortest && to.time > from.time && to.step > from.step
    if (isLongEnough && !to.isEvaluation) paces.push((to.time - from.time) / (to.step - from.step))
    if (isLongEnough || to.isEvaluation) from = to
  }
  return paces
}

/** In a short run, the errors of rounded times cancel out only in their sum. */
function meanPace(legs: Leg[]): number {
  let seconds = 0
  let steps = 0
  for (const { moments } of legs)
    moments.slice(1).forEach((to, before) => {
      if (to.isEvaluation || to.step <= moments[before]!.step) return
      seconds += to.time - moments[before]!.time
      steps += to.step - moments[before]!.step
    })
  return seconds / steps
}

const isTimedOnArrival = ({ stream }: StreamAttempt) =>
  stream.digest.usesArrivalTime || stream.file.marksOffset !== null

/** Lines that were buffered, or written while nobody watched, all bear one time of arrival, which says nothing of them. */
function watchedPart(leg: Leg, pace: number): Leg[] {
  const moments = [...groupBy(leg.moments, ({ time }) => time).values()]
    .filter((together) => (together.at(-1)!.step - together[0]!.step) * pace <= BACKLOG_SECONDS)
    .flat()
  if (moments.length === 0) return []
  const { firstStep, lastStep } = stepsOfAttempts([leg.stretch])
  const untimed = {
    before: Math.max(0, moments[0]!.step - (firstStep ?? Infinity)),
    after: Math.max(0, (lastStep ?? -Infinity) - moments.at(-1)!.step),
  }
  return [{ ...leg, moments, untimed }]
}

/** Null if too few of its points have a time. */
export function stepTimesOf(
  attempts: StreamAttempt[][],
  chunksOf: ChunksOf,
  startedAt: number | null,
): StepTimes | null {
  const timedPoints = (lane: StreamAttempt[]) =>
    lane.reduce((sum, one) => sum + (densestTimed(one, false)?.outline[COUNT] ?? 0), 0)
  const lanes = [...groupBy(attempts.flat(), ({ stream }) => stream.lane).values()]
  const [lane = []] = lanes.sort((a, b) => timedPoints(b) - timedPoints(a))

  const legs = lane
    .map((stretch, index) => {
      const next = lane[index + 1]
      const moments = [false, true]
        .flatMap((ofEvaluation) =>
          momentsOf(stretch, densestTimed(stretch, ofEvaluation), chunksOf, startedAt),
        )
        .sort((a, b) => a.offset - b.offset)
      return {
        stretch,
        moments,
        untimed: { before: 0, after: 0 },
        redoneFrom: next && !next.fromZero && next.restartStep >= 0 ? next.restartStep : Infinity,
      }
    })
    .filter(({ moments }) => moments.length > 0)

  const waits = legs.flatMap(({ moments }) => {
    const own = moments.filter((moment) => !moment.isEvaluation)
    return own.slice(1).map(({ time }, before) => time - own[before]!.time)
  })
  const isCoarse =
    waits.every((wait) => Math.abs(wait - Math.round(wait)) < 1e-6) ||
    waits.filter((wait) => wait === 0).length > waits.length / 10
  const paces = legs.flatMap(({ moments }) => pacesOf(moments, isCoarse ? COARSE_SPAN : 0))
  const pace = isCoarse && paces.length < FEW_PACES ? meanPace(legs) : median(paces)
  if (!(pace > 0)) return null
  const timed = legs.flatMap((leg) =>
    isTimedOnArrival(leg.stretch) ? watchedPart(leg, pace) : leg,
  )
  return timed.length > 0 ? { legs: timed, pace, grain: isCoarse ? 1 : 0.1 } : null
}
