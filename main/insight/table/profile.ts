import { isOneOfMany } from '@shared/families'
import type { Role, RunDetail, SeriesSummary, Setting, Split, Value } from '@shared/model'
import { metricIdentity, metricName, roleOf, splitOf } from '../../model/roles'
import { settingId, shortSettingId } from '../../model/settings/names'
import { factorBetween, unitOf } from '../series/units'

export type MetricProfile = [
  key: string,
  role: Role,
  last: Value,
  min: number | null,
  max: number | null,
  split: Split | null,
  /** As printed. */
  unit: string | null,
  /** Set where the leader of its role is only one of a family, so that the role has none. */
  isLeaderless?: true,
  /** Of an expression: the series that it takes in another unit than their columns show, as `acc in %`. */
  asLogged?: string[],
]

/** Raise it when a profile would come out otherwise: stored ones are then worked out again. */
export const PROFILE_VERSION = 3

/** What a run can be filtered and sorted by, beyond its summary. */
export interface Profile {
  version?: number
  /** By their ids. */
  settings: Record<string, Setting>
  results: Record<string, Value>
  /** The leader of each role comes before the others of that role. */
  metrics: MetricProfile[]
  /** Set if it has metrics and no warning, so that `add` need not look at it again. */
  isSound?: true
  /** Its project's, by name. They are not stored, and each is worked out when it is first asked for. */
  expressions?: Map<string, () => MetricProfile | undefined>
}

const MAX_METRICS = 1000

/** Shares and seconds, so that runs of different trainers sort together. */
export const TABLE_UNITS: Partial<Record<Role, string>> = {
  accuracy: 'share',
  mfu: 'share',
  step_time: 's',
}

export function metricProfile(series: SeriesSummary): MetricProfile {
  const { key, role, last, min, max, split } = series
  const unit = unitOf(series)
  const factor = factorBetween(unit, TABLE_UNITS[role] ?? null)
  const scaled = <Kept>(value: Kept | number) =>
    typeof value === 'number' && factor !== 1 ? Number((value * factor).toPrecision(12)) : value
  return [key, role, scaled(last), scaled(min), scaled(max), split, unit]
}

export function expressionProfile(series: SeriesSummary, inputs: SeriesSummary[]): MetricProfile {
  const profile = metricProfile(series)
  profile[8] = inputs
    .filter((one) => factorBetween(unitOf(one), TABLE_UNITS[one.role] ?? null) !== 1)
    .map((one) => `${one.key} in ${unitOf(one)}`)
  return profile
}

export function profileOf({
  settings,
  facts,
  results,
  series,
  headline,
  warnings,
}: Pick<
  RunDetail,
  'settings' | 'facts' | 'results' | 'series' | 'headline' | 'warnings'
>): Profile {
  const others = series.filter((one) => !one.hidden && !headline.some(({ key }) => key === one.key))
  const leaderless: Role[] = headline.flatMap((one) =>
    one.role !== 'lr' && isOneOfMany(one, series) ? one.role : [],
  )
  return {
    version: PROFILE_VERSION,
    ...(series.length > 0 && warnings.length === 0 && { isSound: true }),
    settings: Object.fromEntries([
      ...Object.entries(facts).map(([name, { value }]) => [name, value]),
      ...Object.entries(settings).map(([name, value]) => [settingId(name), value]),
    ]),
    results,
    metrics: [...headline, ...others]
      .slice(0, MAX_METRICS)
      .map(metricProfile)
      .map((one) => {
        if (leaderless.includes(one[1])) one[7] = true
        return one
      }),
  }
}

/** Undefined if the run has no such setting. The last part of a nested name is enough. */
export function settingIn(
  { settings }: Pick<Profile, 'settings'>,
  name: string,
): Setting | undefined {
  const id = settingId(name)
  if (Object.hasOwn(settings, id)) return settings[id]
  const nested = Object.keys(settings).find((one) => /[./]/.test(one) && shortSettingId(one) === id)
  return nested === undefined ? undefined : settings[nested]
}

export const identityOf = (key: string, split = splitOf(key)): string =>
  metricIdentity({ key, split, rank: null })

const leaderOf = (metrics: MetricProfile[], role: string) =>
  metrics.find((one) => one[1] === role && role !== 'other' && !one[7])

const PLAIN_NAMES = new Set(['loss', 'accuracy', 'reward'])

/** `val_loss` is also `Loss/val`, or failing that the `val_nll` that leads its role. Never a test loss. */
function metricLike(metrics: MetricProfile[], name: string): MetricProfile | undefined {
  const [identity, wanted] = [identityOf(name), splitOf(name)]
  const same = metrics.find(([key, , , , , split]) => identityOf(key, split) === identity)
  if (same || !PLAIN_NAMES.has(metricName(name))) return same
  const leader = leaderOf(metrics, roleOf(name, wanted))
  return leader && (leader[5] ?? 'train') === (wanted ?? 'train') ? leader : undefined
}

/**
 * Takes a role for the series that leads it, or a key in any spelling. The role comes first, since
 * Keras calls its training accuracy `accuracy`.
 */
export function metricIn(profile: Profile, name: string): MetricProfile | undefined {
  const { metrics, results, expressions } = profile
  const expression = expressions?.get(name)
  if (expression) return expression()
  return (
    leaderOf(metrics, name) ??
    metrics.find(([key]) => key === name) ??
    (Object.hasOwn(results, name) ? undefined : metricLike(metrics, name))
  )
}

/** A closing number, by its name in any spelling. */
export function resultIn({ results }: Profile, name: string): Value | undefined {
  if (Object.hasOwn(results, name)) return results[name]
  return Object.entries(results).find(([key]) => identityOf(key) === identityOf(name))?.[1]
}
