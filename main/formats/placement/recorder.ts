// Collects what a format reads: points, sorted into series and attempts, and the digest.
import { formatCount, plural } from '@shared/display'
import { messageOf } from '@shared/errors'
import { toValue, type FactKey, type Setting, type Split } from '@shared/model'
import type { Digest } from '../../model/digest'
import type { LoggedMedium } from '../../model/media'
import { copyOf, isDate, NO_POINTS, overwrite, PointBuffer, type Point } from '../../model/points'
import { redactSetting } from '../../model/secrets/redaction'
import { seriesIdentity, type SeriesUpdate } from '../../model/series'
import { SETTINGS_NOT_READ } from '../../model/settings/names'
import { shorten } from '../../model/shorten'
import { known } from '../../model/steps'
import type { Evidence } from '../evidence/evidence'
import type { Verdicts } from '../evidence/verdicts'
import {
  MAX_ATTEMPTS,
  MAX_CAPTION_LENGTH,
  MAX_KEY_LENGTH,
  MAX_SERIES,
  MAX_SETTING_LENGTH,
  MAX_SETTINGS,
} from '../limits'
import type { ReadContext } from '../read-context'
import { advance, type OpenSeries } from './open-series'
import { trackIdentity, type RecorderState } from './recorder-state'

/** Returns whether the list held the name. */
function takeOut<Name>(names: Name[] | undefined, name: Name): boolean {
  const at = names?.indexOf(name) ?? -1
  if (at >= 0) names!.splice(at, 1)
  return at >= 0
}

const OVER_THE_LIMITS = `only the first ${formatCount(MAX_SETTINGS)} are kept, with names of up to ${MAX_KEY_LENGTH} characters.`
const MAX_SPARE = 32
const SHORTEST_SILENCE_MS = 30_000
const MAX_SILENCES = 64

export class Recorder {
  readonly digest: Digest
  /** Set while an unfinished line is read: a number that was cut short must not look like a restart. */
  isGuessing = false
  /** How often a line has given a result. */
  resultCount = 0
  /** Their contents may be parts of the bytes that are read. */
  readonly media: LoggedMedium[] = []
  private readonly sizes = new Map<object, number>()
  private readonly buffers = new Map<OpenSeries, { attempt: number; buffer: PointBuffer }>()
  private readonly outOfOrder = new Set<OpenSeries>()

  constructor(
    private readonly state: RecorderState,
    readonly context: ReadContext,
    readonly verdicts: Verdicts,
    /** Null while an unfinished line is read, which is no evidence yet. */
    readonly evidence: Evidence | null,
    /** Empty buffers to fill, since the slices of a backlog would each grow their own. */
    private readonly spare: PointBuffer[] = [],
  ) {
    this.digest = state.digest
  }

  get attempt(): number {
    return this.digest.restarts.length
  }

  get tracks(): OpenSeries[] {
    return [...this.state.tracks.values()]
  }

  find(key: string, rank: number | null): OpenSeries | undefined {
    return this.state.tracks.get(trackIdentity(key, rank))
  }

  /** Null once the stream has more series than the limit. */
  track(
    key: string,
    rank: number | null,
    split: Split | null,
    unit: string | null,
  ): OpenSeries | null {
    const existing = this.find(key, rank)
    if (existing) return existing
    if (key.length > MAX_KEY_LENGTH) {
      this.warn('key', `Metrics with names longer than ${MAX_KEY_LENGTH} characters were skipped.`)
      return null
    }
    if (this.state.tracks.size >= MAX_SERIES) {
      this.warn('series', `Only the first ${formatCount(MAX_SERIES)} series are kept.`)
      return null
    }
    const track: OpenSeries = {
      key,
      rank,
      split,
      unit,
      held: null,
      lastGap: 0,
      valuesInPlace: 0,
      byEpoch: false,
      isCounted: false,
      ifAlone: 'curve',
    }
    this.state.tracks.set(trackIdentity(key, rank), track)
    return track
  }

  goesBack(track: OpenSeries | undefined, point: Point): boolean {
    return !!track?.held && advance(track.held, point) < 0
  }

  /** At the position of the track's newest point, `replace` makes the last value win. */
  add(
    track: OpenSeries,
    point: Point,
    atSamePosition: 'replace' | 'keepIfDifferent' | 'keep',
  ): void {
    const { held } = track
    if (held) {
      const isRepeat =
        atSamePosition !== 'keep' &&
        advance(held, point) === 0 &&
        (atSamePosition === 'replace' || Object.is(held.value, point.value))
      if (isRepeat && Object.is(held.value, point.value)) return
      if (!isRepeat) {
        this.store(track, held)
        track.lastGap = advance(held, point)
        track.ifAlone = 'curve'
        if (track.byEpoch && !(point.epoch > held.epoch)) track.byEpoch = false
      } else if (track.isCounted && !this.isGuessing) this.countReplaced()
      overwrite(held, point)
    } else track.held = copyOf(point)
  }

