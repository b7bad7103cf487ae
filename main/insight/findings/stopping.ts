// Whether a stop rule applies to a run now. A stop cannot be undone, so trouble that is over stops nothing.
import type { Rule, ThresholdRule } from '@shared/findings'
import { LOCAL } from '@shared/model'
import { traitsOf } from '../../model/format-traits'
import { isDate } from '../../model/points'
import { SYSTEM_LANE } from '../../model/stream'
import type { RunView } from '../run-view'
import type { Metric } from '../series/metric'
import { lossToJudge } from '../status/run-status'
import type { AttemptSeries } from './attempt-series'
import { above, below } from './episodes'
import { FindingsInput } from './findings-input'
import { metricsOfRule } from './rule-metrics'
import { lastSeenRunning } from './stall'

/** A limit that was passed this recently counts, so that a stop does not depend on when we look. */
const RECENT_MS = 60_000
/** The times of another host's files are corrected only in whole minutes. */
const REMOTE_CLOCK_MS = 60_000

/** A job may append to the log of an earlier one, whose last point then seems its own. */
function isOfThisJob({ view }: FindingsInput, series: AttemptSeries): boolean {
  const { job } = view.stored.record.observation
  const last = series.count - 1
  if (!job || (job.restarts === 0 && series.stream(last).path.includes(job.id))) return true
  return isDate(series.time(last)) && series.time(last) >= (job.startedAt ?? Infinity)
}

function currentAttemptOf(input: FindingsInput, metric: Metric): AttemptSeries | undefined {
  const series = input.attemptsOf(metric).at(-1)
  const isCurrent = series && input.isOfCurrentAttempt(series) && isOfThisJob(input, series)
  return isCurrent ? series : undefined
}

function hasNaN(input: FindingsInput): boolean {
  const loss = lossToJudge(input.overview.headline)
  const series = loss && currentAttemptOf(input, input.view.metric(loss.key))
  return !!series && !Number.isFinite(series.value(series.count - 1))
}

function passesLimit(input: FindingsInput, rule: ThresholdRule, metric: Metric): boolean {
  const series = currentAttemptOf(input, metric)
  if (!series) return false
  const { holds } = rule.side === 'above' ? above(rule.value) : below(rule.value)
  const since = Math.max(input.now - RECENT_MS, rule.addedAt ?? 0)
  const isRecent = (index: number) =>
    index === series.count - 1 || (isDate(series.time(index)) && series.time(index) >= since)
  let inARow = 0
  for (let index = series.count - 1; index >= 0 && (inARow > 0 || isRecent(index)); index--) {
    inARow = holds(series.value(index)) ? inARow + 1 : 0
    if (inARow >= rule.points) return true
  }
  return false
}

/** A run that has never written may have its output elsewhere, and a full disk hides what it prints. */
function hasStalled(input: FindingsInput, seconds: number, wokeAt: number): boolean {
  const { overview, view } = input
  const seenAt = lastSeenRunning(input)
  const written = view.stored.streams.filter(
    ({ lane, length }) => lane !== SYSTEM_LANE && length > 0,
  )
  if (
    seenAt === null ||
    written.length === 0 ||
    view.stored.record.observation.losesOutput ||
    /SUSPENDED|STOPPED/.test(overview.job?.state ?? '')
  )
    return false
  const isLocal = overview.host === LOCAL
  const since = Math.max(overview.updatedAt ?? 0, input.attemptStart ?? 0, isLocal ? wokeAt : 0)
  const delayMs = Math.max(...written.map((stream) => traitsOf(stream).flushDelayMs))
  return seenAt - since >= seconds * 1000 + delayMs + (isLocal ? 0 : REMOTE_CLOCK_MS)
}

/** `wokeAt` is when this machine last woke: its own runs were silent until then through no fault. */
export function ruleThatStops(view: RunView, now: number, wokeAt: number): Rule | undefined {
  const { state, canStop, stopping, offline } = view.stored.record.summary
  if (state !== 'running' || !canStop || stopping || offline) return undefined
  const input = new FindingsInput(view, view.overview(now), now)
  return view.stored.rules().find((rule) => {
    if (!rule.stops) return false
    if (rule.kind === 'nan') return hasNaN(input)
    if (rule.kind === 'stall') return hasStalled(input, rule.seconds, wokeAt)
    return metricsOfRule(view, rule.metric).some((metric) => passesLimit(input, rule, metric))
  })
}
