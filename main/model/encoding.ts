// Formats read UTF-8. PowerShell's `>` writes UTF-16, and some editors add a byte order mark.
import type { FileCursor } from './stream'

export type Encoding = NonNullable<FileCursor['encoding']>

const MARKS: [Encoding, Buffer][] = [
  ['utf8', Buffer.of(0xef, 0xbb, 0xbf)],
  ['utf16le', Buffer.of(0xff, 0xfe)],
  ['utf16be', Buffer.of(0xfe, 0xff)],
]

/** Null while the file is too short to tell. */
export function sniffEncoding(head: Buffer): { encoding: Encoding; markLength: number } | null {
  for (const [encoding, mark] of MARKS) {
    if (head.subarray(0, mark.length).equals(mark)) return { encoding, markLength: mark.length }
    if (head.equals(mark.subarray(0, head.length))) return null
  }
  const isZeroEveryOther = (start: number) =>
    head.length >= 8 &&
    [0, 2, 4, 6].every((at) => head[at + start] === 0 && head[at + 1 - start] !== 0)
  return {
    encoding: isZeroEveryOther(1) ? 'utf16le' : isZeroEveryOther(0) ? 'utf16be' : 'utf8',
    markLength: 0,
  }
}

/** `used` leaves out a last character that is not all there yet. */
export function toUtf8(bytes: Buffer, encoding: Encoding): { text: Buffer; used: number } {
  if (encoding === 'utf8') return { text: bytes, used: bytes.length }
  const units = Buffer.from(bytes.subarray(0, bytes.length & ~1))
  if (encoding === 'utf16be') units.swap16()
  const endsInHalf = units.length > 0 && (units[units.length - 1]! & 0xfc) === 0xd8
  const used = units.length - (endsInHalf ? 2 : 0)
  return { text: Buffer.from(units.toString('utf16le', 0, used)), used }
}

export function decodeWhole(bytes: Buffer): Buffer {
  const { encoding, markLength } = sniffEncoding(bytes) ?? { encoding: 'utf8', markLength: 0 }
  return toUtf8(bytes.subarray(markLength), encoding).text
}
