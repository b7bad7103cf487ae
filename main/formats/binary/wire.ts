// Just enough of the protocol-buffer wire format. It walks the bytes in place, since an event file
// holds millions of small messages and a library's object per message would cost most of the time.

export class MalformedMessage extends Error {}

const VARINT = 0
const FIXED_64 = 1
export const LENGTH_DELIMITED = 2
const FIXED_32 = 5

export class Wire {
  readonly view: DataView
  at = 0
  /** The end of the current record. A damaged length must not lead into the bytes after it. */
  limit = 0
  /** Of the field that `nextField` last returned. */
  type = 0

  constructor(readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  }

  /** The number of the next field before `end`, or 0 after the last. */
  nextField(end: number): number {
    if (this.at > end) throw new MalformedMessage()
    if (this.at === end) return 0
    const key = this.varint()
    this.type = key & 7
    if (key < 8) throw new MalformedMessage()
    return key >>> 3
  }

  /** Exact up to 2^53. A negative 64-bit number takes ten bytes. */
  varint(): number {
    const { bytes } = this
    const first = bytes[this.advance(1)]!
    if (first < 0x80) return first
    let value = first & 0x7f
    let complement = ~first & 0x7f
    for (let scale = 128, count = 1; count < 10; scale *= 128, count++) {
      const byte = bytes[this.advance(1)]!
      if (count === 9 && byte === 1) return -complement - 1
      value += (byte & 0x7f) * scale
      complement += (~byte & 0x7f) * scale
      if (byte < 0x80) return value
    }
    throw new MalformedMessage()
  }

  double(): number {
    return this.view.getFloat64(this.advance(8), true)
  }

  float(): number {
    return this.view.getFloat32(this.advance(4), true)
  }

  /** Steps into a length-delimited field, and returns where it ends. */
  enter(): number {
    const length = this.varint()
    if (this.type !== LENGTH_DELIMITED || length < 0 || this.at + length > this.limit)
      throw new MalformedMessage()
    return this.at + length
  }

  string(): string {
    const end = this.enter()
    return this.bytes.toString('utf8', this.advance(end - this.at), end)
  }

  /** A part of the bytes that are read, not a copy. */
  buffer(): Buffer {
    const end = this.enter()
    return this.bytes.subarray(this.advance(end - this.at), end)
  }

  skip(): void {
    if (this.type === VARINT) this.varint()
    else if (this.type === FIXED_64) this.advance(8)
    else if (this.type === FIXED_32) this.advance(4)
    else this.at = this.enter()
  }

  /** Visits the fields of the message that the current field holds. Fields left unread are skipped. */
  message(visit: (field: number) => void): void {
    const end = this.enter()
    for (let field = this.nextField(end); field !== 0; field = this.nextField(end)) {
      const before = this.at
      visit(field)
      if (this.at === before) this.skip()
    }
  }

  private advance(length: number): number {
    if (this.at + length > this.limit) throw new MalformedMessage()
    return (this.at += length) - length
  }
}
