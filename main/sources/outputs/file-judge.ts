// Says of one file whether a job wrote it, where the file itself can tell.
import type { FileEvidence } from '@shared/run-files'
import { unlessUnreachable, type Host } from '../../hosts/host'
import { isSameHost, originOfEventFile } from '../../model/event-names'
import { kindOfFile } from '../files/file-kinds'
import type { FoundRun } from '../source'
import type { Activity, JobEvidence } from './job-evidence'

/** An event file's name has whole seconds, of a clock that may not be the file system's. */
const NAME_SLACK_MS = 120_000

const STORE_SLACK_MS = 200

export class FileJudge {
  /** Folders that other jobs write to as well, so that lying in one proves nothing. */
  readonly shared: Set<string>

  /** `named` are real paths. `logs` are the job's console logs, which are read already. */
  constructor(
    private readonly host: Host,
    private readonly job: JobEvidence,
    private readonly activity: Activity,
    private readonly named: string[],
    private readonly logs: string[],
  ) {
    this.shared = new Set([job.cwd, ...logs.map((log) => host.paths.dirname(log))])
  }

  isUnder(path: string, folder: string): boolean {
    const { sep } = this.host.paths
    return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)
  }

  evidenceOf(path: string): FileEvidence | null {
    if (this.job.watched.some((watched) => this.isUnder(path, watched))) return 'user'
    if (this.activity.open.has(path)) return 'open'
    const maker = this.makerOf(path)
    if (maker === 'pid' || maker === 'node') return maker
    return this.named.includes(path) ? 'named' : null
  }

  /** Whether it may be the job's: written while the job ran, and not by another process. */
  async isWanted(path: string): Promise<boolean> {
    const { host, job } = this
    const folder = host.paths.dirname(path)
    if (this.logs.includes(path)) return false
    if (job.watched.includes(path)) return true
    const maker = this.makerOf(path)
    if (maker === 'pid') return true
    const kind = kindOfFile(host.paths.basename(path))
    // Its runs are judged by their own times.
    if (kind === 'database') return true
    if (kind === 'log' && this.shared.has(folder) && !this.evidenceOf(path)) return false

    const info = await host.stat(path).catch(unlessUnreachable(null))
    const isInTime =
      !!info && info.modifiedAt >= job.startedAt && info.modifiedAt <= (job.endedAt ?? Infinity)
    if (!isInTime) return false
    if (maker !== 'other' || this.activity.open.has(path)) return true
    this.shared.add(folder)
    return false
  }

  /** A store's run may be the job's only if it began meanwhile. */
  isInTime({ hints }: FoundRun): boolean {
    const startedAt = hints?.store && (hints.store.startedAt ?? NaN)
    if (startedAt === undefined) return true
    return (
      startedAt >= this.job.startedAt - STORE_SLACK_MS &&
      startedAt <= (this.job.endedAt ?? Infinity)
    )
  }

  /** Null where its name does not tell, as for a file that was made in a container. */
  private makerOf(path: string): 'pid' | 'node' | 'other' | null {
    const { job, activity } = this
    const origin = originOfEventFile(this.host.paths.basename(path))
    const hostnames = [...job.hostnames, ...activity.hostnames]
    if (!origin || !hostnames.some((name) => isSameHost(name, origin.hostname))) return null
    const isInTime =
      origin.createdAt >= job.startedAt - NAME_SLACK_MS &&
      origin.createdAt <= (job.endedAt ?? Infinity) + NAME_SLACK_MS
    if (!isInTime) return 'other'
    if (origin.pid !== null && activity.pids.has(origin.pid)) return 'pid'
    if (job.isAloneOnNodes) return origin.createdAt >= job.startedAt ? 'node' : 'other'
    return origin.pid !== null && activity.pids.size > 0 ? 'other' : null
  }
}
