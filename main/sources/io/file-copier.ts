// Takes a file's new bytes, each exactly once, whatever happens to the file: it is recognised by
// its content at the start and just before the cursor, since names and inodes are both reused.
import { createHash } from 'node:crypto'
import { formatBytes } from '@shared/display'
import type { Format } from '../../formats/format'
import { MAX_DOCUMENT_BYTES } from '../../formats/limits'
import type { FileInfo, Files } from '../../hosts/host'
import { decodeWhole, sniffEncoding, toUtf8 } from '../../model/encoding'
import type { FileCursor } from '../../model/stream'
import { rotatedCopies, type RotatedCopy } from '../files/rotation'
import { isGzip } from '../files/sniff'
import { fingerprintOfMiddle, hasChangedInside } from './file-changes'
import { caughtUp, isCaughtUp, restarted } from './file-cursor'
import { GzipReader, isDamagedGzip } from './gzip-reader'
import { endOfWholeLines } from './whole-lines'

const SLICE_BYTES = 2 * 1024 ** 2
const FINGERPRINT_BYTES = 256
const NOTHING = Buffer.alloc(0)

export interface Slice {
  /** UTF-8, if the format reads text. */
  bytes: Buffer
  /** The cursor after these bytes. A new generation means that they start another file. */
  cursor: FileCursor
  /** The last generation was found under a rotated name, and read to its end. */
  followsRotation?: boolean
  /** The file starts and ends as it did, but differs in between. */
  isEdited?: boolean
}

/** Takes what is new in a source. One for a store of rows keeps its place in `cursor.places`. */
export interface Copier {
  /** The next slice on the way to `info`, or null once there. */
  next(cursor: FileCursor, info: FileInfo | null): Promise<Slice | null>
  /** Whether the source still holds all that the cursor has passed. */
  holds(cursor: FileCursor, info: FileInfo): Promise<boolean>
}

/** What a file held at one moment, unpacked if it is gzipped. */
interface FileContents {
  path: string
  info: FileInfo
  head: Buffer
  gzip: GzipReader | null
}

type Continuation = Slice & { isLast: boolean }

const hash = (bytes: Buffer) => createHash('sha1').update(bytes).digest('base64url').slice(0, 16)

export class FileCopier implements Copier {
  /** The gzipped file that gave the last slice, so that the next need not unpack it from its start. */
  private unpacking: FileContents | null = null
  private wasMissing = false
  /** The file as it was when its middle was last compared. */
  private compared: FileInfo | null = null

  constructor(
    private readonly host: Files,
    private readonly path: string,
    private readonly format: Format,
  ) {}

  async next(cursor: FileCursor, info: FileInfo | null): Promise<Slice | null> {
    if (info === null) return this.fromMovedFile(cursor)
    this.wasMissing = false
    if (isCaughtUp(cursor, info)) return null
    const contents = await this.open(this.path, info)
    if (this.format.rewriteHolds === 'document') return this.wholeFile(cursor, contents)

    const slice = await this.continuation(cursor, contents)
    if (slice && (await this.isEdited(cursor, contents))) {
      // A file that was rotated while it was compared differs too, and its rest is in the copy.
      const isSameFile = await this.continuation(cursor, await this.open(this.path, info))
      if (isSameFile) return { bytes: NOTHING, cursor: restarted(cursor), isEdited: true }
    } else if (slice)
      return slice.isLast ? { bytes: slice.bytes, cursor: caughtUp(slice.cursor, info) } : slice
    return (await this.fromRotated(cursor, info)) ?? { bytes: NOTHING, cursor: restarted(cursor) }
  }

  async holds(cursor: FileCursor, info: FileInfo): Promise<boolean> {
    if (cursor.generation > 0) return false
    const contents = await this.open(this.path, info)
    return this.format.rewriteHolds === 'document'
      ? (await this.wholeFile(cursor, contents)).cursor.generation === 0
      : (await this.continuation(cursor, contents)) !== null
  }

  private async isEdited(cursor: FileCursor, { path, info, gzip }: FileContents): Promise<boolean> {
    if (gzip || this.compared === info) return false
    // Logs are appended to, where other files are often written anew in place. A log is compared
    // once, for what happened while nobody followed it, unless its bytes would cross a network.
    const isRemote = this.host.sliceBytes !== undefined
    const isDoubtful = this.format.rewriteHolds !== 'news' || (this.compared === null && !isRemote)
    const read = (from: number, length: number) => this.host.read(path, from, length)
    const hasChanged = await hasChangedInside(cursor, info, read, isDoubtful)
    this.compared = info
    return hasChanged
  }

  private async open(path: string, info: FileInfo): Promise<FileContents> {
    const { unpacking } = this
    const isUnchanged =
      unpacking?.info.size === info.size && unpacking.info.modifiedAt === info.modifiedAt
    if (isUnchanged && unpacking.path === path) return unpacking
    const head = await this.host.read(path, 0, FINGERPRINT_BYTES)
    if (!isGzip(head)) return { path, info, head, gzip: null }
    // Packed again, the same log has another header, so it is known by what it unpacks to.
    const gzip = new GzipReader(this.host, path, info.size)
    return { path, info, head: await gzip.read(0, FINGERPRINT_BYTES), gzip }
  }

