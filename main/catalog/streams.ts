import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { emptyDigest } from '../model/digest'
import { FORMAT_TRAITS } from '../model/format-traits'
import {
  UNREAD_FILE,
  type Mark,
  type SavedReader,
  type Stream,
  type StreamDetails,
  type StreamSpec,
} from '../model/stream'
import type { Database } from './database'

interface Row extends Pick<StreamSpec, 'path' | 'format' | 'lane' | 'split'> {
  id: number
  section: string | null
  details: string
  keeps_text: number
  file: string
  length: number
  rewrites: string
  read_to: number
  digest: string
  reader_version: number
}

/** The version of this Stepwatch's reader for a row's format; NULL for a format that it lacks. */
const CURRENT_VERSION = `CASE format ${[...FORMAT_TRAITS].map(([id, { version }]) => `WHEN '${id}' THEN ${version}`).join(' ')} END`

const unpacked = (stored: Buffer | string | null) =>
  Buffer.isBuffer(stored) ? inflateRawSync(stored).toString() : stored

const detailsOf = ({
  naming,
  order,
  evidence,
  isKept,
  predatesRun,
  isCopyOfConsole,
}: StreamDetails) =>
  JSON.stringify({ naming, order, evidence, isKept, predatesRun, isCopyOfConsole })

const nameOf = ({ path }: Stream) => path.split(/[\\/]/).at(-1)!

const inOrder = (a: Stream, b: Stream) =>
  Number(!!a.evidence) - Number(!!b.evidence) ||
  (a.order ?? 0) - (b.order ?? 0) ||
  Number(nameOf(a) > nameOf(b)) - Number(nameOf(a) < nameOf(b))

export class Streams {
  constructor(private readonly database: Database) {}

  /** The source's own first, and then by name, which for event files is the order of their making. */
  ofRun(runId: string): Stream[] {
    const sql = `SELECT id, path, format, lane, split, keeps_text, file, length, rewrites, read_to, digest, reader_version,
        section, details
      FROM streams WHERE run_id = ? ORDER BY path`
    const streams = this.database.all<Row>(sql, runId).map((row): Stream => ({
      id: row.id,
      path: row.path,
      format: row.format,
      lane: row.lane,
      split: row.split,
      keepsText: row.keeps_text === 1,
      file: { ...UNREAD_FILE, ...JSON.parse(row.file) },
      length: row.length,
      rewrites: JSON.parse(row.rewrites),
      readTo: row.read_to,
      digest: JSON.parse(row.digest),
      readerVersion: row.reader_version,
      ...(row.section !== null && { section: row.section }),
      ...(JSON.parse(row.details) as StreamDetails),
    }))
    return streams.sort(inOrder)
  }

  get(id: number): Stream | undefined {
    const row = this.database.get<{ run_id: string }>('SELECT run_id FROM streams WHERE id = ?', id)
    return row && this.ofRun(row.run_id).find((stream) => stream.id === id)
  }

  has(runId: string, path: string): boolean {
    return !!this.database.get('SELECT 1 FROM streams WHERE run_id = ? AND path = ?', runId, path)
  }

