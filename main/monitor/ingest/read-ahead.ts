// Has the next slice of a file copied and decoded while the last is being stored. Nothing that it does
// ahead has any effect: it is used only if the stream has by then come to the very cursor that it began at.
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { FileInfo } from '../../hosts/host'
import type { FileCursor, SavedReader, Stream } from '../../model/stream'
import type { Copier, Slice } from '../../sources/io/file-copier'
import { isCaughtUp } from '../../sources/io/file-cursor'
import type { Decoded, Decoders } from './decoders'
import type { DecodingJob } from './decoding'

export interface ReaderInput {
  saved(): SavedReader
  context(): DecodingJob['context']
}

interface Started {
  from: FileCursor
  info: FileInfo
  slice: Promise<Slice | null>
  /** Null for a slice that is left to the stream's own reader. */
  job: Promise<{ decoded: Promise<Decoded | null> } | null>
}

/** Bytes that simply go on from those before them. */
const isPlain = (slice: Slice | null, from: FileCursor): slice is Slice =>
  slice !== null && !slice.isEdited && slice.cursor.generation === from.generation

export class ReadAhead {
  private ahead: Started | null = null

  constructor(
    private readonly decoders: Decoders,
    private readonly copier: Copier,
    private readonly input: ReaderInput,
  ) {}

  /** Whether the stream's next bytes need nothing from the catalog but its reader's state. */
  static suits({ file, rewrites }: Stream): boolean {
    return rewrites.length === 0 && !file.repeating && file.packedOffset == null && !file.places
  }

  async next(stream: Stream, info: FileInfo): Promise<[Slice | null, Decoded | null]> {
    const { file, format, readTo } = stream
    const isAhead = this.ahead?.from === file && this.ahead.info === info
    const current = isAhead ? this.ahead! : this.start(file, info, format, readTo, this.input.saved)
    this.ahead = null
    const [slice, job] = await Promise.all([current.slice, current.job])
    if (!slice || !job) return [slice, null]
    if (!isCaughtUp(slice.cursor, info) && slice.cursor.packedOffset == null) {
      const saved = async () => (await job.decoded)?.result.saved
      this.ahead = this.start(slice.cursor, info, format, readTo + slice.bytes.length, saved)
    }
    const decoded = await job.decoded
    // The next slice must be on its way before this one's commit takes the thread.
    await nextTurn()
    return [slice, decoded]
  }

  private start(
    from: FileCursor,
    info: FileInfo,
    format: string,
    offset: number,
    savedReader: () => SavedReader | Promise<SavedReader | undefined>,
  ): Started {
    const slice = this.copier.next(from, info)
    const job = slice.then(async (own) => {
      if (!isPlain(own, from)) return null
      if (!this.decoders.takes(own.bytes.length, info.size - own.cursor.offset)) return null
      const saved = await savedReader()
      if (!saved) return null
      const context = this.input.context()
      const decoding = this.decoders.decode({ format, saved, offset, context }, own.bytes)
      return { decoded: decoding.catch(() => null) }
    })
    // Whoever takes the slice learns of its failure.
    job.catch(() => {})
    return { from, info, slice, job }
  }
}
