// Notices changes in the middle of a file, which the hashes of its two ends do not show.
import { formatBytes } from '@shared/display'
import { crc32c } from '../../formats/binary/crc32'
import type { FileInfo } from '../../hosts/host'
import type { FileCursor } from '../../model/stream'

/** So much is read again of a file that was replaced, or changed without growing. */
const MAX_COMPARED_BYTES = 16 * 1024 ** 2
/** And so much of one that shows no sign of anything but growth. */
const ROUTINELY_COMPARED_BYTES = 256 * 1024
const READ_BYTES = 1024 ** 2
const MAX_HOLES = 4
/** UTF-16 has three zero bytes in a row, and binary records have many more. */
const SHORTEST_HOLE = { text: Buffer.alloc(4), binary: Buffer.alloc(256) }

/** Records are full of lone zeros, which make a search slow. So only every 256th byte is looked at first. */
function binaryHoleAt(bytes: Buffer, from: number): number {
  const { length } = SHORTEST_HOLE.binary
  for (let probe = from + length - 1; probe < bytes.length; probe += length) {
    if (bytes[probe] !== 0) continue
    let start = probe
    let end = probe
    while (end < bytes.length && bytes[end] === 0) end++
    while (start > from && bytes[start - 1] === 0) start--
    if (end - start >= length) return start
  }
  return -1
}

const checksumOf = (bytes: Buffer, earlier: number) =>
  crc32c(new DataView(bytes.buffer, bytes.byteOffset, bytes.length), 0, bytes.length, earlier)

/** The fields of the cursor once it has passed `bytes`, of which it had `overlap` behind it already. */
export function fingerprintOfMiddle(
  cursor: FileCursor,
  bytes: Buffer,
  overlap: number,
  isBinary: boolean,
): Pick<FileCursor, 'checksum' | 'holes'> {
  const start = cursor.offset - overlap
  const holeAt = (from: number) =>
    isBinary ? binaryHoleAt(bytes, from) : bytes.indexOf(SHORTEST_HOLE.text, from)
  const holes = [...cursor.holes]
  let end = 0
  for (let at = holeAt(0); at >= 0; at = holeAt(end)) {
    for (end = at; bytes[end] === 0;) end++
    const last = holes.at(-1)
    if (!last || start + at > last[1]) holes.push([start + at, start + end])
    else holes[holes.length - 1] = [last[0], Math.max(last[1], start + end)]
  }
  const earlier = cursor.offset === 0 ? 0 : cursor.checksum
  // Nobody edits the records of a binary file, and comparing them would slow every import.
  const limit = isBinary ? ROUTINELY_COMPARED_BYTES : MAX_COMPARED_BYTES
  const isKept = earlier !== null && start + bytes.length <= limit
  return {
    checksum: isKept ? checksumOf(bytes.subarray(overlap), earlier) : null,
    holes: holes.slice(-MAX_HOLES),
  }
}

/** `isDoubtful` says that the file may have been written anew in place, and have grown as well. */
export async function hasChangedInside(
  { offset, checksum, holes, inode, size, modifiedAt }: FileCursor,
  info: FileInfo,
  read: (from: number, length: number) => Promise<Buffer>,
  isDoubtful: boolean,
): Promise<boolean> {
  for (const at of holes.flatMap(([from, to]) => [from, to - 1]))
    if ((await read(at, 1))[0]) return true

  const looksRewritten = modifiedAt !== null && (info.inode !== inode || info.size <= size)
  const isWorthReading = looksRewritten || (isDoubtful && offset <= ROUTINELY_COMPARED_BYTES)
  if (checksum === null || !isWorthReading) return false
  let now = 0
  for (let at = 0; at < offset; at += READ_BYTES)
    now = checksumOf(await read(at, Math.min(READ_BYTES, offset - at)), now)
  return now !== checksum
}

/** Zeros at the very start are no loss: a writer leaves them when its file is emptied under it. */
export function aboutHoles({ holes }: FileCursor): string | null {
  const bytes = holes.reduce((sum, [from, to]) => sum + (from > 0 ? to - from : 0), 0)
  if (bytes === 0) return null
  const amount = `${holes.length < MAX_HOLES ? '' : 'at least '}${formatBytes(bytes)}`
  return `It has ${amount} of zero bytes in place of text. They are read if they are filled in.`
}
