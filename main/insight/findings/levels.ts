// Reduces a track to the levels of its blocks. A block's bounds depend only on what came before it,
// so the past looks the same however far the run has grown.
import { median } from '@shared/statistics'
import { FINITE_COUNT, FINITE_SUM } from '../../model/outline'
import type { AttemptSeries, SeriesPiece } from './attempt-series'

/** Up to here every point is read. */
const READ_IN_FULL = 2048
const LONGEST_BLOCK = 64
/** A block is about this share of the points before it. */
const BLOCK_SHARE = 1 / 32
/** A later chunk is opened when its mean is this far from that of the last one opened. */
const WORTH_OPENING = 0.15

export interface Level {
  from: number
  to: number
  value: number
}

export interface Gauge {
  /** From the outline alone. */
  rough(piece: SeriesPiece): number
  exact(from: number, to: number): number
}

export const meanOf = ({ outline }: SeriesPiece): number =>
  outline[FINITE_SUM]! / outline[FINITE_COUNT]!

export const medianGauge = (track: AttemptSeries): Gauge => ({
  rough: meanOf,
  exact: (from, to) => median(track.values(from, to)),
})

export function levelsOf(
  track: AttemptSeries,
  shortestBlock: number,
  gauge = medianGauge(track),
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
  for (const piece of track.pieces) {
    const rough = gauge.rough(piece)
    const change = rough / opened.rough
    if (Math.abs(change - 1) < WORTH_OPENING) add(piece.to, opened.exact * change)
    else if (piece.from >= READ_IN_FULL && !Number.isFinite(rough)) add(piece.to, NaN)
    else {
      for (let to = nextEnd(); to <= piece.to; to = nextEnd()) add(to, gauge.exact(from, to))
      if (piece.to >= READ_IN_FULL) opened = { rough, exact: gauge.exact(piece.from, piece.to) }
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
