import { isLive } from '@shared/model'
import type { Files, Host } from '../../hosts/host'
import type { Locator, Observation } from '../../model/run'
import type { Stream, StreamSpec } from '../../model/stream'
import { isErrorLog } from '../files/file-kinds'
import { repositoryOf } from '../files/repository'
import type { JobAnswers } from '../jobs/scheduler'
import type { Source, SourceSnapshot } from '../source'
import { evidenceOfJob } from './job-evidence'
import { JobSampling } from './job-sampling'
import { LogFinder } from './log-finder'
import type { SlurmDetails, SlurmJob } from './slurm-job'
import { meaningOf, UNKNOWN } from './states'

/** A command that looks only once should show a fresh state. Later looks never wait for squeue. */
const FIRST_TIMEOUT_MS = 5000
/** A shared file system may show a log's last lines this long after the job's end. */
const LATE_LOG_MS = 90_000
/** While the controller has a job that ended, it may be requeued. Some keep jobs for days. */
const REQUEUE_WATCH_MS = 10 * 60_000
/** A file that was written this long after a job's end holds a later job's output. */
const TAKEN_OVER_MS = 10 * 60_000
/** Slurm's times are cut to whole seconds. */
const SLURM_TIME_MS = 1000
const SEEK_MS = 5000

function mayChange({ runState, state, details }: SlurmJob): boolean {
  if (isLive(runState)) return true
  if (!details.isInQueue) return state === UNKNOWN && details.questionsLeft > 0
  return Date.now() - (details.endSeenAt ?? 0) < REQUEUE_WATCH_MS
}

/** From when on a change to the job's logs is another job's. */
function takenOverAt(job: SlurmJob, all: SlurmJob[], hasRead: boolean): number {
  const { endedAt, details } = job
  if (endedAt === null) return Infinity
  const isSuccessor = (other: SlurmJob) =>
    (other.startedAt === null ? isLive(other.runState) : other.startedAt >= endedAt) &&
    other.id !== job.id &&
    other.details.logs.some((path) => details.logs.includes(path))
  if (all.some(isSuccessor)) return endedAt + SLURM_TIME_MS
  return hasRead ? endedAt + TAKEN_OVER_MS : Infinity
}

/** The run of one job: its state from the scheduler, and its stdout and stderr. */
export class SlurmSource implements Source {
  readonly rewritesAreAttempts = true
  readonly files: Files
  private readonly sampling: JobSampling
  private timeoutMs = FIRST_TIMEOUT_MS
  private soughtAt = -Infinity
  private takenOverAt = Infinity
  private projectFolder: string | undefined
  private needsPids = false

  constructor(
    private readonly host: () => Host,
    private readonly board: JobAnswers,
    private readonly locator: Locator,
    private readonly keepsFollowing: () => boolean,
  ) {
    this.sampling = new JobSampling(host)
    this.files = {
      paths: host().paths,
      get sliceBytes() {
        return host().sliceBytes
      },
      read: (path, offset, length) => host().read(path, offset, length),
      list: (folder) => host().list(folder),
      stat: async (path) => {
        const info = await host().stat(path)
        return info && info.modifiedAt < this.takenOverAt ? info : null
      },
    }
  }

  async look(known: Stream[], previous: Observation): Promise<SourceSnapshot> {
    const { board, locator } = this
    const before = board.recall<SlurmDetails>(locator, previous).job
    // One whose end was seen long ago, by a command that looked once, may have been requeued since.
    const isDue = before && (mayChange(before) || (this.timeoutMs > 0 && before.details.isInQueue))
    if (isDue) await board.refreshWithin(this.timeoutMs)
    this.timeoutMs = 0

    const { job, observation } = board.recall<SlurmDetails>(locator, previous)
    if (!job) return this.withoutJob(observation)
    const hasRead = known.some((stream) => stream.keepsText && stream.length > 0)
    this.takenOverAt = takenOverAt(job, board.all() as SlurmJob[], hasRead)

    const paths = [...job.details.logs, ...(await this.seek(job))]
    const evidence = await evidenceOfJob(this.host(), board, job, observation.startedAt)
    if (this.keepsFollowing()) this.sampling.keepUp(job, this.needsPids)
    const { workDir } = job.details
    if (workDir) this.projectFolder ??= (await repositoryOf(this.host(), workDir)) ?? workDir
    const logs = paths.map((path): StreamSpec => ({
      path,
      format: 'text',
      keepsText: true,
      // With %r or %N in their names, the attempts have files that continue each other.
      lane: job.details.errorLogs.includes(path) || isErrorLog(path) ? 'stderr' : 'stdout',
      split: null,
    }))
    return {
      observation: { ...observation, gpuNote: this.sampling.note ?? previous.gpuNote },
      streams: [...logs, ...this.sampling.streams],
      evidence,
      projectFolder: this.projectFolder,
      rerun: { restarts: job.restarts, startedAt: job.startedAt },
      mayHaveMore: mayChange(job) || Date.now() - (job.details.endSeenAt ?? 0) < LATE_LOG_MS,
    }
  }

  askForPids(): void {
    this.needsPids = true
  }

  /** Slurm's own KillWait is the grace period. */
  async stop(): Promise<void> {
    const job = this.board.jobAt(this.locator)
    if (!job) throw new Error(`${this.locator.host} is no longer asked about this job.`)
    await this.board.cancel([job])
  }

  /** If its id has been reused, this job is over, and a log of the same name is the new job's. */
  private withoutJob(observation: Observation): SourceSnapshot {
    const { job } = observation
    if (!job || !this.board.knows(job.id)) return { observation, streams: [] }
    this.takenOverAt = -Infinity
    const outcome = isLive(job.runState) && meaningOf(UNKNOWN)
    return {
      observation: { ...observation, offline: false, job: { ...job, ...outcome } },
      streams: [],
    }
  }

  private async seek({ details }: SlurmJob): Promise<string[]> {
    const isFound = details.logs.length >= details.soughtLogs.length
    if (isFound || performance.now() - this.soughtAt < SEEK_MS) return []
    this.soughtAt = performance.now()
    const found = await new LogFinder(this.host()).sought(details.soughtLogs)
    return found.filter((path) => !details.logs.includes(path))
  }
}
