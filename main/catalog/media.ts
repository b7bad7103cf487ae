// A row for each medium that was logged. Contents lie apart by their hash, and go with their last row.
import { createHash } from 'node:crypto'
import type { MediaKind } from '@shared/media'
import { MAX_MEDIUM_BYTES, type LoggedMedium } from '../model/media'
import type { Database } from './database'

export interface MediumRow {
  id: number
  streamId: number
  key: string
  kind: MediaKind
  attempt: number
  step: number
  byEpoch: number
  time: number
  item: number
  caption: string | null
  /** The file that has its contents. Null if they lie in its stream. */
  path: string | null
  /** Null until its file is measured. */
  bytes: number | null
  /** Its file's time when it was measured. */
  modifiedAt: number | null
  /** Of a medium that is `kept`, or lies in its stream. */
  hash: string | null
  state: MediumState
}

/** A `wanted` one is still to be copied from its file. */
export type MediumState = 'wanted' | 'kept' | 'thinned' | 'missing'

export interface MediaTally {
  streamId: number
  attempt: number
  key: string
  kind: MediaKind
  state: MediumState
  count: number
  tooLarge: number
  bytes: number
  firstStep: number
  lastStep: number
  byEpoch: number
}

const COLUMNS = `media.id, stream_id AS streamId, key, kind, attempt, step, by_epoch AS byEpoch, time, item, caption,
  media.path, bytes, media.modified_at AS modifiedAt, hash, state`
const OF_RUN = 'FROM streams JOIN media ON stream_id = streams.id WHERE run_id = :runId'

export const hashOfMedium = (bytes: Buffer): string =>
  createHash('sha256').update(bytes).digest('hex')

export class MediaStore {
  constructor(private readonly database: Database) {}

  /** Returns the row's id; null if the stream has this very medium already. */
  add(
    streamId: number,
    medium: LoggedMedium,
    { isDraft = false, isFound = false } = {},
  ): number | null {
    const { source, byEpoch, time, ...fields } = medium
    const isFile = typeof source === 'string'
    const hash = isFile ? null : hashOfMedium(source)
    const { changes, id } = this.database.run(
      `INSERT OR IGNORE INTO media (stream_id, is_draft, is_found, key, kind, attempt, step, by_epoch, time, item,
         caption, origin, path, bytes, hash, state)
       VALUES (:streamId, :isDraft, :isFound, :key, :kind, :attempt, :step, :byEpoch, :time, :item,
         :caption, :origin, :path, :bytes, :hash, 'wanted')`,
      {
        ...fields,
        streamId,
        isDraft: Number(isDraft),
        isFound: Number(isFound),
        byEpoch: Number(byEpoch ?? false),
        time: time ?? 0,
        origin: isFile ? source : hash!.slice(0, 16),
        path: isFile ? source : null,
        bytes: isFile ? null : source.length,
        hash,
      },
    )
    return changes > 0 ? id : null
  }

  keep(id: number, type: string, bytes: Buffer, hash = hashOfMedium(bytes)): void {
    const sql = "UPDATE media SET state = 'kept', hash = ?, bytes = ? WHERE id = ?"
    if (this.database.run(sql, hash, bytes.length, id).changes > 0)
      this.database.run('INSERT OR IGNORE INTO media_contents VALUES (?, ?, ?)', hash, type, bytes)
  }

  setState(id: number, state: MediumState): void {
    this.database.run('UPDATE media SET state = ? WHERE id = ?', state, id)
  }

  setSize(id: number, bytes: number, modifiedAt: number | null = null): void {
    const sql = 'UPDATE media SET bytes = ?, modified_at = ? WHERE id = ?'
    this.database.run(sql, bytes, modifiedAt, id)
  }

  contents(hash: string): { type: string; bytes: Buffer } | undefined {
    return this.database.get('SELECT type, bytes FROM media_contents WHERE hash = ?', hash)
  }

  sizeOf(hash: string): number {
    const sql = 'SELECT length(bytes) AS size FROM media_contents WHERE hash = ?'
    return this.database.get<{ size: number }>(sql, hash)?.size ?? 0
  }

  /** In the order in which they were logged. */
  ofKey(runId: string, key: string, kind: MediaKind): MediumRow[] {
    const sql = `SELECT ${COLUMNS} ${OF_RUN} AND is_draft = 0 AND key = :key AND kind = :kind ORDER BY media.id`
    return this.database.all(sql, { runId, key, kind })
  }

