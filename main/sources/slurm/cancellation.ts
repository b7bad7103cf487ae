// Who cancelled a job. Only sacct tells: squeue prints `CANCELLED` whoever did it.
import type { JobReport } from '@shared/jobs'
import type { SlurmJob } from './slurm-job'

/** Slurm's accounting may lag behind the controller, but not for this long. */
const ASKING_MS = 5 * 60_000

type Cancellation = Partial<Pick<JobReport, 'cancelledByOthers' | 'reason'>>

/** From sacct's `CANCELLED by 1001`. It names nobody where Slurm did it, as for a failed dependency. */
export function cancellationOf(state: string, ownerUid: string): Cancellation {
  if (!state.startsWith('CANCELLED')) return {}
  const uid = / by (\d+)/.exec(state)?.[1]
  if (uid === undefined) return { cancelledByOthers: true, reason: 'Slurm cancelled the job' }
  if (uid === ownerUid || (!ownerUid && uid !== '0')) return { cancelledByOthers: false }
  const who = uid === '0' ? 'An administrator' : `Another user (uid ${uid})`
  return { cancelledByOthers: true, reason: `${who} cancelled the job` }
}

/** Who cancelled the job, according to an earlier report or an sacct record of the same ending. */
export function sameCancellation(job: JobReport, told: JobReport | undefined): Cancellation {
  const isSame = job.state === 'CANCELLED' && told?.submittedAt === job.submittedAt
  if (!isSame || told.cancelledByOthers === undefined) return {}
  return { cancelledByOthers: told.cancelledByOthers, reason: told.reason }
}

export const lacksCanceller = ({ state, cancelledByOthers, details }: SlurmJob): boolean =>
  state === 'CANCELLED' &&
  cancelledByOthers === undefined &&
  Date.now() - (details.endSeenAt ?? 0) < ASKING_MS
