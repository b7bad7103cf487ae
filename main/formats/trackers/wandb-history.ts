// The rows of `wandb.log`, and the summary that repeats them. A file has millions of their items, so
// a key is looked up by its bytes and no object is made for a number.
import type { Wire } from '../binary/wire'
import type { Recorder } from '../placement/recorder'
import { TaggedScalars, type ScalarTag } from '../placement/tagged-scalars'
import { forEachLeaf, isObject, parseJson } from '../structured/json'
import { LoggedMedia, numberOf, type MediaState } from './logged-media'
import { nameOfMetric, type Spellings } from './metric-names'
import { WandbAxes, type AxesState, type Axis } from './wandb-axes'

export interface HistoryState extends AxesState {
  media: MediaState
  spellings: Spellings
}

interface Key {
  /** The item's fields before its value. */
  bytes: Buffer
  path: string[]
  tag: ScalarTag
  use: 'metric' | 'axis' | 'row' | 'time' | 'nothing'
  /** The one that it is, or else the one that it is plotted against. */
  axis: Axis | undefined
}

const [KEY, NESTED_KEY, VALUE] = [1, 2, 16]
const MAX_KEYS = 50_000
const OWN_USES = new Map<string, Key['use']>([
  ['_step', 'row'],
  ['_timestamp', 'time'],
])

/** Digits, a minus, `NaN` and `Infinity` start so; `null` does not. */
const startsNumber = (byte: number) =>
  (byte >= 0x30 && byte <= 0x39) || byte === 0x2d || byte === 0x4e || byte === 0x49

function hashOf(bytes: Buffer, from: number, to: number): number {
  let hash = 0
  for (let at = from; at < to; at++) hash = (Math.imul(hash, 31) + bytes[at]!) | 0
  return hash >> 1
}

function isAt(wanted: Buffer, bytes: Buffer, from: number, to: number): boolean {
  if (wanted.length !== to - from) return false
  for (let at = 0; at < wanted.length; at++) if (wanted[at] !== bytes[from + at]) return false
  return true
}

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
  private readonly byBytes = new Map<number, Key>()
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
    let [count, row, hasObjects] = [0, 0, false]
    for (let field = wire.nextField(end); field !== 0; field = wire.nextField(end)) {
      if (field === 1) this.readItem(wire, count++)
      else wire.skip()
    }
    point.time = NaN
    point.offset = offset
    for (let at = 0; at < count; at++) {
      const [{ use, axis, path }, value] = [keys[at]!, values[at]]
      if (typeof value !== 'number') hasObjects ||= path.length > 1 || isObject(value)
      else if (use === 'row') row = value
      else if (use === 'time') point.time = Math.round(value * 1000)
      else if (use === 'axis' && Number.isFinite(value)) this.axes.note(axis!, value)
    }
    this.recorder.noteTime(point.time)
    if (hasObjects) return this.walk(this.treeOf(count), [], row)
    for (let at = 0; at < count; at++) this.add(keys[at]!, values[at], row)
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
    const { bytes } = wire
    const end = wire.enter()
    const start = wire.at
    let keyEnd = start
    let value: unknown
    for (let field = wire.nextField(end); field !== 0; field = wire.nextField(end)) {
      if (field !== VALUE) {
        wire.skip()
        if (field === KEY || field === NESTED_KEY) keyEnd = wire.at
        continue
      }
      const valueEnd = wire.enter()
      value = startsNumber(bytes[wire.at]!)
        ? Number(bytes.toString('latin1', wire.at, valueEnd))
        : parseJson(bytes.toString('utf8', wire.at, valueEnd))
      wire.at = valueEnd
    }
    const hash = hashOf(bytes, start, keyEnd)
    let key = this.byBytes.get(hash)
    if (!key || !isAt(key.bytes, bytes, start, keyEnd)) {
      wire.at = start
      key = {
        ...this.keyOf(readPath(wire, keyEnd)),
        bytes: Buffer.from(bytes.subarray(start, keyEnd)),
      }
      if (this.byBytes.size < MAX_KEYS) this.byBytes.set(hash, key)
      wire.at = end
    }
    this.keys[at] = key
    this.values[at] = value
  }

  private keyOf(path: string[]): Key {
    const name = nameOfMetric(path, this.state.spellings)
    const known = this.byName.get(name)
    if (known) return known
    const own = this.axes.named(name)
    const key: Key = {
      bytes: Buffer.alloc(0),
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

/** An item has one key, or the keys that lead to it. */
function readPath(wire: Wire, end: number): string[] {
  const path: string[] = []
  for (let field = wire.nextField(end); field !== 0; field = wire.nextField(end)) {
    if (field === KEY || field === NESTED_KEY) path.push(wire.string())
    else wire.skip()
  }
  return path.length > 0 ? path : ['']
}
