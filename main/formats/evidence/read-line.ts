// One line, read as the verdict on its kind says.
import type { MetricRecord } from '../placement/record'
import type { Slot, Template } from './template'
import type { Verdict } from './verdicts'

/** How the lines of a kind are read. */
export interface Plan {
  template: Template
  verdict: Verdict | undefined
  slots: Slot[]
  /** The keys of the numbers that the user made metrics. */
  taught: string[]
}

export interface ReadLine extends Plan {
  record: MetricRecord
  /** One for each slot. */
  values: number[]
}