  /** Null until a point of the track has been stored in this slice, and while a rewritten file repeats itself. */
  bufferOf(track: OpenSeries): PointBuffer | null {
    const isCurve = track.ifAlone === 'curve' && !track.byEpoch && !this.isReplaying
    return (isCurve && this.buffers.get(track)?.buffer) || null
  }

  /** Adds a point that lies before the track's newest. */
  addLate(track: OpenSeries, point: Point): void {
    if (this.isGuessing) return
    this.store(track, point)
    track.lastGap = 0
  }

  /** Adds a point that may lie before any of the track's. */
  addOutOfOrder(track: OpenSeries, point: Point): void {
    this.store(track, point)
    this.outOfOrder.add(track)
    track.ifAlone = 'curve'
  }

  /** Ends the attempt, and returns whether a new one began at `point`. */
  restart(point: Point, earlierEpochLength: number | null = null): boolean {
    if (this.isGuessing) return false
    if (this.attempt + 1 >= MAX_ATTEMPTS) {
      this.warn(
        'attempts',
        `The step went back more than ${formatCount(MAX_ATTEMPTS)} times; the rest is one attempt.`,
      )
      return true
    }
    this.releaseHeldPoints()
    this.endPreamble(true)
    const { step, epoch, index, time } = point
    const { digest } = this
    digest.restarts.push({
      step: known(step),
      epoch: known(epoch),
      index: known(index),
      time: known(time),
      earlierEpochLength: earlierEpochLength ?? undefined,
    })
    digest.outlived = digest.failure ?? digest.outlived
    digest.failure = digest.completion = digest.progress.since = null
    return true
  }

  /** Whether the point only repeats what the file held before it was rewritten. */
  isReplay(key: string, point: Point): boolean {
    this.state.isReplaying &&= this.context.wasRead(key, point)
    return this.state.isReplaying
  }

  /**
   * Of a row that the file held before it was rewritten, the keys that are new to it. Null for any
   * other row, which ends the replay.
   */
  addedToOldRow(position: Point, readings: { key: string; value: number }[]): string[] | null {
    const unread = readings
      .filter(({ key, value }) => !this.context.wasRead(key, { ...position, value }))
      .map(({ key }) => key)
    if (unread.length === 0) return []
    const isNewColumn = (key: string) => {
      const track = this.find(key, null)
      return !track || track.isAddedColumn
    }
    const liesInThePast = () =>
      unread.length < readings.length || this.tracks.some((track) => this.goesBack(track, position))
    if (unread.every(isNewColumn) && liesInThePast()) return unread
    this.state.isReplaying = false
    return null
  }

  get isReplaying(): boolean {
    return this.state.isReplaying
  }

  noteTime(time: number): void {
    const { lastTime } = this.digest
    if (Number.isNaN(time) || time === lastTime) return
    if (lastTime !== null && time - lastTime > SHORTEST_SILENCE_MS) this.noteSilence(lastTime, time)
    this.digest.firstTime ??= time
    this.digest.lastTime = time
  }

  /** The first value stands, unless `overrule` is set. */
  setting(name: string, value: Setting, overrule = false): void {
    const { settings } = this.digest
    const isKnown = Object.hasOwn(settings, name)
    const isOutdated = takeOut(this.state.outdated?.settings, name)
    if (isKnown && !overrule && !isOutdated) return
    if (name.length > MAX_KEY_LENGTH || !(isKnown || this.hasRoom(settings)))
      return this.warn('settings', `${SETTINGS_NOT_READ} in full: ${OVER_THE_LIMITS}`)
    const kept = redactSetting(name, value)
    settings[name] = typeof kept === 'string' ? shorten(kept, MAX_SETTING_LENGTH) : kept
  }

  /** The first value stands. */
  fact(key: FactKey, value: number | string): void {
    if (takeOut(this.state.outdated?.facts, key)) this.digest.facts[key] = value
    else this.digest.facts[key] ??= value
  }

  /** A log that was written over and goes back in its steps is another training, with its own settings. */
  endPreamble(isRestart: boolean): void {
    const { outdated } = this.state
    this.state.outdated = null
    if (!outdated || !isRestart) return
    for (const name of outdated.settings) delete this.digest.settings[name]
    for (const key of outdated.facts) delete this.digest.facts[key]
  }

