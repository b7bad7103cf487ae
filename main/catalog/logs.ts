import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { plainText } from '@shared/ansi'
import type { LogPage } from '@shared/model'
import type { Database } from './database'
import { cursorAfter, SCREEN_HEIGHT, TerminalScreen, type Cursor } from './terminal-screen'

const CHUNK_BYTES = 64 * 1024
/** The text after the last sealed chunk lies in rows of about this size, so a new line rewrites little. */
const PIECE_BYTES = 1024
/** One call of `search` reads at most this many chunks, so other requests never wait long. */
const CHUNKS_PER_SEARCH = 200
const MATCHES_PER_SEARCH = 2000
const LF = 0x0a
const CR = 0x0d

interface ChunkRow {
  id: number
  offset: number
  start_row: number
  start_bottom: number
  end_bottom: number
  sealed: number
  text: Buffer
}

type ChunkSpan = Pick<ChunkRow, 'id' | 'offset' | 'start_bottom' | 'end_bottom'>

const bytesOf = (chunk: ChunkRow): Buffer =>
  chunk.sealed ? inflateRawSync(chunk.text) : chunk.text
const startOf = (chunk: ChunkRow): Cursor => ({ row: chunk.start_row, bottom: chunk.start_bottom })

/** Depends on the text alone, so however a log arrives, it is stored in the same chunks. */
function chunkEnd(bytes: Buffer): number {
  const lineEnd =
    Math.max(bytes.lastIndexOf(LF, CHUNK_BYTES - 1), bytes.lastIndexOf(CR, CHUNK_BYTES - 1)) + 1
  if (lineEnd > 0) return lineEnd
  const isInsideCharacter = (at: number) => (bytes[at]! & 0xc0) === 0x80
  let end = CHUNK_BYTES
  while (end > CHUNK_BYTES - 3 && isInsideCharacter(end)) end--
  return end
}

/** Just after the first line that reaches the size of a piece; Infinity while there is none. */
function pieceEnd(bytes: Buffer): number {
  const ends = [LF, CR].map((end) => bytes.indexOf(end, PIECE_BYTES - 1) + 1 || Infinity)
  return Math.min(...ends)
}

/** The raw text of each log, in compressed chunks that know which rows of the screen they draw. */
export class Logs {
  constructor(private readonly database: Database) {}

  append(streamId: number, bytes: Buffer): void {
    if (bytes.length === 0) return
    const last = this.lastChunk(streamId)
    if (!last) return this.write(streamId, 0, { row: 0, bottom: 0 }, bytes)
    // Every piece starts less than a chunk's length before the end.
    const end = last.offset + last.text.length
    const sql = `SELECT offset FROM log_chunks
      WHERE stream_id = ? AND offset >= ? AND NOT sealed ORDER BY offset LIMIT 1`
    const unsealedFrom = this.database.get<{ offset: number }>(
      sql,
      streamId,
      end - CHUNK_BYTES,
    )!.offset
    const seals = end + bytes.length - unsealedFrom > CHUNK_BYTES
    const first = seals ? this.chunkAt(streamId, unsealedFrom)! : last
    const kept = seals ? this.bytes(streamId, unsealedFrom, end) : last.text
    if (seals) this.removeAfter(streamId, first.offset)
    this.write(streamId, first.offset, startOf(first), Buffer.concat([kept, bytes]))
  }

  /** Puts `bytes` in the place of all that is kept from `offset` on. */
  replaceFrom(streamId: number, offset: number, bytes: Buffer): void {
    const chunk = this.chunkAt(streamId, offset)!
    const before = bytesOf(chunk).subarray(0, offset - chunk.offset)
    this.removeAfter(streamId, chunk.offset)
    this.database.run('UPDATE log_chunks SET sealed = 0, text = ? WHERE id = ?', before, chunk.id)
    this.append(streamId, bytes)
  }

  /** The raw bytes from `from` up to `to`, or up to the log's end. */
  bytes(streamId: number, from: number, to: number): Buffer {
    const start = this.chunkAt(streamId, from)?.offset ?? 0
    const sql =
      'SELECT * FROM log_chunks WHERE stream_id = ? AND offset >= ? AND offset < ? ORDER BY offset'
    const chunks = this.database.all<ChunkRow>(sql, streamId, start, to)
    return Buffer.concat(chunks.map(bytesOf)).subarray(from - start, to - start)
  }

  /** Without `from`, the last rows. */
  page(streamId: number, from: number | undefined, count: number): LogPage {
    const total = this.rowCount(streamId)
    const first = Math.min(from ?? Math.max(0, total - count), total)
    const rows = this.rows(streamId, first, Math.min(first + count, total))
    return { from: first, rows, total, isLastRowFinal: this.endsWithNewline(streamId) }
  }

  endsWithNewline(streamId: number): boolean {
    return (this.lastChunk(streamId)?.text.at(-1) ?? LF) === LF
  }

  rowAt(streamId: number, offset: number): number {
    const chunk = this.chunkAt(streamId, offset)
    if (!chunk) return 0
    // A line may open with the escapes that move the cursor to its row.
    const bytes = bytesOf(chunk)
    let end = offset - chunk.offset
    while (end < bytes.length && bytes[end] === 0x1b) {
      do end++
      while (end < bytes.length && !/[A-Za-z]/.test(String.fromCharCode(bytes[end]!)))
      end++
    }
    return cursorAfter(startOf(chunk), bytes.subarray(0, end)).row
  }

