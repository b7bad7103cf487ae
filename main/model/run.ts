// A run as it is stored: where it comes from, what was seen of it, and what the user said.
import type { JobReport, Tracking } from '@shared/jobs'
import type { FactValues, Launch, Role, RunStatus, RunSummary } from '@shared/model'
import type { Submission } from '@shared/submission'
import type { Claim } from './digest'
import type { ProcessIdentity } from './process-identity'

/** Where a run comes from. No two runs have the same host, path and key. */
export interface Locator {
  kind: string
  host: string
  path: string
  /** Which run, where the path is a store that holds many. */
  key?: string
}

export type ProcessState =
  | { kind: 'starting' }
  | { kind: 'alive' }
  | {
      kind: 'exited'
      status: number
      signal: string | null
      time: number | null
      problem: string | null
    }
  | { kind: 'vanished' }

/** The process that writes a run's files, where no wrapper watches it. Its exit status is unknown. */
export type Writer =
  /** With `outlivedNewer`, it has written here after it began another run. */
  | { kind: 'alive'; process: ProcessIdentity; outlivedNewer?: boolean }
  /** `lastWrite` is the files' newest time when it was first missed, and `file` the one that named it. */
  | { kind: 'gone'; lastWrite: number; file?: string }
  /** It seemed gone, but the files went on growing. */
  | { kind: 'hidden'; file?: string }

/** Where a launched run stands that waits for its turn, or is retried. */
export interface ScheduleState {
  /** Only an attempt that failed has its end. */
  attempts: { startedAt: number; endedAt: number | null }[]
  waitingFor: string | null
  /** In the queue for GPUs. */
  place?: number
  /** Its `CUDA_VISIBLE_DEVICES`. */
  devices?: string
  /** Why it will never start. */
  refusal?: string
  notes: string[]
}

/** What the source last showed of a run, apart from the contents of its streams. */
export interface Observation {
  /** Null where no process is known, or none can be judged from here. */
  process: ProcessState | null
  writer?: Writer
  /** What the tool that ran it says, in a file of its own that is no stream. */
  claim?: Claim
  /** The metric by which that tool ranks checkpoints. */
  objective?: string
  /** Set for a scheduler's job. */
  job?: JobReport & { tracking: Tracking | null }
  stopRequested: boolean
  /** A stop request that could not be written to the run's folder. */
  keptStop?: { at: number; graceSeconds: number }
  /** The rule that asked for the stop, in words. */
  stoppedBy?: string
  /** Its wrapper could not write some of its output, so a silence proves nothing. */
  losesOutput?: true
  schedule?: ScheduleState
  submission?: Submission
  /** Set if its host tells of it by itself: the folder there that shows what was told. */
  alertFolder?: string
  canStop: boolean
  offline: boolean
  startedAt: number | null
  launch: Launch | null
  warnings: string[]
  /** Why a job's GPUs are not sampled. */
  gpuNote?: string
}

/** The user's word on a run. */
export interface Choices {
  /** The name that it had before it was first renamed. Seeds are grouped by it. */
  originalName?: string
  facts: FactValues
  series: { key: string; role?: Role; hidden?: boolean }[]
  /** The ids of the runs that count as this one's earlier attempts, in order. */
  joined?: string[]
  /** The attempts that have become runs of their own, each by its number within its stream. */
  splitOff?: { stream: number; attempt: number }[]
  /** Files and folders that the user added to it, and files that the user took out. */
  watched?: string[]
  unwatched?: string[]
  /** The bytes of media that it may keep. */
  mediaBudget?: number
  /** An earlier run was taken out of it, so none is joined to it unasked. */
  wasUnjoined?: boolean
}

/**
 * Only a `listed` run is shown. A `deleted` one is in the Trash, and a `launcher` is a sweep's
 * command, whose jobs are listed in its place.
 */
export type Standing = 'listed' | 'joined' | 'deleted' | 'launcher'

export interface RunRecord {
  summary: RunSummary
  locator: Locator
  observation: Observation
  choices: Choices
  standing: Standing
  /** The launched run that started this one as one of several jobs. */
  launcherId: string | null
  /** Whether it may become part of another run unasked, if that turns out to be the same job. */
  mayRegroup: boolean
}

export const NOTHING_OBSERVED: Observation = {
  process: null,
  stopRequested: false,
  canStop: false,
  offline: false,
  startedAt: null,
  launch: null,
  warnings: [],
}

/** The status of a run of which nothing has been read yet. */
export const UNREAD: RunStatus = {
  state: 'unknown',
  ending: 'unknown',
  cause: null,
  exitStatus: null,
  phase: null,
  step: null,
  totalSteps: null,
  epoch: null,
  totalEpochs: null,
  progress: null,
  attempts: 1,
  startedAt: null,
  updatedAt: null,
  endedAt: null,
  elapsedSeconds: null,
  secondsLeft: null,
  importing: 0,
  canStop: false,
  stopping: false,
  offline: false,
  headline: [],
}
