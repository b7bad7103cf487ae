// Where and how readings become points.
import type { Position } from '../../model/digest'
import type { Point } from '../../model/points'
import type { OpenSeries } from './open-series'
import type { Origin } from './record'

export interface Placing {
  position: Position
  rank: number | null
  /** The readings came with a counter, or a global step. */
  isCounted: boolean
  hasOwnCounter?: boolean
  /** They name no epoch, and a line before them gave the global step. */
  hasStep?: boolean
  /** They may come before the training, so they do not end its preamble. */
  isAside?: boolean
  atSamePosition: 'replace' | 'keepIfDifferent' | 'keep'
  ifAlone?: OpenSeries['ifAlone']
}

export const pointAt = (
  { step, epoch, index }: Position,
  { offset, time }: Origin,
  value: number,
): Point => ({
  value,
  step: step ?? NaN,
  epoch: epoch ?? NaN,
  index: index ?? NaN,
  time,
  offset,
})
