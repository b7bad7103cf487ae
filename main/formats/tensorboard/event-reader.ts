// Reads one Event message at a time into the recorder.
import { plural } from '@shared/display'
import type { Point } from '../../model/points'
import type { Recorder } from '../placement/recorder'
import { TaggedScalars } from '../placement/tagged-scalars'
import { recordSettings } from '../structured/config'
import { parseJson } from '../structured/json'
import { CAUSE } from '../text/ending-rules'
import { readOldMedium, readTensorMedium, type EventMedia } from './media'
import { readMetadata } from './messages'
import { PlainScalars } from './plain-scalars'
import { MAX_TAGS, Tags, type Tag } from './tags'
import { readTensor } from './tensors'
import type { Wire } from '../binary/wire'

export interface EventState {
  /** The plugin of each tag that is not a scalar; only a tag's first value names it. */
  plugins: Map<string, string>
  skipped: Map<string, number>
  sawSessionStart: boolean
}

const SESSION_START = 1
/** PyTorch adds it to the tag of a text, and TensorFlow 1 the others to that of a batch. */
const ADDED_TO_TAG = /\/text_summary$|\/(?:image|audio)\/(\d+)$/
const SETTINGS_AS_TEXT = /^(args|model_config|config|hyperparameters)\/text_summary$/

export class EventReader {
  readonly plain: PlainScalars
  private readonly tags: Tags
  private readonly scalars: TaggedScalars
  /** Of the event that is being read. */
  private readonly point: Point

  constructor(
    private readonly state: EventState,
    private readonly wire: Wire,
    private readonly recorder: Recorder,
  ) {
    this.scalars = new TaggedScalars(recorder)
    this.point = this.scalars.point
    this.tags = new Tags(wire.bytes, this.scalars)
    this.plain = new PlainScalars(wire, this.tags, this.scalars)
  }

  event(start: number, end: number, offset: number): void {
    this.point.offset = offset
    this.wire.limit = end
    if (!this.plain.parse(start, end)) this.anyEvent(start, end)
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
    if (kinds.length > 0) this.recorder.warn('skipped', `Skipped ${kinds.join(' and ')}.`)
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
    let media: EventMedia | null = null
    let tensorAt = -1
    let plugin: string | undefined
    for (
      let at = wire.at, field = wire.nextField(end);
      field !== 0;
      at = wire.at, field = wire.nextField(end)
    ) {
      if (field === 1) tag = this.tag(wire.enter())
      else if (field === 2) content = wire.float()
      else if (field === 8) [content, tensorAt] = [readTensor(wire), at]
      else if (field === 9) plugin = this.metadata()
      else if (field >= 4 && field <= 6) media = readOldMedium(wire, field)
      else wire.skip()
    }
    if (!tag) return
    if (plugin && plugin !== 'scalars' && state.plugins.size < MAX_TAGS)
      state.plugins.set(tag.name, plugin)
    const otherPlugin = tensorAt >= 0 ? state.plugins.get(tag.name) : undefined
    if (typeof content === 'string' && SETTINGS_AS_TEXT.test(tag.name))
      recordSettings(this.recorder, parseJson(content))
    else if (typeof content === 'number' && !otherPlugin) this.scalars.add(tag, content)
    else if (media) this.addMedia(tag, media)
    else if (tensorAt >= 0 && tag.kind !== 'ignored' && !otherPlugin?.startsWith('graph_')) {
      wire.at = tensorAt
      wire.nextField(end)
      media = readTensorMedium(wire, otherPlugin ?? '')
      wire.at = end
      if (media) this.addMedia(tag, media)
      else state.skipped.set('other tensor', (state.skipped.get('other tensor') ?? 0) + 1)
    }
  }

  private addMedia(tag: Tag, { kind, items }: EventMedia): void {
    const key = tag.key.replace(ADDED_TO_TAG, '')
    const first = Number(ADDED_TO_TAG.exec(tag.key)?.[1] ?? 0)
    items.forEach(({ source, caption = '' }, at) =>
      this.recorder.medium(this.point, { key, kind, item: first + at, source, caption }),
    )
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
    const tag = this.tags.at(this.wire.at, end)
    this.wire.at = end
    return tag
  }
}
