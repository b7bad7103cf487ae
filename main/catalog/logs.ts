import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { plainText } from '@shared/ansi'
import type { LogPage } from '@shared/model'
import type { Database } from './database'
import { cursorAfter, SCREEN_HEIGHT, TerminalScreen, type Cursor } from './terminal-screen'

const CHUNK_BYTES = 64 * 1024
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

type ChunkSpan = Pick<ChunkRow, 'id' | 'start_bottom' | 'end_bottom'>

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

/** The raw text of each log, in compressed chunks that know which rows of the screen they draw. */
export class Logs {
  constructor(private readonly database: Database) {}

  append(streamId: number, bytes: Buffer): void {
    if (bytes.length === 0) return
    const open = this.chunkAt(streamId, Number.MAX_SAFE_INTEGER)
    let offset = open?.offset ?? 0
    let cursor = open ? startOf(open) : { row: 0, bottom: 0 }
    let rest = open ? Buffer.concat([open.text, bytes]) : bytes
    if (open) this.database.run('DELETE FROM log_chunks WHERE id = ?', open.id)

    for (let sealed = true; sealed;) {
      sealed = rest.length > CHUNK_BYTES
      const text = sealed ? rest.subarray(0, chunkEnd(rest)) : rest
      const end = cursorAfter(cursor, text)
      this.database.run(
        `INSERT INTO log_chunks (stream_id, offset, start_row, start_bottom, end_bottom, sealed, text)
         VALUES (?, ?, ?, ?, ?, ?, ?)`,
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

  /** Puts `bytes` in the place of all that is kept from `offset` on. */
  replaceFrom(streamId: number, offset: number, bytes: Buffer): void {
    const chunk = this.chunkAt(streamId, offset)!
    const before = bytesOf(chunk).subarray(0, offset - chunk.offset)
    this.database.run(
      'DELETE FROM log_chunks WHERE stream_id = ? AND offset > ?',
      streamId,
      chunk.offset,
    )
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
    return { from: first, rows: this.rows(streamId, first, Math.min(first + count, total)), total }
  }

  endsWithNewline(streamId: number): boolean {
    return (this.chunkAt(streamId, Number.MAX_SAFE_INTEGER)?.text.at(-1) ?? LF) === LF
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
    let next: number | null = null
    for (const chunk of chunks) {
      if (holdsWanted(bytesOf(chunk).toString())) {
        const first = Math.max(from, chunk.start_bottom - SCREEN_HEIGHT)
        this.rows(streamId, first, chunk.end_bottom + 1).forEach((row, index) => {
          if (holdsWanted(row)) found.add(first + index)
        })
      }
      next = chunk.sealed ? Math.max(chunk.end_bottom, from + 1) : null
      if (found.size >= MATCHES_PER_SEARCH) break
    }
    const rows = [...found].filter((row) => next === null || row < next)
    return { rows: rows.sort((a, b) => a - b), next }
  }

  private rowCount(streamId: number): number {
    const bottom = this.chunkAt(streamId, Number.MAX_SAFE_INTEGER)?.end_bottom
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
    const sql = `SELECT id, start_bottom, end_bottom FROM log_chunks
      WHERE stream_id = :streamId AND end_bottom >= :from AND end_bottom <= coalesce(
        (SELECT min(end_bottom) FROM log_chunks WHERE stream_id = :streamId AND end_bottom >= :beyond), :beyond)
      ORDER BY end_bottom, offset`
    const spans = this.database.all<ChunkSpan>(sql, { streamId, from, beyond: to + SCREEN_HEIGHT })
    // Of a long stretch that only redraws the same rows, the end is all that shows.
    const isRedrawnLater = (span: ChunkSpan, index: number) =>
      index > 0 && spans[index + 2]?.end_bottom === span.start_bottom
    return spans.filter((span, index) => !isRedrawnLater(span, index))
  }

  private chunkAt(streamId: number, offset: number): ChunkRow | undefined {
    const sql =
      'SELECT * FROM log_chunks WHERE stream_id = ? AND offset <= ? ORDER BY offset DESC LIMIT 1'
    return this.database.get(sql, streamId, offset)
  }
}
