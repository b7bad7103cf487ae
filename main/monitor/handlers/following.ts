// The requests by which a command has runs read. An open app reads them all by itself.
import type { Handlers } from '@shared/contract'
import { isLive, LOCAL, type RunSummary } from '@shared/model'
import { sourceType } from '../../sources/registry'
import type { MonitorParts } from '../parts'
import { recoverSubmissions } from './submitting'

const PROGRESS_INTERVAL_MS = 250

/** A remote run that has shown its end is not worth a login; adding it reads it again. */
function mayHaveNews({ state, host, source, importing }: RunSummary): boolean {
  if (isLive(state) || importing !== null) return true
  return !sourceType(source.kind).isWrapped && (host === LOCAL || state === 'unknown')
}

export function followingHandlers(parts: MonitorParts) {
  const { catalog, importer, ingest, emit } = parts
  let hasLookedForWatcher = false
  const { runs } = catalog
  const summariesOf = (ids: Iterable<string>) =>
    [...ids].flatMap((id) => runs.get(id)?.summary ?? [])

  /** Any command brings back a watcher that was killed. One that polls need not ask each time. */
  function keepWatchedOnce(): void {
    if (!hasLookedForWatcher) parts.keepWatched()
    hasLookedForWatcher = true
  }

  return {
    async 'runs.refresh'({ run }) {
      await importer.findLaunched()
      if (run === undefined) await recoverSubmissions(parts)
      if (run === undefined) await ingest.catchUpLive()
      else await ingest.catchUp([runs.resolve(run).summary].filter(mayHaveNews).map(({ id }) => id))
      keepWatchedOnce()
      return null
    },

    async 'runs.read'({ runs: ids, onlyUnfinished }) {
      const needed = onlyUnfinished && new Set(runs.needingFollower())
      const left = new Set(needed ? ids.filter((id) => needed.has(id)) : ids)
      const count = left.size
      const ticker = setInterval(() => {
        const [run] = summariesOf([...left].slice(0, 1))
        if (run) emit({ type: 'reading', run, done: count - left.size, count })
      }, PROGRESS_INTERVAL_MS)
      await ingest.catchUp([...left], (id) => left.delete(id)).finally(() => clearInterval(ticker))
      keepWatchedOnce()
      return null
    },

    async 'runs.followAdded'({ searchesNow }) {
      ingest.start('added')
      if (searchesNow) await ingest.searchAdded()
      const { runs: ids, folders, schedulers } = importer.added
      return { runs: summariesOf(ids), expectsMore: folders.length + schedulers.size > 0 }
    },
  } satisfies Partial<Handlers>
}
