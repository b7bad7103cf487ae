import type { Clutter, Role, Split } from '@shared/model'
import type { Part } from './parts'

/** A series as the user sees it, made of the stored parts of all its attempts and files. */
export interface Metric {
  key: string
  role: Role
  split: Split | null
  rank: number | null
  /** Set on the mean of so many ranks. */
  meanOf?: number
  /** Set on an expression. */
  formula?: string
  /** Of an expression: the logged series that it is worked out from. */
  inputs?: Metric[]
  hidden: boolean
  /** Set where it is hidden unasked. */
  hiddenAs?: Clutter
  lane: string
  parts: Part[]
  /** The other ranks that print the same values. */
  foldedRanks: number[]
}
