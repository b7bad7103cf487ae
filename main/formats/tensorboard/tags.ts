// The tags of one slice of an event file, found without decoding their names again.
import { MAX_KEY_LENGTH } from '../limits'
import type { ScalarTag, TaggedScalars } from '../placement/tagged-scalars'

export const MAX_TAGS = 20_000

export interface Tag extends ScalarTag {
  /** Of the name. One that is too long to keep has none that could match. */
  bytes: number[]
  /** The tag that came after this one last time, and most likely will again. */
  next: Tag | null
  /** Where its last plain message starts, or -1, and how long that one's step is. */
  plainAt: number
  stepBytes: number
}

function isAt(wanted: number[], bytes: Buffer, start: number, end: number): boolean {
  if (wanted.length !== end - start) return false
  for (let index = 0; index < wanted.length; index++)
    if (wanted[index] !== bytes[start + index]) return false
  return true
}

export class Tags {
  last: Tag | null = null
  private readonly byName = new Map<string, Tag>()

  constructor(
    private readonly bytes: Buffer,
    private readonly scalars: TaggedScalars,
  ) {}

  /** The tag whose name lies there. It becomes the last. */
  at(start: number, end: number): Tag {
    const { bytes, byName, last } = this
    let tag = last?.next
    if (!tag || !isAt(tag.bytes, bytes, start, end)) {
      const name = bytes.toString('utf8', start, end)
      tag = byName.get(name) ?? this.describe(name, bytes.subarray(start, end))
      if (byName.size < MAX_TAGS) byName.set(name, tag)
      if (last) last.next = tag
    }
    this.last = tag
    return tag
  }

  private describe(name: string, bytes: Buffer): Tag {
    const own = bytes.length > MAX_KEY_LENGTH ? [-1] : [...bytes]
    const unseen = { bytes: own, next: null, plainAt: -1, stepBytes: 0 }
    return Object.assign(this.scalars.describe(name), unseen)
  }
}
