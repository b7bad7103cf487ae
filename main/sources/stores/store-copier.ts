// Lets a run of a store be followed as a file is: it has a size and a time, and gives slices.
import { createHash } from 'node:crypto'
import { isLive } from '@shared/model'
import { lineOf } from '../../formats/trackers/store-records'
import { HostUnreachable, type FileInfo } from '../../hosts/host'
import { STORE_INODES, type FileCursor } from '../../model/stream'
import type { Copier, Slice } from '../io/file-copier'
import { caughtUp, isCaughtUp, restarted } from '../io/file-cursor'
import type { RunStore, StoreLook } from './run-store'

export class StoreCopier implements Copier {
  private look: StoreLook | Error | null = null

  constructor(private readonly store: RunStore) {}

  /** A store that cannot be read seems to have news, so that `next` says why. */
  async stat(mayBeStale: boolean): Promise<FileInfo | null> {
    const look = (this.look = await this.store.look(mayBeStale).catch((error: Error) => {
      if (error instanceof HostUnreachable) throw error
      return error
    }))
    const info = { isFolder: false, createdAt: null }
    if (look instanceof Error) return { ...info, size: 0, modifiedAt: 0, inode: STORE_INODES.open }
    if (!look) return null
    const { run, size, lastLoggedAt } = look
    const hasEnded = run.state !== null && !isLive(run.state)
    const signature = createHash('sha1').update(lineOf(run)).digest('base64url')
    return {
      ...info,
      size: size + 1,
      modifiedAt: Math.max(lastLoggedAt ?? 0, run.endedAt ?? 0, run.startedAt ?? 0),
      inode: `${STORE_INODES[hasEnded ? 'closed' : 'open']} ${signature}`,
    }
  }

  async next(cursor: FileCursor, info: FileInfo | null): Promise<Slice | null> {
    const { look } = this
    if (!info || !look || isCaughtUp(cursor, info)) return null
    if (look instanceof Error) throw look
    const found = await this.store.rowsAfter(cursor.places ?? {})
    if (!found) {
      const start = { ...restarted(cursor), places: undefined }
      return { bytes: Buffer.alloc(0), cursor: start, isEdited: true }
    }
    const moved = { ...cursor, places: found.places, offset: found.taken }
    return {
      bytes: Buffer.from(lineOf(found.rows) + lineOf({ ...look.run, unreadRows: found.unread })),
      cursor: found.isLast ? caughtUp(moved, info) : moved,
    }
  }

  async holds(cursor: FileCursor): Promise<boolean> {
    return (await this.store.rowsAfter(cursor.places ?? {})) !== null
  }
}
