// The requests by which a command has runs read. An open app reads them all by itself.
import type { Handlers, PushedEvent } from '@shared/contract'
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
  const { catalog, importer, ingest, tasks, emit } = parts
  let hasLookedForWatcher = false
  const { runs, media } = catalog
  const summariesOf = (ids: Iterable<string>) =>
    [...ids].flatMap((id) => runs.get(id)?.summary ?? [])

  /** Any command brings back a watcher that was killed. One that polls need not ask each time. */
  function keepWatchedOnce(): void {
    if (!hasLookedForWatcher) parts.keepWatched()
    hasLookedForWatcher = true
  }

  function reading([id]: Iterable<string>, done: number, count: number): PushedEvent | undefined {
    const run = id === undefined ? undefined : runs.get(id)?.summary
    return run && { type: 'reading', run, done, count }
  }

  function fetchingMedia(ids: string[]): PushedEvent | undefined {
    const id = media.runsWantingFiles().find((one) => ids.includes(runs.shownAs(one)))
    const run = id === undefined ? undefined : runs.get(id)?.summary
    return run && { type: 'fetchingMedia', name: run.name, left: media.wantedFiles(run.id).length }
  }

  /** Work that ends within the first interval reports nothing. */
  function withProgress(work: Promise<void>, progress: () => PushedEvent | undefined) {
    const report = () => {
      const event = progress()
      if (event) emit(event)
    }
    const ticker = setInterval(() => void tasks.run(report), PROGRESS_INTERVAL_MS)
    return work.finally(() => clearInterval(ticker))
  }

  /** Only backlogs are reported, since a command that polls looks at live runs all the time. */
  async function refreshAll(): Promise<void> {
    await recoverSubmissions(parts)
    const seen = new Set<string>()
    await withProgress(ingest.catchUpLive(), () => {
      const left = runs.importing()
      for (const id of left) seen.add(id)
      return reading(left, seen.size - left.length, seen.size)
    })
  }

  async function refreshOne(reference: string, onlyIfLaunched = false): Promise<void> {
    const { summary } = runs.resolve(reference)
    if (!mayHaveNews(summary)) return
    if (onlyIfLaunched && !sourceType(summary.source.kind).isWrapped) return
    const ids = [summary.id]
    await withProgress(ingest.catchUp(ids), () =>
      runs.importing().includes(summary.id) ? reading(ids, 0, 1) : fetchingMedia(ids),
    )
  }

  return {
    async 'runs.refresh'({ run, onlyIfLaunched }) {
      await importer.findLaunched()
      await (run === undefined ? refreshAll() : refreshOne(run, onlyIfLaunched))
      keepWatchedOnce()
      return null
    },

    async 'runs.read'({ runs: ids, onlyUnfinished }) {
      const needed = onlyUnfinished && new Set(runs.needingFollower())
      const wanted = needed ? ids.filter((id) => needed.has(id)) : ids
      const left = new Set(wanted)
      const count = left.size
      await withProgress(
        ingest.catchUp([...left], (id) => left.delete(id)),
        () => reading(left, count - left.size, count) ?? fetchingMedia(wanted),
      )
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
