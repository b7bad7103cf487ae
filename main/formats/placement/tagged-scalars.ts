// Places values that come with a name and a step of their own, as those of event files and trackers do.
import { overwrite, type Point, type PointBuffer } from '../../model/points'
import { splitOf } from '../../model/roles'
import { aboutName, isClosingKey, isTallyKey } from './field-names'
import type { OpenSeries } from './open-series'
import { isHeldOut, underSplit } from './record'
import type { Recorder } from './recorder'

export interface ScalarTag {
  name: string
  key: string
  /** A `tally` is a result, and also a curve if it comes more than once. */
  kind: 'curve' | 'epoch' | 'result' | 'tally' | 'ignored'
  track: OpenSeries | null
  /** The attempt that `track` is of. */
  attempt: number
  /** Where that track's points go, once it is an ordinary curve that has only to be continued. */
  buffer: PointBuffer | null
}

export class TaggedScalars {
  /** The caller sets its place before each `add`. */
  readonly point: Point = { value: NaN, step: NaN, epoch: NaN, index: NaN, time: NaN, offset: NaN }

  constructor(private readonly recorder: Recorder) {}

  describe(name: string): ScalarTag {
    const { key } = underSplit(
      { key: name, value: NaN, unit: null, split: splitOf(name) },
      this.recorder.context.split,
    )
    let kind: ScalarTag['kind'] = aboutName(name).meaning === 'epoch' ? 'epoch' : 'curve'
    if (isClosingKey(name)) kind = isTallyKey(name) ? 'tally' : 'result'
    if (name === 'hp_metric' || name.startsWith('_hparams_/')) kind = 'ignored'
    return { name, key, kind, track: null, attempt: -1, buffer: null }
  }

  noteTime(): void {
    const { point, recorder } = this
    if (point.time !== recorder.digest.lastTime) recorder.noteTime(point.time)
  }

  /** Does what `noteTime` and `add` would, if the point simply is its curve's next. Returns whether it was. */
  continueCurve(tag: ScalarTag): boolean {
    const { point, recorder } = this
    const { buffer, track } = tag
    if (buffer === null || tag.attempt !== recorder.attempt) return false
    const held = track!.held!
    if (!(point.step > held.step)) return false
    buffer.push(held)
    track!.lastGap = point.step - held.step
    overwrite(held, point)
    this.noteTime()
    if (!isHeldOut(track!.split)) this.advanceIfFurther()
    return true
  }

  add(tag: ScalarTag, value: number): void {
    const { recorder, point } = this
    const { digest } = recorder
    if (tag.kind === 'ignored') return
    if (tag.kind === 'result' || tag.kind === 'tally')
      recorder.result(tag.name.replace(/^train\//, ''), value)
    if (tag.kind === 'result') return recorder.complete(`${tag.name} ${value}`, point.offset)
    point.value = value
    if (recorder.isReplay(tag.key, point)) return
    let track = this.trackOf(tag)
    if (track && recorder.goesBack(track, point) && recorder.restart(point))
      track = this.trackOf(tag)
    if (tag.kind === 'tally' && track && !track.held) track.ifAlone = 'nothing'
    // A writer that is given no step logs every value at step 0.
    if (track) recorder.add(track, point, point.step === 0 ? 'keepIfDifferent' : 'replace')
    if (track && tag.kind === 'curve') tag.buffer = recorder.bufferOf(track)
    if (!track || isHeldOut(track.split)) return

    if (tag.kind === 'epoch') digest.progress.epoch = value
    if (tag.kind === 'epoch' && value === 0) digest.clock.firstEpoch = 0
    this.advanceIfFurther()
  }

  /** For a value whose step is not the run's: it neither restarts the run nor moves it on. */
  addAside(tag: ScalarTag, value: number): void {
    const { recorder, point } = this
    const track = this.trackOf(tag)
    point.value = value
    if (!track) return
    if (recorder.goesBack(track, point)) recorder.addOutOfOrder(track, point)
    else recorder.add(track, point, 'keep')
  }

  private advanceIfFurther(): void {
    const { digest } = this.recorder
    const { step, time } = this.point
    if (!(step > (digest.progress.step ?? -1)) && digest.progress.since !== null) return
    digest.completion = null
    digest.progress.step = step
    digest.progress.time = Number.isNaN(time) ? null : time
    digest.progress.since ??= { step, epoch: null, index: null, time }
  }

  private trackOf(tag: ScalarTag): OpenSeries | null {
    const { recorder } = this
    if (tag.attempt !== recorder.attempt) {
      tag.attempt = recorder.attempt
      tag.buffer = null
      tag.track = recorder.track(tag.key, null, splitOf(tag.name) ?? recorder.context.split, null)
    }
    return tag.track
  }
}
