// Reads one Event message at a time into the recorder.
import { plural } from '@shared/display'
import type { Point } from '../../model/points'
import { splitOf } from '../../model/roles'
import { MAX_KEY_LENGTH } from '../limits'
import { aboutName, isClosingKey, isTallyKey } from '../placement/field-names'
import { isHeldOut, underSplit } from '../placement/record'
import type { OpenSeries } from '../placement/open-series'
import type { Recorder } from '../placement/recorder'
import { recordSettings } from '../structured/config'
import { parseJson } from '../structured/json'
import { CAUSE } from '../text/ending-rules'
import { readMetadata } from './messages'
import { readTensor } from './tensors'
import type { Wire } from './wire'

export interface EventState {
  /** The plugin of each tag that is not a scalar; only a tag's first value names it. */
  plugins: Map<string, string>
  skipped: Map<string, number>
  sawSessionStart: boolean
}

interface Tag {
  name: string
  /** Of the name. One that is too long to keep has none that could match. */
  bytes: number[]
  key: string
  /** A `tally` is a result, and also a curve if it comes more than once. */
  kind: 'curve' | 'epoch' | 'result' | 'tally' | 'ignored'
  track: OpenSeries | null
  /** The tag that came after this one last time, and most likely will again. */
  next: Tag | null
}

/** A field's number and type, as the one byte that they take. */
const TIME_KEY = 0x09
const STEP_KEY = 0x10
const SUMMARY_KEY = 0x2a
const FIRST_KEY = 0x0a
const FLOAT_KEY = 0x15

const SESSION_START = 1
const SKIPPED_FIELDS = new Map([
  [4, 'image'],
  [5, 'histogram'],
  [6, 'audio clip'],
])
const SKIPPED_PLUGINS = new Map([
  ['images', 'image'],
  ['histograms', 'histogram'],
  ['audio', 'audio clip'],
  ['text', 'text'],
  ['pr_curves', 'PR curve'],
])
const SETTINGS_AS_TEXT = /^(args|model_config|config|hyperparameters)\/text_summary$/
const MAX_TAGS = 20_000

function isAt(wanted: number[], bytes: Buffer, start: number, end: number): boolean {
  if (wanted.length !== end - start) return false
  for (let index = 0; index < wanted.length; index++)
    if (wanted[index] !== bytes[start + index]) return false
  return true
}

export class EventReader {
  private readonly tags = new Map<string, Tag>()
  private lastTag: Tag | null = null
  private attempt: number
  /** Of the event that is being read. */
  private readonly point: Point = {
    value: NaN,
    step: NaN,
    epoch: NaN,
    index: NaN,
    time: NaN,
    offset: NaN,
  }

  constructor(
    private readonly state: EventState,
    private readonly wire: Wire,
    private readonly recorder: Recorder,
  ) {
    this.attempt = recorder.attempt
  }

  event(start: number, end: number, offset: number): void {
    this.point.offset = offset
    this.wire.limit = end
    if (!this.plainScalar(start, end)) this.anyEvent(start, end)
  }

  private anyEvent(start: number, end: number): void {
    const { wire } = this
    let summaryAt = -1
    let sessionAt = -1
    this.point.step = 0
    this.point.time = NaN
    wire.at = start
    for (
      let at = start, field = wire.nextField(end);
      field !== 0;
      at = wire.at, field = wire.nextField(end)
    ) {
      if (field === 1) this.point.time = Math.round(wire.double() * 1000)
      else if (field === 2) this.point.step = wire.varint()
      else wire.skip()
      if (field === 5) summaryAt = at
      if (field === 7) sessionAt = at
    }
    this.recorder.noteTime(this.point.time)
    if (summaryAt < 0 && sessionAt < 0) return

    wire.at = Math.max(summaryAt, sessionAt)
    if (wire.nextField(end) === 7) return this.sessionLog()
    const summaryEnd = wire.enter()
    for (let field = wire.nextField(summaryEnd); field !== 0; field = wire.nextField(summaryEnd)) {
      if (field === 1) this.value(wire.enter())
      else wire.skip()
    }
  }

  reportSkipped(): void {
    const kinds = [...this.state.skipped].map(([kind, count]) => plural(count, kind))
    if (kinds.length > 0)
      this.recorder.warn('skipped', `Only scalars are read; skipped ${kinds.join(' and ')}.`)
  }

  /** Nearly every event is a time, a step and one tag's float, in that order. Returns whether this one was. */
  private plainScalar(start: number, end: number): boolean {
    const { wire, point } = this
    const { bytes, view } = wire
    if (bytes[start] !== TIME_KEY || bytes[start + 9] !== STEP_KEY || end - start > 0x7f)
      return false
    wire.at = start + 10
    const step = wire.varint()
    const { at } = wire
    const isPlain =
      bytes[at] === SUMMARY_KEY &&
      bytes[at + 1] === end - at - 2 &&
      bytes[at + 2] === FIRST_KEY &&
      bytes[at + 3] === end - at - 4 &&
      bytes[at + 4] === FIRST_KEY &&
      bytes[at + 5] === end - at - 11 &&
      bytes[end - 5] === FLOAT_KEY
    if (!isPlain) return false
    point.step = step
    point.time = Math.round(view.getFloat64(start + 1, true) * 1000)
    this.recorder.noteTime(point.time)
    wire.at = at + 6
    this.scalar(this.tag(end - 5), view.getFloat32(end - 4, true))
    return true
  }

