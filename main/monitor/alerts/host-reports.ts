// Settles with a run's host who tells its end and its silences, so that each is told once.
import { isLive } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { trackedAs } from '../../catalog/jobs'
import { AlertFolder, type HostMessage } from '../../hosts/alerts/alert-folder'
import { unlessUnreachable } from '../../hosts/host'
import type { Hosts } from '../../hosts/hosts'
import { lastNameOf } from '../../model/checkpoint-names'
import { groupBy } from '../../model/group-by'
import type { RunRecord } from '../../model/run'
import { viewOf } from '../runs/stored-run'

/** What the host has told of a run. */
export interface HostReport {
  end: HostMessage[]
  /** Each with the step that the run had reached, and a message for each webhook. */
  silences: { step: number | null; messages: HostMessage[] }[]
}

export const NOTHING_TOLD: HostReport = { end: [], silences: [] }

/** Slurm's times are whole seconds, by a clock of its own. */
const CLOCK_SLACK_MS = 5000

export class HostReports {
  constructor(
    private readonly catalog: Catalog,
    private readonly hosts: Hosts,
  ) {}

  /** What the host has not told by now of the run's end, or of its stall, is left to us. Null while it sends. */
  async settle(record: RunRecord, hasStalled: boolean): Promise<HostReport | null> {
    const { summary, observation } = record
    const { job } = observation
    const folder = new AlertFolder(this.hosts.get(summary.host), observation.alertFolder!)
    const prefix = job ? `${job.id}-` : ''
    const logs = this.catalog.streams
      .ofRun(summary.id)
      .filter(({ lane }) => lane === 'log' || lane === 'stdout')
      .map(({ id, path, file }) => ({
        id,
        size: file.size,
        event: `${prefix}silence-${job ? 'log' : lastNameOf(path)}-`,
      }))
    const hasEnded = !isLive(summary.state)
    const silence = hasStalled && logs.slice(-1).map(({ event, size }) => event + size)
    const events = hasEnded ? [`${prefix}end`] : silence || []

    // A folder that is gone or cannot be written sends nothing.
    const messages = await folder.takeOver(events, prefix).catch(unlessUnreachable([]))
    if (!messages) return null
    await this.noteFailure(summary.host, folder)
    // The host's script does this too, unless it was killed.
    if (hasEnded && !this.hasLiveSibling(record))
      await folder.revoke().catch(unlessUnreachable(null))

    const byEvent = groupBy(messages, ({ event }) => event)
    // A job that was requeued after its end has another.
    const since = (job?.restarts ? (job.startedAt ?? 0) : 0) - CLOCK_SLACK_MS
    return {
      end: (byEvent.get(`${prefix}end`) ?? []).filter(({ at }) => at >= since),
      silences: [...byEvent].flatMap(([event, own]) => {
        const log = logs.findLast((one) => event.startsWith(one.event))
        if (!log) return []
        const place = { log: log.id, offset: Number(event.slice(log.event.length)) }
        const step = this.catalog.database.read(() =>
          viewOf(this.catalog, record).stepOfPlace(place),
        )
        return { step, messages: own }
      }),
    }
  }

  /** The tasks of an array share one folder. */
  private hasLiveSibling({ summary, observation: { job } }: RunRecord): boolean {
    if (!job) return false
    return this.catalog.jobs
      .all(summary.host)
      .some(({ id, runState }) => isLive(runState) && trackedAs(id) === trackedAs(job.id))
  }

  private async noteFailure(host: string, folder: AlertFolder): Promise<void> {
    const problem = await folder.failure()
    const permission = this.catalog.hosts.alerting().find((one) => one.host === host)
    if (permission && problem !== undefined && problem !== permission.problem)
      this.catalog.hosts.setAlerting(host, { ...permission, problem })
  }
}
