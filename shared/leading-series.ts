// Which series stands for a run where there is room for only one.
import type { Role, SeriesSummary } from './model'

/** Preference training logs rewards too, but its loss is what falls. */
const PREFERENCE = /chosen|rejected|margin/

/** A policy gradient's loss stays near zero however well it learns, so there the reward leads. */
export function leadingSeries(series: SeriesSummary[]): SeriesSummary | undefined {
  const leaderOf = (role: Role) => series.find((one) => one.role === role)
  const reward = leaderOf('reward')
  if (reward && !PREFERENCE.test(reward.key)) return reward
  return leaderOf('train_loss') ?? leaderOf('eval_loss') ?? reward
}
