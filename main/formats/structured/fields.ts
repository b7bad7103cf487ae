// Makes a record of named fields, as dicts, JSON objects and table rows have them.
import type { Split } from '@shared/model'
import { parseNumber } from '@shared/patterns'
import type { DateOrder } from '../../model/digest'
import { splitOfWord } from '../../model/roles'
import { parseStamp } from '../dates'
import type { Use } from '../evidence/template'
import { aboutName, slotUseOf } from '../placement/field-names'
import {
  emptyRecord,
  splitOfReadings,
  underSplit,
  type MetricRecord,
  type Reading,
} from '../placement/record'

export type Field = [name: string, text: string]

const NUMBER =
  /^([-+]?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|[-+]?(?:nan|inf|infinity))\s?(%|[kMG]|[a-z]{1,3}|[KMGT]i?B)?$/i
const PLAIN_DECIMAL = /^\d{1,20}(?:\.\d{1,30})?$/
const FRACTION = /^(\d+)\s?\/\s?(\d+)$/
const SPLIT_FIELD = /^(split|mode|phase|stage|subset|type|event|prefix)$/i
const KEY_FIELD = /^(key|name|tag|metric|metric_name)$/i
const MAX_NUMBER_LENGTH = 64
/** Clock readings in seconds stay below this until the year 5000; in milliseconds they passed it in 1973. */
const LARGEST_SECONDS = 1e11
const YEAR_2001 = 1e9

export function parseQuantity(text: string): { value: number; unit: string | null } | null {
  if (PLAIN_DECIMAL.test(text)) return { value: parseNumber(text), unit: null }
  const found = text.length <= MAX_NUMBER_LENGTH ? NUMBER.exec(text) : null
  if (!found) return null
  const value = parseNumber(found[1]!)
  return found[2] === 'k'
    ? { value: Number(`${found[1]}e3`) || value * 1000, unit: null }
    : { value, unit: found[2] ?? null }
}

const TIME_OF_DAY = /^\d\d?:\d\d/

interface FieldTime {
  /** NaN if no field gives one. */
  time: number
  /** The time is a date without a zone, and was read as if it were of ours. */
  isZoneless: boolean
  /** As printed, without the time of day. */
  date: string | null
}

/** Null for a field that is neither a date nor a clock's count since 1970. */
function parseClock(text: string, order: DateOrder): FieldTime | null {
  const number = Number(text)
  if (Number.isNaN(number)) return parseStamp(text, order)
  const time = Math.round(number < LARGEST_SECONDS ? number * 1000 : number)
  return number < YEAR_2001 ? null : { time, isZoneless: false, date: null }
}

export function placeCount(
  record: MetricRecord,
  use: Use,
  value: number,
  printedTotal: number | null,
): void {
  if (!Number.isFinite(value) || value < 0) return
  // A negative total stands for no limit.
  const total = printedTotal !== null && printedTotal < 0 ? null : printedTotal
  if (use === 'epoch') record.epoch ??= { value, total }
  if (!Number.isInteger(value)) return
  if (use === 'globalStep') record.globalStep ??= { value, total }
  if (use === 'rank') record.rank = value
  if (use === 'step' && record.counter?.kind !== 'step')
    record.counter = { value, total, kind: 'step' }
  if (use === 'batch') record.counter ??= { value, total, kind: 'batch' }
}

/** `{key: "loss", value: 0.5}` is the field `loss`. */
function widen(fields: Field[]): Field[] {
  const value = fields.find(([name]) => name.length === 5 && name.toLowerCase() === 'value')
  const key = value && fields.find(([name]) => KEY_FIELD.test(name))
  return key
    ? [...fields.filter((field) => field !== key && field !== value), [key[1], value[1]]]
    : fields
}

export interface NamedNumber {
  name: string
  use: Use
  value: number
  total: number | null
  unit: string | null
  /** The split that its name gives. */
  split: Split | null
  /** Set where it does not share the split of the line's other numbers. */
  outerSplit?: Split | null
  isTaught?: boolean
}

export interface FieldNumbers extends FieldTime {
  numbers: NamedNumber[]
  split: Split | null
  /** The fields that are not numbers. */
  labels: string[]
  /** A field that should be a time, and cannot be read as one. */
  unreadTime: string | null
}

/** A table may have the day in one column and the time of day in the next. */
function withWholeDates(fields: Field[]): Field[] {
  const at = fields.findIndex(([name]) => name.length === 4 && name.toLowerCase() === 'date')
  const [, time = ''] = (at >= 0 && fields[at + 1]) || []
  if (!TIME_OF_DAY.test(time)) return fields
  return fields.toSpliced(at, 2, ['date', `${fields[at]![1]} ${time}`])
}

