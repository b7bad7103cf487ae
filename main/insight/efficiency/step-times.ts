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
  /** The time as stored in the point. */
  stamp: number
  step: number
  isEvaluation: boolean
  offset: number
}

export interface TimedAttempt {
  attempt: StreamAttempt
  moments: TimedStep[]
  /** The steps before its first moment and after its last, whose times are not known. */
  untimed: { before: number; after: number }
  /** A later attempt did the steps from here on again. */
  redoneFrom: number
}

export interface StepTimes {
  timedAttempts: TimedAttempt[]
  /** The median seconds per step. */
  pace: number
  /** Times are good to about this many seconds. */
  resolution: number
}

/** Only this many chunks, the slowest, are decoded. The others give just their first and last point. */
const DECODED_CHUNKS = 24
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
  const decoded = new Set(
    chunks.toSorted((a, b) => duration(b) - duration(a)).slice(0, DECODED_CHUNKS),
  )

  const moments: TimedStep[] = []
  for (const chunk of chunks) {
    const points = decoded.has(chunk)
      ? chunk.points()
      : chunk.outline.subarray(FIRST, LAST + STRIDE)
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

/** The seconds per step of each span that is at least `shortest` long and holds no evaluation. */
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
function meanPace(timedAttempts: TimedAttempt[]): number {
  let seconds = 0
  let steps = 0
  for (const { moments } of timedAttempts)
    moments.slice(1).forEach((to, before) => {
      if (to.isEvaluation || to.step <= moments[before]!.step) return
      seconds += to.time - moments[before]!.time
      steps += to.step - moments[before]!.step
    })
  return seconds / steps
}

const isTimedOnArrival = ({ stream }: StreamAttempt) =>
  stream.digest.usesArrivalTime || stream.file.marksOffset !== null

/**
 * Drops backlogs: lines that were buffered, or written while nothing followed the log, share one
 * arrival time, which says nothing about when they were printed.
 */
function withoutBacklogs(timed: TimedAttempt, pace: number): TimedAttempt[] {
  const moments = [...groupBy(timed.moments, ({ time }) => time).values()]
    .filter((together) => (together.at(-1)!.step - together[0]!.step) * pace <= BACKLOG_SECONDS)
    .flat()
  if (moments.length === 0) return []
  const { firstStep, lastStep } = stepsOfAttempts([timed.attempt])
  const untimed = {
    before: Math.max(0, moments[0]!.step - (firstStep ?? Infinity)),
    after: Math.max(0, (lastStep ?? -Infinity) - moments.at(-1)!.step),
  }
  return [{ ...timed, moments, untimed }]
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

  const timedAttempts = lane
    .map((attempt, index) => {
      const next = lane[index + 1]
      const moments = [false, true]
        .flatMap((ofEvaluation) =>
          momentsOf(attempt, densestTimed(attempt, ofEvaluation), chunksOf, startedAt),
        )
        .sort((a, b) => a.offset - b.offset)
      return {
        attempt,
        moments,
        untimed: { before: 0, after: 0 },
        redoneFrom: next && !next.fromZero && next.restartStep >= 0 ? next.restartStep : Infinity,
      }
    })
    .filter(({ moments }) => moments.length > 0)

  const waits = timedAttempts.flatMap(({ moments }) => {
    const own = moments.filter((moment) => !moment.isEvaluation)
    return own.slice(1).map(({ time }, before) => time - own[before]!.time)
  })
  const isCoarse =
    waits.every((wait) => Math.abs(wait - Math.round(wait)) < 1e-6) ||
    waits.filter((wait) => wait === 0).length > waits.length / 10
  const paces = timedAttempts.flatMap(({ moments }) => pacesOf(moments, isCoarse ? COARSE_SPAN : 0))
  const pace = isCoarse && paces.length < FEW_PACES ? meanPace(timedAttempts) : median(paces)
  if (!(pace > 0)) return null
  const usable = timedAttempts.flatMap((timed) =>
    isTimedOnArrival(timed.attempt) ? withoutBacklogs(timed, pace) : timed,
  )
  return usable.length > 0 ? { timedAttempts: usable, pace, resolution: isCoarse ? 1 : 0.1 } : null
}
