// The run as the detectors see it.
import { formatCount } from '@shared/display'
import type { FindingKind } from '@shared/findings'
import { isLive, type Finding, type Role, type RunOverview } from '@shared/model'
import { FIRST } from '../../model/outline'
import { isDate } from '../../model/points'
import type { Chunk } from '../../model/series'
import { known, stepAt } from '../../model/steps'
import type { RunView } from '../run-view'
import type { Metric } from '../series/metric'
import { chunksOfPart } from '../series/parts'
import { AttemptSeries } from './attempt-series'

const LONGEST_LINE = 8192

export class FindingsInput {
  private readonly chunks = new Map<number, Chunk[]>()
  private readonly attempts = new Map<Metric, AttemptSeries[]>()

  constructor(
    readonly view: RunView,
    readonly overview: RunOverview,
    readonly now: number,
  ) {}

  /** The role's main series comes first. Series that the user has hidden are left out. */
  withRole(role: Role): Metric[] {
    return this.view.metrics.filter((metric) => metric.role === role && !metric.hidden)
  }

  /** One series for each attempt, including the points that a later attempt replaced. */
  attemptsOf(metric: Metric): AttemptSeries[] {
    let attempts = this.attempts.get(metric)
    if (attempts) return attempts
    attempts = []
    for (const part of metric.parts) {
      const isTail = part.after > -Infinity
      if (!isTail || attempts.length === 0) attempts.push(new AttemptSeries(metric.key))
      const whole = { ...part, supersededFrom: Infinity }
      attempts.at(-1)!.append(part, chunksOfPart(whole, this.chunksOf, 'current'))
    }
    attempts = this.settled(attempts)
    this.attempts.set(metric, attempts)
    return attempts
  }

  /** One series for each training: it continues through resumes, and ends at a restart from zero. */
  trainingsOf(metric: Metric): AttemptSeries[] {
    if (metric.parts.length === 1) return this.attemptsOf(metric)
    const trainings: AttemptSeries[] = []
    for (const part of metric.parts) {
      const chunks = chunksOfPart(part, this.chunksOf, 'current')
      if (chunks.length === 0) continue
      const last = trainings.at(-1)
      const goesOn =
        last && stepAt(part.clock, chunks[0]!.outline, FIRST) > last.step(last.count - 1)
      if (!goesOn) trainings.push(new AttemptSeries(metric.key))
      trainings.at(-1)!.append(part, chunks)
    }
    return this.settled(trainings)
  }

  /** The attempts of the most often logged training metric, whose times show the run's pace. */
  densestAttempts(): AttemptSeries[] {
    const ofTraining = this.overview.series.filter(
      ({ split }) => split !== 'eval' && split !== 'test',
    )
    const most = Math.max(...ofTraining.map(({ count }) => count))
    // Among similar counts the order of roles decides, so that the choice is stable as lines
    // arrive.
    const key = ofTraining.find(({ count }) => count >= most / 2)?.key
    return key === undefined ? [] : this.attemptsOf(this.view.metric(key))
  }

  /** A finding at a point of a metric. */
  at(series: AttemptSeries, index: number, kind: FindingKind, text: string): Finding {
    const step = known(series.step(index))
    const place = series.place(index) ?? (step === null ? null : this.view.placeOfStep(step))
    const finding = {
      id: `${kind}:${series.name(index)}`,
      kind,
      step,
      text,
      key: series.key,
      place,
    }
    const replacedFrom = series.replacedFrom(index)
    if (replacedFrom === null) return finding
    const unit = series.stream(index).digest.clock.kind === 'epochs' ? 'epoch' : 'step'
    const rollback = `The run was rolled back, and redone from ${unit} ${formatCount(replacedFrom)}.`
    return { ...finding, text: `${text} ${rollback}`, isReplaced: true }
  }

  /** When the running attempt of a launched command or a job began. */
  get attemptStart(): number | null {
    const { job, schedule, startedAt } = this.view.stored.record.observation
    return job?.startedAt ?? schedule?.attempts.at(-1)?.startedAt ?? startedAt
  }

  /** The curves do not count an attempt that logged nothing, so a retried run goes by the time. */
  isOfCurrentAttempt(series: AttemptSeries): boolean {
    const last = series.count - 1
    if (series.attempt(last) >= this.overview.attempts) return true
    const isRetried = !!this.view.stored.record.observation.schedule
    return isRetried && series.time(last) >= (this.attemptStart ?? Infinity)
  }

  /** "its attempt ended at step 90", or null if the attempt is the run's last. */
  endOfAttempt(series: AttemptSeries): string | null {
    const last = series.count - 1
    return this.isOfCurrentAttempt(series) ? null : `its attempt ended at ${series.where(last)}`
  }

  /** A finding at a sample. It has the step that training had reached by then. */
  atSample(samples: AttemptSeries, index: number, kind: FindingKind, text: string): Finding {
    const time = samples.time(index)
    const attempt = this.densestAttempts().findLast(
      (one) => isDate(one.time(0)) && one.time(0) <= time,
    )
    const { step = null, place = null } = attempt
      ? this.at(attempt, attempt.lastUpTo('time', time), kind, text)
      : {}
    return { id: `${kind}:${time}`, kind, step, text, key: samples.key, place }
  }

  private readonly chunksOf = (seriesId: number): Chunk[] => {
    if (!this.chunks.has(seriesId)) this.chunks.set(seriesId, this.view.stored.chunksOf(seriesId))
    return this.chunks.get(seriesId)!
  }

  /** Leaves out the point of a half-written line, whose `5.1` may yet become `5.1e-05`. */
  private settled(attempts: AttemptSeries[]): AttemptSeries[] {
    const last = attempts.findLast(({ count }) => count > 0)
    const place = isLive(this.overview.state) && last?.place(last.count - 1)
    if (last && place && last.stream(last.count - 1).length - place.offset < LONGEST_LINE) {
      const rest = this.view.stored.logText(place.log, place.offset, place.offset + LONGEST_LINE)
      if (/^[\r\n]*[^\r\n]*[\d.e+-]$/i.test(rest)) last.dropLastPoint()
    }
    return attempts.filter(({ count }) => count > 0)
  }
}
