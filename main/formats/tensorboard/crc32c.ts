// CRC-32C, eight bytes at a time. Node has only zlib's CRC-32, whose polynomial is another.

const TABLE = new Int32Array(8 * 256)
for (let byte = 0; byte < 256; byte++) {
  let crc = byte
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0)
  TABLE[byte] = crc
}
for (let at = 256; at < TABLE.length; at++) {
  TABLE[at] = (TABLE[at - 256]! >>> 8) ^ TABLE[TABLE[at - 256]! & 0xff]!
}

/** `earlier` is the checksum of the bytes before these. Signed, which V8 keeps unboxed. */
export function crc32c(view: DataView, start: number, end: number, earlier: number): number {
  let crc = ~earlier
  let at = start
  for (; at + 8 <= end; at += 8) {
    const low = crc ^ view.getInt32(at, true)
    const high = view.getInt32(at + 4, true)
    crc =
      TABLE[1792 + (low & 0xff)]! ^
      TABLE[1536 + ((low >>> 8) & 0xff)]! ^
      TABLE[1280 + ((low >>> 16) & 0xff)]! ^
      TABLE[1024 + (low >>> 24)]! ^
      TABLE[768 + (high & 0xff)]! ^
      TABLE[512 + ((high >>> 8) & 0xff)]! ^
      TABLE[256 + ((high >>> 16) & 0xff)]! ^
      TABLE[high >>> 24]!
  }
  if (at + 4 <= end) {
    const word = crc ^ view.getInt32(at, true)
    crc =
      TABLE[768 + (word & 0xff)]! ^
      TABLE[512 + ((word >>> 8) & 0xff)]! ^
      TABLE[256 + ((word >>> 16) & 0xff)]! ^
      TABLE[word >>> 24]!
    at += 4
  }
  for (; at < end; at++) crc = (crc >>> 8) ^ TABLE[(crc ^ view.getUint8(at)) & 0xff]!
  return ~crc
}

/** The checksum as TFRecord stores it: rotated, with a constant added. */
export function maskedCrc(view: DataView, start: number, end: number): number {
  const crc = crc32c(view, start, end, 0)
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) | 0
}
