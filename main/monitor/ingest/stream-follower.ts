import { isDeepStrictEqual } from 'node:util'
import type { Catalog } from '../../catalog/catalog'
import type { Format } from '../../formats/format'
import { MAX_LINE_BYTES } from '../../formats/limits'
import type { ReadContext } from '../../formats/read-context'
import { formatById } from '../../formats/registry'
import { StreamReader, type ReadResult } from '../../formats/stream-reader'
import type { FileInfo, Files } from '../../hosts/host'
import type { Zone } from '../../model/digest'
import { traitsOf } from '../../model/format-traits'
import { keyUnder, resultsUnder, seriesUnder } from '../../model/naming'
import {
  NO_READER,
  UNREAD_FILE,
  type FileCursor,
  type Mark,
  type SavedReader,
  type Stream,
} from '../../model/stream'
import { aboutHoles } from '../../sources/io/file-changes'
import { FileCopier, type Copier, type Slice } from '../../sources/io/file-copier'
import { isCaughtUp, restarted } from '../../sources/io/file-cursor'
import { endOfWholeLines } from '../../sources/io/whole-lines'
import type { Rerun } from '../../sources/source'
import type { StoreStream } from '../../sources/stores/store-streams'
import { keepMedia } from '../media/keeping'
import type { Decoded, Decoders } from './decoders'
import { EarlierPoints } from './earlier-points'
import { KeptFile } from './kept-file'
import { newMarks } from './marks'
import { ReadAhead } from './read-ahead'
import { discardDrafts, publishDraft, resumedReader } from './rereading'

const REREAD_BYTES = 2 * 1024 ** 2
/** A stream whose verdicts change this early is read again at once, and a longer one when it is through. */
const EARLY_BYTES = 8 * 1024 ** 2
/** Bytes that were written longer ago than this are backlog, and their arrival says nothing. */
const FRESH_MS = 10_000
/** A file server may move a file's time by this much after its last write. */
const SETTLING_MS = 1000
const NEWLINE = Buffer.from('\n')

/** Writes one slice to the catalog. It must run inside a transaction. */
export type Commit = () => void

/** Brings one stream of a run from its file into the catalog, a slice at a time. */
export class StreamFollower {
  private reader: StreamReader | null = null
  private earlierPoints: EarlierPoints | null = null
  /** Set while the stream is read again. `stream` is then the draft, which is saved only at its end. */
  private draft: { published: Stream; reader: SavedReader; knownLength: number } | null = null
  private lastLookAt = -Infinity
  private info: FileInfo | null = null
  private readAhead: ReadAhead | undefined
  private wasTruncated = false

  constructor(
    private readonly catalog: Catalog,
    private readonly host: Files,
    private readonly runId: string,
    public stream: Stream,
    private readonly rewritesAreAttempts = false,
    private copier?: Copier | StoreStream,
    private readonly decoders?: Decoders,
  ) {}

  /** It throws for a format that only a newer Stepwatch knows. */
  private get format(): Format {
    return formatById(this.stream.format)
  }

  /** Fixes how far this round will read. A file that another job has changed is left alone. */
  async measure(isOwnWrite: (modifiedAt: number) => boolean, isLast: boolean): Promise<void> {
    const { copier } = this
    const info = await (copier && 'stat' in copier
      ? copier.stat(!isLast)
      : this.host.stat(this.stream.path))
    const isOwn =
      info && (info.modifiedAt === this.stream.file.modifiedAt || isOwnWrite(info.modifiedAt))
    this.info = isOwn ? info : null
  }

  /** The bytes that this round has still to read, and all that there are. */
  get backlog(): { left: number; whole: number } {
    const { file, length, readTo } = this.stream
    const size = this.info?.size ?? 0
    const taken = file.packedOffset ?? file.offset
    const unread = isCaughtUp(file, this.info) ? 0 : Math.max(1, size - (size < taken ? 0 : taken))
    return { left: unread + length - readTo, whole: Math.max(size, length) }
  }

  get hasGrown(): boolean {
    return (this.info?.size ?? 0) > this.stream.file.size
  }

  get createdAt(): number | null {
    return this.info?.createdAt ?? null
  }

  /** Other shifts give the stamps other times, so the kept text is then read again. */
  setZone(zone: Zone): void {
    const isShifted = !isDeepStrictEqual(zone.shifts, this.stream.file.zone?.shifts ?? [])
    this.updateFile({ zone })
    this.saveCursor()
    if (isShifted) this.markOutdated()
  }

