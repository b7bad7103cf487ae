// Pauses far longer than the run's usual ones: between two points, or since the last.
import { formatDuration } from '@shared/display'
import type { Finding } from '@shared/model'
import { traitsOf } from '../../model/format-traits'
import { FIRST } from '../../model/outline'
import { stepAt } from '../../model/steps'
import type { AttemptSeries } from './attempt-series'
import type { FindingsInput } from './findings-input'

const SHORTEST_MS = 300_000
/** The limit for a pause that the log explains, such as a save or an evaluation. */
const SHORTEST_EXPLAINED_MS = 3_600_000
const TIMES_USUAL = 10
const TIMES_LONGEST = 3
const LEAST_HISTORY = 5
const TEXT_READ = 4096
const SAVING = /\bsav(e|ed|ing)\b|checkpoint|ckpt|upload/i
const EVALUATING = /\b(eval|valid|test|sampling|generating)/i

interface Gap {
  /** The point after which it began. */
  after: number
  ms: number
  longestBefore: number
}

class PauseHistory {
  longest = 0
  private totalMs = 0
  private count = 0

  add(ms: number, gaps = 1): void {
    if (!(ms >= 0)) return
    this.totalMs += ms
    this.count += gaps
    if (gaps === 1 && ms > this.longest) this.longest = ms
  }

  get usual(): number {
    return this.totalMs / this.count
  }

  /** The longest silence that is no stall. */
  get limit(): number {
    if (this.count < LEAST_HISTORY) return Infinity
    return Math.max(SHORTEST_MS, TIMES_USUAL * this.usual, TIMES_LONGEST * this.longest)
  }
}

/** Whether the run saved, or evaluated for the first time, after this point. */
function isExplained(
  { view, overview }: FindingsInput,
  series: AttemptSeries,
  after: number,
): boolean {
  const isLast = after + 1 === series.count
  const step = series.step(after)
  const evaluations = view.metrics
    .filter(({ split }) => split === 'eval' || split === 'test')
    .map(({ parts }) => stepAt(parts[0]!.clock, parts[0]!.series.outline, FIRST))
  // An evaluation before the first step says nothing about how long later ones take.
  const hasEvaluated = evaluations.some((first) => first > series.step(0) && first < step)
  if (!isLast && evaluations.some((first) => first >= step && first <= series.step(after + 1)))
    return true
  if (isLast && overview.progress === 1) return true

  const place = series.place(after)
  if (!place) return false
  const end = isLast ? series.stream(after).length : series.offset(after + 1)
  const text = view.stored.logText(place.log, place.offset, Math.min(end, place.offset + TEXT_READ))
  const said = text.replace(/^[\r\n]*[^\r\n]*/, '')
  return SAVING.test(said) || (!hasEvaluated && EVALUATING.test(said))
}

/** Two pauses of like length, the second at a multiple of the first's step, are a schedule. */
function repeats(series: AttemptSeries, earlier: Gap, later: Gap): boolean {
  if (Math.abs(Math.log(later.ms / earlier.ms)) > Math.log(1.5)) return false
  const period = earlier.after + 1
  const turns = Math.round((later.after + 1) / period)
  const isPeriodic = turns >= 2 && Math.abs(later.after + 1 - turns * period) <= turns
  // Saving by the clock comes at even times instead.
  const since = (gap: Gap) => series.time(gap.after) - series.time(0)
  return isPeriodic || Math.abs((since(later) - earlier.ms) / since(earlier) - 2) < 0.05
}

