// Tells the names of positions and of bookkeeping from the names of metrics.
import { memoized } from '@shared/memoized'
import type { Split } from '@shared/model'
import { measuresQuality, roleOf, splitOf, splitOfWord, wordsOf } from '../../model/roles'
import type { Use } from '../evidence/template'

export type Meaning =
  'globalStep' | 'step' | 'batch' | 'epoch' | 'rank' | 'clock' | 'elapsed' | 'ignored' | 'metric'

export const slotUseOf = (meaning: Meaning): Use =>
  meaning === 'clock' || meaning === 'elapsed' || meaning === 'ignored' ? 'nothing' : meaning

/** Tried on the name's words, less any split word. */
const MEANINGS: [RegExp, Meaning][] = [
  [
    /^(trainer |time |misc )?(global ?(steps?|iter|iteration)|num updates|current steps|(total |num )?timesteps|timesteps total|(total )?env steps?)( (max|total) steps)?$/,
    'globalStep',
  ],
  [
    /^((learn(ing|er)|current|cur|optimizer|optim|update) )?(step|iter|iteration|itr|it|episode|round)( num| no| idx| id)?$/,
    'step',
  ],
  [/^(mini ?)?batch( num| no| idx| id)?$/, 'batch'],
  [/^((current|cur) )?(epoch|ep)( num| no| idx| id)?$/, 'epoch'],
  [/^((local|global) )?rank$/, 'rank'],
  [/^(timestamp|wall ?time|datetime|date|created at|ts)$/, 'clock'],
  [/^elapsed s$/, 'elapsed'],
  [
    /^(v num|eta( s| seconds)?|pid|seed|cuda|(estimated )?remaining( time)?|time left|percentage|unnamed \d+|n parameters)$/,
    'ignored',
  ],
  [/^number of (nan|skipped) iterations$|copypaste$/, 'ignored'],
]

/** These count something, but are the position where nothing else is. */
const PLURAL_POSITIONS: [RegExp, Meaning][] = [
  [/^(steps|iters|iterations|updates?|episodes|generation)$/, 'step'],
  [/^epochs$/, 'epoch'],
]

export interface NameInfo {
  meaning: Meaning
  fallback: Meaning | null
  split: Split | null
  isQuality: boolean
  hasRole: boolean
  isMemory: boolean
}

export const aboutName = memoized((name): NameInfo => {
  const words = wordsOf(name)
    .filter((word) => !splitOfWord(word))
    .join(' ')
  const among = (table: [RegExp, Meaning][]) => table.find(([pattern]) => pattern.test(words))?.[1]
  return {
    meaning: among(MEANINGS) ?? 'metric',
    fallback: among(PLURAL_POSITIONS) ?? null,
    split: splitOf(name),
    isQuality: measuresQuality(name),
    hasRole: roleOf(name, null) !== 'other',
    isMemory: /\b(allocated|reserved)\b/.test(words),
  }
})

/** Numbers with which a Hugging Face trainer closes the run. */
export const isClosingKey = (key: string): boolean =>
  /^(train\/)?(train_runtime|train_samples_per_second|train_steps_per_second|train_tokens_per_second|total_flos)$|^train\/train_loss$/.test(
    key,
  )

/** Of those, the ones that a trainer which counts tokens also logs with every loss. */
export const isTallyKey = (key: string): boolean =>
  /^(train\/)?train_(runtime|tokens_per_second)$/.test(key)

export const isClosingSummary = (readings: { key: string }[]): boolean =>
  readings.some(({ key }) => isClosingKey(key)) &&
  !readings.some(({ key }) => key === 'loss' || key === 'learning_rate')

/** How long the training is meant to be. */
export const isLengthKey = (key: string): boolean =>
  /^(?:total |max[ _])?(?:steps|iters|epochs)$/.test(key)
