import type { Split } from '@shared/model'
import type { Outline } from './outline'
import { STRIDE } from './points'

/** Large enough that outlines stay a small share, small enough to rewrite on every live commit. */
export const CHUNK_LENGTH = 512 * STRIDE

/** Names the points of one key, from one rank, in one attempt of one stream. */
export interface SeriesLabel {
  key: string
  rank: number | null
  attempt: number
  split: Split | null
  unit: string | null
  byEpoch: boolean
}

export interface SeriesUpdate extends SeriesLabel {
  /** Final, and added to what is stored. */
  points: Float64Array
  /** May still change. They replace the provisional points of the last commit. */
  provisional: Float64Array
  /** Some of `points` lie before others, or before stored ones. They are put in the order of steps. */
  isOutOfOrder?: boolean
}

export interface StoredSeries extends SeriesLabel {
  id: number
  streamId: number
  outline: Outline
}

export interface Chunk {
  outline: Outline
  /** `into` may be written over, to save a reader of many chunks an array for each. */
  points(into?: Float64Array): Float64Array
}

export const seriesIdentity = ({
  attempt,
  rank,
  key,
}: Pick<SeriesLabel, 'attempt' | 'rank' | 'key'>): string => `${attempt} ${rank} ${key}`
