import type { Handlers } from '@shared/contract'
import { UsageError } from '@shared/errors'
import { MAX_RULES, type ListedRule, type Rule, type RuleMatch } from '@shared/findings'
import { metricsOfRule, similarKeys } from '../../insight/findings/rule-metrics'
import type { RunView } from '../../insight/run-view'
import type { MonitorParts } from '../parts'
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

export function ruleHandlers(parts: MonitorParts): RuleHandlers {
  const { catalog, hostStopRules, emit } = parts
  const { database, rules, runs } = catalog

  /** One run, or without one, the newest. */
  function scopeOf(run: string | null | undefined): RuleScope {
    const ids = run ? [run] : runs.changedAfter(-1).map(({ id }) => id)
    const views = ids.slice(0, CHECKED_RUNS).map((id) => viewOf(catalog, runs.resolve(id)))
    return { views, isPartial: ids.length > CHECKED_RUNS }
  }

  const nameOf = (run: string | null) =>
    run === null ? null : (runs.get(run)?.summary.name ?? null)
  const listed = (rule: Rule, scope: RuleScope): ListedRule => ({
    ...rule,
    runName: nameOf(rule.run),
    match: rule.kind ? null : matchIn(scope, rule.metric),
  })

  async function tellHosts(): Promise<void> {
    for (const host of await hostStopRules.update())
      emit({
        type: 'warning',
        text: `${host} cannot be reached, so its runs keep their stop rules until it is.`,
      })
  }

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
    'rules.add': async ({ run, stops, ...wanted }) => {
      const condition = wanted.kind ? wanted : { ...wanted, points: wanted.points ?? 1 }
      const added = database.write(() => {
        const id = run === undefined ? null : runs.resolve(run).summary.id
        const count = () => rules.all().filter((one) => one.run === id).length
        const before = count()
        const rule = rules.add({ ...condition, run: id, stops: stops || !!wanted.kind })
        // Only the catalog knows whether it is a new one. A refusal takes it back.
        if (count() > Math.max(before, MAX_RULES))
          throw new UsageError(`There can be at most ${MAX_RULES} rules. Remove one first.`)
        return rule
      })
      if (added.kind) await tellHosts()
      parts.keepWatched()
      return database.read(() => listed(added, scopeOf(added.run)))
    },
    'rules.remove': async ({ rule }) => {
      const isOnHosts = rules.all().some(({ id, kind }) => id === rule && kind)
      database.write(() => rules.remove(rule))
      if (isOnHosts) await tellHosts()
      return null
    },
  }
}
