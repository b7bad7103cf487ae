import { finished } from 'node:stream/promises'
import { createGunzip } from 'node:zlib'
import { formatBytes } from '@shared/display'
import { codeOf } from '@shared/errors'
import { MAX_PACKING_RATIO, MAX_UNPACKED_BYTES } from '../../formats/limits'
import type { Files } from '../../hosts/host'

const PACKED_SLICE = 256 * 1024
/** A byte unpacks to about a thousand at most, so this bounds the memory that one write takes. */
const PACKED_WRITE = 32 * 1024
/** Below this, no ratio is suspect. */
const SMALL_OUTPUT = 64 * 1024 ** 2

export const isDamagedGzip = (error: unknown): boolean => codeOf(error)?.startsWith('Z_') ?? false

/** Unpacks a gzipped file from its start, since gzip cannot be entered in the middle. */
export class GzipReader {
  packedPosition = 0
  /** The file has turned out to end before its packed data does. */
  isCutShort = false
  private pieces: AsyncIterator<Buffer>
  /** What has been unpacked from the start of the last read on. */
  private held = { from: 0, bytes: Buffer.alloc(0) }

  constructor(
    private readonly host: Files,
    private readonly path: string,
    private readonly size: number,
  ) {
    this.pieces = this.unpack()
  }

  /** Fewer bytes than asked for mean that the file ends there. Going back unpacks it anew. */
  async read(from: number, length: number): Promise<Buffer> {
    if (from < this.held.from) {
      this.pieces = this.unpack()
      this.held = { from: 0, bytes: Buffer.alloc(0) }
    }
    const taken: Buffer[] = [this.held.bytes.subarray(from - this.held.from)]
    let position = this.held.from + this.held.bytes.length
    while (position < from + length) {
      const { value: piece, done } = await this.pieces.next()
      if (done) break
      if (position + piece.length > from) taken.push(piece.subarray(Math.max(0, from - position)))
      position += piece.length
      this.checkSize(position)
    }
    this.held = { from: Math.min(from, position), bytes: Buffer.concat(taken) }
    return this.held.bytes.subarray(0, length)
  }

  private checkSize(unpacked: number): void {
    const plausible = Math.max(SMALL_OUTPUT, this.size * MAX_PACKING_RATIO)
    if (unpacked <= Math.min(MAX_UNPACKED_BYTES, plausible)) return
    throw new Error(
      `it unpacks to more than ${MAX_PACKING_RATIO} times its size, or to more than ${formatBytes(MAX_UNPACKED_BYTES)}`,
    )
  }

  /** The stream is fed by hand, because a pipeline drops its last output when the input is cut short. */
  private async *unpack(): AsyncGenerator<Buffer> {
    const output: Buffer[] = []
    const gunzip = createGunzip({ chunkSize: 256 * 1024 })
    gunzip.on('data', (piece: Buffer) => output.push(piece))
    const outcome = finished(gunzip).catch((error: unknown) => error)

    for await (const bytes of this.packed()) {
      await Promise.race([new Promise((resolve) => gunzip.write(bytes, resolve)), outcome])
      yield* output.splice(0)
      if (gunzip.destroyed || gunzip.readableEnded) break
    }
    gunzip.end()
    const error = await outcome
    yield* output.splice(0)
    this.isCutShort = codeOf(error) === 'Z_BUF_ERROR'
    if (error && !this.isCutShort) throw error
  }

  private async *packed(): AsyncGenerator<Buffer> {
    this.packedPosition = 0
    while (this.packedPosition < this.size) {
      const length = Math.min(PACKED_SLICE, this.size - this.packedPosition)
      const bytes = await this.host.read(this.path, this.packedPosition, length)
      if (bytes.length === 0) return
      this.packedPosition += bytes.length
      for (let at = 0; at < bytes.length; at += PACKED_WRITE)
        yield bytes.subarray(at, at + PACKED_WRITE)
    }
  }
}
