import { isLive, type RunSummary } from '@shared/model'
import type { MonitorThreads } from '../monitor/runtime/monitor-threads'

const REFRESH_MS = 2000

/** Reports the live runs, the newest first, at the start and soon after each change. */
export function followLiveRuns(
  monitor: MonitorThreads,
  report: (runs: RunSummary[]) => void,
): void {
  const live = new Map<string, RunSummary>()
  let afterRevision: number | undefined
  let isDue = false

  async function refresh(): Promise<void> {
    isDue = false
    const changes = await monitor.ask('runs.list', { afterRevision })
    if (!changes) return
    afterRevision = changes.revision
    for (const id of changes.removed) live.delete(id)
    for (const run of changes.runs) {
      if (isLive(run.state) && !run.archived) live.set(run.id, run)
      else live.delete(run.id)
    }
    report([...live.values()].sort((a, b) => b.addedAt - a.addedAt))
  }

  monitor.subscribe(({ type }) => {
    if (type === 'catalogReplaced') {
      live.clear()
      afterRevision = undefined
    }
    if (type !== 'runsChanged' || isDue) return
    isDue = true
    setTimeout(refresh, REFRESH_MS)
  })
  void refresh()
}

/** The mean progress of those that know theirs, or -1, which takes the taskbar's bar away. */
export function taskbarProgress(runs: RunSummary[]): number {
  const shares = runs.flatMap(({ progress }) => progress ?? [])
  return shares.length > 0 ? shares.reduce((sum, share) => sum + share) / shares.length : -1
}
