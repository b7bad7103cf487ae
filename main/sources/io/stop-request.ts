import type { Host } from '../../hosts/host'
import type { ProcessIdentity } from '../../model/process-identity'

/** Kills a process that is still there when a stop request's time is up. The follower calls it on each look. */
export async function enforceDeadline(
  host: Host,
  process: ProcessIdentity,
  requestedAt: number,
  graceSeconds: number,
): Promise<void> {
  if (Date.now() - requestedAt >= graceSeconds * 1000) await host.signal(process, 'SIGKILL')
}
