import type { SeriesStore } from '../../catalog/series'
import { groupBy } from '../../model/group-by'
import { FIRST, HIGHEST, LAST, LOWEST, type Outline } from '../../model/outline'
import {
  EPOCH,
  INDEX,
  NO_POINTS,
  OFFSET,
  STEP,
  STRIDE,
  VALUE,
  type Point,
} from '../../model/points'
import type { Chunk, StoredSeries } from '../../model/series'

/** Where the last match of a key was. */
interface Search {
  chunks: Chunk[]
  chunk: number
  points: Float64Array
  at: number
}

/** A row gives some of a point's counters and the reader adds the others, so any one may match. */
function isAt(points: Float64Array, at: number, counter: number | undefined): boolean {
  const [step, index, epoch] = [points[at + STEP], points[at + INDEX], points[at + EPOCH]]
  if (counter === undefined) return ![step, index, epoch].some(Number.isFinite)
  return step === counter || index === counter || epoch === counter
}

function mayHold(outline: Outline, counter: number | undefined, value: number): boolean {
  if (!Number.isFinite(value)) return true
  if (value < outline[LOWEST + VALUE]! || value > outline[HIGHEST + VALUE]!) return false
  const spans = (column: number) =>
    outline[FIRST + column]! <= counter! && counter! <= outline[LAST + column]!
  // An index may restart with each epoch, so its ends say nothing about the points between.
  const hasSeveralEpochs = outline[FIRST + EPOCH]! < outline[LAST + EPOCH]!
  const startsUncounted = [STEP, INDEX, EPOCH].some(
    (column) => Number.isNaN(outline[FIRST + column]) !== Number.isNaN(outline[LAST + column]),
  )
  return (
    counter === undefined || hasSeveralEpochs || startsUncounted || [STEP, INDEX, EPOCH].some(spans)
  )
}

/**
 * The points that a stream held before its file was rewritten. Old rows mostly return in their old
 * order, so a search goes on from the last match, and only one chunk of each key is in memory.
 */
export class EarlierPoints {
  private readonly seriesByKey: Map<string, StoredSeries[]>
  private readonly searches = new Map<string, Search>()

  constructor(
    private readonly store: SeriesStore,
    series: StoredSeries[],
    private readonly beforeOffset: number,
  ) {
    const earlier = series.filter(({ outline }) => outline[FIRST + OFFSET]! < beforeOffset)
    this.seriesByKey = groupBy(earlier, ({ key }) => key)
  }

  has(key: string, { step, index, epoch, value }: Point): boolean {
    const counter = [step, index, epoch].find(Number.isFinite)
    const search = this.searchOf(key)
    const matches = (from: number) => {
      const { points } = search
      for (
        let at = from;
        at < points.length && points[at + OFFSET]! < this.beforeOffset;
        at += STRIDE
      ) {
        const stored = points[at + VALUE]!
        if ((stored === value || Object.is(stored, value)) && isAt(points, at, counter)) {
          search.at = at
          return true
        }
      }
      return false
    }
    if (matches(search.at)) return true

    const { chunks, chunk: last } = search
    for (let ahead = 1; ahead <= chunks.length; ahead++) {
      const chunk = (last + ahead) % chunks.length
      if (!mayHold(chunks[chunk]!.outline, counter, value)) continue
      if (chunk !== search.chunk)
        Object.assign(search, { chunk, points: chunks[chunk]!.points(), at: 0 })
      if (matches(0)) return true
    }
    return false
  }

  private searchOf(key: string): Search {
    let search = this.searches.get(key)
    if (!search) {
      const chunks = (this.seriesByKey.get(key) ?? []).flatMap(({ id }) => this.store.chunks(id))
      search = { chunks, chunk: -1, points: NO_POINTS, at: 0 }
      this.searches.set(key, search)
    }
    return search
  }
}
