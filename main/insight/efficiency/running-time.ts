// The time in which a run held its machines: the sum of its attempts, without the waits between them.
import { elapsedSeconds } from '@shared/display'
import type { JobReport } from '@shared/jobs'
import type { RunStatus } from '@shared/model'
import { groupBy } from '../../model/group-by'
import { COUNT, FIRST, LAST } from '../../model/outline'
import { isDate, TIME } from '../../model/points'
import type { ScheduleState } from '../../model/run'
import type { Span, Stream } from '../../model/stream'
import type { RunView } from '../run-view'
import type { StreamAttempt } from '../series/attempts'

/**
 * A shorter silence at a restart is the trainer's own pause, as after a rollback, and counts as
 * running time.
 */
const SHORTEST_WAIT_MS = 30_000
/**
 * A silence this long is always a wait. A restart has several if an attempt died before its first
 * step.
 */
const CERTAIN_WAIT_MS = 3_600_000
/** A start-up that has caught an error may be silent for this long, and go on. */
const WAIT_AFTER_FAILED_START_MS = 300_000
/** A shorter silence within an attempt is taken for a stall without doubt. */
const DOUBTFUL_SILENCE_MS = 900_000

/** One of the runs that were joined, or the only one. */
export interface JoinedRun {
  view: RunView
  /** Null if it is not known. */
  seconds: number | null
  /** By the clock, where its times are dates. */
  span: Span | null
  waitedSeconds: number
  /** A job ran before it was first seen, and nothing tells for how long. */
  lacksAttempts: boolean
  /** Of its seconds, those in long silences that no process or job vouches for. */
  silentSeconds: number
  /** Its times go back between two attempts, and could not be put in order. */
  goesBack: boolean
  /** The running time up to a point's time. */
  secondsAt(time: number): number
}

const lengthOf = ([from, to]: Span) => to - from

/** The seconds from `start` to `end` that lie in none of the waits. */
function secondsOutside(waits: Span[], start: number, end: number): number {
  let [clock, total] = [start, 0]
  for (const [from, to] of waits.toSorted((a, b) => a[0] - b[0])) {
    total += Math.max(0, Math.min(from, end) - clock)
    clock = Math.max(clock, to)
  }
  return (total + Math.max(0, end - clock)) / 1000
}

/** When an attempt's densest series began and ended, and the longest silence that its pace explains. */
function timesOf({ series }: StreamAttempt) {
  const outline = series.toSorted((a, b) => b.outline[COUNT]! - a.outline[COUNT]!)[0]?.outline
  const [first = NaN, last = NaN] = [outline?.[FIRST + TIME], outline?.[LAST + TIME]]
  const interval = (last - first) / ((outline?.[COUNT] ?? 0) - 1) || 0
  return { first, last, usualSilence: Math.max(SHORTEST_WAIT_MS, 2 * interval) }
}

const silencesWithin = ({ digest }: Stream, after: number, before: number) =>
  (digest.silences ?? [])
    .filter(([from]) => from === after || (from > after && from < before))
    .sort((a, b) => lengthOf(b) - lengthOf(a))

/** The lines around the longest silence are the end of one attempt and the start-up of the next. */
function waitsAfter(current: StreamAttempt, next: StreamAttempt | undefined): Span[] {
  const { stream } = current
  const { last, usualSilence } = timesOf(current)
  if (next ? next.attempt === current.attempt : !stream.digest.awaitsRestart) return []
  const first = next ? timesOf(next).first : Infinity
  if (next && next.stream !== stream) {
    const [from, to] = [stream.digest.lastTime, next.stream.digest.firstTime]
    return isDate(from) && isDate(to) && to - from > SHORTEST_WAIT_MS ? [[from, to]] : []
  }
  const [longest = [last, next ? first : last] as Span, ...others] = silencesWithin(
    stream,
    last,
    first,
  )
  return lengthOf(longest) > usualSilence
    ? [longest, ...others.filter((silence) => lengthOf(silence) > CERTAIN_WAIT_MS)]
    : []
}

/** The silences that follow a failure before the first step. */
const waitsAfterFailedStarts = ({ digest: { silences = [], failedStarts = [] } }: Stream) =>
  silences.filter(
    ([from, to]) =>
      to - from > WAIT_AFTER_FAILED_START_MS &&
      failedStarts.some((time) => from >= time && from - time <= SHORTEST_WAIT_MS),
  )

const lanesOf = (view: RunView) => [
  ...groupBy(view.attempts().flat(), ({ stream }) => stream.lane).values(),
]

/** The waits between attempts, from the file that shows the least: it has the most complete record. */
function waitsInFiles(view: RunView, ofDates: boolean): Span[] {
  const total = (waits: Span[]) => waits.reduce((sum, wait) => sum + lengthOf(wait), 0)
  const [least = []] = lanesOf(view)
    .map((lane) => lane.flatMap((current, index) => waitsAfter(current, lane[index + 1])))
    .map((waits) => waits.filter(([from]) => isDate(from) === ofDates))
    .filter((waits) => waits.length > 0)
    .sort((a, b) => total(a) - total(b))
  const early = view.stored.streams.flatMap(waitsAfterFailedStarts)
  return [...least, ...early.filter(([from]) => isDate(from) === ofDates)]
}

