// A series while it is being read, and the order of its points.
import type { Split } from '@shared/model'
import type { Point } from '../../model/points'

/** One key of one rank, in the current attempt. */
export interface OpenSeries {
  key: string
  rank: number | null
  split: Split | null
  unit: string | null
  /** The newest point. It stays provisional, since the next line may repeat its step. */
  held: Point | null
  /** How far the newest point lies past the one before it, in steps of one epoch or of the run. */
  lastGap: number
  /** How many values in a row have come without a count between them. Null once one came twice. */
  valuesInPlace: number | null
  byEpoch: boolean
  /** Its lines carry a counter of their own. */
  isCounted: boolean
  /** What it turns out to be if a second point never comes. */
  ifAlone: 'curve' | 'result' | 'nothing'
  /** It is a column that the file's last rewrite added to the old rows. */
  isAddedColumn?: boolean
}

const isPlaced = ({ step, epoch, index }: Point) =>
  !Number.isNaN(step) || !Number.isNaN(epoch) || !Number.isNaN(index)

/** Negative when `next` lies before `last`; 0 at the same position, or when the two cannot be compared. */
export function advance(last: Point, next: Point): number {
  const steps = next.step - last.step
  if (!Number.isNaN(steps)) return steps
  // What came before the first counter, or before the first epoch was told, lies before them.
  const isFirstEpoch = Number.isNaN(last.epoch) && !Number.isNaN(next.epoch)
  if (isFirstEpoch && (next.index !== last.index || next.value !== last.value)) return 1
  if (!isPlaced(last) && isPlaced(next)) return 1
  // The first global step may come while the counter beside it stands still.
  if (!Number.isNaN(next.step) && next.step > last.index && next.index === last.index) return 1
  return next.epoch - last.epoch || next.index - last.index || 0
}

/** Whether the point lies halfway between the series' last two, where one line is missing. */
export const fillsLastGap = ({ held, lastGap }: OpenSeries, point: Point): boolean =>
  held !== null && lastGap > 0 && 2 * advance(point, held) === lastGap
