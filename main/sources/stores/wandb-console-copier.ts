// Copies the console output out of a `.wandb` file, which only ever grows.
import { MAX_EVENT_BYTES } from '../../formats/limits'
import { consoleOf } from '../../formats/trackers/wandb-console'
import type { FileInfo, Files } from '../../hosts/host'
import type { FileCursor } from '../../model/stream'
import type { Copier, Slice } from '../io/file-copier'
import { caughtUp, isCaughtUp } from '../io/file-cursor'

const SLICE_BYTES = 2 * 1024 ** 2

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
      const { text, used } = consoleOf(bytes, cursor.offset)
      const moved = { ...cursor, offset: cursor.offset + used }
      if (length >= left || (used === 0 && length > MAX_EVENT_BYTES))
        return { bytes: text, cursor: caughtUp(moved, info) }
      if (used > 0) return { bytes: text, cursor: moved }
    }
  }

  async holds(cursor: FileCursor, info: FileInfo): Promise<boolean> {
    return info.size >= cursor.offset
  }
}
