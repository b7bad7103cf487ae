// Lines up the attempts of a lane, and decides which points a later attempt replaces.
import type { AttemptInfo } from '@shared/model'
import type { Clock, Restart } from '../../model/digest'
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import { COUNT, FIRST, LAST } from '../../model/outline'
import { EPOCH, INDEX, STEP, TIME } from '../../model/points'
import { metricName } from '../../model/roles'
import type { Choices } from '../../model/run'
import type { StoredSeries } from '../../model/series'
import { clockOfAttempt, known, stepAt, stepOfPosition } from '../../model/steps'
import type { Stream } from '../../model/stream'

/** The points that one stream holds of one attempt. */
export interface StreamAttempt {
  stream: Stream
  clock: Clock
  series: StoredSeries[]
  seriesByKey: Map<string, StoredSeries[]>
  /** Counted from 0 within the stream. */
  number: number
  /** Counted from 1 through the lane. */
  attempt: number
  /** Set where it opens an attempt after the first. */
  restart: Restart | null
  /** The step from which the restart replaces earlier points; NaN if there is none. */
  restartStep: number
  fromZero: boolean
  /** What a closing `evaluate()` logged at the last step again. These are results, and no part of a curve. */
  closing: StoredSeries[]
}

const isEvaluation = (series: StoredSeries) => series.split === 'eval' || series.split === 'test'
const isTraining = (one: StoredSeries) => !isEvaluation(one) && metricName(one.key) !== 'epoch'
const densest = (series: StoredSeries[]) =>
  series.reduce<StoredSeries | undefined>(
    (best, next) => (best && best.outline[COUNT]! >= next.outline[COUNT]! ? best : next),
    undefined,
  )

/**
 * A new file that goes on with a training curve is a resume. One that only evaluates is not,
 * though it may log its epoch as training does.
 */
function resumeIn(series: StoredSeries[], earlierKeys: Set<string>): Restart | null {
  const continued = densest(series.filter((one) => earlierKeys.has(one.key) && isTraining(one)))
  if (!continued) return null
  const first = (column: number) => known(continued.outline[FIRST + column])
  return { step: first(STEP), epoch: first(EPOCH), index: first(INDEX), time: first(TIME) }
}

/** The trainer may have loaded its best weights for it, so its value is not that of the last step. */
function repeatsLastStep(series: StoredSeries, clock: Clock, earlier: StreamAttempt[]): boolean {
  if (!isEvaluation(series) || series.outline[COUNT] !== 1) return false
  const before = earlier.findLast(({ seriesByKey }) => seriesByKey.has(series.key))
  const last = before?.seriesByKey.get(series.key)![0]!.outline
  const trained = before?.series.some((one) => !isEvaluation(one))
  if (!last || !trained || last[COUNT] === 1) return false
  // Lightning numbers an evaluation during training by the step before.
  const stepsOn = stepAt(clock, series.outline, FIRST) - stepAt(before.clock, last, LAST)
  const interval =
    (stepAt(before.clock, last, LAST) - stepAt(before.clock, last, FIRST)) / (last[COUNT]! - 1)
  return stepsOn === 0 || (stepsOn === 1 && interval > 1)
}

/** A run that logs every 100 steps shows a restart from zero at step 100. */
function loggingInterval({ clock, series }: StreamAttempt): number {
  const outline = densest(series)?.outline
  if (!outline) return 1
  const interval =
    (stepAt(clock, outline, LAST) - stepAt(clock, outline, FIRST)) / (outline[COUNT]! - 1)
  return Math.max(1, Math.ceil(known(interval) ?? 1))
}

/** Whether it begins at the first step, or in the first epoch and no later in it than the one before. */
function startsOver(
  previous: StreamAttempt,
  restartStep: number,
  series: StoredSeries[],
  clock: Clock,
) {
  if (restartStep <= loggingInterval(previous)) return true
  // Where a denser series hides the interval, an earlier restart from zero shows the first step.
  if (previous.fromZero && restartStep <= previous.restartStep) return true
  const [own, earlier] = [series, previous.series].map((all) => densest(all)?.outline)
  if (!own || !earlier || clock.kind !== 'perEpoch') return false
  const firstStep = stepAt(clock, own, FIRST)
  const isFirstEpoch = own[FIRST + EPOCH]! <= clock.firstEpoch
  const hasOnePerEpoch = own[COUNT]! <= own[LAST + EPOCH]! - own[FIRST + EPOCH]! + 1
  return isFirstEpoch && (hasOnePerEpoch || firstStep <= stepAt(previous.clock, earlier, FIRST))
}