  /** Whether the file has changed for the first time since an earlier attempt wrote it. */
  isFirstWriteOf({ restarts, startedAt }: Rerun): boolean {
    const { generation, offset, modifiedAt } = this.stream.file
    if (!this.info || modifiedAt === null || offset === 0 || generation >= restarts) return false
    const isOfEarlierAttempt = modifiedAt < (startedAt ?? Infinity) - SETTLING_MS
    return isOfEarlierAttempt && this.info.modifiedAt > modifiedAt + SETTLING_MS
  }

  /** For a file that holds the same bytes again, and so does not show that it started over. */
  noteTruncation(): void {
    this.wasTruncated = true
  }

  giveUpRound(): void {
    this.info = null
  }

  /** Null when there is nothing more to read in this round. */
  async next(marksPath: string | undefined): Promise<Commit | null> {
    const { stream } = this
    const age = stream.readTo > 0 ? traitsOf(stream).version - stream.readerVersion : 0
    if (age < 0 && this.backlog.left === 0) return null
    if (age < 0) throw new Error('a newer Stepwatch has read it, so update this one to read on')
    const copier = (this.copier ??= new FileCopier(this.host, stream.path, this.format))
    if (age > 0) return this.upgrade(copier)
    if (stream.readTo < stream.length) return () => this.readKeptText()
    if (this.draft && stream.keepsText) return () => this.publish()
    const isOutdated = !this.draft && stream.digest.isOutdated
    if (isOutdated && stream.readTo <= EARLY_BYTES) return () => this.markOutdated()

    if (this.wasTruncated) {
      this.wasTruncated = false
      return () => this.restartFile()
    }
    // An empty file has no follower, but what it holds now was written since it was last changed.
    const emptyAt = stream.file.size === 0 ? stream.file.modifiedAt : null
    const isWatched = Date.now() - Math.max(this.lastLookAt, emptyAt ?? -Infinity) < FRESH_MS
    const isArriving = isWatched && !this.draft && this.format.flushDelayMs === 0
    const [slice, decoded] = await this.nextSlice(copier, isArriving || !!marksPath)
    if (this.draft && (!this.info || slice?.cursor.generation)) return () => this.abandonDraft()
    if (this.draft && !slice) return () => this.publish()
    if (!slice) {
      this.lastLookAt = Date.now()
      return isOutdated ? () => this.markOutdated() : null
    }
    // The catalog holds nothing but this file's rows, so the corrected ones can take their place.
    if (slice.isEdited && !stream.keepsText && stream.file.generation === 0)
      return () => this.beginDraft({ ...slice.cursor, generation: 0 })
    let marks: Mark[] = isArriving ? [{ offset: stream.length, time: Date.now() }] : []
    if (marksPath)
      [marks, slice.cursor.marksOffset] = await newMarks(
        this.host,
        stream,
        marksPath,
        stream.length + slice.bytes.length,
      )
    return () => this.take(slice, marks, decoded)
  }

  /** A slice that gets marks is decoded here, since they are stored only with it. */
  private async nextSlice(copier: Copier, getsMarks: boolean): ReturnType<ReadAhead['next']> {
    const { catalog, decoders, stream, info } = this
    const isPlain = copier instanceof FileCopier && !this.draft && ReadAhead.suits(stream)
    if (!decoders || !info || !isPlain || getsMarks)
      return [await copier.next(stream.file, info), null]
    this.readAhead ??= new ReadAhead(decoders, copier, {
      saved: () => catalog.streams.savedReader(stream.id),
      context: () => this.context(this.stream.readTo - MAX_LINE_BYTES, Number.MAX_SAFE_INTEGER),
    })
    return this.readAhead.next(stream, info)
  }

  /** An older reader's state is never used: the stream is read again, or goes on from its results. */
  private async upgrade(copier: Copier): Promise<Commit | null> {
    const { catalog, stream, info } = this
    if (stream.keepsText) return () => this.beginDraft(stream.file)
    if (!info) return null
    const losesNothing =
      catalog.series.ofStream(stream.id).length === 0 || (await copier.holds(stream.file, info))
    if (losesNothing) return () => this.beginDraft({ ...UNREAD_FILE, zone: stream.file.zone })
    if (isCaughtUp(stream.file, info)) return null
    return () => {
      discardDrafts(catalog, stream.id)
      const digest = { ...stream.digest, isOutdated: undefined }
      this.stream = { ...stream, digest, readerVersion: this.format.version }
      this.reader = null
      catalog.streams.save(this.stream, resumedReader(catalog, this.stream))
      // The new reader needs the file's header, and skips the rows that are stored already.
      if (this.format.rewriteHolds !== 'news') this.restartFile()
    }
  }

