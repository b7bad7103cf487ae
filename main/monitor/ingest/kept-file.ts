// A log's file as the catalog keeps it. A file that starts over is compared with this, since `cp`,
// `scp` and editors write the same text again, and that must not count twice.
import type { Catalog } from '../../catalog/catalog'
import { FIRST, LAST } from '../../model/outline'
import { OFFSET } from '../../model/points'
import type { Span, Stream } from '../../model/stream'

/** No preamble is longer than this. */
const MAX_PREAMBLE_BYTES = 2 * 1024 ** 2
/** A line is followed back to its start this far at most. */
const MAX_LINE_LOOKBACK = 64 * 1024
const LF = 0x0a
const CR = 0x0d

/** Offsets here count the file's text, whose pieces may lie apart in the stream. */
export class KeptFile {
  private readonly spans: Span[]
  readonly length: number

  constructor(
    private readonly catalog: Catalog,
    private readonly stream: Stream,
  ) {
    const { earlier, from } = stream.file.kept
    this.spans = [...earlier, [from, stream.length]]
    this.length = this.spans.reduce((sum, [start, end]) => sum + end - start, 0)
  }

  /** How many of the bytes, from their start, the file already held at `offset`. */
  repeatedBy(bytes: Buffer, offset: number): number {
    const kept = this.bytes(offset, offset + bytes.length)
    if (kept.equals(bytes.subarray(0, kept.length))) return kept.length
    return kept.findIndex((byte, at) => byte !== bytes[at])
  }

  /**
   * If the bytes, which the file now has at `offset`, differ only where it had zeros: where in the
   * stream they belong. Otherwise null.
   */
  holeFilledBy(bytes: Buffer, offset: number): number | null {
    const kept = this.bytes(offset, offset + bytes.length)
    const [span, ...others] = this.spansOf(offset, this.length)
    const fits = kept.every((byte, at) => byte === 0 || byte === bytes[at])
    const isSameFile = fits && (offset > 0 || kept.some(Boolean))
    return isSameFile && others.length === 0 && span![0] >= this.stream.file.kept.from
      ? span![0]
      : null
  }

  /**
   * Where to take up a file that first differs at `offset`. One that shares points with its earlier
   * version was cut back and goes on from that line. One that shares only a preamble is all new.
   */
  partingAt(offset: number): number {
    const lookFrom = Math.max(0, offset - MAX_LINE_LOOKBACK)
    const before = this.bytes(lookFrom, offset)
    const lineStart = lookFrom + Math.max(before.lastIndexOf(LF), before.lastIndexOf(CR)) + 1
    return lineStart > MAX_PREAMBLE_BYTES || this.hasPointsBefore(lineStart) ? lineStart : 0
  }

  bytes(from: number, to: number): Buffer {
    const { catalog, stream } = this
    return Buffer.concat(
      this.spansOf(from, to).map(([start, end]) => catalog.logs.bytes(stream.id, start, end)),
    )
  }

  /** Where in the stream the file's text from `from` up to `to` lies. */
  spansOf(from: number, to: number): Span[] {
    const found: Span[] = []
    let position = 0
    for (const [start, end] of this.spans) {
      const first = start + Math.max(0, from - position)
      const last = Math.min(end, start + to - position)
      if (first < last) found.push([first, last])
      position += end - start
    }
    return found
  }

  private hasPointsBefore(offset: number): boolean {
    const spans = this.spansOf(0, offset)
    return this.catalog.series
      .ofStream(this.stream.id)
      .some(({ outline }) =>
        spans.some(
          ([start, end]) => outline[FIRST + OFFSET]! < end && outline[LAST + OFFSET]! >= start,
        ),
      )
  }
}
