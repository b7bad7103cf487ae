// Apart from the readers, which a command that only lists runs must not load.
import type { Catalog } from '../../catalog/catalog'

/** Has the run's next follower read its kept logs again. It must run inside a transaction. */
export function readLogsAgain({ leases, runs, streams }: Catalog, id: string): void {
  leases.revoke(id)
  for (const stream of streams.ofRun(id)) if (stream.keepsText) streams.markOutdated(stream.id)
  runs.setNeedsFollower(id, true)
}
