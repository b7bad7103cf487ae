// What a run shows in each column of the table of all runs.
import type { Directions } from '@shared/comparison'
import { describeOutcome } from '@shared/display'
import { ROLES, type RunSummary, type Setting, type Value } from '@shared/model'
import { splitColumn, type Column, type RunField, type TableLine } from '@shared/run-table'
import { directionOf } from '../series/direction'
import { factorBetween } from '../series/units'
import {
  metricIn,
  resultIn,
  settingIn,
  TABLE_UNITS,
  type MetricProfile,
  type Profile,
} from './profile'

export interface ListedRun {
  summary: RunSummary
  /** It may be worked out on first use. */
  readonly profile: Profile
  /** Reads the series that the formula needs. Throws a `FormulaError`. */
  workOut(formula: string): MetricProfile | undefined
}

export const FIELDS: Record<RunField, (run: RunSummary) => Setting> = {
  name: (run) => run.name,
  state: (run) => run.state,
  cause: describeOutcome,
  host: (run) => run.host,
  project: (run) => run.project,
  started: (run) => run.startedAt ?? run.updatedAt ?? run.addedAt,
  duration: (run) => run.elapsedSeconds,
  progress: (run) => run.progress,
  tags: (run) => run.tags.join(', ') || null,
  folder: (run) => run.source.path.replace(/[\\/][^\\/]*$/, ''),
}

/** Where neither way is better, the last value stands in. */
export function bestOf(
  [, role, last, min, max]: MetricProfile,
  id: string,
  chosen: Directions,
): Value | null {
  const direction = directionOf(id, role, chosen)
  if (direction === 'neither') return last
  return direction === 'lower' ? min : max
}

export function cellReader(column: Column, directions: Directions): (run: ListedRun) => Setting {
  const [kind, name] = splitColumn(column)
  if (kind === 'field') return ({ summary }) => FIELDS[name as RunField](summary)
  if (kind === 'setting') return ({ profile }) => settingIn(profile, name) ?? null
  if (kind === 'result') return ({ profile }) => resultIn(profile, name) ?? null
  return ({ profile }) => {
    const metric = metricIn(profile, name)
    if (!metric) return null
    return kind === 'best' ? bestOf(metric, name, directions) : metric[2]
  }
}

/** Whether a role's number is from the test split, for want of a validation one. */
export function testStandsInFor(name: string): (run: ListedRun) => boolean {
  const isRole = ROLES.some((role) => role === name)
  return (run) => isRole && metricIn(run.profile, name)?.[5] === 'test'
}

/** Finds each run's series for a metric, and the factor that brings them all to one unit. */
export function lineReader(name: string, runs: ListedRun[]): (run: ListedRun) => TableLine | null {
  const all = runs.map(({ profile }) => metricIn(profile, name))
  const units = all.flatMap((metric) => (metric && (TABLE_UNITS[metric[1]] ?? metric[6])) || [])
  const common = units.includes('share') ? 'share' : (units[0] ?? null)
  const isTest = testStandsInFor(name)
  return (run) => {
    const metric = metricIn(run.profile, name)
    return metric
      ? { key: metric[0], factor: factorBetween(metric[6], common), isTest: isTest(run) }
      : null
  }
}
