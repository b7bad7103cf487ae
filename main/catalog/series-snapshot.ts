import { COUNT } from '../model/outline'
import { STRIDE } from '../model/points'
import type { StoredSeries } from '../model/series'
import { decodePoints } from './columns'
import type { Database } from './database'
import { SeriesStore } from './series'

export const changedMeanwhile = (): Error =>
  new Error('The run was removed or read anew during the export. Try again.')

/**
 * A series' points as of the transaction that this is called in, to be walked later, a chunk at a
 * time. It holds no lock: sealed chunks never change, and the rest is taken now.
 */
export function snapshotOfSeries(database: Database, series: StoredSeries): Iterable<Float64Array> {
  const unsealed = new SeriesStore(database).unsealed(series.id)
  const { lastChunk } = database.get<{ lastChunk: number | null }>(
    'SELECT max(id) AS lastChunk FROM chunks WHERE series_id = ?',
    series.id,
  )!
  const chunkAfter = (id: number) =>
    database.get<{ id: number; points: Buffer }>(
      'SELECT id, points FROM chunks WHERE series_id = ? AND id > ? AND id <= ? ORDER BY id LIMIT 1',
      series.id,
      id,
      lastChunk,
    )

  return {
    *[Symbol.iterator]() {
      let count = unsealed.length / STRIDE
      for (let chunk = chunkAfter(-1); chunk; chunk = chunkAfter(chunk.id)) {
        const points = decodePoints(chunk.points)
        count += points.length / STRIDE
        yield points
      }
      if (count !== series.outline[COUNT]) throw changedMeanwhile()
      if (unsealed.length > 0) yield unsealed
    },
  }
}
