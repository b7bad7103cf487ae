import { COUNT } from '../model/outline'
import { STRIDE } from '../model/points'
import type { StoredSeries } from '../model/series'
import { decodePoints } from './columns'
import type { Database } from './database'

export const changedMeanwhile = (): Error =>
  new Error('The run was removed or read anew during the export. Try again.')

/**
 * A series' points as of the transaction that this is called in, to be walked later, a chunk at a
 * time. It holds no lock: sealed chunks never change, and the rest is taken now.
 */
export function snapshotOfSeries(database: Database, series: StoredSeries): Iterable<Float64Array> {
  const tail = database.get<{ open: Buffer; provisional: Buffer; lastChunk: number | null }>(
    `SELECT open_chunk AS open, provisional,
       (SELECT max(id) FROM chunks WHERE series_id = series.id) AS lastChunk
     FROM series WHERE id = ?`,
    series.id,
  )!
  const chunkAfter = (id: number) =>
    database.get<{ id: number; points: Buffer }>(
      'SELECT id, points FROM chunks WHERE series_id = ? AND id > ? AND id <= ? ORDER BY id LIMIT 1',
      series.id,
      id,
      tail.lastChunk,
    )

  function* encoded(): Generator<Buffer> {
    for (let chunk = chunkAfter(-1); chunk; chunk = chunkAfter(chunk.id)) yield chunk.points
    yield* [tail.open, tail.provisional].filter((bytes) => bytes.length > 0)
  }

  return {
    *[Symbol.iterator]() {
      let count = 0
      for (const bytes of encoded()) {
        const points = decodePoints(bytes)
        count += points.length / STRIDE
        yield points
      }
      if (count !== series.outline[COUNT]) throw changedMeanwhile()
    },
  }
}