  private sessionLog(): void {
    this.wire.message((field) => {
      if (field !== 1 || this.wire.varint() !== SESSION_START) return
      // TensorFlow 1 opens every run with a START at step 0, which restarts nothing.
      if (this.point.step > 0 || this.state.sawSessionStart) this.recorder.restart(this.point)
      this.state.sawSessionStart = true
    })
  }

  private value(end: number): void {
    const { wire, state } = this
    let tag: Tag | null = null
    let content: number | string | null = null
    let isTensor = false
    let plugin: string | undefined
    for (let field = wire.nextField(end); field !== 0; field = wire.nextField(end)) {
      if (field === 1) tag = this.tag(wire.enter())
      else if (field === 2) content = wire.float()
      else if (field === 8) [content, isTensor] = [readTensor(wire), true]
      else if (field === 9) plugin = this.metadata()
      else {
        this.countSkipped(SKIPPED_FIELDS.get(field))
        wire.skip()
      }
    }
    if (!tag) return
    if (plugin && plugin !== 'scalars' && state.plugins.size < MAX_TAGS)
      state.plugins.set(tag.name, plugin)
    const otherPlugin = isTensor ? state.plugins.get(tag.name) : undefined
    if (typeof content === 'string' && SETTINGS_AS_TEXT.test(tag.name))
      recordSettings(this.recorder, parseJson(content))
    else if (typeof content === 'number' && !otherPlugin) this.scalar(tag, content)
    else if (isTensor && tag.kind !== 'ignored')
      this.countSkipped(SKIPPED_PLUGINS.get(otherPlugin ?? '') ?? 'other tensor')
  }

  private countSkipped(kind: string | undefined): void {
    if (kind) this.state.skipped.set(kind, (this.state.skipped.get(kind) ?? 0) + 1)
  }

  private metadata(): string {
    const { plugin, hparams, sessionEnd } = readMetadata(this.wire)
    for (const [name, value] of hparams) this.recorder.setting(name, value, true)
    // Writers log a successful end together with the hyperparameters, often before the first step.
    if (sessionEnd === 'failure') {
      const cause = 'Its hyperparameter session ended in failure'
      this.recorder.digest.failure ??= {
        ending: 'exception',
        weight: CAUSE,
        cause,
        lines: [],
        offset: this.point.offset,
      }
    }
    return plugin
  }

  private tag(end: number): Tag {
    const { bytes, at } = this.wire
    this.wire.at = end
    let tag = this.lastTag?.next
    if (!tag || !isAt(tag.bytes, bytes, at, end)) {
      const name = bytes.toString('utf8', at, end)
      tag = this.tags.get(name) ?? this.describe(name, bytes.subarray(at, end))
      if (this.tags.size < MAX_TAGS) this.tags.set(name, tag)
      if (this.lastTag) this.lastTag.next = tag
    }
    this.lastTag = tag
    return tag
  }

  private describe(name: string, bytes: Buffer): Tag {
    const { key } = underSplit(
      { key: name, value: NaN, unit: null, split: splitOf(name) },
      this.recorder.context.split,
    )
    let kind: Tag['kind'] = aboutName(name).meaning === 'epoch' ? 'epoch' : 'curve'
    if (isClosingKey(name)) kind = isTallyKey(name) ? 'tally' : 'result'
    if (name === 'hp_metric' || name.startsWith('_hparams_/')) kind = 'ignored'
    return {
      name,
      bytes: bytes.length > MAX_KEY_LENGTH ? [-1] : [...bytes],
      key,
      kind,
      track: null,
      next: null,
    }
  }

  private scalar(tag: Tag, value: number): void {
    const { recorder } = this
    const { digest } = recorder
    if (tag.kind === 'ignored') return
    if (tag.kind === 'result' || tag.kind === 'tally')
      recorder.result(tag.name.replace(/^train\//, ''), value)
    if (tag.kind === 'result') return recorder.complete(`${tag.name} ${value}`, this.point.offset)
    const { point } = this
    point.value = value
    if (recorder.isReplay(tag.key, point)) return
    let track = this.trackOf(tag)
    if (track && recorder.goesBack(track, point) && recorder.restart(point))
      track = this.trackOf(tag)
    if (tag.kind === 'tally' && track && !track.held) track.ifAlone = 'nothing'
    // A writer that is given no step logs every value at step 0.
    if (track) recorder.add(track, point, this.point.step === 0 ? 'keepIfDifferent' : 'replace')
    if (!track || isHeldOut(track.split)) return

    if (tag.kind === 'epoch') digest.progress.epoch = value
    if (tag.kind === 'epoch' && value === 0) digest.clock.firstEpoch = 0
    if (this.point.step > (digest.progress.step ?? -1) || digest.progress.since === null)
      this.advance()
  }

  private advance(): void {
    const { digest } = this.recorder
    digest.completion = null
    digest.progress.step = this.point.step
    digest.progress.time = Number.isNaN(this.point.time) ? null : this.point.time
    digest.progress.since ??= {
      step: this.point.step,
      epoch: null,
      index: null,
      time: this.point.time,
    }
  }

  private trackOf(tag: Tag): OpenSeries | null {
    if (this.attempt !== this.recorder.attempt) {
      this.attempt = this.recorder.attempt
      for (const one of this.tags.values()) one.track = null
    }
    return (tag.track ??= this.recorder.track(
      tag.key,
      null,
      splitOf(tag.name) ?? this.recorder.context.split,
      null,
    ))
  }
}
