// The run as the detectors see it.
import { formatCount } from '@shared/display'
import type { FindingKind } from '@shared/findings'
import { isLive, type Finding, type Role, type RunOverview } from '@shared/model'
import { FIRST } from '../../model/outline'
import { isDate } from '../../model/points'
import type { Chunk } from '../../model/series'
import { known, stepAt } from '../../model/steps'
import type { RunView } from '../run-view'
import type { Metric } from '../series/metrics'
import { chunksOfPart } from '../series/parts'
import { AttemptSeries } from './attempt-series'

const LONGEST_LINE = 8192

export class FindingsInput {
  private readonly chunks = new Map<number, Chunk[]>()
  private readonly tracks = new Map<Metric, AttemptSeries[]>()

  constructor(
    readonly view: RunView,
    readonly overview: RunOverview,
    readonly now: number,
  ) {}

  /** The leader comes first. A series that the user has hidden raises nothing by itself. */
  withRole(role: Role): Metric[] {
    return this.view.metrics.filter((metric) => metric.role === role && !metric.hidden)
  }

  /** One track for each attempt, with the points that a later attempt replaced. */
  attemptsOf(metric: Metric): AttemptSeries[] {
    let tracks = this.tracks.get(metric)
    if (tracks) return tracks
    tracks = []
    for (const part of metric.parts) {
      const isTail = part.after > -Infinity
      if (!isTail || tracks.length === 0) tracks.push(new AttemptSeries(metric.key))
      const whole = { ...part, supersededFrom: Infinity }
      tracks.at(-1)!.append(part, chunksOfPart(whole, this.chunksOf, 'current'))
    }
    tracks = this.settled(tracks)
    this.tracks.set(metric, tracks)
    return tracks
  }

  /** One track for each training: it runs on through resumes, and ends at a restart from zero. */
  trainingsOf(metric: Metric): AttemptSeries[] {
    if (metric.parts.length === 1) return this.attemptsOf(metric)
    const tracks: AttemptSeries[] = []
    for (const part of metric.parts) {
      const chunks = chunksOfPart(part, this.chunksOf, 'current')
      if (chunks.length === 0) continue
      const last = tracks.at(-1)
      const goesOn =
        last && stepAt(part.clock, chunks[0]!.outline, FIRST) > last.step(last.count - 1)
      if (!goesOn) tracks.push(new AttemptSeries(metric.key))
      tracks.at(-1)!.append(part, chunks)
    }
    return this.settled(tracks)
  }

  /** The attempts of the training metric that is logged most often, and so shows the run's rhythm. */
  pulse(): AttemptSeries[] {
    const { series } = this.overview
    const ofTraining = series.filter(({ split }) => split !== 'eval' && split !== 'test')
    const most = Math.max(...ofTraining.map(({ count }) => count))
    // Counts that are nearly equal change places as lines arrive; the order of roles does not.
    const key = ofTraining.find(({ count }) => count >= most / 2)?.key
    return key === undefined ? [] : this.attemptsOf(this.view.metric(key))
  }

  /** A finding at a point of a metric. */
  at(track: AttemptSeries, index: number, kind: FindingKind, text: string): Finding {
    const step = known(track.step(index))
    const place = track.place(index) ?? (step === null ? null : this.view.placeOfStep(step))
    const finding = { id: `${kind}:${track.name(index)}`, kind, step, text, key: track.key, place }
    const replacedFrom = track.replacedFrom(index)
    if (replacedFrom === null) return finding
    const unit = track.stream(index).digest.clock.kind === 'epochs' ? 'epoch' : 'step'
    const rollback = `The run was rolled back, and redone from ${unit} ${formatCount(replacedFrom)}.`
    return { ...finding, text: `${text} ${rollback}`, isReplaced: true }
  }

  /** In words, for a track whose attempt is not the run's last: "its attempt ended at step 90". */
  endOfAttempt(track: AttemptSeries): string | null {
    const last = track.count - 1
    const isOver = track.attempt(last) < this.overview.attempts
    return isOver ? `its attempt ended at ${track.where(last)}` : null
  }

  /** A finding at a sample. It has the step that training had reached by then. */
  atSample(samples: AttemptSeries, index: number, kind: FindingKind, text: string): Finding {
    const time = samples.time(index)
    const pulse = this.pulse().findLast((one) => isDate(one.time(0)) && one.time(0) <= time)
    const { step = null, place = null } = pulse
      ? this.at(pulse, pulse.lastUpTo('time', time), kind, text)
      : {}
    return { id: `${kind}:${time}`, kind, step, text, key: samples.key, place }
  }

  private readonly chunksOf = (seriesId: number): Chunk[] => {
    if (!this.chunks.has(seriesId)) this.chunks.set(seriesId, this.view.stored.chunksOf(seriesId))
    return this.chunks.get(seriesId)!
  }

  /** Leaves out the point of a half-written line, whose `5.1` may yet become `5.1e-05`. */
  private settled(tracks: AttemptSeries[]): AttemptSeries[] {
    const last = tracks.findLast(({ count }) => count > 0)
    const place = isLive(this.overview.state) && last?.place(last.count - 1)
    if (last && place && last.stream(last.count - 1).length - place.offset < LONGEST_LINE) {
      const rest = this.view.stored.logText(place.log, place.offset, place.offset + LONGEST_LINE)
      if (/^[\r\n]*[^\r\n]*[\d.e+-]$/i.test(rest)) last.dropLastPoint()
    }
    return tracks.filter(({ count }) => count > 0)
  }
}
