// A scheduler's jobs, as the API returns them.
import type { Ending, FactValues, RunState, Setting } from './model'

/** The scheduler that is Hugging Face Jobs. Any other name is a host that has Slurm. */
export const HUB = 'hf'

/** What a scheduler says of a job. */
export interface JobReport {
  id: string
  name: string
  /** As the scheduler names it, such as `PENDING` or `TIMEOUT`. `UNKNOWN` if it no longer knows. */
  state: string
  runState: RunState
  /** Set where the state alone says why the job ended, as `TIMEOUT` does and `FAILED` does not. */
  ending: Ending | null
  /** Why it waits, or why it ended. */
  reason: string | null
  /** True if the Hub, Slurm or an administrator cancelled it, and not its owner. `reason` says who. */
  cancelledByOthers?: boolean
  exitStatus: number | null
  submittedAt: number | null
  expectedStart: number | null
  startedAt: number | null
  endedAt: number | null
  limitSeconds: number | null
  /** A node list, or a flavor of hardware. */
  nodes: string | null
  restarts: number
  /** When the attempts before this one ran, as far as they are known. */
  earlier?: [startedAt: number, endedAt: number][]
  facts: FactValues
  url: string | null
}

/** What a batch's tracking file says of a job. */
export interface Tracking {
  batch: string
  /** Every key but `job_id`, `task` and `seed` among them. */
  settings: Record<string, Setting>
}

export interface Job extends JobReport {
  /** What `runs.add` takes to make it a run. */
  source: string
  tracking: Tracking | null
  elapsedSeconds: number | null
  /** The id of its run, and how far that has come. */
  run: string | null
  progress: number | null
  latest: { key: string; value: Setting } | null
  /** By how many seconds training is expected to overrun the time limit. */
  overrunSeconds: number | null
}

export interface JobList {
  scheduler: string
  /** Its jobs become runs by themselves. */
  /** The heading for the jobs' `nodes`. */
  placeHeading: string
  isWatched: boolean
  /** When the scheduler last answered. */
  answeredAt: number | null
  /** Set if the last poll failed. The jobs are then as last seen. */
  problem: string | null
  /** Job ids in tracking files that the scheduler does not know. */
  missing: string[]
  jobs: Job[]
}

export interface StateCount {
  state: string
  runState: RunState
  count: number
  share: number
}

const STATE_ORDER: RunState[] = [
  'running',
  'starting',
  'queued',
  'succeeded',
  'failed',
  'cancelled',
  'unknown',
]

export function countStates(jobs: Job[]): StateCount[] {
  const counts = new Map<string, StateCount>()
  for (const { state, runState } of jobs) {
    const key = `${state} ${runState}`
    const count = (counts.get(key)?.count ?? 0) + 1
    counts.set(key, { state, runState, count, share: count / jobs.length })
  }
  return [...counts.values()].sort(
    (a, b) => STATE_ORDER.indexOf(a.runState) - STATE_ORDER.indexOf(b.runState),
  )
}

export const schedulerLabel = (name: string): string => (name === HUB ? 'Hugging Face' : name)

/** Null if training should end in time, or if that cannot be told. */
export function overrunOf(job: JobReport, secondsLeft: number | null, now: number): number | null {
  if (job.runState !== 'running' || job.startedAt === null) return null
  if (job.limitSeconds === null || secondsLeft === null) return null
  const overrun = (now - job.startedAt) / 1000 + secondsLeft - job.limitSeconds
  return overrun > 0 ? overrun : null
}
