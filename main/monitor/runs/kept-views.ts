// A page asks chart by chart and zoom by zoom, and resolving a run or unpacking its points costs more
// than a chart does. So both are kept for a moment, for as long as nothing is written to the catalog.
import type { Catalog } from '../../catalog/catalog'
import type { RunView } from '../../insight/run-view'
import type { Chunk } from '../../model/series'
import { viewOf } from './stored-run'

const KEPT_MS = 3000
/** Of all kept runs together. The run that was asked for last stays, however wide it is. */
const MOST_SERIES = 10_000
/** Only long series are worth keeping the outlines of. */
const LONG_SERIES = { leastChunks: 50, most: 20 }
/** About 12 MB, and more than one chart unpacks at any zoom. */
const MOST_UNPACKED_CHUNKS = 500

export class KeptViews {
  private mark = ''
  private readonly views = new Map<string, RunView>()
  private seriesCount = 0
  private readonly chunks = new Map<number, Chunk[]>()
  private readonly unpacked = new Map<Chunk, Float64Array>()
  private readonly expiry = setTimeout(() => this.clear(), KEPT_MS).unref()

  constructor(private readonly catalog: Catalog) {}

  /** Call it inside a transaction. */
  of(reference: string): RunView {
    const { catalog, views } = this
    const mark = catalog.database.changeMark()
    if (mark !== this.mark) this.clear()
    this.mark = mark
    this.expiry.refresh()
    const known = views.get(reference)
    if (known) return known

    const view = viewOf(catalog, catalog.runs.resolve(reference), (id) => this.chunksOf(id))
    this.seriesCount += view.stored.series.length
    for (const [oldest, { stored }] of views) {
      if (this.seriesCount <= MOST_SERIES) break
      views.delete(oldest)
      this.seriesCount -= stored.series.length
    }
    views.set(reference, view)
    return view
  }

  private chunksOf(seriesId: number): Chunk[] {
    const known = this.chunks.get(seriesId)
    if (known) return known
    const stored = this.catalog.series.chunks(seriesId)
    if (stored.length < LONG_SERIES.leastChunks || this.chunks.size >= LONG_SERIES.most)
      return stored
    const kept = stored.map((chunk): Chunk => ({
      outline: chunk.outline,
      points: (into) => this.pointsOf(chunk, into),
    }))
    this.chunks.set(seriesId, kept)
    return kept
  }

  private pointsOf(chunk: Chunk, into: Float64Array | undefined): Float64Array {
    const known = this.unpacked.get(chunk)
    if (known) return known
    if (this.unpacked.size >= MOST_UNPACKED_CHUNKS) return chunk.points(into)
    const points = chunk.points()
    this.unpacked.set(chunk, points)
    return points
  }

  private clear(): void {
    this.views.clear()
    this.chunks.clear()
    this.unpacked.clear()
    this.seriesCount = 0
  }
}
