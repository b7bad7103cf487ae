// `stepwatch rules`.
import { UsageError } from '@shared/errors'
import { describeEffect, describeMatch, type Condition, type ListedRule } from '@shared/findings'
import { WITH_WARNINGS, withMonitor } from './client'
import { colors, harmless, print, printJson, table, warn } from './terminal'

interface Options {
  json?: boolean
  run?: string
}

const scopeOf = ({ runName }: ListedRule) => harmless(runName ?? 'all runs')

interface RuleOptions extends Options {
  above?: number
  below?: number
  for?: number
  nan?: boolean
  stall?: number
  stop?: boolean
}

function conditionOf(name: string, options: RuleOptions): Condition {
  const { above, below, nan, stall } = options
  const [metric, value] = [name.trim(), above ?? below]
  if (nan || stall) {
    if (metric !== '') throw new UsageError('--nan and --stall take no metric.')
    if (!options.stop)
      throw new UsageError(
        'NaNs and stalls are findings without a rule. To stop on them, add --stop.',
      )
    return stall ? { kind: 'stall', seconds: stall } : { kind: 'nan' }
  }
  if (metric === '') throw new UsageError('Name a metric, by its key or its role.')
  if (value === undefined) throw new UsageError('Give the limit, with --above or --below.')
  return { metric, side: above === undefined ? 'below' : 'above', value, points: options.for ?? 1 }
}

export function addRule(name: string | undefined, options: RuleOptions): Promise<number> {
  const { run, stop, json } = options
  const condition = conditionOf(name ?? '', options)
  return withMonitor(async (ask) => {
    const rule = await ask('rules.add', { ...condition, run, stops: stop })
    if (json) printJson(rule)
    else print(`Rule ${rule.id}: ${harmless(describeEffect(rule))}, in ${scopeOf(rule)}.`)
    if (rule.match?.keyCount === 0) warn(describeMatch(rule.match))
    else if (rule.match && !json) print(harmless(describeMatch(rule.match)))
    return 0
  }, WITH_WARNINGS)
}

export function listRules({ run, json }: Options): Promise<number> {
  return withMonitor(async (ask) => {
    const rules = await ask('rules.list', { run })
    const rows = rules.map((rule) => [
      String(rule.id),
      harmless(describeEffect(rule)),
      scopeOf(rule),
      rule.match ? harmless(describeMatch(rule.match)) : '',
    ])
    if (json) printJson(rules)
    else if (rows.length > 0) print(table([['ID', 'RULE', 'IN', 'NOW'].map(colors.dim), ...rows]))
    else print('No rules yet. Try: stepwatch rules add grad_norm --above 10 --for 3')
    return 0
  })
}

export function removeRule(rule: number, { json }: Options): Promise<number> {
  return withMonitor(async (ask) => {
    await ask('rules.remove', { rule })
    if (json) printJson({ removed: [rule] })
    else print(`Removed rule ${rule}.`)
    return 0
  }, WITH_WARNINGS)
}
