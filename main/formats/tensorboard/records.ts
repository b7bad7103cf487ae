// The framing of an event file: a length, its checksum, a message, and the message's checksum.
import { maskedCrc } from '../binary/crc32'

export const HEADER_BYTES = 12
export const FOOTER_BYTES = 4

/** The checksum of each short length. */
const LENGTH_CHECKSUMS = Int32Array.from({ length: 256 }, (_, length) =>
  maskedCrc(new DataView(Uint8Array.of(length, 0, 0, 0, 0, 0, 0, 0).buffer), 0, 8),
)

export function hasGoodHeader(view: DataView, at: number): boolean {
  if (view.getInt32(at + 4, true) !== 0) return false
  const length = view.getUint32(at, true)
  const checksum =
    length < LENGTH_CHECKSUMS.length ? LENGTH_CHECKSUMS[length] : maskedCrc(view, at, at + 8)
  return checksum === view.getInt32(at + 8, true)
}

export const hasGoodMessage = (view: DataView, start: number, end: number): boolean =>
  maskedCrc(view, start, end) === view.getInt32(end, true)
