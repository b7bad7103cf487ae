// CRC-32 and CRC-32C, eight bytes at a time. Node has only the first, and only for a whole buffer.

function tableOf(polynomial: number): Int32Array {
  const table = new Int32Array(8 * 256)
  for (let byte = 0; byte < 256; byte++) {
    let crc = byte
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? polynomial : 0)
    table[byte] = crc
  }
  for (let at = 256; at < table.length; at++)
    table[at] = (table[at - 256]! >>> 8) ^ table[table[at - 256]! & 0xff]!
  return table
}

const CASTAGNOLI = tableOf(0x82f63b78)
const ZLIB = tableOf(0xedb88320)

/** `earlier` is the checksum of the bytes before these. Signed, which V8 keeps unboxed. */
function checksum(
  table: Int32Array,
  view: DataView,
  start: number,
  end: number,
  earlier: number,
): number {
  let crc = ~earlier
  let at = start
  for (; at + 8 <= end; at += 8) {
    const low = crc ^ view.getInt32(at, true)
    const high = view.getInt32(at + 4, true)
    crc =
      table[1792 + (low & 0xff)]! ^
      table[1536 + ((low >>> 8) & 0xff)]! ^
      table[1280 + ((low >>> 16) & 0xff)]! ^
      table[1024 + (low >>> 24)]! ^
      table[768 + (high & 0xff)]! ^
      table[512 + ((high >>> 8) & 0xff)]! ^
      table[256 + ((high >>> 16) & 0xff)]! ^
      table[high >>> 24]!
  }
  if (at + 4 <= end) {
    const word = crc ^ view.getInt32(at, true)
    crc =
      table[768 + (word & 0xff)]! ^
      table[512 + ((word >>> 8) & 0xff)]! ^
      table[256 + ((word >>> 16) & 0xff)]! ^
      table[word >>> 24]!
    at += 4
  }
  for (; at < end; at++) crc = (crc >>> 8) ^ table[(crc ^ view.getUint8(at)) & 0xff]!
  return ~crc
}

export const crc32c = (view: DataView, start: number, end: number, earlier: number): number =>
  checksum(CASTAGNOLI, view, start, end, earlier)

export const crc32 = (view: DataView, start: number, end: number, earlier: number): number =>
  checksum(ZLIB, view, start, end, earlier)

/** The checksum as TFRecord stores it: rotated, with a constant added. */
export function maskedCrc(view: DataView, start: number, end: number): number {
  const crc = crc32c(view, start, end, 0)
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) | 0
}
