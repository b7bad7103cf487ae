// The table of all runs. It keeps every run's summary and profile in memory, and reads only changes.
import type { Handlers } from '@shared/contract'
import type { RunSummary } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import type { RunView } from '../../insight/run-view'
import {
  expressionProfile,
  PROFILE_VERSION,
  type MetricProfile,
  type Profile,
} from '../../insight/table/profile'
import type { ListedRun } from '../../insight/table/run-cells'
import { groupBy } from '../../model/group-by'
import { viewOf } from '../runs/stored-run'

const labelInputOf = ({ summary: { id, project, startedAt }, profile }: ListedRun) =>
  JSON.stringify([id, project, startedAt, profile.settings])

const hasSameLabel = (a: ListedRun, b: ListedRun) => labelInputOf(a) === labelInputOf(b)

function profileIn(view: RunView, expression: string): MetricProfile | undefined {
  const series = view.summaryOf(expression)
  const inputs = view.find(expression)?.inputs?.flatMap(({ key }) => view.summaryOf(key) ?? [])
  return series && expressionProfile(series, inputs ?? [])
}

export function tableHandlers(
  catalog: Catalog,
): Pick<Handlers, 'runs.table' | 'runs.select' | 'runs.labels' | 'runs.sweep'> {
  const { database, runs, preferences } = catalog
  const listed = new Map<string, ListedRun>()
  let newestFirst: ListedRun[] = []
  let revision = -1
  let filtered: { question: string; runs: ListedRun[] } | undefined

  /** By name. They are worked out again only when one of its runs has changed. */
  let labelled = new Map<string, { runs: ListedRun[]; labels: [string, string][] }>()

  /** Runs whose stored profile followed older rules, and has been worked out again. */
  const outdated: ListedRun[] = []

  /** By project. */
  const namesOfExpressions = new Map<string, string[]>()

  function expressionsOf({ id, project }: RunSummary): Profile['expressions'] {
    const own = project ?? ''
    if (!namesOfExpressions.has(own))
      namesOfExpressions.set(
        own,
        preferences.layout(own).expressions.map(({ name }) => name),
      )
    const names = namesOfExpressions.get(own)!
    if (names.length === 0) return undefined
    const known = new Map<string, MetricProfile | undefined>()
    const profileOf = (name: string) => {
      if (!known.has(name)) known.set(name, profileIn(viewOf(catalog, runs.get(id)!), name))
      return known.get(name)
    }
    return new Map(names.map((name) => [name, () => profileOf(name)]))
  }

  function listedRun(summary: RunSummary): ListedRun {
    let profile: Profile | undefined
    return {
      summary,
      workOut(formula) {
        const view = viewOf(catalog, runs.get(summary.id)!)
        return profileIn(view, view.metric(formula).key)
      },
      get profile() {
        if (profile) return profile
        const stored = runs.profile<Profile>(summary.id)
        const isCurrent = stored?.version === PROFILE_VERSION
        if (stored && !isCurrent) outdated.push(this)
        const own = isCurrent ? stored : viewOf(catalog, runs.get(summary.id)!).profile()
        return (profile = { ...own, expressions: expressionsOf(summary) })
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
            runs.saveProfile(summary.id, { ...profile, expressions: undefined })
      })
    } catch {
      // Saving only spares the next start this work, so a full disk must not fail the table.
    }
  }

  function allRuns(): ListedRun[] {
    if (revision === runs.revision()) return newestFirst
    if (preferences.layoutRevision() > revision) {
      namesOfExpressions.clear()
      for (const [id, { summary }] of listed) listed.set(id, listedRun(summary))
    }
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
    async 'runs.labels'() {
      const { labelsOf } = await import('../../insight/compare/labels')
      const labelsFor = (own: ListedRun[]) =>
        labelsOf(
          own.map(({ summary, profile }) => ({ run: summary, settings: profile.settings })),
        ).flatMap((label, at): [string, string][] => (label ? [[own[at]!.summary.id, label]] : []))
      database.read(() => {
        const shown = allRuns()
          .filter(({ summary }) => !summary.archived)
          .reverse()
        const namesakes = [...groupBy(shown, ({ summary }) => summary.name)].filter(
          ([, own]) => own.length > 1,
        )
        labelled = new Map(
          namesakes.map(([name, own]) => {
            const known = labelled.get(name)
            const isSame =
              known?.runs.length === own.length &&
              own.every((run, at) => run === known.runs[at] || hasSameLabel(run, known.runs[at]!))
            return [name, { runs: own, labels: isSame ? known.labels : labelsFor(own) }]
          }),
        )
      })
      saveOutdated()
      return Object.fromEntries([...labelled.values()].flatMap(({ labels }) => labels))
    },

    async 'runs.sweep'({ runs: ids, column }) {
      const { sweepOf } = await import('../../insight/sweep/sweep')
      return database.read(() => {
        allRuns()
        return sweepOf(
          ids.flatMap((id) => listed.get(id) ?? []),
          column,
          preferences.directions(),
        )
      })
    },

    async 'runs.select'({ among, ...request }) {
      const [{ selectRuns }, { FilterError }] = await Promise.all([
        import('../../insight/table/selection'),
        import('../../insight/table/filter-syntax'),
      ])
      const selection = database.read(() => {
        const all = allRuns()
        const own = among?.flatMap((id) => listed.get(id) ?? []) ?? all
        try {
          return selectRuns(own, request, preferences.directions())
        } catch (error) {
          if (!(error instanceof FilterError)) throw error
          return { problem: error.problem, columns: [], rows: [], total: 0, notes: [] }
        }
      })
      saveOutdated()
      return selection
    },

    async 'runs.table'({ runs: ids, filter = '', project, ...layout }) {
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
          const isOfProject = ({ summary }: ListedRun) => !project || summary.project === project
          const question = JSON.stringify([revision, filter, project, directions])
          if (filtered?.question !== question)
            filtered = { question, runs: filterRuns(filter, all, directions).filter(isOfProject) }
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