  result(name: string, value: number): void {
    this.resultCount++
    this.keepResult(name, value)
  }

  private keepResult(name: string, value: number): void {
    const { results } = this.digest
    if (name.length > MAX_KEY_LENGTH || !(Object.hasOwn(results, name) || this.hasRoom(results)))
      return this.warn('results', `Some results were not read: ${OVER_THE_LIMITS}`)
    results[name] = toValue(value)
  }

  medium(
    { step, time }: Point,
    logged: Pick<LoggedMedium, 'key' | 'kind' | 'item' | 'source'> & { caption: string },
  ): void {
    const key = shorten(logged.key.trim(), MAX_KEY_LENGTH)
    const caption = shorten(logged.caption, MAX_CAPTION_LENGTH) || null
    this.media.push({ ...logged, key, caption, attempt: this.attempt, step, time: known(time) })
  }

  /** One warning is kept per topic. */
  warn(topic: string, text: string): void {
    this.digest.warnings[topic] = text
  }

  complete(line: string, offset: number): void {
    this.digest.completion ??= {
      ending: 'completed',
      cause: line,
      lines: [line],
      offset,
      weight: 0,
    }
  }

  /** The tracks that have one point so far, and will be results if they get no other. */
  loneResults(): OpenSeries[] {
    return this.tracks.filter((track) => track.ifAlone === 'result')
  }

  /** Gives up every held point, as is right when the attempt or the file ends. */
  releaseHeldPoints(): void {
    for (const track of this.state.tracks.values()) {
      if (track.held && track.ifAlone === 'curve') this.store(track, track.held)
      if (track.held && track.ifAlone === 'result') this.keepResult(track.key, track.held.value)
    }
    this.state.tracks.clear()
  }

  /** This recorder's points are final; those of `ending`, which read on to the end, are provisional. */
  updates(ending: Recorder): SeriesUpdate[] {
    const updates = new Map<string, SeriesUpdate>()
    for (const [recorder, field] of [
      [this, 'points'],
      [ending, 'provisional'],
    ] as const) {
      for (const [track, { attempt, buffer }] of recorder.buffers) {
        const { key, rank, split, unit, byEpoch } = track
        const identity = seriesIdentity({ attempt, rank, key })
        const earlier = updates.get(identity) ?? { points: NO_POINTS, provisional: NO_POINTS }
        updates.set(identity, {
          ...earlier,
          key,
          rank,
          split,
          unit,
          byEpoch,
          attempt,
          [field]: buffer.points,
          ...(this.outOfOrder.has(track) && { isOutOfOrder: true }),
        })
      }
    }
    return [...updates.values()]
  }

  /** Ends the life of its updates. */
  recycle(): void {
    for (const { buffer } of this.buffers.values()) {
      buffer.clear()
      if (this.spare.length < MAX_SPARE) this.spare.push(buffer)
    }
    this.buffers.clear()
  }

  private noteSilence(from: number, to: number): void {
    if (isDate(from) !== isDate(to)) return
    const silences = (this.digest.silences ??= [])
    const place = silences.findLastIndex(([start, end]) => end - start >= to - from) + 1
    silences.splice(place, 0, [from, to])
    silences.splice(MAX_SILENCES)
  }

  private hasRoom(entries: object): boolean {
    const size = this.sizes.get(entries) ?? Object.keys(entries).length
    this.sizes.set(entries, Math.min(size + 1, MAX_SETTINGS))
    return size < MAX_SETTINGS
  }

  private countReplaced(): void {
    this.state.replaced = (this.state.replaced ?? 0) + 1
    const count = plural(this.state.replaced, 'earlier value')
    this.warn(
      'replaced',
      `Of several values for one step the last is shown, which leaves out ${count}. They may be of ranks that print no label.`,
    )
  }

  private store(track: OpenSeries, point: Point): void {
    let stored = this.buffers.get(track)
    if (!stored) {
      stored = { attempt: this.attempt, buffer: this.spare.pop() ?? new PointBuffer() }
      this.buffers.set(track, stored)
    }
    stored.buffer.push(point)
  }
}

/** A fault in a reader costs the piece that it was reading, not the rest of the run. */
export function guarded<Result>(recorder: Recorder, read: () => Result): Result | undefined {
  try {
    return read()
  } catch (error) {
    recorder.warn(
      'fault',
      `A part could not be read, through a fault in Stepwatch: ${messageOf(error)}`,
    )
    return undefined
  }
}
