import type { CodeRecord } from '@shared/code'
import type { Figure } from '@shared/efficiency'
import { splitGpuKey } from '@shared/gpu-series'
import { overrunOf } from '@shared/jobs'
import type { Limits } from '@shared/layout'
import {
  toValue,
  type Axis,
  type Curve,
  type DrawnAxis,
  type Launch,
  type LogPlace,
  type RunDetail,
  type RunOverview,
  type RunStatus,
  type SeriesSummary,
  type Value,
} from '@shared/model'
import { lastNameOf } from '../model/checkpoint-names'
import { VALUE } from '../model/points'
import type { RunRecord } from '../model/run'
import { SYSTEM_LANE, type Stream } from '../model/stream'
import { factsOfRun, type Facts } from './efficiency/facts'
import { isTotal, mayCountTokens, tokensPerStep, workOf, type Work } from './efficiency/work'
import { groupByAttempt, stepsOfAttempts, type StreamAttempt } from './series/attempts'
import { assembleRun } from './assemble-run'
import { expressionsOf, type Expressions } from './expressions/expressions'
import { placeOnAxis, usableAxes, withWorkAxes, type AxisContext } from './series/axes'
import { allPoints, tracesOf } from './series/curves'
import { placeOfStep, stepOfPlace } from './series/log-steps'
import type { Metric } from './series/metric'
import { summarize, type RunMetrics } from './series/metrics'
import { resumeMarks } from './series/resume-marks'
import { plannedLength, sourcesOfSettings } from './settings/settings'
import { evidenceOf } from './status/evidence'
import type { Planned } from './status/progress'
import { assess } from './status/run-status'
import { withEarlier, type StoredContents, type StoredRun } from './stored-run'
import { profileOf, type Profile } from './table/profile'
import { warningsOf } from './warnings'

interface WorkScale {
  work: Work
  tokensPerStep: Figure
  /** The trainer's own count of the tokens so far, unless the user has said how many a step has. */
  counter: SeriesSummary | undefined
}

/** Everything that can be said about a run from what the catalog holds of it. */
export class RunView {
  /** The streams that the trainer wrote, without the wrapper's samples. */
  private readonly streams: Stream[]
  /** Those, and then the streams of the runs that were joined to it. */
  private readonly everyStream: Stream[]
  private readonly settings: RunDetail['settings']
  private readonly planned: Planned
  /** Each is an attempt, even one that logged nothing. */
  private readonly launches: number
  private readonly resolved: RunMetrics
  private readonly axisContext: AxisContext
  private byKey: Map<string, Metric> | undefined
  private knownExpressions: Expressions | undefined
  private knownFacts: Facts | undefined
  private knownScale: WorkScale | undefined

  constructor(readonly stored: StoredRun) {
    const { streams, everyStream, settings, launches, resolved, startedAt } = assembleRun(stored)
    this.streams = streams
    this.everyStream = everyStream
    this.settings = settings
    this.planned = plannedLength(settings)
    this.launches = launches
    this.resolved = resolved
    this.axisContext = {
      startedAt,
      findMetric: (key) => this.metric(key),
      chunksOf: stored.chunksOf,
      scale: () => ({
        counter: this.scale.counter?.key ?? null,
        tokensPerStep: this.scale.tokensPerStep.value,
        flopsPerToken: this.scale.work.flopsPerToken.value,
      }),
    }
  }

  get metrics(): Metric[] {
    return this.resolved.metrics
  }

  /** The samples of CPU, memory and GPUs. */
  get system(): Metric[] {
    return this.resolved.system
  }

  /** Those, or else the samples that its tracker took. */
  get shownSystem(): Metric[] {
    return this.resolved.shownSystem
  }

  get scale(): WorkScale {
    if (this.knownScale) return this.knownScale
    const facts = this.facts()
    const counters =
      facts.tokens_per_step?.source === 'user'
        ? []
        : this.metrics.filter(({ key }) => mayCountTokens(key))
    const counter = this.summarize(counters).find(isTotal)
    const work = workOf(
      facts,
      this.settings,
      this.metrics.some(({ role }) => role === 'reward'),
    )
    return (this.knownScale = { work, counter, tokensPerStep: tokensPerStep(facts, counter) })
  }

  settingSources(): Record<string, string> {
    return sourcesOfSettings(this.everyStream.toReversed(), this.stored.record.observation)
  }

  filesOf(key: string): string[] {
    return [...new Set(this.metric(key).parts.map(({ stream }) => lastNameOf(stream.path)))]
  }

  status(now: number): RunStatus {
    return this.assess(now).status
  }

