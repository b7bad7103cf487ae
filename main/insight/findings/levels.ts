// Cuts a series into blocks, and gives each a level such as its median. A block's bounds depend
// only on earlier points, so old levels stay the same as the run grows.
import { median } from '@shared/statistics'
import { FINITE_COUNT, FINITE_SUM } from '../../model/outline'
import type { AttemptSeries, SeriesPiece } from './attempt-series'

/** Up to here every point is read. */
const READ_IN_FULL = 2048
const LONGEST_BLOCK = 64
/** A block is about this share of the points before it. */
const BLOCK_SHARE = 1 / 32
/** A later chunk is decoded only if its mean differs by this share from that of the last one decoded. */
const WORTH_DECODING = 0.15

export interface Level {
  from: number
  to: number
  value: number
}

export interface LevelMeasure {
  /** An estimate from the chunk's outline, without decoding it. */
  rough(piece: SeriesPiece): number
  exact(from: number, to: number): number
}

export const meanOf = ({ outline }: SeriesPiece): number =>
  outline[FINITE_SUM]! / outline[FINITE_COUNT]!

export const medianLevel = (series: AttemptSeries): LevelMeasure => ({
  rough: meanOf,
  exact: (from, to) => median(series.values(from, to)),
})

export function levelsOf(
  series: AttemptSeries,
  shortestBlock: number,
  measure = medianLevel(series),
): Level[] {
  const levels: Level[] = []
  let from = 0
  const add = (to: number, value: number) => {
    if (Number.isFinite(value)) levels.push({ from, to, value })
    from = to
  }
  const nextEnd = () =>
    from + Math.max(shortestBlock, Math.min(LONGEST_BLOCK, Math.floor(from * BLOCK_SHARE)))

  let opened = { rough: NaN, exact: NaN }
  for (const piece of series.pieces) {
    const rough = measure.rough(piece)
    const change = rough / opened.rough
    if (Math.abs(change - 1) < WORTH_DECODING) add(piece.to, opened.exact * change)
    else if (piece.from >= READ_IN_FULL && !Number.isFinite(rough)) add(piece.to, NaN)
    else {
      for (let to = nextEnd(); to <= piece.to; to = nextEnd()) add(to, measure.exact(from, to))
      if (piece.to >= READ_IN_FULL) opened = { rough, exact: measure.exact(piece.from, piece.to) }
    }
  }
  return levels
}

/** The deviation of the noise in a row of values, which a trend or an outlier hardly moves. */
export function noiseOf(values: number[]): number {
  const bends = values
    .slice(2)
    .map((value, index) => Math.abs(value - 2 * values[index + 1]! + values[index]!))
  // For normal noise, the median second difference is 0.6745 × √6 deviations.
  return bends.length > 0 ? median(bends) / 1.652 : 0
}
