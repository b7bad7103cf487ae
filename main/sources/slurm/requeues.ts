import type { JobReport } from '@shared/jobs'

/**
 * Slurm forgets an attempt's times when it requeues the job, so they are taken from the report
 * before. If its end was not seen, it is the time of submission, which a requeue renews.
 */
export function attemptsBefore(job: JobReport, before: JobReport): JobReport['earlier'] {
  const { earlier, startedAt, endedAt } = before
  if (startedAt === null || startedAt === job.startedAt) return earlier
  const wasRenewed = job.submittedAt !== null && job.submittedAt > (before.submittedAt ?? Infinity)
  if (!wasRenewed && job.restarts <= (earlier?.length ?? 0)) return earlier
  const requeuedAt = wasRenewed ? job.submittedAt! : (job.startedAt ?? Date.now())
  const limitAt = startedAt + (before.limitSeconds ?? Infinity) * 1000
  const end = endedAt ?? Math.min(requeuedAt, limitAt)
  return [...(earlier ?? []), [startedAt, Math.max(startedAt, end)]]
}
