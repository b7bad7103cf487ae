// Finds the series of different runs that measure the same thing: by role, and then by key.
import type { ComparedMetric } from '@shared/comparison'
import { isOneOfMany } from '@shared/families'
import type { Role, RunOverview, SeriesSummary } from '@shared/model'
import { roleLabel } from '@shared/role-label'
import { groupBy } from '../../model/group-by'
import { metricIdentity } from '../../model/roles'
import { factorBetween, unitOf } from '../series/units'

export type Match = Pick<ComparedMetric, 'id' | 'label' | 'role' | 'unit' | 'series'>

/** The roles that measure a run's quality, the most informative first. */
const QUALITY_ROLES: Role[] = [
  'reward',
  'eval_loss',
  'accuracy',
  'train_loss',
  'tokens_per_s',
  'step_time',
  'mfu',
  'lr',
  'grad_norm',
]

function matchOf(
  id: string,
  label: string,
  members: { run: string; series: SeriesSummary }[],
): Match {
  const unit = members.map(({ series }) => unitOf(series)).find(Boolean) ?? null
  return {
    id,
    label,
    role: members[0]!.series.role,
    unit: unit === 'share' ? null : unit,
    series: members.map(({ run, series }) => ({
      run,
      key: series.key,
      factor: factorBetween(unitOf(series), unit),
      isTest: series.split === 'test',
    })),
  }
}

/** Those that the most runs have come first. */
export function matchMetrics(runs: RunOverview[]): Match[] {
  const byRole = QUALITY_ROLES.flatMap((role) => {
    const leaders = runs.flatMap(({ id, headline, series: all }) =>
      headline
        .filter((series) => series.role === role && (role === 'lr' || !isOneOfMany(series, all)))
        .map((series) => ({ run: id, series })),
    )
    // One run's training accuracy is no match for another's accuracy on held-out data.
    const heldOut = leaders.filter(
      ({ series }) => series.split === 'eval' || series.split === 'test',
    )
    const members = role === 'accuracy' && heldOut.length > 0 ? heldOut : leaders
    const named = members.find(({ series }) => series.split !== 'test') ?? members[0]
    return named ? [matchOf(role, roleLabel(named.series), members)] : []
  })

  // A test series that stands in for validation is also compared with the others' test series.
  const taken = new Set(
    byRole.flatMap(({ series }) =>
      series
        .filter(({ isTest }) => !isTest || series.every((one) => one.isTest))
        .map(({ run, key }) => `${run} ${key}`),
    ),
  )
  const rest = runs.flatMap(({ id, series: own }) =>
    own
      .filter((series) => !series.hidden && !taken.has(`${id} ${series.key}`))
      .map((series) => ({ run: id, series })),
  )
  const byKey = [...groupBy(rest, ({ series }) => metricIdentity(series)).values()].map((all) => {
    const members = [...groupBy(all, ({ run }) => run).values()].map(([first]) => first!)
    const { key } = members[0]!.series
    return matchOf(byRole.some(({ id }) => id === key) ? `${key} (key)` : key, key, members)
  })
  const isShared = ({ series }: Match) => Number(series.length > 1)
  const repeatsRole = ({ series: [only, ...others] }: Match) =>
    others.length === 0 &&
    byRole.some(({ series }) =>
      series.some(({ run, key }) => run === only!.run && key === only!.key),
    )
  return [...byRole, ...byKey.filter((match) => !repeatsRole(match))].sort(
    (a, b) => isShared(b) - isShared(a),
  )
}