  /** Returns the id of the stream, if it is new. */
  add(runId: string, spec: StreamSpec): number {
    const { path, format, keepsText, lane, split, section = null } = spec
    return this.database.run(
      `INSERT OR IGNORE INTO streams (run_id, path, format, lane, split, keeps_text, file, digest, section, details)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      runId,
      path,
      format,
      lane,
      split,
      Number(keepsText),
      JSON.stringify(UNREAD_FILE),
      JSON.stringify(emptyDigest()),
      section,
      detailsOf(spec),
    ).id
  }

  /** Gives a stream another place in its run. What was read from it stays. */
  place(id: number, spec: StreamSpec): void {
    const sql = 'UPDATE streams SET lane = ?, details = ? WHERE id = ?'
    this.database.run(sql, spec.lane, detailsOf(spec), id)
  }

  remove(id: number): void {
    this.database.run('DELETE FROM streams WHERE id = ?', id)
  }

  removeAll(runId: string): void {
    this.database.run('DELETE FROM streams WHERE run_id = ?', runId)
  }

  reassign(id: number, runId: string, path: string): void {
    this.database.run('UPDATE streams SET run_id = ?, path = ? WHERE id = ?', runId, path, id)
  }

  /** Hands all streams of one run to another, with everything that was read from them. */
  move(fromRunId: string, toRunId: string): void {
    this.database.run(
      'UPDATE OR IGNORE streams SET run_id = ? WHERE run_id = ?',
      toRunId,
      fromRunId,
    )
  }

  /** The state is rewritten with every commit, so it is stored packed. The first release stored text. */
  savedReader(id: number): SavedReader {
    const sql = `SELECT reader_state AS state, remainder, packed AS evidence
      FROM streams LEFT JOIN stream_evidence ON stream_id = id WHERE id = ?`
    const { state, remainder, evidence } = this.database.get<{
      state: Buffer | string | null
      remainder: Buffer
      evidence: Buffer | null
    }>(sql, id)!
    return { state: unpacked(state), remainder, evidence: unpacked(evidence) }
  }

  save(stream: Stream, reader: SavedReader): void {
    this.saveCursor(stream)
    this.database.run(
      'UPDATE streams SET read_to = ?, digest = ?, reader_version = ?, reader_state = ?, remainder = ? WHERE id = ?',
      stream.readTo,
      JSON.stringify(stream.digest),
      stream.readerVersion,
      reader.state && deflateRawSync(reader.state, { level: 1 }),
      reader.remainder,
      stream.id,
    )
    if (!reader.evidence) {
      this.database.run('DELETE FROM stream_evidence WHERE stream_id = ?', stream.id)
      return
    }
    const sql = `INSERT INTO stream_evidence VALUES (?, ?)
      ON CONFLICT DO UPDATE SET packed = excluded.packed WHERE packed != excluded.packed`
    this.database.run(sql, stream.id, deflateRawSync(reader.evidence, { level: 1 }))
  }

  /** Saves how far the source has been copied, and leaves the reading as it is. */
  saveCursor({ id, file, length, rewrites }: Stream): void {
    const sql = 'UPDATE streams SET file = ?, length = ?, rewrites = ? WHERE id = ?'
    this.database.run(sql, JSON.stringify(file), length, JSON.stringify(rewrites), id)
  }

  /** Has its next follower read the stream again, unless a newer Stepwatch has read it. */
  markOutdated(id: number): void {
    const sql = `UPDATE streams SET reader_version = 0 WHERE id = ? AND reader_version <= ${CURRENT_VERSION}`
    this.database.run(sql, id)
  }

  /**
   * The runs with a stream that an older reader has read, the last added first. Following such a
   * run reads it again. It stays listed if the file that this needs is gone or was rewritten.
   */
  outdatedRuns(): string[] {
    const sql = `SELECT id FROM runs WHERE standing != 'deleted' AND EXISTS (
        SELECT 1 FROM streams WHERE run_id = runs.id AND read_to > 0 AND reader_version < ${CURRENT_VERSION})
      ORDER BY added_at DESC`
    return this.database.all<{ id: string }>(sql).map(({ id }) => id)
  }

  /** Of several marks for one offset the last counts, since it was the last before that byte. */
  addMarks(id: number, marks: Mark[]): void {
    for (const { offset, time } of marks) {
      this.database.run('INSERT OR REPLACE INTO marks VALUES (?, ?, ?)', id, offset, time)
    }
  }

  /** The marks that date the bytes from `from` up to `to`. */
  marks(id: number, from: number, to: number): Mark[] {
    const sql = `SELECT offset, time FROM marks WHERE stream_id = :id AND offset < :to
      AND offset >= coalesce((SELECT max(offset) FROM marks WHERE stream_id = :id AND offset <= :from), 0)
      ORDER BY offset`
    return this.database.all(sql, { id, from, to })
  }
}
