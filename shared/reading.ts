// How a log was read, kind of line by kind of line, and the user's corrections to that.
import type { Clutter } from './model'

export const CORRECTED_USES = ['metric', 'step', 'nothing'] as const

/** The user's word on one number of one kind of line. It holds wherever that kind appears. */
export interface Correction {
  /** The id of the kind of line. */
  kind: string
  /** Which of its numbers, from 0. */
  slot: number
  use: (typeof CORRECTED_USES)[number]
  /** The key of a metric. */
  name?: string
  /** The kind's text, with `{}` for each number. */
  template: string
  /** Set for a line without words, which is like too many others to be known in another run. */
  onlyIn?: string
}

export type TakenFor =
  'metric' | 'step' | 'epoch' | 'total' | 'rank' | 'label' | 'result' | 'setting' | 'nothing'

export interface ExplainedNumber {
  /** The words that name it. Empty if there are none. */
  name: string
  /** As the kind's first line printed it. */
  example: string
  takenFor: TakenFor
  why: string
  /** Only a whole number can be a step. */
  isWhole: boolean
  /** It is kept as a series, but not charted. */
  isHidden: boolean
  isCorrected: boolean
}

export interface ExplainedKind {
  id: string
  /** With `{}` for each number. */
  template: string
  count: number
  /** Where its first line starts in the log. */
  offset: number
  /** Whether any of its numbers is a metric, a position or a result. */
  isRead: boolean
  numbers: ExplainedNumber[]
}

export interface Explanation {
  /** Those that are read come first, and then the most frequent. */
  kinds: ExplainedKind[]
  /** How many kinds of line were left off the list. */
  omitted: number
  /** False for a long log, of which only the start and the end were looked at. */
  isWhole: boolean
}

export const CLUTTER_WORDS: Record<Clutter, string> = {
  constant: 'it never changes',
  counter: 'it only counts',
  record: 'it keeps the best value so far',
  duplicate: 'it repeats another series',
  single: 'it came only once',
}

const FILLER =
  /^(?:an?|the|is|are|was|were|to|of|in|on|at|for|with|and|it|its|this|that|now|has|came|np|float\d*|tensor)$/i
const NAME_WORDS = 2

/** Proposes a name for a number from the nearest words, and numbers those that share them. */
export function correctedName(template: string, slot: number): string {
  const wordsOf = (text = '') =>
    (text.match(/\p{L}[\p{L}\d_/@]*/gu) ?? []).filter((word) => !FILLER.test(word))
  const texts = template.split('{}')
  let named = Math.min(slot, texts.length - 1)
  while (named > 0 && wordsOf(texts[named]).length === 0) named--
  const words = wordsOf(texts[named]).slice(-NAME_WORDS)
  const name = (words.length > 0 ? words : wordsOf(texts[slot + 1]).slice(0, NAME_WORDS)).join(' ')
  return `${name.slice(0, 60) || 'value'}${named < slot ? ` ${slot - named + 1}` : ''}`
}