  ofStream(streamId: number): MediumRow[] {
    return this.database.all(
      `SELECT ${COLUMNS} FROM media WHERE stream_id = ? AND is_draft = 0 ORDER BY id`,
      streamId,
    )
  }

  /** What a budget is spent on. While a stream is read again, its drafts stand for it. */
  budgeted(
    runId: string,
  ): Pick<MediumRow, 'id' | 'streamId' | 'key' | 'kind' | 'step' | 'bytes' | 'state' | 'path'>[] {
    const sql = `SELECT media.id, stream_id AS streamId, key, kind, step, bytes, state, media.path ${OF_RUN}
      AND state != 'missing' AND bytes IS NOT NULL
      AND (is_draft OR is_found OR NOT EXISTS (SELECT 1 FROM media WHERE stream_id = streams.id AND is_draft = 1))`
    return this.database.all(sql, { runId })
  }

  /** Of all that was logged, kept or not. */
  loggedBytes(runId: string): number {
    return this.database.get<{ bytes: number }>(`SELECT total(bytes) AS bytes ${OF_RUN}`, {
      runId,
    })!.bytes
  }

  tallies(runId: string): MediaTally[] {
    const sql = `SELECT stream_id AS streamId, attempt, key, kind, state, count(*) AS count, total(bytes) AS bytes,
        total(bytes > ${MAX_MEDIUM_BYTES}) AS tooLarge,
        min(step) AS firstStep, max(step) AS lastStep, max(by_epoch) AS byEpoch
      ${OF_RUN} AND is_draft = 0 GROUP BY stream_id, key, kind, attempt, state`
    return this.database.all(sql, { runId })
  }

  /** The newest first, since those are looked at first. */
  wantedFiles(runId: string): MediumRow[] {
    const sql = `SELECT ${COLUMNS} FROM streams JOIN media INDEXED BY wanted_media ON stream_id = streams.id
      WHERE run_id = ? AND state = 'wanted' AND is_draft = 0 ORDER BY step DESC`
    return this.database.all(sql, runId)
  }

  runsWantingFiles(): string[] {
    const sql = `SELECT DISTINCT run_id AS id FROM streams
      WHERE id IN (SELECT stream_id FROM media WHERE state = 'wanted' AND is_draft = 0)`
    return this.database.all<{ id: string }>(sql).map(({ id }) => id)
  }

  /** The files of the run's media, as their streams name them. */
  pathsOf(runId: string): string[] {
    const sql = `SELECT media.path ${OF_RUN} AND media.path IS NOT NULL`
    return this.database.all<{ path: string }>(sql, { runId }).map(({ path }) => path)
  }

  discardDrafts(streamId: number): void {
    this.database.run('DELETE FROM media WHERE stream_id = ? AND is_draft = 1', streamId)
  }

  /** A file that was copied before need not be there any more. */
  publishDrafts(streamId: number): void {
    const statements = [
      `UPDATE media AS draft SET (state, hash, bytes) = (old.state, old.hash, old.bytes) FROM media AS old
       WHERE draft.stream_id = :streamId AND draft.is_draft = 1 AND old.stream_id = :streamId AND old.is_draft = 0
         AND (old.key, old.kind, old.step, old.path, old.state) = (draft.key, draft.kind, draft.step, draft.path, 'kept')`,
      'DELETE FROM media WHERE stream_id = :streamId AND is_draft = 0 AND NOT is_found',
      'UPDATE OR REPLACE media SET is_draft = 0 WHERE stream_id = :streamId AND is_draft = 1',
    ]
    for (const sql of statements) this.database.run(sql, { streamId })
  }

  /** For a run that is split off. Its attempts are numbered anew. */
  copy(fromStreamId: number, attempt: number, toStreamId: number, newAttempt: number): void {
    const same = 'key, kind, step, by_epoch, time, item, caption, origin, bytes, hash, state'
    const sql = `INSERT OR IGNORE INTO media (stream_id, attempt, is_draft, is_found, ${same})
      SELECT ?, ?, 0, 1, ${same} FROM media WHERE stream_id = ? AND attempt = ? AND state = 'kept' AND is_draft = 0`
    this.database.run(sql, toStreamId, newAttempt, fromStreamId, attempt)
  }
}
