import { schedulerLabel } from '@shared/jobs'
import { isLive } from '@shared/model'
import type { Observation } from '../../model/run'

/** The state of a job that was live when the user stopped watching its scheduler. */
export const UNWATCHED = 'UNWATCHED'

/** Nobody will hear of its end, so it cannot stay live. Its host is no less reachable for that. */
export function asUnwatched(previous: Observation, scheduler: string): Observation {
  const { job } = previous
  if (!job || !isLive(job.runState)) return previous
  const warning =
    `${schedulerLabel(scheduler)} is no longer watched, and the job was ${job.state} when last seen. ` +
    'Watch it or add the job again to catch up.'
  return {
    ...previous,
    job: { ...job, state: UNWATCHED, runState: 'unknown', reason: null, expectedStart: null },
    warnings: [warning],
  }
}