  /** The status is the stored one, so that a run's page and its row in a list always agree. */
  overview(now: number): RunOverview {
    const { summary, observation } = this.stored.record
    const { job } = observation
    const digests = this.streams.map((stream) => stream.digest)
    const logs = this.everyStream.filter(
      (stream) =>
        stream.keepsText &&
        (stream.length > 0 || (stream.lane.startsWith('log') && !stream.isCopyOfConsole)),
    )
    logs.sort((a, b) => Number(b.lane.startsWith('log')) - Number(a.lane.startsWith('log')))
    const series = this.summarize([
      ...this.resolved.metrics,
      ...this.resolved.means,
      ...this.derived,
    ])
    return {
      ...summary,
      attemptList: this.attempts().map((streamAttempts) => ({
        ...stepsOfAttempts(streamAttempts),
        joinedFrom: this.joinedRunOf(streamAttempts)?.summary.name ?? null,
      })),
      job: job
        ? {
            id: job.id,
            state: job.state,
            nodes: job.nodes,
            limitSeconds: job.limitSeconds,
            overrunSeconds: overrunOf(job, summary.secondsLeft, now),
          }
        : null,
      series,
      // A stored headline may be older than the rules that choose it.
      headline: this.headline(),
      system: this.summarize(this.resolved.shownSystem),
      gpuNote:
        observation.gpuNote ??
        this.stored.streams.findLast(({ lane }) => lane === SYSTEM_LANE)?.digest.gpuNote ??
        null,
      axes: withWorkAxes(usableAxes(this.resolved.metrics, this.axisContext), this.axisContext),
      timeIsApproximate: digests.some((digest) => digest.usesArrivalTime),
      settings: this.settings,
      facts: this.facts(),
      results: this.results(),
      launch: this.launch(),
      regrouping: this.stored.regrouping(),
      jobs: this.stored.jobs(),
      evidence: evidenceOf(this.stored, () => this.assess(now).verdict, logs[0]),
      links: [
        ...(job?.url ? [{ tracker: 'Job page', url: job.url }] : []),
        ...new Map(
          digests.flatMap((digest) => digest.links).map((link) => [link.url, link]),
        ).values(),
      ],
      warnings: warningsOf(this.stored.record, this.streams, this.resolved, series),
      logs: logs.map(({ id, path, length }) => ({ id, name: lastNameOf(path), bytes: length })),
      files: [...new Set(this.everyStream.map((stream) => stream.path))],
    }
  }

  /** Of its last attempt that has one, or else of the command that started it among other jobs. */
  launch(): Launch | null {
    return (
      this.launchRecords()
        .map(({ observation }) => observation.launch)
        .find(Boolean) ?? null
    )
  }

  code(): CodeRecord | null {
    const { document } = this.stored
    return (
      this.launchRecords()
        .map(({ summary }) => document(summary.id, 'code'))
        .find(Boolean) ?? null
    )
  }

  streamAttempts(): StreamAttempt[] {
    return [...this.resolved.streamAttempts].flatMap(([lane, own]) =>
      lane === SYSTEM_LANE ? [] : own,
    )
  }

  profile(): Profile {
    const series = this.summarize(this.resolved.metrics)
    return profileOf({
      settings: this.settings,
      facts: this.facts(),
      results: this.results(),
      series,
      headline: this.headline(),
      warnings: warningsOf(this.stored.record, this.streams, this.resolved, series),
    })
  }

  attempts(): StreamAttempt[][] {
    const lanes = [...this.resolved.streamAttempts].filter(([lane]) => lane !== SYSTEM_LANE)
    return groupByAttempt(lanes.map(([, streamAttempts]) => streamAttempts))
  }

  /** The joined run that an attempt came from, if it is not this run's own. */
  joinedRunOf([first]: StreamAttempt[]): RunRecord | undefined {
    const holdsIt = ({ streams }: StoredContents) =>
      streams.some(({ id }) => id === first?.stream.id)
    return this.stored.earlier.find((run) => withEarlier(run).some(holdsIt))?.record
  }

  /** The runs that were joined to it and then itself, each on its own. */
  parts(): RunView[] {
    if (this.stored.earlier.length === 0) return [this]
    return withEarlier(this.stored).map(
      (run) => new RunView({ ...this.stored, ...run, earlier: [] }),
    )
  }

  placeOfStep(step: number): (LogPlace & { step: number }) | null {
    return placeOfStep(this.resolved.metrics, this.stored.chunksOf, step)
  }

  stepOfPlace(place: LogPlace): number | null {
    return stepOfPlace(this.resolved.metrics, this.stored.chunksOf, place)
  }

