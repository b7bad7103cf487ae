import type { Split } from '@shared/model'
import {
  COUNT,
  decodeOutline,
  decodeOutlines,
  emptyOutline,
  encodeOutline,
  joinOutlines,
  LAST,
  outlineOf,
} from '../model/outline'
import { joinPoints, NO_POINTS, sortedByStep, STEP, STRIDE } from '../model/points'
import {
  CHUNK_LENGTH,
  seriesIdentity,
  type Chunk,
  type SeriesLabel,
  type SeriesUpdate,
  type StoredSeries,
} from '../model/series'
import { decodePoints, encodePoints } from './columns'
import type { Database } from './database'

interface Row {
  id: number
  stream_id: number
  attempt: number
  key: string
  rank: number | null
  split: Split | null
  unit: string | null
  by_epoch: number
  outline: Buffer
}

interface Tail {
  sealed_outline: Buffer
  /** The open chunk is these two: whole batches, and the points since. */
  batches: Buffer
  open_chunk: Buffer
  provisional: Buffer
}

/** Points leave the series' row in batches of this size, so that a new point rewrites few bytes. */
const BATCH_LENGTH = 16 * STRIDE

const LABEL_COLUMNS = 'series.id, stream_id, attempt, key, rank, series.split, unit, by_epoch'

function toLabel(row: Row): SeriesLabel {
  const { attempt, key, rank, split, unit } = row
  return { attempt, key, rank, split, unit, byEpoch: row.by_epoch === 1 }
}

const toSeries = (row: Row): StoredSeries => ({
  ...toLabel(row),
  id: row.id,
  streamId: row.stream_id,
  outline: decodeOutline(row.outline),
})

export class SeriesStore {
  constructor(private readonly database: Database) {}

  ofRun(runId: string): StoredSeries[] {
    const sql = `SELECT ${LABEL_COLUMNS}, outline FROM streams JOIN series ON stream_id = streams.id
      WHERE run_id = ? AND NOT is_draft`
    return this.database.all<Row>(sql, runId).map(toSeries)
  }

  ofStream(streamId: number, isDraft = false): StoredSeries[] {
    const sql = `SELECT ${LABEL_COLUMNS}, outline FROM series WHERE stream_id = ? AND is_draft = ?`
    return this.database.all<Row>(sql, streamId, Number(isDraft)).map(toSeries)
  }

  provisional(seriesId: number): Float64Array {
    return decodePoints(this.tail(seriesId).provisional)
  }

  /** The points after the series' last sealed chunk. */
  unsealed(seriesId: number): Float64Array {
    const { batches, open_chunk, provisional } = this.tail(seriesId)
    return [batches, open_chunk, provisional].map((bytes) => decodePoints(bytes)).reduce(joinPoints)
  }

  /** The series in order. A chunk's points are fetched only when asked for. */
  chunks(seriesId: number): Chunk[] {
    // A buffer for each of thousands of rows would cost more than all the rest of a chart.
    const sql = `SELECT json_group_array(id) AS ids, CAST(group_concat(outline, '') AS BLOB) AS outlines
      FROM (SELECT id, outline FROM chunks WHERE series_id = ? ORDER BY id)`
    const row = this.database.get<{ ids: string; outlines: Buffer | null }>(sql, seriesId)!
    const ids: number[] = JSON.parse(row.ids)
    const chunks = (row.outlines ? decodeOutlines(row.outlines) : []).map(
      (outline, index): Chunk => ({
        outline,
        points: (into) => decodePoints(this.storedPoints(ids[index]!), into),
      }),
    )
    const newest = this.unsealed(seriesId)
    if (newest.length > 0) chunks.push({ outline: outlineOf(newest), points: () => newest })
    return chunks
  }

  /** Any series of the stream that `updates` leaves out loses its provisional points. */
  commit(streamId: number, updates: SeriesUpdate[], isDraft = false): void {
    const sql = `SELECT ${LABEL_COLUMNS}, provisional FROM series WHERE stream_id = ? AND is_draft = ?`
    const rows = this.database.all<Row & Pick<Tail, 'provisional'>>(sql, streamId, Number(isDraft))
    const unmentioned = new Map(rows.map((row) => [seriesIdentity(row), row]))

    for (const update of updates) {
      const row = unmentioned.get(seriesIdentity(update))
      unmentioned.delete(seriesIdentity(update))
      const isUnchanged =
        row !== undefined &&
        update.points.length === 0 &&
        row.by_epoch === Number(update.byEpoch) &&
        row.unit === update.unit &&
        row.provisional.equals(encodePoints(update.provisional))
      if (!isUnchanged) this.append(row?.id ?? this.create(streamId, update, isDraft), update)
    }
    for (const row of unmentioned.values()) {
      if (row.provisional.length === 0) continue
      this.append(row.id, { ...toLabel(row), points: NO_POINTS, provisional: NO_POINTS })
    }
  }

