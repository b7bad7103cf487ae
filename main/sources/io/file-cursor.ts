// How a cursor stands to its file, as far as the file's size and times tell.
import type { FileInfo } from '../../hosts/host'
import { SECTION_INODES, STORE_INODES, type FileCursor } from '../../model/stream'

/** A file that was last written this soon after its creation was copied, not logged to. */
const COPY_MS = 2000
const LONGEST_SILENCE_MS = 24 * 3_600_000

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

/** Like `isCaughtUp`, for a look at the file itself, of which the cursor may count only a section. */
export function mayHaveNews(cursor: FileCursor, info: FileInfo | null): boolean {
  if (!info || cursor.inode === SECTION_INODES.closed) return false
  // A store's own time says nothing about one of its runs.
  if (cursor.inode?.startsWith(STORE_INODES.closed)) return false
  if (cursor.inode?.startsWith(STORE_INODES.open))
    return Date.now() - cursor.modifiedAt! < LONGEST_SILENCE_MS
  return cursor.inode === SECTION_INODES.open
    ? cursor.modifiedAt !== info.modifiedAt
    : !isCaughtUp(cursor, info)
}

export const wasCopied = ({ createdAt, modifiedAt }: FileInfo): boolean =>
  createdAt !== null && modifiedAt - createdAt < COPY_MS

/** Notes that everything up to `info` has been taken. */
export function caughtUp(cursor: FileCursor, info: FileInfo): FileCursor {
  const isFirstSight = cursor.modifiedAt === null
  return {
    ...cursor,
    inode: info.inode,
    size: info.size,
    modifiedAt: info.modifiedAt,
    grows: isFirstSight
      ? info.size > 0 && !wasCopied(info)
      : cursor.grows || info.size !== cursor.size,
    longestPauseMs: Math.max(
      cursor.longestPauseMs,
      isFirstSight ? 0 : info.modifiedAt - cursor.modifiedAt!,
    ),
  }
}
