// What tells a Slurm job's files from those of the user's other jobs.
import { isLive } from '@shared/model'
import type { KnownJob } from '../../catalog/jobs'
import type { Host } from '../../hosts/host'
import { RUN_FILES } from '../../hosts/run-folder'
import type { JobAnswers } from '../jobs/scheduler'
import type { JobEvidence } from '../outputs/job-evidence'
import { samplingFolderOf } from './job-sampling'
import { nodesOf } from './node-step'
import type { SlurmJob } from './slurm-job'

/** Slurm's times are whole seconds, and a file server has a clock of its own. */
const SLACK_MS = { start: 1000, end: 5000 }
/** All tasks of an array ask for the list of jobs. */
const LIST_MS = 1000

const lists = new WeakMap<JobAnswers, { jobs: KnownJob[]; expiresAt: number }>()

function jobsOf(board: JobAnswers): KnownJob[] {
  if ((lists.get(board)?.expiresAt ?? 0) < performance.now())
    lists.set(board, { jobs: board.all(), expiresAt: performance.now() + LIST_MS })
  return lists.get(board)!.jobs
}

const endOf = ({ runState, endedAt }: KnownJob) => (isLive(runState) ? null : endedAt)

/** Undefined until the job has started. `startedAt` is that of its first attempt. */
export async function evidenceOfJob(
  host: Host,
  board: JobAnswers,
  job: SlurmJob,
  startedAt: number | null,
): Promise<JobEvidence | undefined> {
  const { workDir } = job.details
  const endedAt = endOf(job)
  if (!workDir || !job.nodes || startedAt === null) return undefined
  if (endedAt === null && !isLive(job.runState)) return undefined
  const hostnames = nodesOf(job.nodes)
  const isNeighbour = (other: KnownJob) =>
    other.id !== job.id &&
    (other.startedAt ?? Infinity) <= (endedAt ?? Date.now()) + SLACK_MS.end &&
    (endOf(other) ?? Infinity) >= startedAt - SLACK_MS.start &&
    nodesOf(other.nodes ?? '').some((node) => hostnames.includes(node))
  return {
    cwd: workDir,
    command: [],
    hostnames,
    startedAt: startedAt - SLACK_MS.start,
    endedAt: endedAt && endedAt + SLACK_MS.end,
    activityFile: host.paths.join(await samplingFolderOf(host, job), RUN_FILES.activity),
    watched: [],
    isAloneOnNodes: !jobsOf(board).some(isNeighbour),
  }
}
