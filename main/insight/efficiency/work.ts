// How much arithmetic a token and a step take.
import type { Figure } from '@shared/efficiency'
import type { SeriesSummary, Setting } from '@shared/model'
import { metricName } from '../../model/roles'
import { findSetting } from '../settings/settings'
import type { Facts } from './facts'
import { derived, factFigure, firstKnown, measured } from './figures'

export interface Work {
  flopsPerToken: Figure
  /** Set where attention is counted too. */
  withoutAttention: Figure | null
  /** Why 6N is not used. */
  caution: string | null
}

const COUNTS_TOKENS =
  /^((num|total|consumed|n|trained) )?(input )?tokens( (seen|consumed|processed))?$/

export const mayCountTokens = (key: string): boolean => COUNTS_TOKENS.test(metricName(key))

/** Whether the series is a running total. */
export const isTotal = ({ first, last, min, max, split }: SeriesSummary): boolean =>
  split !== 'eval' && first === min && last === max && min !== max

function kindBeyond6N(settings: Record<string, Setting>, hasReward: boolean): string | null {
  const isOn = (pattern: RegExp) =>
    Object.entries(settings).some(
      ([name, value]) => pattern.test(name) && (value === true || value === 'lora'),
    )
  const [, experts = 0] = findSetting(settings, [/^(num|n|moe)( \w+)? experts$/]) ?? []
  if (
    findSetting(settings, [/^lora (r|rank|alpha)$/]) ||
    'lora.r' in settings ||
    isOn(/use_(peft|q?lora)$|(tuning|training)_type$/)
  )
    return 'LoRA trains few of the weights, so the backward pass is cheaper'
  if (experts > 1) return 'a mixture of experts uses few of its weights for each token'
  return hasReward ? 'reinforcement learning also generates and scores its samples' : null
}

export function workOf(facts: Facts, settings: Record<string, Setting>, hasReward: boolean): Work {
  const stated = factFigure(facts, 'flops_per_token', 'flops')
  if (stated.value !== null) return { flopsPerToken: stated, withoutAttention: null, caution: null }

  const kind = kindBeyond6N(settings, hasReward)
  const caution = kind && `6N does not apply: ${kind}.`
  // A count that the user states may be of the active parameters, so it is trusted.
  if (caution && facts.params?.source !== 'user')
    return {
      flopsPerToken: stated,
      withoutAttention: null,
      caution: `${caution} State the FLOPs per token to get an MFU.`,
    }

  const params = factFigure(facts, 'params')
  const shape = (['layers', 'heads', 'head_dim', 'seq_len'] as const).map((key) =>
    factFigure(facts, key),
  )
  const plain = derived(stated.label, 'flops', '6 × parameters', [params], (count) => 6 * count)
  const whole = derived(
    stated.label,
    'flops',
    '6 × parameters + 12 × layers × heads × head size × sequence length',
    [params, ...shape],
    (count, ...sizes) => 6 * count + sizes.reduce((product, size) => product * size, 12),
  )
  return {
    flopsPerToken: firstKnown(whole, plain),
    withoutAttention: whole.value === null ? null : plain,
    caution: caution && `${caution} It is used all the same, with the parameters that you stated.`,
  }
}

/** Precedence: the user, then the trainer's own token counter, then what its settings imply. */
export function tokensPerStep(facts: Facts, counter: SeriesSummary | undefined): Figure {
  const stated = factFigure(facts, 'tokens_per_step')
  if (!counter || facts.tokens_per_step?.source === 'user') return stated
  const slope =
    (counter.max! - counter.min!) / ((counter.lastStep ?? NaN) - (counter.firstStep ?? NaN))
  return firstKnown(
    measured(stated.label, 'count', counter.byEpoch ? null : slope, `the slope of ${counter.key}`),
    stated,
  )
}
