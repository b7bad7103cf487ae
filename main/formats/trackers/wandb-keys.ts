// Finds what an item's key stands for by the key's bytes, since a file has millions of items.
import type { Wire } from '../binary/wire'

const [KEY, NESTED_KEY] = [1, 2]
const KEY_TAG = 0x0a
export const NESTED_KEY_TAG = 0x12
export const MAX_KEYS = 50_000

interface Entry<Key> {
  bytes: Buffer
  key: Key
  /** The one that came after it last time. Rows mostly keep their order, so it is tried first. */
  next: Entry<Key> | undefined
}

const isKeyTag = (byte: number | undefined) => byte === KEY_TAG || byte === NESTED_KEY_TAG

function hashOf(bytes: Buffer, from: number, to: number): number {
  let hash = 0
  for (let at = from; at < to; at++) hash = (Math.imul(hash, 31) + bytes[at]!) | 0
  return hash >> 1
}

function isAt(wanted: Buffer, { bytes, at: from }: Wire, end: number): boolean {
  const { length } = wanted
  if (from + length > end) return false
  for (let at = 0; at < length; at++) if (wanted[at] !== bytes[from + at]) return false
  return from + length === end || !isKeyTag(bytes[from + length])
}

/** An item has one key, or the keys that lead to it. */
function readPath(wire: Wire, end: number): string[] {
  const path: string[] = []
  for (let field = wire.nextField(end); field !== 0; field = wire.nextField(end)) {
    if (field === KEY || field === NESTED_KEY) path.push(wire.string())
  }
  return path.length > 0 ? path : ['']
}

export class ItemKeys<Key> {
  private readonly byHash = new Map<number, Entry<Key>>()
  private last: Entry<Key> | undefined

  constructor(private readonly keyOf: (path: string[]) => Key) {}

  /** Reads the key with which an item begins. `end` is the item's. */
  read(wire: Wire, end: number): Key {
    const entry = this.find(wire, end) ?? this.add(wire, end)
    if (this.last) this.last.next = entry
    this.last = entry
    wire.at += entry.bytes.length
    return entry.key
  }

  /** Undefined for a key that has not been read yet. */
  peek(wire: Wire, end: number): Key | undefined {
    return this.find(wire, end)?.key
  }

  clear(): void {
    this.byHash.clear()
    this.last = undefined
  }

  private find(wire: Wire, end: number): Entry<Key> | undefined {
    const expected = this.last?.next
    if (expected && isAt(expected.bytes, wire, end)) return expected
    const known = this.byHash.get(hashOf(wire.bytes, wire.at, endOfKey(wire, end)))
    return known && isAt(known.bytes, wire, end) ? known : undefined
  }

  private add(wire: Wire, end: number): Entry<Key> {
    const start = wire.at
    const keyEnd = endOfKey(wire, end)
    const bytes = Buffer.from(wire.bytes.subarray(start, keyEnd))
    const entry = { bytes, key: this.keyOf(readPath(wire, keyEnd)), next: undefined }
    if (this.byHash.size < MAX_KEYS) this.byHash.set(hashOf(bytes, 0, bytes.length), entry)
    wire.at = start
    return entry
  }
}

/** It leaves the wire where it is. */
function endOfKey(wire: Wire, end: number): number {
  const start = wire.at
  while (wire.at < end && isKeyTag(wire.bytes[wire.at])) {
    wire.nextField(end)
    wire.at = wire.enter()
  }
  const keyEnd = wire.at
  wire.at = start
  return keyEnd
}