  curve(key: string, axis: DrawnAxis, range: Limits | null, columns: number): Curve {
    const run = this.stored.record.summary.id
    const metric = this.find(key)
    const [, other] = /^(?:log:)?series:(.*)/s.exec(axis) ?? []
    if (!metric || (other !== undefined && !this.find(other)))
      return { run, key, traces: [], restarts: [] }
    const request = this.request(axis)
    const streamAttempts = this.resolved.streamAttempts.get(metric.lane) ?? []
    const restarts = resumeMarks(streamAttempts, request.place, this.stored)
    return { run, key, traces: tracesOf(metric, request, range, columns), restarts }
  }

  /** Without an axis, takes the first on which the metric has a place. */
  points(
    key: string,
    wanted: Axis | undefined,
  ): { key: string; axis: Axis; points: [number, Value][] } {
    const metric = this.metric(key)
    const axis = wanted ?? usableAxes([metric], this.axisContext)[0]!
    return { key: metric.key, axis, points: allPoints(metric, this.request(axis)) }
  }

  /** Takes a key, a role for the series that leads it, or an expression. Throws a `FormulaError`. */
  metric(key: string): Metric {
    const leader = this.resolved.metrics.find((one) => one.role === key)
    return this.logged(key) ?? leader ?? this.expressions.get(key)
  }

  /** Takes a key or an expression. */
  find(key: string): Metric | undefined {
    return this.logged(key) ?? this.expressions.find(key)
  }

  summaryOf(key: string): SeriesSummary | undefined {
    return this.summarize([this.find(key) ?? []].flat())[0]
  }

  /** The named expressions that can be worked out for it. */
  get derived(): Metric[] {
    return this.stored.expressions().length > 0 ? this.expressions.named() : []
  }

  facts(): Facts {
    const { record, streams, defaults } = this.stored
    const { launch, job, schedule } = record.observation
    const labels = new Set(this.system.flatMap(({ key }) => splitGpuKey(key)?.label ?? []))
    const gpu = streams.find(({ lane, digest }) => lane === SYSTEM_LANE && digest.facts.gpu)?.digest
      .facts.gpu
    return (this.knownFacts ??= factsOfRun({
      streams: this.streams,
      command: launch?.command ?? [],
      settings: this.settings,
      sampled: { gpu, gpus: labels.size || undefined },
      isWatched: launch !== null || !!job,
      scheduled: job?.facts ?? (schedule?.devices ? { gpus: launch!.schedule!.gpus } : {}),
      stated: record.choices.facts,
      defaults,
    }))
  }

  private launchRecords(): RunRecord[] {
    const own = withEarlier(this.stored)
      .map(({ record }) => record)
      .reverse()
    return [...own, this.stored.launcher() ?? []].flat()
  }

  private results(): RunDetail['results'] {
    const closing = this.streamAttempts().flatMap((one) => one.closing)
    const logged = Object.fromEntries(
      closing.map(({ key, outline }) => [key, toValue(outline[VALUE]!)]),
    )
    return Object.assign(logged, ...this.streams.map(({ digest }) => digest.results))
  }

  private logged(key: string): Metric | undefined {
    const { metrics, means, shownSystem } = this.resolved
    this.byKey ??= new Map([...shownSystem, ...means, ...metrics].map((one) => [one.key, one]))
    return this.byKey.get(key)
  }

  private get expressions(): Expressions {
    return (this.knownExpressions ??= expressionsOf(
      this.stored,
      this.resolved,
      this.settings,
      this.facts(),
    ))
  }

  private request(axis: DrawnAxis) {
    return { axis, place: placeOnAxis(axis, this.axisContext), chunksOf: this.stored.chunksOf }
  }

  private summarize(metrics: Metric[]): SeriesSummary[] {
    return metrics.flatMap((metric) => summarize(metric, this.stored.chunksOf) ?? [])
  }

  private headline(): SeriesSummary[] {
    const shown = this.resolved.metrics.filter(
      (metric) => !metric.hidden && metric.role !== 'other',
    )
    const leaders = shown.filter((metric, index) => metric.role !== shown[index - 1]?.role)
    return this.summarize(leaders)
  }

  private assess(now: number) {
    const { metrics, streamAttempts } = this.resolved
    return assess(
      {
        observation: this.stored.record.observation,
        streams: this.streams,
        planned: this.planned,
        headline: this.headline(),
        hasMetrics: metrics.length > 0,
        hasTimedPoints: usableAxes(metrics, this.axisContext).includes('time'),
        attempts: Math.max(
          1,
          this.launches,
          ...[...streamAttempts.values()].map((own) => own.at(-1)?.attempt ?? 1),
        ),
        startedAt: this.axisContext.startedAt,
        firstStep: () => stepsOfAttempts(this.attempts().flat()).firstStep,
      },
      now,
    )
  }
}
