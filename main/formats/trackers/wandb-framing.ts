// A `.wandb` file is blocks of chunks, as LevelDB's log is. A chunk has a checksum, a length and a
// type, and never crosses a block's end. A record is one chunk, or a first, any middles and a last.
import { crc32 } from '../binary/crc32'
import { MalformedMessage, type Wire } from '../binary/wire'
import { MAX_EVENT_BYTES } from '../limits'

export const WANDB_MAGIC = Buffer.from(':W&B\xe1\xbe', 'latin1')
const FILE_HEADER_BYTES = 7
const BLOCK_BYTES = 32_768
const CHUNK_HEADER_BYTES = 7
const [FULL, FIRST, MIDDLE, LAST] = [1, 2, 3, 4]

export interface Frames {
  /** The bytes that are dealt with. It may point past the end, into a block that is skipped. */
  used: number
  damaged: number
}

/** The two kinds of record that make up most of a file. */
export const [HISTORY, SUMMARY] = [2, 3]

/**
 * The field that says what a record is, with the wire at its contents. It comes after the record's
 * number. 0 if the record makes no sense.
 */
export function kindOfRecord(wire: Wire, start: number, end: number): number {
  wire.at = start
  wire.limit = end
  try {
    const first = wire.nextField(end)
    if (first !== 1) return first
    wire.skip()
    return wire.nextField(end)
  } catch (error) {
    if (error instanceof MalformedMessage) return 0
    throw error
  }
}

/**
 * Visits each whole record. `position` is where in the file the bytes begin. A record whose rest has
 * not come is left for later, and damage costs the rest of its block. Most of a file is of no use
 * to any one reader, so a record that `isUseless` is passed over without its checksum.
 */
export function forEachRecord(
  bytes: Buffer,
  position: number,
  isUseless: (start: number, end: number) => boolean,
  visit: (record: Buffer, start: number, end: number, at: number) => void,
): Frames {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  let at = Math.max(0, FILE_HEADER_BYTES - position)
  let damaged = 0
  let open: { at: number; pieces: Buffer[] } | null = null
  while (at + CHUNK_HEADER_BYTES <= bytes.length) {
    const room = BLOCK_BYTES - ((position + at) % BLOCK_BYTES)
    if (room < CHUNK_HEADER_BYTES) {
      at += room
      continue
    }
    const start = at + CHUNK_HEADER_BYTES
    const end = start + view.getUint16(at + 4, true)
    const type = bytes[at + 6]!
    if (end <= at + room && end > bytes.length) break
    if (type === FULL && !open && end <= at + room && isUseless(start, end)) {
      at = end
      continue
    }
    if (end > at + room || crc32(view, start - 1, end, 0) !== view.getInt32(at, true)) {
      damaged++
      open = null
      at += room
      continue
    }
    if (open && (type === FULL || type === FIRST || end - open.at > MAX_EVENT_BYTES)) {
      damaged++
      open = null
    }
    if (type === FULL) visit(bytes, start, end, at)
    else if (type === FIRST) open = { at, pieces: [bytes.subarray(start, end)] }
    else if (type === MIDDLE) open?.pieces.push(bytes.subarray(start, end))
    else if (type === LAST && open) {
      const record = Buffer.concat([...open.pieces, bytes.subarray(start, end)])
      visit(record, 0, record.length, open.at)
      open = null
    }
    at = end
  }
  return { used: open?.at ?? at, damaged }
}
