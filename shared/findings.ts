// The kinds of findings, and the rules by which users add their own.
import { formatCount, formatDuration, plural } from './display'

export const FINDING_WORDS = {
  nan: 'Not finite',
  spike: 'Loss spike',
  divergence: 'Divergence',
  overfit: 'Overfitting',
  slowdown: 'Slowdown',
  stall: 'Stall',
  gpu_idle: 'GPU idle',
  gpu_throttled: 'GPU throttled',
  gpu_memory: 'GPU memory',
  disk: 'Disk',
  threshold: 'Your rule',
} as const

export type FindingKind = keyof typeof FINDING_WORDS

export const findingTitle = (kind: string): string => FINDING_WORDS[kind as FindingKind] ?? kind

export const RULE_SIDES = ['above', 'below'] as const

export interface Threshold {
  kind?: undefined
  /** A key, a role for the series that leads it, or keys with `*` for any text. */
  metric: string
  side: (typeof RULE_SIDES)[number]
  value: number
  /** How many points in a row must pass the limit. */
  points: number
}

/** NaNs and stalls are findings without a rule, so a rule about them is always one that stops. */
export type Condition = Threshold | { kind: 'nan' } | { kind: 'stall'; seconds: number }

export type Rule = Condition & {
  /** Never reused. */
  id: number
  /** A run's id, or null for all runs. */
  run: string | null
  stops?: boolean
  /** Set for one that stops. */
  addedAt?: number
}

export type ThresholdRule = Rule & Threshold

/** What a rule's metric stands for now: in one run, or in the newest runs. */
export interface RuleMatch {
  /** The first few of `keyCount`. */
  keys: string[]
  keyCount: number
  /** The runs that have any of them, of those that were checked. */
  runs: number
  checkedRuns: number
  /** There are older runs, which were not checked. */
  isPartial: boolean
  /** Keys with like names, if none matches. */
  similar: string[]
}

export type ListedRule = Rule & {
  runName: string | null
  /** Null for a rule that names no metric. */
  match: RuleMatch | null
}

export function describeMatch(match: RuleMatch): string {
  const { keys, keyCount, runs, checkedRuns, isPartial, similar } = match
  const checked = plural(checkedRuns, isPartial ? 'newest run' : 'run')
  if (keyCount === 0) {
    const hint = similar.length > 0 ? ` Similar: ${similar.join(', ')}.` : ''
    return `Matches no series ${checkedRuns > 1 ? `in the ${checked}` : 'so far'}.${hint}`
  }
  const more = keyCount > keys.length ? ` and ${formatCount(keyCount - keys.length)} more` : ''
  const where = checkedRuns > 1 ? `, in ${formatCount(runs)} of the ${checked}` : ''
  return `Matches ${keys.join(', ')}${more}${where}.`
}

export function describeRule(rule: Condition): string {
  if (rule.kind === 'nan') return 'a loss that is not finite'
  if (rule.kind === 'stall') return `no output for ${formatDuration(rule.seconds)}`
  const { metric, side, value, points } = rule
  return `${metric} ${side} ${value}${points > 1 ? ` for ${formatCount(points)} points in a row` : ''}`
}

export const describeEffect = (rule: Rule): string =>
  (rule.stops ? 'stop on ' : '') + describeRule(rule)

/** As an ending names it. */
export const nameOfRule = (rule: Rule | Condition): string =>
  `${'id' in rule ? `rule ${rule.id}` : 'its rule'}: ${describeRule(rule)}`

/** For one run, and again for all runs. */
export const MAX_RULES = 200
