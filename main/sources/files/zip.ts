// Reads a zip piece by piece, so that memory does not grow with its size. Files are inflated off
// this thread, which goes on answering.
import { randomUUID } from 'node:crypto'
import { readSync } from 'node:fs'
import { open, unlink, type FileHandle } from 'node:fs/promises'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { fromRandomAccessReaderPromise, RandomAccessReader } from 'yauzl'
import { HostUnreachable, type Host } from '../../hosts/host'

const BLOCK_BYTES = 1024 ** 2

export interface ZipFile {
  host: Host
  path: string
  size: number
}

export interface ZipEntry {
  /** As the zip has it, so it may point outside any folder. */
  name: string
  /** Unpacked. A file that turns out to have another size is an error. */
  size: number
  open(): Promise<Readable>
}

export interface UnpackOptions {
  signal?: AbortSignal
  /** Called with the share of the work that is done, from 0 to 1. */
  onUnpacking?(share: number): void
}

/** Blames the zip for an error, unless the disk or the connection failed. */
export function damagedZip(error: unknown): never {
  if (error instanceof HostUnreachable || (error instanceof Error && 'syscall' in error))
    throw error
  throw new Error('it is damaged or cut short', { cause: error })
}

/** Keeps the last block, since each of a zip's small records would cost a round trip over SSH. */
class HostReader extends RandomAccessReader {
  private block: { start: number; bytes: Buffer } = { start: 0, bytes: Buffer.alloc(0) }

  constructor(private readonly file: ZipFile) {
    super()
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(this.pieces(start, end), { objectMode: false })
  }

  private async *pieces(at: number, end: number): AsyncGenerator<Buffer> {
    while (at < end) {
      if (at < this.block.start || at >= this.block.start + this.block.bytes.length)
        this.block = {
          start: at,
          bytes: await this.file.host.read(this.file.path, at, BLOCK_BYTES),
        }
      const piece = this.block.bytes.subarray(at - this.block.start, end - this.block.start)
      if (piece.length === 0) return
      at += piece.length
      yield piece
    }
  }
}

export async function entriesOf(file: ZipFile): Promise<ZipEntry[]> {
  // Decoding would refuse the whole zip for one name that points outside it.
  const options = { decodeStrings: false, autoClose: false }
  const zip = await fromRandomAccessReaderPromise(new HostReader(file), file.size, options)
  const entries: ZipEntry[] = []
  for await (const entry of zip.eachEntry()) {
    entries.push({
      name: entry.fileNameRaw.toString(),
      size: entry.uncompressedSize,
      open: () => zip.openReadStreamPromise(entry),
    })
  }
  return entries
}

export const totalSize = (entries: ZipEntry[]): number =>
  entries.reduce((total, { size }) => total + size, 0)

/** Unpacked files, end to end in one temporary file. It has no name, so a crash leaves nothing. */
export class UnpackedFiles {
  private readonly extents = new Map<string, { start: number; size: number }>()

  private constructor(private readonly file: FileHandle) {}

  /** The folder should be on a disk: the system's own for temporary files is often in memory. */
  static async create(folder: string): Promise<UnpackedFiles> {
    const path = join(folder, `.unpacking-${randomUUID()}`)
    const file = await open(path, 'wx+', 0o600)
    await unlink(path)
    return new UnpackedFiles(file)
  }

  async unpack(
    entries: ZipEntry[],
    { signal, onUnpacking }: UnpackOptions,
    onPiece?: (name: string, piece: Buffer) => void,
  ): Promise<void> {
    const total = totalSize(entries)
    let done = 0
    for (const entry of entries) {
      this.extents.set(entry.name, { start: done, size: entry.size })
      for await (const piece of await entry.open()) {
        await this.file.appendFile(piece)
        onPiece?.(entry.name, piece)
        done += piece.length
        onUnpacking?.(done / total)
        signal?.throwIfAborted()
      }
    }
  }

  sizeOf(name: string): number | undefined {
    return this.extents.get(name)?.size
  }

  /** Fewer bytes than asked for mean that the file ends there. */
  read(name: string, offset = 0, length = Infinity): Buffer {
    const { start, size } = this.extents.get(name)!
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - offset)))
    return bytes.subarray(0, readSync(this.file.fd, bytes, 0, bytes.length, start + offset))
  }

  *slices(name: string, length = BLOCK_BYTES): Generator<Buffer> {
    for (let at = 0; at < this.sizeOf(name)!; at += length) yield this.read(name, at, length)
  }

  close(): Promise<void> {
    return this.file.close()
  }
}
