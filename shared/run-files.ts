// The files and checkpoints of a run, as the API returns them.
import type { Value } from './value'

export const FILE_EVIDENCE = ['user', 'open', 'pid', 'node', 'named', 'values', 'beside'] as const
/** Why a file that Stepwatch was not pointed at counts as a run's. */
export type FileEvidence = (typeof FILE_EVIDENCE)[number]

/** One file of a run, and what came from it. */
export interface RunFile {
  path: string
  format: string
  bytes: number
  /** The metrics that it carries, by the keys under which they are shown. */
  metrics: string[]
  points: number
  settings: number
  results: number
  /** Null for a file of the run's own source. */
  evidence: FileEvidence | null
  canRemove: boolean
}

export interface Checkpoint {
  path: string
  step: number | null
  /** As the metric's chart counts it. */
  epoch: number | null
  /** Null if it was never seen. */
  bytes: number | null
  /** Null if it could not be looked for. One that a later job wrote over does not exist. */
  exists: boolean | null
  /** The metric that the run's checkpoints are judged by, where it was logged at this one. */
  metric: { key: string; value: Value } | null
  best: boolean
  latest: boolean
}

/** Other runs of the catalog that are the same job as this one. */
export interface Regrouping {
  runs: { id: string; name: string }[]
}

/** A folder or a database in which another tracker keeps runs. */
export interface FoundStore {
  path: string
  tool: string
  modifiedAt: number
}