function gapsOf(
  input: FindingsInput,
  series: AttemptSeries,
): { gaps: Gap[]; pauses: PauseHistory } {
  const pauses = new PauseHistory()
  const gaps: Gap[] = []
  let fastestPace = 0
  for (const [number, { from, to }] of series.pieces.entries()) {
    const start = Math.max(0, from - 1)
    const span = series.time(to - 1) - series.time(start)
    const count = to - 1 - start
    // A chunk that took no longer than those before it hides no long pause.
    const excess = span - fastestPace * count
    if (number > 1 && !(excess > SHORTEST_MS / 4)) {
      pauses.add(span, count)
      fastestPace = Math.min(fastestPace, span / count)
      continue
    }
    let longest = 0
    for (let after = start; after < to - 1; after++) {
      const ms = series.time(after + 1) - series.time(after)
      if (ms > longest) longest = ms
      if (!(ms > SHORTEST_MS && ms > pauses.limit)) {
        pauses.add(ms)
        continue
      }
      const gap = { after, ms, longestBefore: pauses.longest }
      const twin = gaps.findIndex((earlier) => repeats(series, earlier, gap))
      if (twin >= 0) gaps.splice(twin, 1)
      if (twin >= 0 || (ms < SHORTEST_EXPLAINED_MS && isExplained(input, series, after)))
        pauses.add(ms)
      else gaps.push(gap)
    }
    fastestPace = (span - (gaps.at(-1)?.ms === longest ? longest : 0)) / count || 0
  }
  return { gaps, pauses }
}

const duration = (ms: number) => (ms < 1000 ? 'under a second' : formatDuration(ms / 1000))

/**
 * The last moment at which the run is known to have been running, with all its output read. A job
 * may have ended at any time since its scheduler last answered.
 */
export function lastSeenRunning({ view, overview, now }: FindingsInput): number | null {
  const { state, offline, importing, stopping, job } = overview
  if (state !== 'running' || offline || stopping || importing !== null) return null
  // A warning means that the source could not be read or asked, which would explain the silence.
  if (view.stored.record.observation.warnings.length > 0) return null
  const seenAt = job ? (view.stored.jobSeenRunningAt?.() ?? null) : now
  return seenAt === null ? null : Math.min(seenAt, now)
}

function silenceNow(input: FindingsInput, series: AttemptSeries, pauses: PauseHistory): Finding[] {
  const { updatedAt } = input.overview
  const seenAt = lastSeenRunning(input)
  if (seenAt === null || updatedAt === null) return []
  const last = series.count - 1
  // A job that was requeued or retried and has not trained yet is starting up.
  if (!input.isOfCurrentAttempt(series)) return []

  const { file, format } = series.stream(last)
  if (traitsOf({ format }).flushesByBlock) return []
  const isTimed = Number.isFinite(pauses.usual)
  if (!isTimed && (series.count <= LEAST_HISTORY || file.longestPauseMs === 0)) return []
  // Output that is not captured reaches its file a buffer at a time.
  const buffered = isTimed && input.view.stored.source.isWrapped ? 0 : file.longestPauseMs
  const limit = Math.max(
    isTimed ? pauses.limit : Math.max(SHORTEST_MS, TIMES_LONGEST * buffered),
    Math.min(TIMES_LONGEST * buffered, SHORTEST_EXPLAINED_MS),
  )
  const silence = seenAt - updatedAt
  if (silence <= limit + traitsOf({ format }).flushDelayMs) return []
  if (silence < SHORTEST_EXPLAINED_MS && isExplained(input, series, last)) return []
  const text = `No output for ${duration(silence)}, since ${series.where(last)}. The longest ordinary pause was ${duration(isTimed ? pauses.longest : buffered)}.`
  return [input.at(series, last, 'stall', text)]
}

export function stall(input: FindingsInput): Finding[] {
  const attempts = input.densestAttempts()
  return attempts.flatMap((series) => {
    const { gaps, pauses } = gapsOf(input, series)
    // A gap between arrival times may only mean that nothing was following the log.
    const real = series.isTimedByArrival ? [] : gaps
    const past = real.map(({ after, ms, longestBefore }) => {
      const text = `No progress for ${duration(ms)} after ${series.where(after)}. The longest ordinary pause before was ${duration(longestBefore)}.`
      return input.at(series, after, 'stall', text)
    })
    return series === attempts.at(-1) ? [...past, ...silenceNow(input, series, pauses)] : past
  })
}
