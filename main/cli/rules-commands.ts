// `stepwatch rules`.
import { UsageError } from '@shared/errors'
import { describeMatch, describeRule, type ListedRule } from '@shared/findings'
import { withMonitor } from './client'
import { colors, harmless, print, printJson, table, warn } from './terminal'

interface Options {
  json?: boolean
  run?: string
}

const scopeOf = ({ runName }: ListedRule) => harmless(runName ?? 'all runs')

export function addRule(
  name: string,
  options: Options & { above?: number; below?: number; for?: number },
): Promise<number> {
  const { above, below, run, json } = options
  const [metric, value] = [name.trim(), above ?? below]
  if (metric === '') throw new UsageError('Name a metric, by its key or its role.')
  if (value === undefined) throw new UsageError('Give the limit, with --above or --below.')
  const side = above === undefined ? 'below' : 'above'
  return withMonitor(async (ask) => {
    const rule = await ask('rules.add', { metric, side, value, points: options.for, run })
    if (json) printJson(rule)
    else print(`Rule ${rule.id}: ${harmless(describeRule(rule))}, in ${scopeOf(rule)}.`)
    if (rule.match.keyCount === 0) warn(describeMatch(rule.match))
    else if (!json) print(harmless(describeMatch(rule.match)))
    return 0
  })
}

export function listRules({ run, json }: Options): Promise<number> {
  return withMonitor(async (ask) => {
    const rules = await ask('rules.list', { run })
    const rows = rules.map((rule) => [
      String(rule.id),
      harmless(describeRule(rule)),
      scopeOf(rule),
      harmless(describeMatch(rule.match)),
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
  })
}
