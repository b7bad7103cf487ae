import type { Handlers } from '@shared/contract'
import type { ListedRule, RuleMatch, ThresholdRule } from '@shared/findings'
import type { Catalog } from '../../catalog/catalog'
import { metricsOfRule, similarKeys } from '../../insight/findings/rule-metrics'
import type { RunView } from '../../insight/run-view'
import { viewOf } from '../runs/stored-run'

type RuleHandlers = Pick<Handlers, 'rules.list' | 'rules.add' | 'rules.remove' | 'rules.match'>

const CHECKED_RUNS = 50
const NAMED_KEYS = 4

interface RuleScope {
  views: RunView[]
  isPartial: boolean
}

function matchIn({ views, isPartial }: RuleScope, metric: string): RuleMatch {
  const matches = views.map((view) => metricsOfRule(view, metric))
  const keys = [...new Set(matches.flat().map(({ key }) => key))]
  const similar = keys.length > 0 ? [] : views.flatMap((view) => similarKeys(view, metric))
  return {
    keys: keys.slice(0, NAMED_KEYS),
    keyCount: keys.length,
    runs: matches.filter((metrics) => metrics.length > 0).length,
    checkedRuns: views.length,
    isPartial,
    similar: [...new Set(similar)].slice(0, NAMED_KEYS),
  }
}

export function ruleHandlers(catalog: Catalog): RuleHandlers {
  const { database, rules, runs } = catalog

  /** One run, or without one, the newest. */
  function scopeOf(run: string | null | undefined): RuleScope {
    const ids = run ? [run] : runs.changedAfter(-1).map(({ id }) => id)
    const views = ids.slice(0, CHECKED_RUNS).map((id) => viewOf(catalog, runs.resolve(id)))
    return { views, isPartial: ids.length > CHECKED_RUNS }
  }

  const nameOf = (run: string | null) =>
    run === null ? null : (runs.get(run)?.summary.name ?? null)
  const listed = (rule: ThresholdRule, scope: RuleScope): ListedRule => ({
    ...rule,
    runName: nameOf(rule.run),
    match: matchIn(scope, rule.metric),
  })

  return {
    'rules.list': ({ run }) =>
      database.read(() => {
        const all = run === undefined ? rules.all() : rules.ofRun(runs.resolve(run).summary.id)
        let common: RuleScope | undefined
        return all
          .filter((rule) => rule.run === null || nameOf(rule.run) !== null)
          .map((rule) => listed(rule, rule.run ? scopeOf(rule.run) : (common ??= scopeOf(run))))
      }),
    'rules.match': ({ metric, run }) => database.read(() => matchIn(scopeOf(run), metric)),
    'rules.add': ({ run, points = 1, ...rule }) => {
      const added = database.write(() => {
        const id = run === undefined ? null : runs.resolve(run).summary.id
        return rules.add({ ...rule, points, run: id })
      })
      return database.read(() => listed(added, scopeOf(added.run)))
    },
    'rules.remove': ({ rule }) => {
      database.write(() => rules.remove(rule))
      return null
    },
  }
}
