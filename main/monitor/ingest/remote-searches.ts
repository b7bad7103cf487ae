import picomatch from 'picomatch'
import type { Host } from '../../hosts/host'
import { PollSchedule } from './poll-schedule'

const SHARE_OF_STILLNESS = 1 / 10
const LONGEST_PAUSE_MS = 5 * 60_000
const MAX_PARENTS = 20

interface FolderSearch {
  runs: string[]
  /** When the runs last differed from those of the search before. */
  changedAt: number
  times: string
}

/**
 * Searching a remote folder is costly, so one that is still is searched ever more rarely. In
 * between, the times of the folders that hold its runs show most new ones.
 */
export class RemoteSearches {
  private readonly schedule = new PollSchedule(SHARE_OF_STILLNESS, LONGEST_PAUSE_MS)
  private readonly last = new Map<string, FolderSearch>()

  /** `search` returns the paths of the runs under the folder or pattern. */
  async searchIfDue(host: Host, pattern: string, search: () => Promise<string[]>): Promise<void> {
    const key = `${host.name}:${pattern}`
    const last = this.last.get(key)
    const parents = [...new Set(last?.runs.map((path) => host.paths.dirname(path)))]
    const folders = new Set([pattern, picomatch.scan(pattern).base, ...parents.slice(-MAX_PARENTS)])
    const infos = await Promise.all([...folders].map((folder) => host.stat(folder)))
    const times = infos.flatMap((info) => info?.modifiedAt ?? [])
    if (last?.times === times.join() && !this.schedule.isDue(key)) return

    const runs = await search()
    const hasChanged = last !== undefined && last.runs.join() !== runs.join()
    const changedAt = hasChanged ? Date.now() : (last?.changedAt ?? 0)
    this.last.set(key, { runs, changedAt, times: times.join() })
    this.schedule.looked(key, Math.max(changedAt, ...times))
  }
}
