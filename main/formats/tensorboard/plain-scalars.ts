// Nearly every event is a time, a step and one tag's float, and the tags come in the same order at
// each step. Such a record is compared with the last of its tag, which takes half as long as parsing it.
import type { Wire } from '../binary/wire'
import type { TaggedScalars } from '../placement/tagged-scalars'
import { FOOTER_BYTES, hasGoodMessage, HEADER_BYTES } from './records'
import type { Tags } from './tags'

/** A field's number and type, as the one byte that they take. */
const TIME_KEY = 0x09
const STEP_KEY = 0x10
const SUMMARY_KEY = 0x2a
const FIRST_KEY = 0x0a
const FLOAT_KEY = 0x15

/** Places in the message. */
const TIME_AT = 1
const STEP_AT = 10
const FLOAT_BYTES = 4
/** So many bytes of a step are exact as a double. */
const MOST_STEP_BYTES = 7

/** Of four bytes or more. */
function areEqual(view: DataView, start: number, end: number, other: number): boolean {
  const distance = other - start
  let difference = view.getInt32(end - 4, true) ^ view.getInt32(end - 4 + distance, true)
  for (let at = start; at < end - 4; at += 4)
    difference |= view.getInt32(at, true) ^ view.getInt32(at + distance, true)
  return difference === 0
}

/** -1 unless the bytes are one whole varint. */
function stepIn(view: DataView, start: number, end: number): number {
  let step = view.getUint8(end - 1)
  if (step >= 0x80) return -1
  for (let at = end - 2; at >= start; at--) {
    const byte = view.getUint8(at)
    if (byte < 0x80) return -1
    step = step * 0x80 + (byte - 0x80)
  }
  return step
}

export class PlainScalars {
  constructor(
    private readonly wire: Wire,
    private readonly tags: Tags,
    private readonly scalars: TaggedScalars,
  ) {}

  /** Returns whether the message was a plain one. */
  parse(start: number, end: number): boolean {
    const { wire, scalars } = this
    const { bytes, view } = wire
    if (bytes[start] !== TIME_KEY || bytes[start + STEP_AT - 1] !== STEP_KEY || end - start > 0x7f)
      return false
    wire.at = start + STEP_AT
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
    scalars.point.step = step
    scalars.point.time = Math.round(view.getFloat64(start + TIME_AT, true) * 1000)
    scalars.noteTime()
    const tag = this.tags.at(at + 6, end - 5)
    const stepBytes = at - start - STEP_AT
    tag.plainAt = stepBytes <= MOST_STEP_BYTES ? start : -1
    tag.stepBytes = stepBytes
    scalars.add(tag, view.getFloat32(end - FLOAT_BYTES, true))
    return true
  }

  /**
   * Reads whole records for as long as each is the next value of the tag that is expected. Returns the
   * start of the first that is not. `offset` is the place of the bytes in their stream.
   */
  readExpected(from: number, offset: number): number {
    const { tags, scalars } = this
    const { view } = this.wire
    const { point } = scalars
    const size = view.byteLength
    let at = from
    for (let tag = tags.last?.next; tag && tag.plainAt >= 0; tag = tag.next) {
      const { plainAt } = tag
      const start = at + HEADER_BYTES
      const end = start + view.getInt32(plainAt - HEADER_BYTES, true)
      const summary = start + STEP_AT + tag.stepBytes
      const isAlike =
        end + FOOTER_BYTES <= size &&
        areEqual(view, at, start + TIME_AT, plainAt - HEADER_BYTES) &&
        view.getUint8(start + STEP_AT - 1) === STEP_KEY &&
        areEqual(view, summary, end - FLOAT_BYTES, plainAt + summary - start)
      const step = isAlike ? stepIn(view, start + STEP_AT, summary) : -1
      if (step < 0 || !hasGoodMessage(view, start, end)) break
      point.step = step
      point.time = Math.round(view.getFloat64(start + TIME_AT, true) * 1000)
      point.value = view.getFloat32(end - FLOAT_BYTES, true)
      point.offset = offset + at
      if (!scalars.continueCurve(tag)) break
      tags.last = tag
      at = end + FOOTER_BYTES
    }
    return at
  }
}
