// What is kept of a run beside its streams. Each changes rarely, and is too large for the run's row.
import type { CodeRecord } from '@shared/code'
import type { StoreLabels } from './digest'

/** A checkpoint as last seen on its disk. */
export interface CheckpointFile {
  path: string
  /** The spellings under which the run's files name it. */
  printed: string[]
  /** Null if it was never seen. */
  bytes: number | null
  modifiedAt: number | null
  exists: boolean
  /** Its files have stopped growing, so they need not be measured again. */
  isSettled?: boolean
}

export interface RunDocuments {
  code: CodeRecord
  checkpoints: CheckpointFile[]
  /** Files that were written near the run while it ran, with nothing to show that it wrote them. */
  candidates: string[]
  /** What the search for its pictures has left out, in words. */
  pictureNotes: string[]
  /** As last taken from its tracker's store. */
  storeLabels: StoreLabels
  /** The runs that a search of this folder has shown to be one job. */
  regrouping: { folder: string; runs: string[] }
}
