// Reads the dates that loggers and spreadsheets print.
import { parse } from 'date-fns/parse'
import { memoized } from '@shared/memoized'
import type { DateOrder } from '../model/digest'

const MONTH = String.raw`(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}`
const WEEKDAY = String.raw`(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? `
const NUMERIC = String.raw`\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|\d\d[-/]\d\d|20\d{6}`
const WORDED = String.raw`${MONTH} {1,2}\d\d?(?:,? \d{4})?|\d\d?[ /-]${MONTH}(?:[ /-]\d{4}|-\d\d)?`

/** The source of a pattern without groups. */
export const DATE = `(?:${WEEKDAY})?(?:${NUMERIC}|${WORDED})`

const LEADING_WEEKDAY = new RegExp(`^${WEEKDAY}`)
const DEPENDS_ON_ORDER = /^\d\d?[-/.]\d\d?(?:[-/.]\d{2,4})?$/
/** A leap year, so that a date without a year may be 29 February. Two-digit years fall near it. */
const REFERENCE = new Date(2028, 0, 1)

const FORMATS_BY_ORDER: Record<DateOrder, string[]> = {
  monthFirst: ['M d yy', 'M d yyyy', 'M d'],
  dayFirst: ['d M yy', 'd M yyyy', 'd M'],
  yearFirst: ['yy M d'],
}
const PLAIN_FORMATS = [
  'yyyy M d',
  'yyyyMMdd',
  'MMM d yyyy',
  'MMM d',
  'd MMM yy',
  'd MMM yyyy',
  'd MMM',
]

export interface Day {
  /** Null where none is printed. */
  year: number | null
  /** From 0. */
  month: number
  day: number
}

/** `03/04/2030` does, and `2030-04-03` and `3 Apr` do not. */
export const dependsOnOrder = (printed: string): boolean => DEPENDS_ON_ORDER.test(printed)

function dayOf(printed: string, order: DateOrder): Day | null {
  const words = printed
    .replace(LEADING_WEEKDAY, '')
    .replace(/(?<=[A-Z][a-z]{2})[a-z]+/, '')
    .replace(/[-/., ]+/g, ' ')
  for (const format of dependsOnOrder(printed) ? FORMATS_BY_ORDER[order] : PLAIN_FORMATS) {
    const date = parse(words, format, REFERENCE)
    if (Number.isNaN(date.getTime())) continue
    const year = format.includes('y') ? date.getFullYear() : null
    return { year, month: date.getMonth(), day: date.getDate() }
  }
  return null
}

const READERS = {
  monthFirst: memoized((printed) => dayOf(printed, 'monthFirst')),
  dayFirst: memoized((printed) => dayOf(printed, 'dayFirst')),
  yearFirst: memoized((printed) => dayOf(printed, 'yearFirst')),
}

/** Null if there is no such day. */
export const parseDay = (printed: string, order: DateOrder): Day | null => READERS[order](printed)

export interface Clock {
  hour: number
  minute: number
  /** `A` or `P`. */
  half?: string
  zone?: string
}

const DAY_MS = 86_400_000

/** Without a year it counts from New Year, and without a zone it is in ours. */
export function timeOfMinute({ year, month, day }: Day, clock: Clock): number {
  const { minute, half, zone } = clock
  const hour = half ? (clock.hour % 12) + (/p/i.test(half) ? 12 : 0) : clock.hour
  if (year === null) return Date.UTC(1970, month, day, hour, minute) % (366 * DAY_MS)
  if (!zone) return new Date(year, month, day, hour, minute).getTime()
  const [, sign = '+', hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(zone) ?? []
  const ahead = Number(sign + hours) * 60 + Number(sign + minutes)
  return Date.UTC(year, month, day, hour, minute - ahead)
}

const WHOLE_STAMP = new RegExp(
  String.raw`^(${DATE})(?:[ T_,]{1,3}(\d\d?)[:.-](\d\d)(?:[:.-](\d\d(?:[.,]\d+)?))?(?: ?([AaPp])\.?[Mm]\.?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?(?: (\d{4}))?)?$`,
)

export interface Stamp {
  /** NaN if there is no such day. */
  time: number
  isZoneless: boolean
  /** As printed. */
  date: string
}

/** Reads a cell or a field that is a date with a year, and perhaps a time. Null for other text. */
export function parseStamp(text: string, order: DateOrder): Stamp | null {
  const found = WHOLE_STAMP.exec(text)
  if (!found) return null
  const [, date = '', hour = 0, minute = 0, seconds = '0', half, zone, lateYear] = found
  const day = parseDay(lateYear ? `${date} ${lateYear}` : date, order)
  if (day?.year === null) return null
  const clock = { hour: Number(hour), minute: Number(minute), half, zone }
  const milliseconds = Math.floor(Number(`${seconds.replace(',', '.')}e3`))
  return { time: day ? timeOfMinute(day, clock) + milliseconds : NaN, isZoneless: !zone, date }
}