  /** Fills a new stream with final points, a piece at a time, without the lookup that each `commit` makes. */
  writer(streamId: number): (update: Omit<SeriesUpdate, 'provisional'>) => void {
    const ids = new Map<string, number>()
    return (update) => {
      const id = ids.get(seriesIdentity(update)) ?? this.create(streamId, update, false)
      ids.set(seriesIdentity(update), id)
      this.append(id, { ...update, provisional: NO_POINTS })
    }
  }

  discardDrafts(streamId: number): void {
    this.database.run('DELETE FROM series WHERE stream_id = ? AND is_draft', streamId)
  }

  /** The drafts replace the stream's other series. */
  publishDrafts(streamId: number): void {
    this.database.run('DELETE FROM series WHERE stream_id = ? AND NOT is_draft', streamId)
    this.database.run('UPDATE series SET is_draft = 0 WHERE stream_id = ?', streamId)
  }

  private storedPoints(chunkId: number): Buffer {
    return this.database.get<{ points: Buffer }>('SELECT points FROM chunks WHERE id = ?', chunkId)!
      .points
  }

  private tail(id: number): Tail {
    return this.database.get(
      `SELECT sealed_outline, coalesce(points, x'') AS batches, open_chunk, provisional
       FROM series LEFT JOIN open_chunks ON series_id = id WHERE id = ?`,
      id,
    )!
  }

  private create(streamId: number, { attempt, key, rank }: SeriesLabel, isDraft: boolean): number {
    const sql = `INSERT INTO series (stream_id, attempt, key, rank, by_epoch, outline, sealed_outline, provisional, open_chunk, is_draft)
      VALUES (:streamId, :attempt, :key, :rank, 0, :empty, :empty, x'', x'', :isDraft)`
    return this.database.run(sql, {
      streamId,
      attempt,
      key,
      rank,
      isDraft: Number(isDraft),
      empty: encodeOutline(emptyOutline()),
    }).id
  }

  /** Takes out the sealed chunks that reach past the step. */
  private unsealAfter(id: number, step: number) {
    const sql = 'SELECT id, outline FROM chunks WHERE series_id = ? ORDER BY id'
    const pieces: Buffer[] = []
    let outlineOfRest = emptyOutline()
    for (const chunk of this.database.all<{ id: number; outline: Buffer }>(sql, id)) {
      const outline = decodeOutline(chunk.outline)
      if (outline[LAST + STEP]! <= step) outlineOfRest = joinOutlines(outlineOfRest, outline)
      else {
        pieces.push(this.storedPoints(chunk.id))
        this.database.run('DELETE FROM chunks WHERE id = ?', chunk.id)
      }
    }
    const points = new Float64Array(pieces.length * CHUNK_LENGTH)
    pieces.forEach((bytes, index) => points.set(decodePoints(bytes), index * CHUNK_LENGTH))
    return { points, outlineOfRest }
  }

  private append(id: number, update: SeriesUpdate): void {
    const tail = this.tail(id)
    let sealed = decodeOutline(tail.sealed_outline)
    const batches = decodePoints(tail.batches)
    let open = joinPoints(batches, decodePoints(tail.open_chunk))
    let rest = update.points
    if (update.isOutOfOrder) {
      const unsealed = this.unsealAfter(id, sortedByStep(rest)[STEP]!)
      rest = sortedByStep([unsealed.points, open, rest].reduce(joinPoints))
      sealed = unsealed.outlineOfRest
      open = NO_POINTS
    }
    while (open.length + rest.length >= CHUNK_LENGTH) {
      const points = joinPoints(open, rest.subarray(0, CHUNK_LENGTH - open.length))
      rest = rest.subarray(CHUNK_LENGTH - open.length)
      open = NO_POINTS
      const outline = outlineOf(points)
      const sql = 'INSERT INTO chunks (series_id, outline, points) VALUES (?, ?, ?)'
      this.database.run(sql, id, encodeOutline(outline), encodePoints(points))
      sealed = joinOutlines(sealed, outline)
    }

    open = joinPoints(open, rest)
    const outline = joinOutlines(sealed, outlineOf(joinPoints(open, update.provisional)))
    if (outline[COUNT] === 0) {
      this.database.run('DELETE FROM series WHERE id = ?', id)
      return
    }
    const batched = open.length - (open.length % BATCH_LENGTH)
    const hasSealed = rest.length < update.points.length
    if (hasSealed || update.isOutOfOrder || batched !== batches.length) {
      const sql = 'INSERT OR REPLACE INTO open_chunks VALUES (?, ?)'
      this.database.run(sql, id, encodePoints(open.subarray(0, batched)))
    }
    this.database.run(
      `UPDATE series SET split = ?, unit = ?, by_epoch = ?, outline = ?, sealed_outline = ?, provisional = ?, open_chunk = ?
       WHERE id = ?`,
      update.split,
      update.unit,
      Number(update.byEpoch),
      encodeOutline(outline),
      encodeOutline(sealed),
      encodePoints(update.provisional),
      encodePoints(open.subarray(batched)),
      id,
    )
  }
}