/** The billed seconds in long silences, by the file that has the fewest. */
function silentSecondsOf(view: RunView, secondsAt: JoinedRun['secondsAt']): number {
  const ofLanes = lanesOf(view).flatMap((lane) => {
    const times = lane.map(timesOf)
    if (times.every(({ last }) => Number.isNaN(last))) return []
    const shortest = Math.max(DOUBTFUL_SILENCE_MS, ...times.map((one) => one.usualSilence))
    return [...new Set(lane.map(({ stream }) => stream))]
      .flatMap(({ digest }) => digest.silences ?? [])
      .filter((silence) => lengthOf(silence) > shortest)
      .reduce((sum, [from, to]) => sum + secondsAt(to) - secondsAt(from), 0)
  })
  return ofLanes.length > 0 ? Math.min(...ofLanes) : 0
}

const goesBack = (lane: StreamAttempt[]) =>
  lane.slice(1).some((next, index) => {
    const [{ last }, { first }] = [timesOf(lane[index]!), timesOf(next)]
    const isOneClock = next.stream === lane[index]!.stream || (isDate(last) && isDate(first))
    return isOneClock && next.restart !== null && last - first > DOUBTFUL_SILENCE_MS
  })

/** A requeue resets the submission time, so the wait before the latest attempt is always known. */
function waitsOfJob(job: JobReport, inFiles: Span[]): Span[] {
  const { earlier = [], restarts, submittedAt } = job
  const startedAt = job.startedAt ?? Infinity
  const known = earlier.map(([, end], index): Span => [end, earlier[index + 1]?.[0] ?? startedAt])
  if (earlier.length >= restarts) return known
  return [
    ...known,
    [submittedAt ?? startedAt, startedAt],
    ...inFiles.map(([from, to]): Span => [from, Math.min(to, startedAt)]),
  ]
}

function pausesOf(schedule: ScheduleState | undefined): Span[] {
  return (schedule?.attempts ?? []).flatMap(({ endedAt }, index, all): Span[] =>
    endedAt === null ? [] : [[endedAt, all[index + 1]?.startedAt ?? Infinity]],
  )
}

function partOf(view: RunView, status: RunStatus, now: number): JoinedRun {
  const { record, streams } = view.stored
  const { job, launch, schedule } = record.observation
  // A process or an allocation keeps its GPUs while the trainer in it starts over.
  const isUnbroken = job ? job.restarts === 0 : launch !== null
  const inFiles = (ofDates: boolean) => (isUnbroken ? [] : waitsInFiles(view, ofDates))
  const elapsed = elapsedSeconds(status, now)
  const { startedAt } = status

  const firstTimes = streams.flatMap(({ digest }) =>
    isDate(digest.firstTime) ? digest.firstTime : [],
  )
  const unseenStarts = job?.restarts ? [job.earlier?.[0]?.[0] ?? Math.min(...firstTimes)] : []
  const start = startedAt === null ? 0 : Math.min(startedAt, ...unseenStarts)
  // While a job waits again, its last line may be older than the end of its last attempt.
  const end = Math.max((startedAt ?? 0) + (elapsed ?? 0) * 1000, job?.earlier?.at(-1)?.[1] ?? 0)
  const dated = job ? waitsOfJob(job, inFiles(true)) : [...inFiles(true), ...pausesOf(schedule)]
  const counted = inFiles(false)
  const seconds = secondsOutside(startedAt === null ? counted : dated, start, end)
  const isKnown = elapsed !== null || (startedAt !== null && !!job?.earlier?.length)
  const secondsAt = (time: number) =>
    isDate(time) ? secondsOutside(dated, start, time) : secondsOutside(counted, 0, time)
  return {
    view,
    seconds: isKnown ? seconds : null,
    span: startedAt === null ? null : [start, end],
    waitedSeconds: isKnown ? (end - start) / 1000 - seconds : 0,
    lacksAttempts: !!job?.restarts && start >= (job.submittedAt ?? Infinity),
    silentSeconds: job || launch ? 0 : silentSecondsOf(view, secondsAt),
    goesBack: !job && !launch && lanesOf(view).some(goesBack),
    secondsAt,
  }
}

export interface RunningTime {
  parts: JoinedRun[]
  seconds: number | null
  waitedSeconds: number
  secondsAt(stream: Stream, time: number): number
}

export function runningTimeOf(view: RunView, run: RunStatus, now: number): RunningTime {
  const views = view.parts()
  const parts = views.map((own, index) => {
    if (own === view) return partOf(view, run, now)
    // Only the last of joined runs can still be running. Its stored status is used, since that
    // records a lost connection.
    const { state, offline } = index === views.length - 1 ? run : { ...run, offline: true }
    return partOf(own, { ...own.status(now), state, offline }, now)
  })
  const sumOf = (some: JoinedRun[]) => some.reduce((sum, { seconds }) => sum + (seconds ?? 0), 0)
  const waits = parts.map(({ span, waitedSeconds }, index) => {
    const before = parts[index - 1]?.span
    return waitedSeconds + (span && before ? Math.max(0, span[0] - before[1]) / 1000 : 0)
  })
  return {
    parts,
    seconds: parts.some(({ seconds }) => seconds !== null) ? sumOf(parts) : null,
    waitedSeconds: waits.reduce((sum, seconds) => sum + seconds),
    secondsAt({ id }, time) {
      const index = parts.findIndex((part) => part.view.stored.streams.some((one) => one.id === id))
      return sumOf(parts.slice(0, index)) + parts[index]!.secondsAt(time)
    },
  }
}
