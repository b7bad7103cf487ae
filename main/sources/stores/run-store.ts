// One run inside a tracker's store, whatever the store is made of.
import type { StoreRow, StoreRun } from '../../formats/trackers/store-records'

/** How far each of its tables or files has been taken. */
export type Places = Record<string, number>

export interface StoreLook {
  run: StoreRun
  /** Grows with every row. */
  size: number
  lastLoggedAt: number | null
}

export interface StoreRows {
  rows: StoreRow[]
  /** How many more there were, which make no sense. */
  unread?: number
  places: Places
  /** How much of `size` has been taken with these. */
  taken: number
  isLast: boolean
}

export interface RunStore {
  /** Null if the store no longer has the run. With `mayBeStale`, a recent copy of the store will do. */
  look(mayBeStale: boolean): Promise<StoreLook | null>
  /** Null if the store no longer holds what was taken. */
  rowsAfter(places: Places): Promise<StoreRows | null>
}
