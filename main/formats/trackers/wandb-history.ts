// The rows of `wandb.log`, and the summary that repeats them.
import { readDecimal } from '../binary/decimal'
import { MalformedMessage, type Wire } from '../binary/wire'
import type { Recorder } from '../placement/recorder'
import { TaggedScalars, type ScalarTag } from '../placement/tagged-scalars'
import { forEachLeaf, isObject, parseJson } from '../structured/json'
import { LoggedMedia, numberOf, type MediaState } from './logged-media'
import { nameOfMetric, type Spellings } from './metric-names'
import { WandbAxes, type AxesState, type Axis } from './wandb-axes'
import { ItemKeys, MAX_KEYS, NESTED_KEY_TAG } from './wandb-keys'

export interface HistoryState extends AxesState {
  media: MediaState
  spellings: Spellings
}

interface Key {
  path: string[]
  tag: ScalarTag
  use: 'metric' | 'axis' | 'row' | 'time' | 'nothing'
  /** The one that it is, or else the one that it is plotted against. */
  axis: Axis | undefined
}

const ITEM_TAG = 0x0a
const VALUE = 16
const OWN_USES = new Map<string, Key['use']>([
  ['_step', 'row'],
  ['_timestamp', 'time'],
])

/** Digits, a minus, `NaN` and `Infinity` start so; `null` does not. */
const startsNumber = (byte: number) =>
  (byte >= 0x30 && byte <= 0x39) || byte === 0x2d || byte === 0x4e || byte === 0x49

function setAt(tree: Record<string, unknown>, [name, ...rest]: string[], value: unknown): void {
  if (rest.length === 0) tree[name!] = value
  else
    setAt(
      isObject(tree[name!]) ? (tree[name!] as typeof tree) : (tree[name!] = Object.create(null)),
      rest,
      value,
    )
}

export class HistoryReader {
  private readonly scalars: TaggedScalars
  private readonly media: LoggedMedia
  private readonly axes: WandbAxes
  private readonly byBytes = new ItemKeys((path) => this.keyOf(path))
  private readonly byName = new Map<string, Key>()
  /** Of the row that is being read. */
  private readonly keys: Key[] = []
  private readonly values: unknown[] = []

  constructor(
    private readonly state: HistoryState,
    private readonly recorder: Recorder,
  ) {
    this.scalars = new TaggedScalars(recorder)
    this.media = new LoggedMedia(recorder, 'files', state.media)
    this.axes = new WandbAxes(state)
  }

  declare(pattern: string, axis: string): void {
    this.axes.declare(pattern.trim(), axis.trim())
    this.byBytes.clear()
    this.byName.clear()
  }

  row(wire: Wire, offset: number): void {
    const { keys, values } = this
    const { point } = this.scalars
    const end = wire.enter()
    let count = 0
    let row = 0
    let hasObjects = false
    for (let field = wire.nextField(end); field !== 0; field = wire.nextField(end)) {
      if (field === 1) this.readItem(wire, count++)
      else wire.skip()
    }
    point.time = NaN
    point.offset = offset
    for (let at = 0; at < count; at++) {
      const { use, axis, path } = keys[at]!
      const value = values[at]
      if (typeof value !== 'number') hasObjects ||= path.length > 1 || isObject(value)
      else if (use === 'row') row = value
      else if (use === 'time') point.time = Math.round(value * 1000)
      else if (use === 'axis' && Number.isFinite(value)) this.axes.note(axis!, value)
    }
    this.recorder.noteTime(point.time)
    if (hasObjects) return this.walk(this.treeOf(count), [], row)
    for (let at = 0; at < count; at++) this.add(keys[at]!, values[at], row)
  }

  /** Newer versions repeat each row as a summary. Its keys are nested, and the script's own are not. */
  repeatsRow(wire: Wire): boolean {
    try {
      const end = wire.enter()
      if (wire.bytes[wire.at] !== ITEM_TAG || wire.nextField(end) === 0) return false
      const itemEnd = wire.enter()
      if (wire.bytes[wire.at] !== NESTED_KEY_TAG) return false
      const key = this.byBytes.peek(wire, itemEnd)
      return key !== undefined && (key.use !== 'metric' || key.tag.track !== null)
    } catch (error) {
      if (error instanceof MalformedMessage) return false
      throw error
    }
  }

  /** What the script put there itself is a result. The rest repeats the history. */
  summary(wire: Wire): void {
    const { recorder, keys } = this
    const end = wire.enter()
    let count = 0
    for (let field = wire.nextField(end); field !== 0; field = wire.nextField(end)) {
      if (field !== 1) wire.skip()
      else {
        this.readItem(wire, count)
        const { use, path, tag } = keys[count]!
        if (use === 'row' || use === 'time') return void (wire.at = end)
        if (use === 'metric' && !tag.track && !recorder.find(path[0]!, null)) count++
      }
    }
    const record = (path: string[], value: unknown) => {
      const name = path.join('.').trim()
      if (typeof value === 'number' && !recorder.find(name, null)) recorder.result(name, value)
    }
    for (const [name, value] of Object.entries(this.treeOf(count))) {
      if (!isObject(value)) record([name], value)
      else if (!('_type' in value)) forEachLeaf(value, record, [name])
    }
  }

  private readItem(wire: Wire, at: number): void {
    const end = wire.enter()
    const key = (this.keys[at] = this.byBytes.read(wire, end))
    let value: unknown
    if (key.use === 'nothing') wire.at = end
    for (let field = wire.nextField(end); field !== 0; field = wire.nextField(end)) {
      if (field === VALUE) value = readValue(wire)
      else wire.skip()
    }
    this.values[at] = value
  }

  private keyOf(path: string[]): Key {
    const name = nameOfMetric(path, this.state.spellings)
    const known = this.byName.get(name)
    if (known) return known
    const own = this.axes.named(name)
    const key: Key = {
      path,
      tag: this.scalars.describe(name),
      use:
        OWN_USES.get(name) ??
        (own ? 'axis' : /^_(runtime|wandb)|^$/.test(name) ? 'nothing' : 'metric'),
      axis: own ?? this.axes.of(name),
    }
    if (this.byName.size < MAX_KEYS) this.byName.set(name, key)
    return key
  }

  /** Newer versions write an object as one item for each of its leaves. */
  private treeOf(count: number): Record<string, unknown> {
    const tree: Record<string, unknown> = Object.create(null)
    for (let at = 0; at < count; at++)
      setAt(tree, this.keys[at]!.path.slice(0, 16), this.values[at])
    return tree
  }

  private walk(tree: Record<string, unknown>, above: string[], row: number): void {
    for (const [name, value] of Object.entries(tree)) {
      const path = [...above, name]
      if (isObject(value) && !('_type' in value) && path.length < 16) this.walk(value, path, row)
      else this.add(this.keyOf(path), value, row)
    }
  }

  private add({ use, tag, axis }: Key, value: unknown, row: number): void {
    if (use === 'axis' ? axis!.kind === 'step' : use !== 'metric') return
    const { scalars } = this
    this.axes.place(scalars.point, axis, row)
    const number = numberOf(value)
    if (number === null) this.media.add(tag.name, value, scalars.point, row)
    else if (axis?.kind === 'side') scalars.addAside(tag, number)
    else scalars.add(tag, number)
  }
}

function readValue(wire: Wire): unknown {
  const { bytes } = wire
  const end = wire.enter()
  const start = wire.at
  wire.at = end
  return startsNumber(bytes[start]!)
    ? readDecimal(bytes, start, end)
    : parseJson(bytes.toString('utf8', start, end))
}