  private async read(
    { path, info, gzip }: FileContents,
    from: number,
    length: number,
  ): Promise<Buffer> {
    if (gzip) return gzip.read(from, length)
    return from < info.size
      ? this.host.read(path, from, Math.min(length, info.size - from))
      : NOTHING
  }

  /** Null if the file is not the one that the cursor points into. */
  private async continuation(
    cursor: FileCursor,
    contents: FileContents,
  ): Promise<Continuation | null> {
    const { offset } = cursor
    const { head, gzip } = contents
    if (offset > 0 && hash(head.subarray(0, offset)) !== cursor.headHash) return null
    const overlap = Math.min(offset, FINGERPRINT_BYTES)
    // A reader that has thrown has lost its place, so it is kept only after a read that went well.
    this.unpacking = null
    const sliceBytes = Math.min(
      this.format.sliceBytes ?? SLICE_BYTES,
      this.host.sliceBytes ?? Infinity,
    )
    const read = await this.read(contents, offset - overlap, overlap + sliceBytes)
    if (offset > 0 && hash(read.subarray(0, overlap)) !== cursor.tailHash) return null
    const isLast = read.length < overlap + sliceBytes
    if (gzip && !isLast) this.unpacking = contents

    const sniffed =
      cursor.encoding || this.format.isBinary
        ? { encoding: cursor.encoding ?? 'utf8', markLength: 0 }
        : sniffEncoding(read)
    const packing = {
      packedOffset: gzip?.packedPosition ?? null,
      isCutShort: gzip?.isCutShort ?? false,
    }
    if (!sniffed) return { bytes: NOTHING, cursor: { ...cursor, ...packing }, isLast: true }
    const { text, used } = toUtf8(read.subarray(overlap + sniffed.markLength), sniffed.encoding)
    const cut = isLast || this.format.isBinary ? text.length : endOfWholeLines(text)
    const left = text.subarray(cut)
    const leftInFile = sniffed.encoding === 'utf8' ? left.length : 2 * left.toString().length
    const end = overlap + sniffed.markLength + used - leftInFile
    const newOffset = offset - overlap + end
    const fingerprints = {
      ...fingerprintOfMiddle(cursor, read.subarray(0, end), overlap, this.format.isBinary),
      headHash: hash(
        (offset === overlap ? read : head).subarray(0, Math.min(newOffset, FINGERPRINT_BYTES)),
      ),
      tailHash: hash(read.subarray(Math.max(0, end - FINGERPRINT_BYTES), end)),
    }
    const { encoding } = sniffed
    return {
      bytes: text.subarray(0, cut),
      isLast,
      cursor: { ...cursor, ...fingerprints, ...packing, offset: newOffset, encoding },
    }
  }

  /** A log that was renamed may have had more written to it since the last look. */
  private async fromMovedFile(cursor: FileCursor): Promise<Slice | null> {
    const slice =
      cursor.offset > 0 && !this.wasMissing ? await this.fromRotated(cursor, null) : null
    this.wasMissing = slice === null
    return slice
  }

  /** Finishes the rotated copy that the cursor points into, then takes any later copies in turn. */
  private async fromRotated(cursor: FileCursor, current: FileInfo | null): Promise<Slice | null> {
    const copies = await rotatedCopies(this.host, this.path)
    // Newest first, since that is the likeliest, and two equal copies must not lead in a circle.
    for (const [index, copy] of [...copies.entries()].toReversed()) {
      const rest = await this.continuationInCopy(cursor, copy)
      if (!rest) continue
      if (rest.bytes.length > 0) return rest
      for (const later of copies.slice(index + 1)) {
        const start = await this.continuationInCopy(restarted(cursor), later)
        if (start?.bytes.length) return { ...start, followsRotation: true }
      }
      if (current === null) return null
      // Its writer may still have the old file open, so an empty new one decides nothing yet.
      if (current.size === 0) return { bytes: NOTHING, cursor: caughtUp(cursor, current) }
      return { bytes: NOTHING, cursor: restarted(cursor), followsRotation: true }
    }
    return null
  }

  /** A damaged copy must not keep the log itself from being followed. */
  private async continuationInCopy(
    cursor: FileCursor,
    { path, info }: RotatedCopy,
  ): Promise<Continuation | null> {
    try {
      return await this.continuation(cursor, await this.open(path, info))
    } catch (error) {
      if (isDamagedGzip(error)) return null
      throw error
    }
  }

  private async wholeFile(cursor: FileCursor, contents: FileContents): Promise<Slice> {
    const { info, gzip } = contents
    const bytes =
      info.size > MAX_DOCUMENT_BYTES ? null : await this.read(contents, 0, MAX_DOCUMENT_BYTES + 1)
    if (bytes === null || bytes.length > MAX_DOCUMENT_BYTES)
      throw new Error(`it is larger than ${formatBytes(MAX_DOCUMENT_BYTES)}`)
    const headHash = hash(bytes)
    const isCutShort = gzip?.isCutShort ?? false
    if (headHash === cursor.headHash || bytes.length === 0)
      return { bytes: NOTHING, cursor: caughtUp({ ...cursor, isCutShort }, info) }
    const start = cursor.headHash === '' ? cursor : restarted(cursor)
    return {
      bytes: decodeWhole(bytes),
      cursor: caughtUp({ ...start, headHash, isCutShort, offset: info.size }, info),
    }
  }
}