  /** The byte at which the text has gone past the row. */
  offsetAfterRow(streamId: number, row: number): number {
    const sql =
      'SELECT * FROM log_chunks WHERE stream_id = ? AND end_bottom > ? ORDER BY end_bottom, offset LIMIT 1'
    const chunk = this.database.get<ChunkRow>(sql, streamId, row)
    if (!chunk) return Number.MAX_SAFE_INTEGER
    const bytes = bytesOf(chunk)
    let end = 0
    for (let cursor = startOf(chunk); cursor.bottom <= row && end < bytes.length;) {
      const start = end
      end = bytes.indexOf(LF, start) + 1 || bytes.length
      cursor = cursorAfter(cursor, bytes.subarray(start, end))
    }
    return chunk.offset + end
  }

  /** Finds rows that hold the text, in any letter case. `next` is the row to go on from. */
  search(streamId: number, text: string, from: number): { rows: number[]; next: number | null } {
    const wanted = text.toLowerCase()
    const holdsWanted = (printed: string) => plainText(printed).toLowerCase().includes(wanted)
    const sql =
      'SELECT * FROM log_chunks WHERE stream_id = ? AND end_bottom >= ? ORDER BY end_bottom, offset LIMIT ?'
    const chunks = this.database.all<ChunkRow>(sql, streamId, from, CHUNKS_PER_SEARCH)

    const found = new Set<number>()
    const last = this.lastChunk(streamId)
    let next: number | null = null
    for (const chunk of chunks) {
      if (holdsWanted(bytesOf(chunk).toString())) {
        const first = Math.max(from, chunk.start_bottom - SCREEN_HEIGHT)
        this.rows(streamId, first, chunk.end_bottom + 1).forEach((row, index) => {
          if (holdsWanted(row)) found.add(first + index)
        })
      }
      next = chunk.id === last?.id ? null : Math.max(chunk.end_bottom, from + 1)
      if (found.size >= MATCHES_PER_SEARCH) break
    }
    const rows = [...found].filter((row) => next === null || row < next)
    return { rows: rows.sort((a, b) => a - b), next }
  }

  /** Stores the log's end, which starts at `offset`: full chunks sealed, and the rest in pieces. */
  private write(streamId: number, offset: number, cursor: Cursor, rest: Buffer): void {
    while (rest.length > 0) {
      const sealed = rest.length > CHUNK_BYTES
      const text = rest.subarray(0, sealed ? chunkEnd(rest) : pieceEnd(rest))
      const end = cursorAfter(cursor, text)
      this.database.run(
        `INSERT INTO log_chunks (stream_id, offset, start_row, start_bottom, end_bottom, sealed, text)
         VALUES (?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET end_bottom = excluded.end_bottom, sealed = excluded.sealed, text = excluded.text`,
        streamId,
        offset,
        cursor.row,
        cursor.bottom,
        end.bottom,
        Number(sealed),
        sealed ? deflateRawSync(text, { level: 1 }) : text,
      )
      offset += text.length
      cursor = end
      rest = rest.subarray(text.length)
    }
  }

  private removeAfter(streamId: number, offset: number): void {
    this.database.run('DELETE FROM log_chunks WHERE stream_id = ? AND offset > ?', streamId, offset)
  }

  private rowCount(streamId: number): number {
    const bottom = this.lastChunk(streamId)?.end_bottom
    if (bottom === undefined) return 0
    return this.rows(streamId, bottom, bottom + 1)[0] === '' ? bottom : bottom + 1
  }

  private rows(streamId: number, from: number, to: number): string[] {
    const screen = new TerminalScreen()
    for (const { id } of this.chunksThatDraw(streamId, from, to)) {
      const chunk = this.database.get<ChunkRow>('SELECT * FROM log_chunks WHERE id = ?', id)!
      screen.write(startOf(chunk), bytesOf(chunk).toString())
    }
    return Array.from({ length: Math.max(0, to - from) }, (_, index) => screen.row(from + index))
  }

  private chunksThatDraw(streamId: number, from: number, to: number): ChunkSpan[] {
    const sql = `SELECT id, offset, start_bottom, end_bottom FROM log_chunks
      WHERE stream_id = :streamId AND end_bottom >= :from AND end_bottom <= coalesce(
        (SELECT min(end_bottom) FROM log_chunks WHERE stream_id = :streamId AND end_bottom >= :beyond), :beyond)
      ORDER BY end_bottom, offset`
    const spans = this.database.all<ChunkSpan>(sql, { streamId, from, beyond: to + SCREEN_HEIGHT })
    // Of a long stretch that only redraws the same rows, the end is all that shows.
    const isRedrawnLater = ({ offset, start_bottom }: ChunkSpan, index: number) => {
      const later = spans[index + 2]
      return index > 0 && later?.end_bottom === start_bottom && later.offset - offset > CHUNK_BYTES
    }
    return spans.filter((span, index) => !isRedrawnLater(span, index))
  }

  private lastChunk(streamId: number): ChunkRow | undefined {
    return this.chunkAt(streamId, Number.MAX_SAFE_INTEGER)
  }

  private chunkAt(streamId: number, offset: number): ChunkRow | undefined {
    const sql =
      'SELECT * FROM log_chunks WHERE stream_id = ? AND offset <= ? ORDER BY offset DESC LIMIT 1'
    return this.database.get(sql, streamId, offset)
  }
}
