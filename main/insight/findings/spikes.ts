// Sudden jumps of a loss, judged on a log scale, where the long tail of small batches is ordinary.
import { median, quantile } from '@shared/statistics'
import { HIGHEST } from '../../model/outline'
import { VALUE } from '../../model/points'
import type { AttemptSeries, SeriesPiece } from './attempt-series'
import { meanOf } from './levels'

const LEAST_HISTORY = 8
const HISTORY = 100
const RECENT = 9
const LEAST_RATIO = 1.2
/** A jump of a loss that is nearly zero does not matter, whatever its ratio. */
const LEAST_SHARE_OF_START = 0.04
const DEVIATIONS = 7
const LONGEST_SPIKE = 200
/** A spike is over after this many points in a row near the old level. */
const CALM_POINTS = 5
/** Jumps this close to each other are one spike. */
const MERGE_POINTS = 10
const LONGEST_RAMP = 4
/** One batch can move a running mean a great deal in an epoch's first points, and a little for longer. */
const START_OF_EPOCH = { points: 5, pointsForSmallJump: 25, smallJump: Math.log(2.5) }
/** Less noise than this from point to point is the mark of a running mean. */
const SMOOTH = 0.03
const CHUNKS_COMPARED = 4

export interface Spike {
  first: number
  peak: number
  last: number
  usual: number
}

/** Whether a chunk's highest point stands out more than those of the chunks before it did. */
function standsOut(reaches: number[], index: number): boolean {
  if (index < CHUNKS_COMPARED) return true
  if (!(reaches[index]! > Math.log(LEAST_RATIO))) return false
  let calmer = 0
  for (let back = 1; back <= CHUNKS_COMPARED; back++)
    if (!(reaches[index]! <= 1.6 * reaches[index - back]!)) calmer++
  return calmer >= CHUNKS_COMPARED / 2
}

function reachOf(piece: SeriesPiece, index: number, pieces: SeriesPiece[]): number {
  const usual = Math.min(meanOf(piece), meanOf(pieces[index - 1] ?? piece) || Infinity)
  return Math.log(piece.outline[HIGHEST + VALUE]! / usual)
}

/** A mean that starts anew with each epoch is at first as noisy as a single batch. */
function opensEpoch(series: AttemptSeries, index: number, jump: number): boolean {
  const { points, pointsForSmallJump, smallJump } = START_OF_EPOCH
  const epochBefore = (back: number) => Math.floor(series.epoch(Math.max(0, index - back)))
  const turned = epochBefore(0) - epochBefore(jump < smallJump ? pointsForSmallJump : points)
  return turned === 1 && Number.isInteger(series.epoch(index))
}

/** The positive values before a point, newest first and without spikes; null unless it tops the recent ones. */
function historyBelow(series: AttemptSeries, index: number, spikes: Spike[]): number[] | null {
  const value = series.value(index)
  const history: number[] = []
  let spike = spikes.length - 1
  for (let at = index - 1; at >= 0 && history.length < HISTORY; at--) {
    if (at === spikes[spike]?.last) {
      at = spikes[spike--]!.first
      continue
    }
    const earlier = series.value(at)
    if (earlier > 0 && earlier < Infinity) {
      if (history.length < RECENT && value < LEAST_RATIO * earlier) return null
      history.push(earlier)
    } else if (index - at > 2 * HISTORY) break
  }
  return history.length >= LEAST_HISTORY ? history : null
}

/** The level that the point jumps from, or null if it is no jump. */
function jumpFrom(
  series: AttemptSeries,
  index: number,
  spikes: Spike[],
  start: number,
): number | null {
  const history = historyBelow(series, index, spikes)
  if (!history) return null
  const value = series.value(index)
  const usual = median(history.slice(0, RECENT))
  if (value - usual < LEAST_SHARE_OF_START * start) return null

  // A spike may take a few points to build up, and those are not its history.
  let ramp = 0
  while (ramp < LONGEST_RAMP && history[ramp]! > LEAST_RATIO * usual) ramp++
  const moves = history.slice(ramp + 1).map((older, at) => Math.log(history[ramp + at]! / older))
  const jump = Math.log(value / usual)
  if (jump < 1.5 * Math.max(...moves)) return null
  // For normal noise, four moves in five are within 1.81 deviations.
  const noise = quantile(moves.map(Math.abs), 0.8) / 1.81
  const doubt = 1 + 4 / moves.length
  if (jump < DEVIATIONS * doubt * noise) return null
  return noise < SMOOTH && opensEpoch(series, index, jump) ? null : usual
}

function follow(series: AttemptSeries, first: number, usual: number): Spike {
  let [peak, last] = [first, first]
  const end = Math.min(series.count, first + LONGEST_SPIKE)
  for (let index = first + 1; index < end && index - last <= CALM_POINTS; index++) {
    const value = series.value(index)
    if (!Number.isFinite(value)) continue
    if (value > series.value(peak)) peak = index
    if (value - usual > (series.value(first) - usual) / 4) last = index
  }
  return { first, peak, last, usual }
}

export function spikesOf(series: AttemptSeries): Spike[] {
  const spikes: Spike[] = []
  const start = median(series.values(0, CALM_POINTS)) || 0
  const reaches = series.pieces.map(reachOf)
  let index = LEAST_HISTORY
  for (const [number, piece] of series.pieces.entries()) {
    if (!standsOut(reaches, number)) continue
    for (index = Math.max(index, piece.from); index < piece.to; index++) {
      const value = series.value(index)
      if (!(value > 0 && value < Infinity)) continue
      const usual = jumpFrom(series, index, spikes, start)
      if (usual === null) continue
      const spike = follow(series, index, usual)
      const previous = spikes.at(-1)
      if (previous && index - previous.last <= MERGE_POINTS) {
        previous.last = spike.last
        if (series.value(spike.peak) > series.value(previous.peak)) previous.peak = spike.peak
      } else spikes.push(spike)
      index = spike.last
    }
  }
  return spikes
}