export function numbersOfFields(
  fields: Field[],
  outerSplit: Split | null = null,
  order: DateOrder = 'monthFirst',
): FieldNumbers {
  const found: FieldNumbers = {
    numbers: [],
    split: outerSplit,
    labels: [],
    time: NaN,
    isZoneless: false,
    date: null,
    unreadTime: null,
  }
  for (const [name, text] of withWholeDates(widen(fields))) {
    if (text === '' || name === '') continue
    const { meaning, split } = aboutName(name)
    const mayBeClock = meaning === 'clock' || (name.length === 4 && name.toLowerCase() === 'time')
    const clock = mayBeClock ? parseClock(text, order) : null
    const fraction = meaning === 'metric' ? null : FRACTION.exec(text)
    const quantity = parseQuantity(fraction?.[1] ?? text)
    if (clock) Object.assign(found, clock)
    if (meaning === 'clock' && !quantity && !(found.time > 0)) found.unreadTime = text
    if (clock || meaning === 'clock') continue

    if (!quantity) {
      found.labels.push(text)
      if (SPLIT_FIELD.test(name)) found.split = splitOfWord(text.toLowerCase()) ?? found.split
    } else if (meaning === 'elapsed') {
      Object.assign(found, { time: Math.round(quantity.value * 1000), isZoneless: false })
    } else {
      const { value, unit } = quantity
      const total = fraction ? Number(fraction[2]) : null
      found.numbers.push({ name, use: slotUseOf(meaning), value, unit, total, split })
    }
  }
  return found
}

export function recordOfNumbers(
  { numbers, split: sharedSplit }: Pick<FieldNumbers, 'numbers' | 'split'>,
  promotesPlurals = true,
): MetricRecord {
  const record = emptyRecord()
  let outerSplits: Map<Reading, Split | null> | undefined
  for (const { name, use, value, total, unit, split, outerSplit, isTaught } of numbers) {
    if (use !== 'metric') {
      placeCount(record, use, value, total)
      if (use === 'step' || use === 'globalStep') record.stepName ??= name
      continue
    }
    record.readings.push({ key: name, value, unit, split, isTaught })
    if (outerSplit !== undefined)
      (outerSplits ??= new Map()).set(record.readings.at(-1)!, outerSplit)
  }
  if (promotesPlurals) promotePlurals(record)
  if (numbers.some(({ name }) => name === 'current_steps')) takeTotalSteps(record)
  if (sharedSplit || outerSplits)
    record.readings = record.readings.map((reading) =>
      underSplit(reading, outerSplits?.has(reading) ? outerSplits.get(reading)! : sharedSplit),
    )
  record.split = splitOfReadings(record.readings)
  return record
}

export function recordOfFields(
  fields: Field[],
  outerSplit: Split | null = null,
  order?: DateOrder,
) {
  const found = numbersOfFields(fields, outerSplit, order)
  return Object.assign(found, { record: recordOfNumbers(found) })
}

/** Beside `current_steps`, `total_steps` is the run's length. Elsewhere it may be a running count. */
function takeTotalSteps(record: MetricRecord): void {
  const index = record.readings.findIndex(({ key }) => key === 'total_steps')
  if (index >= 0 && record.globalStep)
    record.globalStep.total = record.readings.splice(index, 1)[0]!.value
}

/** `steps` beside `epoch` or `episode` counts something; alone beside a loss, it is the position. */
export function promotePlurals(record: MetricRecord): void {
  if (record.globalStep !== null || record.counter !== null) return
  const index = record.readings.findIndex(
    ({ key, value }) => aboutName(key).fallback !== null && Number.isInteger(value),
  )
  if (index < 0) return
  const { key, value } = record.readings[index]!
  // Beside an epoch, `iters` is the place in it, where `steps` tends to be its length.
  const isInEpoch = record.epoch !== null && /^iters$/i.test(key)
  const isBesideMetric = record.readings.some((reading) => aboutName(reading.key).isQuality)
  if (!isInEpoch && !(isBesideMetric && record.epoch === null)) return
  placeCount(record, isInEpoch ? 'batch' : slotUseOf(aboutName(key).fallback!), value, null)
  if (aboutName(key).fallback !== 'epoch') record.stepName ??= key
  record.readings.splice(index, 1)
}
