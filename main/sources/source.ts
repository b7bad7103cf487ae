import type { CodeRecord } from '@shared/code'
import type { Condition } from '@shared/findings'
import type { FactValues } from '@shared/model'
import type { Files } from '../hosts/host'
import type { Locator, Observation } from '../model/run'
import type { Stream, StreamSpec } from '../model/stream'
import type { Copier } from './io/file-copier'
import type { JobEvidence } from './outputs/job-evidence'

/** A job that was started again. While it waits to be, it has no start. */
export interface Rerun {
  restarts: number
  startedAt: number | null
}

/** What a source shows of its run at one moment. */
export interface SourceSnapshot {
  observation: Observation
  streams: StreamSpec[]
  /** The file of clock marks that dates a log, by the log's path. */
  marks?: Map<string, string>
  /** The run is to be looked at again even if it has ended. */
  mayHaveMore?: boolean
  rerun?: Rerun
  /** Set for a job whose other files are to be searched for. */
  evidence?: JobEvidence
  /** Set when it is new. */
  code?: CodeRecord
  /** For a run whose project was not known when it was added. */
  projectFolder?: string
}

/** Where one run comes from. */
export interface Source {
  /** Where its streams are read, if not on the run's host. */
  readonly files?: Files
  /** A log that starts over is a new attempt, even if it prints the same text again. */
  readonly rewritesAreAttempts?: boolean
  /**
   * The process is judged before the streams are read, so a run is never seen to have ended while
   * some of its output is still unread. `known` are the streams as far as they have been read.
   */
  look(known: Stream[], previous: Observation): Promise<SourceSnapshot>
  /**
   * Asks the run to stop, and sees to it that it is killed after the grace period. `keepInCatalog`
   * is for a request that cannot be left with the run.
   */
  stop(graceSeconds: number, known: Stream[], keepInCatalog: () => void): Promise<void>
  /** A search has found event files that may be this job's or another's. Its pids would tell. */
  askForPids?(): void
  /** For a stream that is not copied byte by byte, such as a store's rows. */
  copierOf?(stream: Stream): Copier | undefined
  /** Ends whatever it keeps open between two looks. */
  close?(): void
}

/** What a folder's layout tells about the other places that its job wrote to. */
export interface LayoutHints {
  /** The `N` of Lightning's `version_N`. */
  loggerVersion?: string
  /** Equal for the folders of one job's loggers. */
  twin?: string
  /** Those of a Hydra job, as a sweep's console log prints them. */
  overrides?: string
  /** Equal for the folders of one job's attempts. */
  attemptOf?: string
  /** Of a run in a store that many jobs write to: the module that a script imports for it, and the run's times. */
  store?: { tool: string; startedAt: number | null; endedAt?: number | null }
  /** It has settings, but shows no training by itself. */
  isBare?: boolean
}

/** A run that a search has turned up. */
export interface FoundRun {
  locator: Locator
  name: string
  streams: StreamSpec[]
  /** Set by a run folder, which names its own run. */
  launched?: {
    id: string
    tags: string[]
    facts: FactValues
    startedAt: number
    project?: string
    /** The id of the run that it continues. */
    resumes?: string
    /** Each becomes a rule that stops it. */
    stopOn?: Condition[]
  }
  /** Its repository, or else the folder that it was started in or found under. */
  projectFolder?: string
  report?: Pick<Observation, 'claim' | 'objective'>
  hints?: LayoutHints
}
