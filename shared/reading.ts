// How a log was read, kind of line by kind of line, and the user's corrections to that.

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
