// Makes a record of named fields, as dicts, JSON objects and table rows have them.
import type { Split } from '@shared/model'
import { parseNumber } from '@shared/patterns'
import { splitOfWord } from '../../model/roles'
import { aboutName, type Meaning } from '../placement/field-names'
import { emptyRecord, splitOfReadings, underSplit, type MetricRecord } from '../placement/record'

export type Field = [name: string, text: string]

const NUMBER =
  /^([-+]?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|[-+]?(?:nan|inf|infinity))\s?(%|[kMG]|[a-z]{1,3}|[KMGT]i?B)?$/i
const FRACTION = /^(\d+)\s?\/\s?(\d+)$/
const SPLIT_FIELD = /^(split|mode|phase|stage|subset|type|event|prefix)$/i
const KEY_FIELD = /^(key|name|tag|metric|metric_name)$/i
const MAX_NUMBER_LENGTH = 64
/** Clock readings in seconds stay below this until the year 5000; in milliseconds they passed it in 1973. */
const LARGEST_SECONDS = 1e11
const YEAR_2001 = 1e9

export function parseQuantity(text: string): { value: number; unit: string | null } | null {
  const found = text.length <= MAX_NUMBER_LENGTH ? NUMBER.exec(text) : null
  if (!found) return null
  const value = parseNumber(found[1]!)
  return found[2] === 'k'
    ? { value: Number(`${found[1]}e3`) || value * 1000, unit: null }
    : { value, unit: found[2] ?? null }
}

const ZONELESS = /^\d{4}-\d\d-\d\d[ T][\d:.,]+$/

function parseClock(text: string): number {
  const number = Number(text)
  if (Number.isNaN(number))
    return /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.replace(',', '.')) : NaN
  return number < YEAR_2001 ? NaN : Math.round(number < LARGEST_SECONDS ? number * 1000 : number)
}

export function placeCount(
  record: MetricRecord,
  meaning: Meaning,
  value: number,
  printedTotal: number | null,
): void {
  if (!Number.isFinite(value) || value < 0) return
  // A negative total stands for no limit.
  const total = printedTotal !== null && printedTotal < 0 ? null : printedTotal
  if (meaning === 'epoch') record.epoch ??= { value, total }
  if (!Number.isInteger(value)) return
  if (meaning === 'globalStep') record.globalStep ??= { value, total }
  if (meaning === 'rank') record.rank = value
  if (meaning === 'step' && record.counter?.kind !== 'step')
    record.counter = { value, total, kind: 'step' }
  if (meaning === 'batch') record.counter ??= { value, total, kind: 'batch' }
}

/** `{key: "loss", value: 0.5}` is the field `loss`. */
function widen(fields: Field[]): Field[] {
  const value = fields.find(([name]) => name.length === 5 && name.toLowerCase() === 'value')
  const key = value && fields.find(([name]) => KEY_FIELD.test(name))
  return key
    ? [...fields.filter((field) => field !== key && field !== value), [key[1], value[1]]]
    : fields
}

export interface FieldRecord {
  record: MetricRecord
  /** NaN if no field gives one. */
  time: number
  /** The time is a date without a zone, and was read as if it were of ours. */
  isZoneless: boolean
  /** The fields that are not numbers. */
  textCount: number
}

export function recordOfFields(fields: Field[], outerSplit: Split | null = null): FieldRecord {
  const record = emptyRecord()
  let split = outerSplit
  let time = NaN
  let isZoneless = false
  let textCount = 0
  for (const [name, text] of widen(fields)) {
    if (text === '' || name === '') continue
    const about = aboutName(name)
    const meaning = name.toLowerCase() === 'time' && parseClock(text) > 0 ? 'clock' : about.meaning
    const fraction = meaning === 'metric' ? null : FRACTION.exec(text)
    const quantity = parseQuantity(fraction?.[1] ?? text)
    if (meaning === 'clock') {
      time = parseClock(text)
      isZoneless = ZONELESS.test(text) && time > 0
    } else if (!quantity) {
      textCount++
      if (SPLIT_FIELD.test(name)) split = splitOfWord(text.toLowerCase()) ?? split
    } else if (meaning === 'metric') {
      record.readings.push({ key: name, ...quantity, split: about.split })
    } else if (meaning === 'elapsed') {
      time = Math.round(quantity.value * 1000)
      isZoneless = false
    } else {
      placeCount(record, meaning, quantity.value, fraction ? Number(fraction[2]) : null)
    }
  }
  promotePlurals(record)
  if (fields.some(([name]) => name === 'current_steps')) takeTotalSteps(record)
  record.readings = record.readings.map((reading) => underSplit(reading, split))
  record.split = splitOfReadings(record.readings)
  return { record, time, isZoneless, textCount }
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
  placeCount(record, isInEpoch ? 'batch' : aboutName(key).fallback!, value, null)
  record.readings.splice(index, 1)
}
