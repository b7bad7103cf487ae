// Which settings, metrics and results some runs have, the most telling first.
import { ROLES, type Setting } from '@shared/model'
import { isBookkeeping } from '../../model/settings/names'
import { identityOf, type MetricProfile } from './profile'
import type { ListedRun } from './run-cells'

const MANY_VALUES = 3

/** Those that take the most values come first, and among them those that the most runs have. */
function surveySettings(runs: ListedRun[]): { all: string[]; varying: string[] } {
  const survey = new Map<string, { runs: number; values: Setting[] }>()
  for (const { profile } of runs) {
    for (const id in profile.settings) {
      const value = profile.settings[id]!
      const entry = survey.get(id)
      if (!entry) survey.set(id, { runs: 1, values: [value] })
      else {
        entry.runs++
        if (entry.values.length < MANY_VALUES && !entry.values.includes(value))
          entry.values.push(value)
      }
    }
  }
  const ids = [...survey]
    .sort(([, a], [, b]) => b.values.length - a.values.length || b.runs - a.runs)
    .map(([id]) => id)
  const varying = ids.filter((id) => survey.get(id)!.values.length > 1 && !isBookkeeping(id))
  return { all: [...new Set([...varying, ...ids])], varying }
}

/** The places of a metric's key, role, split and whether it may lead its role. */
const NAMING = [0, 1, 5, 7] as const

const hasSameNames = (own: MetricProfile[], other: MetricProfile[]) =>
  own.length === other.length &&
  own.every((metric, at) => NAMING.every((place) => metric[place] === other[at]![place]))

/** Roles, and then the keys that lead no role, each in the first spelling that is met. */
function surveyMetrics(runs: ListedRun[]): string[] {
  const [roles, keys] = [new Set<string>(), new Set<string>()]
  const firstWith = new Map<string, ListedRun>()
  let before: MetricProfile[] = []
  for (const run of runs) {
    for (const name of run.profile.expressions?.keys() ?? []) keys.add(name)
    const { metrics } = run.profile
    // The runs of a sweep lie side by side, and have the same.
    if (hasSameNames(metrics, before)) continue
    before = metrics
    const led = new Set(['other'])
    for (const [key, role, , , , split, , isLeaderless] of metrics) {
      if (led.has(role) || isLeaderless) {
        const identity = identityOf(key, split)
        if (!firstWith.has(identity)) firstWith.set(identity, run)
        // The bare name would mean the role's leader.
        if (firstWith.get(identity) === run)
          keys.add(key === role ? `${split ?? 'train'}/${key}` : key)
      } else roles.add(role)
      led.add(role)
    }
  }
  return [...new Set([...ROLES.filter((role) => roles.has(role)), ...[...keys].sort()])]
}

const surveys = new WeakMap<
  ListedRun[],
  { settings: ReturnType<typeof surveySettings>; metrics: string[]; results: string[] }
>()

/**
 * The settings, metrics and results that the runs have. Cached, since sorting and grouping reuse
 * the same list.
 */
export function surveyOf(runs: ListedRun[]) {
  const survey = surveys.get(runs) ?? {
    settings: surveySettings(runs),
    metrics: surveyMetrics(runs),
    results: [...new Set(runs.flatMap(({ profile }) => Object.keys(profile.results)))],
  }
  surveys.set(runs, survey)
  return survey
}
