import type { CodeRecord } from '@shared/code'
import type { Submission } from '@shared/submission'
import type { KnownJob } from '../../catalog/jobs'
import type { HostAlerts } from '../../hosts/run-folder'
import type { Locator, Observation } from '../../model/run'
import type { Source } from '../source'

/** A job as last reported, and what that says of its run. */
export interface ObservedJob<Details> {
  job: KnownJob<Details> | undefined
  observation: Observation
}

/** The scheduler's answers, which the sources of all its jobs share. */
export interface JobAnswers {
  jobAt(locator: Locator): KnownJob | undefined
  knows(id: string): boolean
  all(): KnownJob[]
  recall<Details>(locator: Locator, previous: Observation): ObservedJob<Details>
  /** Like `recall`, but first asks about a live job if that is due. */
  observe<Details>(locator: Locator, previous: Observation): Promise<ObservedJob<Details>>
  /** Asks if that is due, and waits until the question is this old. A later answer is still kept. */
  refreshWithin(timeoutMs: number): Promise<void>
  /** Asks at once, also about these ids. */
  refreshNow(wanted?: string[]): Promise<void>
  cancel(jobs: KnownJob[]): Promise<void>
}

export interface Submitting extends Submission {
  /** The scheduler is asked at most once for an id. */
  id: string
  /** The jobs that must succeed first. */
  after: string[]
  /** The job that it continues. Of an array, only that task is submitted. */
  continues?: string
  recordsCode: boolean
  alerts?: HostAlerts
}

export interface Submitted {
  job: string
  /** What the scheduler said besides. */
  notes: string
  code: CodeRecord
  alertFolder?: string
}

/** No job came of it. The message is in the scheduler's own words. */
export class SubmissionRefused extends Error {}

/** Slurm on one host, or Hugging Face Jobs. A job's locator has the scheduler's name as its host. */
export interface Scheduler {
  /** The least time between two questions that the user did not ask for. */
  readonly intervalMs: number
  /**
   * Every job that there is news of: those in the queue, the live ones of `known` that have left it,
   * and the `wanted` ids that are not known yet. It rejects if the scheduler did not answer.
   */
  ask(known: KnownJob[], wanted: string[]): Promise<KnownJob[]>
  /** Whether the job becomes a run by itself while the scheduler is watched. */
  isWorthFollowing(job: KnownJob): boolean
  /** The jobs that an id stands for, such as all tasks of an array. */
  jobsMeantBy(id: string, jobs: KnownJob[]): KnownJob[]
  /** The files on the scheduler's host that the job writes, which the user may have added by their paths. */
  logsOf?(job: KnownJob): string[]
  cancel(jobs: KnownJob[]): Promise<void>
  submit?(submitting: Submitting): Promise<Submitted>
  /** What came of a submission, or null if nothing has so far. */
  submitted?(id: string): Promise<Submitted | null>
  /** Reads the run of one job. */
  source(board: JobAnswers, locator: Locator): Source
  close(): void
}