  private beginDraft(file: FileCursor): void {
    const published = this.draft?.published ?? this.stream
    const { evidence } = this.draft?.reader ?? this.catalog.streams.savedReader(published.id)
    discardDrafts(this.catalog, published.id)
    this.draft = { published, reader: { ...NO_READER, evidence }, knownLength: this.stream.readTo }
    const digest = { ...published.digest, isOutdated: undefined }
    this.stream = { ...published, file, digest, readTo: 0, readerVersion: this.format.version }
    if (!published.keepsText) this.stream = { ...this.stream, length: 0, rewrites: [] }
    this.reader = this.earlierPoints = null
    // What it has decoded ahead went on from the reader that is now replaced.
    this.readAhead = undefined
  }

  private publish(): void {
    const { stream } = this
    if (stream.digest.isOutdated && stream.keepsText) return this.beginDraft(stream.file)
    publishDraft(this.catalog, this.runId, stream, this.draft!.reader)
    this.draft = this.reader = null
  }

  /** The file went away or was replaced while it was read again. */
  private abandonDraft(): void {
    discardDrafts(this.catalog, this.stream.id)
    this.stream = this.draft!.published
    this.draft = this.reader = null
  }

  private markOutdated(): void {
    this.catalog.streams.markOutdated(this.stream.id)
    this.stream = { ...this.stream, readerVersion: 0 }
  }

  private saveCursor(): void {
    if (!this.draft) this.catalog.streams.saveCursor(this.stream)
  }

  private restartFile(): void {
    this.take({ bytes: Buffer.alloc(0), cursor: restarted(this.stream.file) }, [])
  }

  private take(
    { bytes, cursor, followsRotation = false }: Slice,
    marks: Mark[],
    decoded: Decoded | null = null,
  ): void {
    const { catalog } = this
    const { id, keepsText, file } = this.stream
    this.stream = { ...this.stream, file: cursor }
    if (cursor.generation !== file.generation) {
      // A log that had holes may only have been filled in, which comparing it will tell.
      const isAttempt = this.rewritesAreAttempts && !followsRotation && file.holes.length === 0
      if (keepsText && isAttempt) this.beginAttempt()
      else this.updateFile({ repeating: { length: 0, followsRotation } })
    }
    if (!keepsText) this.reopenFor(bytes)
    const news = this.withoutRepeated(bytes)
    if (news.length === 0) return this.saveCursor()
    catalog.streams.addMarks(id, marks)
    this.append(news, decoded)
  }

  /** The first bytes of a new generation show whether it starts afresh, or goes on from a rotated copy. */
  private reopenFor(bytes: Buffer): void {
    const { repeating } = this.stream.file
    if (!repeating || bytes.length === 0) return
    this.updateFile({ repeating: null })
    if (repeating.followsRotation && this.format.lacksHeader) {
      if (this.format.lacksHeader(bytes)) return
      this.append(NEWLINE)
    }
    this.stream = { ...this.stream, rewrites: [this.stream.length] }
  }

  /** Of a log that started over, passes over the text that is kept already. */
  private withoutRepeated(bytes: Buffer): Buffer {
    const { repeating } = this.stream.file
    if (!repeating || bytes.length === 0) return bytes
    const kept = new KeptFile(this.catalog, this.stream)
    const repeated = kept.repeatedBy(bytes, repeating.length)
    const length = repeating.length + repeated
    const rest = bytes.subarray(repeated)
    if (length === kept.length || rest.length === 0) {
      this.updateFile({ repeating: length < kept.length ? { ...repeating, length } : null })
      return rest
    }

    const hole = this.info!.size >= kept.length ? kept.holeFilledBy(rest, length) : null
    if (hole !== null) return this.fillHole(hole, rest)

    const parting = kept.partingAt(length)
    // A rotation may fall in the middle of a line, which the new file then finishes.
    const isSeamless = repeating.followsRotation && parting === 0
    if (!isSeamless) this.breakOff(parting === 0 || this.format.rewriteHolds !== 'news')
    this.updateFile({
      repeating: null,
      kept: { earlier: kept.spansOf(0, parting), from: this.stream.length },
    })
    return Buffer.concat([kept.bytes(parting, length), rest])
  }

