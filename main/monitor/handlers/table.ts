// The table of all runs. It keeps every run's summary and profile in memory, and reads only changes.
import type { Handlers } from '@shared/contract'
import type { RunSummary } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { PROFILE_VERSION, type Profile } from '../../insight/table/profile'
import type { ListedRun } from '../../insight/table/run-cells'
import { viewOf } from '../runs/stored-run'

export function tableHandlers(catalog: Catalog): Pick<Handlers, 'runs.table'> {
  const { database, runs, preferences } = catalog
  const listed = new Map<string, ListedRun>()
  let newestFirst: ListedRun[] = []
  let revision = -1
  let filtered: { question: string; runs: ListedRun[] } | undefined

  /** Runs whose stored profile followed older rules, and has been worked out again. */
  const outdated: ListedRun[] = []

  function listedRun(summary: RunSummary): ListedRun {
    let profile: Profile | undefined
    return {
      summary,
      get profile() {
        if (profile) return profile
        const stored = runs.profile<Profile>(summary.id)
        if (stored?.version === PROFILE_VERSION) return (profile = stored)
        if (stored) outdated.push(this)
        return (profile = viewOf(catalog, runs.get(summary.id)!).profile())
      },
    }
  }

  function saveOutdated(): void {
    const renewed = outdated.splice(0)
    if (renewed.length === 0) return
    try {
      database.writeWithoutWaiting(() => {
        for (const { summary, profile } of renewed)
          if (runs.get(summary.id)?.summary.revision === summary.revision)
            runs.saveProfile(summary.id, profile)
      })
    } catch {
      // Saving only spares the next start this work, so a full disk must not fail the table.
    }
  }

  function allRuns(): ListedRun[] {
    if (revision === runs.revision()) return newestFirst
    for (const id of runs.removedAfter(revision)) listed.delete(id)
    for (const summary of runs.changedAfter(revision).reverse())
      listed.set(summary.id, listedRun(summary))
    revision = runs.revision()
    newestFirst = [...listed.values()]
      .reverse()
      .sort((a, b) => b.summary.addedAt - a.summary.addedAt)
    return newestFirst
  }

  return {
    async 'runs.table'({ runs: ids, filter = '', ...layout }) {
      const [{ filterRuns }, { FilterError }, { tableOf }] = await Promise.all([
        import('../../insight/table/filter'),
        import('../../insight/table/filter-syntax'),
        import('../../insight/table/run-table'),
      ])
      const table = database.read(() => {
        const directions = preferences.directions()
        const all = allRuns()
        try {
          if (ids)
            return tableOf(
              ids.flatMap((id) => listed.get(id) ?? []),
              layout,
              directions,
            )
          const question = JSON.stringify([revision, filter, directions])
          if (filtered?.question !== question)
            filtered = { question, runs: filterRuns(filter, all, directions) }
          return tableOf(filtered.runs, layout, directions)
        } catch (error) {
          if (!(error instanceof FilterError)) throw error
          return { ...tableOf([], layout, directions), problem: error.problem }
        }
      })
      saveOutdated()
      return table
    },
  }
}
