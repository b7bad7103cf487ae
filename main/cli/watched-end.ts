import { noteWatchedEnd } from '../monitor/alerts/end-claims'
import type { Monitor } from '../monitor/monitor'
import { ifWritable } from './with-monitor'

/**
 * For a command that has stayed with a run. Output to a file or a pipe may never be looked at.
 * A foreground run's helper has no terminal, so the variable tells it that the run has one.
 */
export async function noteIfWatched(monitor: Monitor, run: string): Promise<void> {
  if (process.stdout.isTTY || process.stderr.isTTY || process.env.STEPWATCH_ON_TERMINAL)
    await ifWritable(monitor, async () => noteWatchedEnd(monitor.catalog, run))
}
