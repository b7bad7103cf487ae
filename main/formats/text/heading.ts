// A line such as `Validation results:` says what the unlabelled numbers after it are.
import type { Split } from '@shared/model'
import { splitOfWord } from '../../model/roles'
import { aboutName } from '../placement/field-names'
import { isHeldOut, underSplit, type MetricRecord } from '../placement/record'

export interface Heading {
  split: Split
  /** A key that comes a second time belongs to whatever follows the evaluation. */
  keys: string[]
  /** It is an evaluation's own counted lines, whose summary may come some lines later. */
  isCounted: boolean
}

const MAX_LENGTH = 120
const MAX_WORDS = 6
const MAX_KEYS = 200
const NOT_A_HEADING = /\b(?:sav|load|done|finish|complet|skip|best|improv|took|time|size|samples)/i

export function headingIn(line: string): Heading | null {
  if (line.length > MAX_LENGTH || NOT_A_HEADING.test(line)) return null
  const words = line.toLowerCase().match(/[\p{L}][\p{L}\d_/]*/gu) ?? []
  const splits = words.length <= MAX_WORDS ? words.map(splitOfWord).filter(Boolean) : []
  // In `Evaluating on test`, the first word is the activity and the last the data.
  const split = splits.at(-1) ?? null
  return split && splits.every(isHeldOut) ? { split, keys: [], isCounted: false } : null
}

/** Gives the record the heading's split, and returns whether the heading holds on. */
export function applyHeading(heading: Heading, record: MetricRecord): boolean {
  const keys = record.readings.map(({ key }) => key)
  const namesOwnSplit = record.readings.some(({ split }) => split !== null)
  if (namesOwnSplit || keys.some((key) => heading.keys.includes(key))) return false
  if (!keys.some((key) => aboutName(key).isQuality)) return true
  heading.keys.push(...keys)
  record.readings = record.readings.map((reading) => underSplit(reading, heading.split))
  record.split = heading.split
  return heading.keys.length < MAX_KEYS
}