  /** The log is then as if it had never had the hole. Nothing is left to append. */
  private fillHole(offset: number, bytes: Buffer): Buffer {
    this.catalog.logs.replaceFrom(this.stream.id, offset, bytes)
    this.markOutdated()
    this.stream = { ...this.stream, length: offset + bytes.length }
    this.updateFile({ repeating: null })
    return Buffer.alloc(0)
  }

  private beginAttempt(): void {
    if (this.stream.length > 0) this.breakOff(true)
    this.updateFile({ repeating: null, kept: { earlier: [], from: this.stream.length } })
  }

  /** The old file's last line is as finished as it will ever be. */
  private breakOff(isRewrite: boolean): void {
    if (!this.catalog.logs.endsWithNewline(this.stream.id)) this.append(NEWLINE)
    const { rewrites, length } = this.stream
    if (isRewrite) this.stream = { ...this.stream, rewrites: [...rewrites, length] }
  }

  private updateFile(changes: Partial<FileCursor>): void {
    this.stream = { ...this.stream, file: { ...this.stream.file, ...changes } }
  }

  private append(bytes: Buffer, decoded: Decoded | null = null): void {
    if (this.stream.keepsText) this.catalog.logs.append(this.stream.id, bytes)
    this.stream = { ...this.stream, length: this.stream.length + bytes.length }
    if (!decoded) return this.read(bytes)
    this.reader = null
    this.store(decoded.result, bytes.length)
    decoded.release()
  }

  private readKeptText(): void {
    const { id, readTo, length, rewrites } = this.stream
    const fileEnd = rewrites.find((offset) => offset > readTo) ?? length
    const end = Math.min(readTo + REREAD_BYTES, length, fileEnd)
    const text = this.catalog.logs.bytes(id, readTo, end)
    this.read(end < fileEnd ? text.subarray(0, endOfWholeLines(text)) : text)
  }

  private read(bytes: Buffer): void {
    const { catalog, stream } = this
    this.reader ??= new StreamReader(
      this.format,
      this.draft?.reader ?? catalog.streams.savedReader(stream.id),
      this.draft?.knownLength,
    )
    if (stream.rewrites.includes(stream.readTo)) {
      // The points of an unfinished row were provisional, and do not count as read.
      const finishedTo = stream.readTo - this.reader.unfinishedBytes
      this.earlierPoints =
        this.format.rewriteHolds === 'news' ? null : this.pointsBefore(finishedTo)
      this.reader.reopen()
    }
    const context = this.context(
      stream.readTo - this.reader.unfinishedBytes,
      stream.readTo + bytes.length,
    )
    const wasRead: ReadContext['wasRead'] = (ownKey, point) => {
      const key = keyUnder(stream.naming, ownKey)
      this.earlierPoints ??= this.pointsBefore(stream.rewrites.at(-1) ?? 0)
      return key === null || this.earlierPoints.has(key, point)
    }
    this.store(this.reader.read(bytes, stream.readTo, { ...context, wasRead }), bytes.length)
  }

  private store({ updates, media, digest, saved }: ReadResult, length: number): void {
    const { catalog, stream } = this
    const end = stream.readTo + length
    const holes = this.format.isBinary ? null : aboutHoles(stream.file)
    if (holes) digest.warnings.holes = holes
    digest.results = resultsUnder(stream.naming, digest.results)
    this.stream = { ...stream, readTo: end, digest, readerVersion: this.format.version }
    // A zone was fitted to dates that were read in the wrong order.
    if (digest.isOutdated && digest.dateOrder !== stream.digest.dateOrder)
      this.updateFile({ zone: undefined })
    catalog.series.commit(stream.id, seriesUnder(stream.naming, updates), this.draft !== null)
    keepMedia(catalog, this.runId, stream.id, media, this.draft !== null)
    if (this.draft) this.draft.reader = saved
    else catalog.streams.save(this.stream, saved)
  }

  private context(from: number, to: number): Omit<ReadContext, 'wasRead'> {
    const { catalog, stream } = this
    return {
      split: stream.split,
      marks: catalog.streams.marks(stream.id, from, to),
      marksAreArrivals: stream.file.marksOffset === null,
      patterns: stream.keepsText ? catalog.preferences.patterns() : [],
      corrections: stream.keepsText ? catalog.preferences.correctionsFor(this.runId) : [],
      zone: stream.file.zone,
    }
  }

  private pointsBefore(offset: number): EarlierPoints {
    const { series } = this.catalog
    return new EarlierPoints(series, series.ofStream(this.stream.id, this.draft !== null), offset)
  }
}
