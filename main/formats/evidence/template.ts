// A kind of line: its text with the numbers taken out, and what its words suggest about each number.
import type { Split } from '@shared/model'

export type PositionUse = 'globalStep' | 'step' | 'batch' | 'epoch'

/** A `label` tells lines apart, as the 3 of `class 3 accuracy 0.9` does. */
export type Use = PositionUse | 'metric' | 'total' | 'rank' | 'label' | 'nothing'

export interface Slot {
  /** The words that name it, which are a metric's key. Empty if there are none. */
  name: string
  use: Use
  /** For a position, the slot that holds its total. */
  total?: number
  unit?: string
  split?: Split
  /** It has a `:` or `=`, not just a space. */
  isExplicit?: boolean
  /** It follows a word such as "saved" or "best", so its name alone does not make it count. */
  isRemark?: boolean
  /** It is the position of the best value so far, and never the line's own. */
  looksBack?: boolean
  /** The user made it a metric. */
  isTaught?: boolean
  /** It is a piece of something else, such as a time of day, and no evidence makes it count. */
  isFragment?: boolean
}

export interface Template {
  /** The same for lines that differ only in numbers, spacing and signs. */
  id: string
  /** With `{}` for each number. */
  text: string
  /** Only lines and fields can be made curves by evidence. The parts of bars and boxes cannot. */
  source: 'line' | 'fields' | 'part'
  slots: Slot[]
  wordCount: number
  startsWithPosition: boolean
  /** It opens with a word such as "best" or "final". */
  isClosing: boolean
  /** Its words alone show that it is a point of a curve, so it needs no evidence. */
  isFamiliar: boolean
}

export const isPositionUse = (use: Use): use is PositionUse =>
  use === 'step' || use === 'epoch' || use === 'batch' || use === 'globalStep'

/** Two 32-bit FNV-1a hashes. Users' corrections are stored under it, so it must never change. */
export function idOf(text: string): string {
  let [first, second] = [0x811c9dc5, 0x01000193]
  for (let at = 0; at < text.length; at++) {
    first = Math.imul(first ^ text.charCodeAt(at), 0x01000193)
    second = Math.imul(second ^ text.charCodeAt(at), 0x5bd1e995)
  }
  return (first >>> 0).toString(36) + (second >>> 0).toString(36)
}
