// How a cursor stands to its file, as far as the file's size and times tell.
import type { FileInfo } from '../../hosts/host'
import type { FileCursor } from '../../model/stream'

/** A file that was last written this soon after its creation was copied, not logged to. */
const COPY_MS = 2000

export const restarted = (cursor: FileCursor): FileCursor => ({
  ...cursor,
  generation: cursor.generation + 1,
  offset: 0,
  packedOffset: null,
  isCutShort: false,
  headHash: '',
  tailHash: '',
  checksum: null,
  holes: [],
  encoding: null,
})

export const isCaughtUp = (cursor: FileCursor, info: FileInfo | null): boolean =>
  info === null ||
  (cursor.inode === info.inode &&
    cursor.modifiedAt === info.modifiedAt &&
    cursor.size === info.size)

/** Notes that everything up to `info` has been taken. */
export function caughtUp(cursor: FileCursor, info: FileInfo): FileCursor {
  const isFirstSight = cursor.modifiedAt === null
  const wasCopied = info.createdAt !== null && info.modifiedAt - info.createdAt < COPY_MS
  return {
    ...cursor,
    inode: info.inode,
    size: info.size,
    modifiedAt: info.modifiedAt,
    grows: isFirstSight ? info.size > 0 && !wasCopied : cursor.grows || info.size !== cursor.size,
    longestPauseMs: Math.max(
      cursor.longestPauseMs,
      isFirstSight ? 0 : info.modifiedAt - cursor.modifiedAt!,
    ),
  }
}
