// Reads a zip that is in memory. Files are inflated off this thread, which goes on answering.
import { fromBufferPromise } from 'yauzl'

export interface ZipEntry {
  /** As the zip has it, so it may lead anywhere. */
  name: string
  /** Unpacked. A file that turns out to have another size is an error. */
  size: number
  /** An error that `onPiece` throws ends the unpacking. */
  unpack(onPiece?: (piece: Buffer) => void): Promise<Buffer>
}

export interface UnpackOptions {
  signal?: AbortSignal
  /** Called with the share of the work that is done, from 0 to 1. */
  onUnpacking?(share: number): void
}

export async function entriesOf(packed: Buffer): Promise<ZipEntry[]> {
  // Decoding would refuse the whole zip for one name that leads out of it.
  const zip = await fromBufferPromise(packed, { decodeStrings: false })
  const entries: ZipEntry[] = []
  for await (const entry of zip.eachEntry()) {
    entries.push({
      name: entry.fileNameRaw.toString(),
      size: entry.uncompressedSize,
      async unpack(onPiece) {
        const bytes = Buffer.allocUnsafe(entry.uncompressedSize)
        let length = 0
        for await (const piece of await zip.openReadStreamPromise(entry)) {
          length += piece.copy(bytes, length)
          onPiece?.(piece)
        }
        return bytes
      },
    })
  }
  return entries
}

export const totalSize = (entries: ZipEntry[]): number =>
  entries.reduce((total, { size }) => total + size, 0)

/** Gives the files by their names. */
export async function unpackAll(
  entries: ZipEntry[],
  { signal, onUnpacking }: UnpackOptions,
  onPiece?: (name: string, piece: Buffer) => void,
): Promise<Map<string, Buffer>> {
  const total = totalSize(entries)
  const files = new Map<string, Buffer>()
  let done = 0
  for (const { name, unpack } of entries) {
    const take = (piece: Buffer) => {
      onPiece?.(name, piece)
      done += piece.length
      onUnpacking?.(done / total)
      signal?.throwIfAborted()
    }
    files.set(name, await unpack(take))
  }
  return files
}
