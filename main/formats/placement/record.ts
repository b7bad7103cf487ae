// The common ground of all formats: one line, row or block, taken apart but not yet placed.
import type { Split } from '@shared/model'

export interface Reading {
  key: string
  value: number
  unit: string | null
  split: Split | null
  /** The user made it a metric. */
  isTaught?: boolean
}

export interface Count {
  value: number
  total: number | null
}

export interface Counter extends Count {
  /** A `batch` restarts each epoch. A `step` may or may not; the next epoch will tell. */
  kind: 'step' | 'batch'
}

export interface MetricRecord {
  /** A counter whose name says that it runs through the whole training. */
  globalStep: Count | null
  counter: Counter | null
  /** The words that name its step, as printed. */
  stepName?: string
  epoch: Count | null
  rank: number | null
  readings: Reading[]
  /** The split of the record as a whole; null if it has none, or several. */
  split: Split | null
}

/** Where and when a record was printed. */
export interface Origin {
  offset: number
  time: number
}

export const emptyRecord = (): MetricRecord => ({
  globalStep: null,
  counter: null,
  stepName: undefined,
  epoch: null,
  rank: null,
  readings: [],
  split: null,
})

export const hasPosition = ({ globalStep, counter, epoch }: MetricRecord): boolean =>
  globalStep !== null || counter !== null || epoch !== null

export const isHeldOut = (split: Split | null): boolean => split === 'eval' || split === 'test'

/** Gives a key the split of its line, so that `loss` on a validation line is its own series. */
export function underSplit(reading: Reading, split: Split | null): Reading {
  if (reading.split !== null || split === null) return reading
  return { ...reading, split, key: isHeldOut(split) ? `${split}/${reading.key}` : reading.key }
}

export const asEvaluation = (record: MetricRecord): MetricRecord => ({
  ...record,
  split: 'eval',
  readings: record.readings.map((reading) => underSplit(reading, 'eval')),
})

/** Whether all readings of the record are of held-out data, or some are and none is of training. */
export function splitOfReadings(readings: Reading[]): Split | null {
  const split = readings[0]?.split ?? null
  return isHeldOut(split) && !readings.some((reading) => reading.split === 'train') ? split : null
}
