// What a name stands for in a filter, a column or an order: a field, a setting, a metric or a formula.
import type { Directions } from '@shared/comparison'
import { ROLES, type RunSummary, type Setting } from '@shared/model'
import type { CellKind } from '@shared/selection'
import { suggestion } from '@shared/suggestion'
import { FormulaError } from '../expressions/syntax'
import { metricIn, resultIn, settingIn, type MetricProfile } from './profile'
import { bestOf, type ListedRun } from './run-cells'

export interface NamedValue {
  /** Undefined if the run has none. */
  read(run: ListedRun): Setting | undefined
  kindIn(runs: ListedRun[]): CellKind
  /** The metric that `read` takes its value from, if it is one. */
  metric?: { key: string; which?: string; of(run: ListedRun): MetricProfile | undefined }
}

export const NUMBER_FIELDS = new Map<string, [CellKind, (run: RunSummary) => number | null]>([
  ['step', ['setting', (run) => run.step]],
  ['progress', ['share', (run) => run.progress]],
  ['duration', ['seconds', (run) => run.elapsedSeconds]],
  ['attempts', ['setting', (run) => run.attempts]],
])

const PREFIX = /^(best|last|min|max)[.:](.+)$/s
/** `/` and `-` are no sign of a formula, since keys are full of them. */
const FORMULA_SIGN = /[\s()+*^]/

function isInParentheses(text: string): boolean {
  let depth = 0
  for (const [at, character] of [...text].entries()) {
    depth += Number(character === '(') - Number(character === ')')
    if (depth === 0) return at > 0 && at === [...text].length - 1
  }
  return false
}

function statisticOf(metric: MetricProfile, key: string, which = '', directions: Directions) {
  const [, role, last, min, max] = metric
  if (which === 'best') return bestOf(metric, key, directions)
  if (which === 'min') return last === '-Infinity' ? last : min
  if (which === 'max') return last === 'Infinity' ? last : max
  return role === 'lr' && !which ? max : last
}

/** A setting comes first, so `lr` is the rate that was asked for and not where its schedule ended. */
function loggedValue(name: string, directions: Directions): NamedValue {
  const [, which, key = name] = PREFIX.exec(name) ?? []
  const isSetting = ({ profile }: ListedRun) => settingIn(profile, name) !== undefined
  const of = (run: ListedRun) => (isSetting(run) ? undefined : metricIn(run.profile, key))
  return {
    metric: { key, which, of },
    kindIn: (runs) => (runs.some(isSetting) ? 'setting' : 'metric'),
    read({ profile }) {
      const setting = settingIn(profile, name)
      if (setting !== undefined) return setting
      const metric = metricIn(profile, key)
      return metric ? statisticOf(metric, key, which, directions) : resultIn(profile, key)
    },
  }
}

/** In `min.a - b` the minimum could be of `a` or of the whole, so a prefix needs parentheses. */
function formulaValue(name: string, runs: ListedRun[], directions: Directions) {
  const [, which, key = name] = PREFIX.exec(name) ?? []
  if (which && !isInParentheses(key)) return `Put a formula in parentheses: ${which}.(${key})`
  let mistake: string | undefined
  const known = new Map<ListedRun, MetricProfile | undefined>()
  const of = (run: ListedRun) => {
    try {
      if (!known.has(run)) known.set(run, run.workOut(key))
    } catch (error) {
      if (!(error instanceof FormulaError)) throw error
      mistake ??= `In "${key}" for ${run.summary.name}: ${error.message}`
    }
    return known.get(run)
  }
  if (!runs.some(of) && mistake) return mistake
  return {
    metric: { key, which, of },
    kindIn: () => 'metric',
    read(run) {
      const metric = of(run)
      return metric && statisticOf(metric, key, which, directions)
    },
  } satisfies NamedValue
}

export const namesIn = (runs: ListedRun[]): string[] => [
  ...new Set(
    runs.flatMap(({ profile }) => [
      ...Object.keys(profile.settings),
      ...profile.metrics.flatMap(([key, role]) => (role === 'other' ? key : [key, role])),
      ...(profile.expressions?.keys() ?? []),
      ...Object.keys(profile.results),
    ]),
  ),
]

/** Returns a complaint if none of the runs has such a value. `fields` are only there to be suggested. */
export function namedValue(
  name: string,
  runs: ListedRun[],
  directions: Directions,
  fields: string[],
): NamedValue | string {
  const [kind, field] = NUMBER_FIELDS.get(name.toLowerCase()) ?? []
  if (kind && field) return { kindIn: () => kind, read: (run) => field(run.summary) }
  const logged = loggedValue(name, directions)
  const { key } = logged.metric!
  if (ROLES.some((role) => role === key) || runs.some((run) => logged.read(run) !== undefined))
    return logged
  if (name === 'epoch') return { kindIn: () => 'setting', read: (run) => run.summary.epoch }
  if (FORMULA_SIGN.test(key)) return formulaValue(name, runs, directions)
  const known = [...(key === name ? [...fields, ...NUMBER_FIELDS.keys()] : []), ...namesIn(runs)]
  const hint =
    suggestion(key, known) ||
    suggestion(key.toLowerCase(), known) ||
    (key.includes('-') ? ' In a formula, put spaces around the minus.' : '')
  return `No run has a setting or metric "${key}".${hint}`
}
