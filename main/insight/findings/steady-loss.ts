// Which of a run's losses is expected to fall. Those of RL and of GANs rise and leap in good health.
import { LOWEST } from '../../model/outline'
import { VALUE } from '../../model/points'
import { wordsOf } from '../../model/roles'
import type { Metric } from '../series/metric'
import type { FindingsInput } from './findings-input'

const UNSTEADY =
  /\b(policy|pg|actor|critic|value function|vf|qf?\d?|td|surrogate|entropy|kld?|aux|z|reg|balanc\w+|[dg]|gen|generator|disc?|discriminator|adv|adversarial|gan|gp|fake|real)\b|\b(value loss|loss[dg]|[dg]loss)\b/
/** Preference tuning logs rewards, but its loss is an ordinary one. */
const OF_PREFERENCES = /\b(chosen|rejected|margins?)\b/

const words = ({ key }: Metric) => wordsOf(key).join(' ')

function isSteady(metric: Metric): boolean {
  const isSigned = metric.parts.some(({ series }) => series.outline[LOWEST + VALUE]! < 0)
  return !isSigned && !UNSTEADY.test(words(metric))
}

export function steadyLoss(input: FindingsInput): Metric | undefined {
  const rewards = input.withRole('reward')
  const isReinforcement =
    rewards.length > 0 && !rewards.some((reward) => OF_PREFERENCES.test(words(reward)))
  return isReinforcement ? undefined : input.withRole('train_loss').find(isSteady)
}