export function attemptsOfLane(
  streams: Stream[],
  seriesOf: (stream: Stream) => StoredSeries[],
  splitOff: NonNullable<Choices['splitOff']>,
): StreamAttempt[] {
  const streamAttempts: StreamAttempt[] = []
  const earlierKeys = new Set<string>()
  for (const stream of streams) {
    const { restarts } = stream.digest
    const seriesByAttempt = groupBy(seriesOf(stream), ({ attempt }) => attempt)
    for (const [number, stated] of [null, ...restarts].entries()) {
      const all = seriesByAttempt.get(number) ?? []
      const isGone = splitOff.some((one) => one.stream === stream.id && one.attempt === number)
      if (isGone || (all.length === 0 && !stated)) continue
      const clock = clockOfAttempt(stream.digest, number)
      const previous = streamAttempts.at(-1)
      const restart = previous ? (stated ?? resumeIn(all, earlierKeys)) : null
      const closing = restart
        ? []
        : all.filter((one) => repeatsLastStep(one, clock, streamAttempts))
      const series = all.filter((one) => !closing.includes(one))
      // A closing evaluation's file shows nothing of how often training logs.
      const trained = streamAttempts.findLast((one) => one.series.some(isTraining)) ?? previous
      const restartStep = restart ? stepOfPosition(clock, restart) : NaN
      streamAttempts.push({
        stream,
        clock,
        series,
        seriesByKey: groupBy(series, ({ key }) => key),
        number,
        attempt: (previous?.attempt ?? 1) + (restart ? 1 : 0),
        restart,
        restartStep,
        fromZero: trained !== undefined && startsOver(trained, restartStep, series, clock),
        closing,
      })
      for (const { key } of series) earlierKeys.add(key)
    }
  }
  return streamAttempts
}

/** In a file that is older than its run, all before the last start from zero is another job's. */
export function attemptsOfEarlierJobs(
  stream: Stream,
  seriesOf: (stream: Stream) => StoredSeries[],
): NonNullable<Choices['splitOff']> {
  if (!stream.predatesRun || stream.digest.restarts.length === 0) return []
  const own = attemptsOfLane([stream], seriesOf, [])
  return own
    .slice(
      0,
      Math.max(
        0,
        own.findLastIndex(({ fromZero }) => fromZero),
      ),
    )
    .map(({ number }) => ({ stream: stream.id, attempt: number }))
}

/**
 * A later attempt replaces a series from the step at which it took up. A restart from zero is
 * another training altogether: it hides nothing, and shields what came before from later restarts.
 */
export function supersededFrom(series: StoredSeries, later: StreamAttempt[]): number {
  let cut = Infinity
  for (const streamAttempt of later) {
    if (streamAttempt.fromZero) break
    const again = streamAttempt.seriesByKey
      .get(series.key)
      ?.find(({ rank }) => rank === series.rank)
    const firstStep = again ? stepAt(streamAttempt.clock, again.outline, FIRST) : NaN
    for (const step of [streamAttempt.restartStep, firstStep]) if (step < cut) cut = step
  }
  return cut
}

/** What each stream holds of each attempt. A lane that shows fewer attempts cannot say which it belongs to. */
export function groupByAttempt(lanes: StreamAttempt[][]): StreamAttempt[][] {
  const count = Math.max(0, ...lanes.map((lane) => lane.at(-1)?.attempt ?? 0))
  const telling = lanes.filter((lane) => lane.at(-1)?.attempt === count).flat()
  return Array.from({ length: count }, (_, index) =>
    telling.filter(({ attempt }) => attempt === index + 1),
  )
}

export function stepsOfAttempts(
  streamAttempts: StreamAttempt[],
): Pick<AttemptInfo, 'firstStep' | 'lastStep'> {
  const steps = (slot: number) =>
    streamAttempts.flatMap(({ clock, series }) =>
      series.flatMap(({ outline }) => known(stepAt(clock, outline, slot)) ?? []),
    )
  return { firstStep: known(Math.min(...steps(FIRST))), lastStep: known(Math.max(...steps(LAST))) }
}

/** Each checkpoint's `trainer_state.json` holds the whole history, so only the furthest counts. */
export function withoutOlderHistories(streams: Stream[]): Stream[] {
  const reach = ({ digest }: Stream) => digest.progress.step ?? -1
  const histories = streams
    .filter((stream) => traitsOf(stream).isSnapshot)
    .sort((a, b) => reach(b) - reach(a))
  return streams.filter(
    (stream) =>
      !traitsOf(stream).isSnapshot || stream === histories.find(({ lane }) => lane === stream.lane),
  )
}
