import type { Host } from '../hosts/host'
import type { Hosts } from '../hosts/hosts'
import type { Home } from '../hosts/local/home'
import type { Locator } from '../model/run'
import type { SourceTraits } from '../model/source-traits'
import type { Scheduler } from './jobs/scheduler'
import type { Source } from './source'

interface CommonType extends SourceTraits {
  /** Stored with each run, so it never changes. */
  kind: string
  /** A folder of Stepwatch's own that goes when the run is removed. */
  copyOf?(locator: Locator, home: Home): string
}

/** `open` imports its code when it is called, so that a short command starts fast. */
export interface DirectType extends CommonType {
  /** `staysOpen` says whether this process follows its runs, and is not just one look. */
  open(host: Host, locator: Locator, staysOpen: () => boolean): Promise<Source>
}

export interface SchedulerContext {
  hosts: Hosts
  home: Home
  /** Whether an app or a server is open, and not just one command. */
  keepsFollowing(): boolean
}

/** A scheduler by its name, and one of its jobs or all of them. */
export interface JobReference {
  scheduler: string
  id: string | null
}

/** Its runs are jobs, whose sources the scheduler opens. */
export interface SchedulerType extends CommonType {
  /** The heading of the column that says where a job runs. */
  placeHeading: string
  /** Whether a scheduler of this name can be one of this type. */
  accepts(name: string): boolean
  /** Null if the user's text is not of this type. */
  parse(source: string): JobReference | null
  /** The text that `parse` takes for this job. */
  sourceOf(scheduler: string, id: string): string
  openScheduler(name: string, context: SchedulerContext): Promise<Scheduler>
}

export type SourceType = DirectType | SchedulerType
