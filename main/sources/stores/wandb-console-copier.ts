// Copies a W&B run's console, less addresses and keys, out of its `.wandb` file or its `output.log`.
// Both only ever grow.
import { MAX_EVENT_BYTES } from '../../formats/limits'
import { withoutPersonalDetails } from '../../formats/trackers/tracker-settings'
import { consoleOf } from '../../formats/trackers/wandb-console'
import type { FileInfo, Files } from '../../hosts/host'
import type { FileCursor } from '../../model/stream'
import type { Copier, Slice } from '../io/file-copier'
import { caughtUp, isCaughtUp } from '../io/file-cursor'

const SLICE_BYTES = 2 * 1024 ** 2

/** A slice ends with a line, so that nothing to be masked is cut in two. */
function linesOf(bytes: Buffer, isLast: boolean) {
  const used = isLast
    ? bytes.length
    : Math.max(bytes.lastIndexOf('\n'), bytes.lastIndexOf('\r')) + 1
  return { text: bytes.subarray(0, used), used }
}

const masked = (text: Buffer) =>
  text.length === 0 ? text : Buffer.from(withoutPersonalDetails(text.toString('latin1')), 'latin1')

export class WandbConsoleCopier implements Copier {
  constructor(
    private readonly host: Files,
    private readonly path: string,
  ) {}

  stat(): Promise<FileInfo | null> {
    return this.host.stat(this.path)
  }

  async next(cursor: FileCursor, info: FileInfo | null): Promise<Slice | null> {
    if (!info || isCaughtUp(cursor, info)) return null
    const left = Math.max(0, info.size - cursor.offset)
    // A slice must hold at least one whole record.
    for (let length = this.host.sliceBytes ?? SLICE_BYTES; ; length *= 4) {
      const bytes =
        left > 0
          ? await this.host.read(this.path, cursor.offset, Math.min(length, left))
          : Buffer.alloc(0)
      const { text, used } = this.path.endsWith('.wandb')
        ? consoleOf(bytes, cursor.offset)
        : linesOf(bytes, length >= left)
      const moved = { ...cursor, offset: cursor.offset + used }
      if (length >= left || (used === 0 && length > MAX_EVENT_BYTES))
        return { bytes: masked(text), cursor: caughtUp(moved, info) }
      if (used > 0) return { bytes: masked(text), cursor: moved }
    }
  }

  async holds(cursor: FileCursor, info: FileInfo): Promise<boolean> {
    return info.size >= cursor.offset
  }
}
