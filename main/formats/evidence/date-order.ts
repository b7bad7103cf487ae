// Chooses, once for a stream, whether `03/04/2030` names the day or the month first.
import type { DateOrder } from '../../model/digest'
import { parseDay } from '../dates'

const ORDERS: DateOrder[] = ['monthFirst', 'dayFirst', 'yearFirst']
const SAMPLED_DATES = 6
const MAX_DATES = 10
const DAY_MS = 86_400_000
/** Under the right order, a log's next date is at most this many days on. */
const NEAR_DAYS = 14
/** Of `26/03/04`, the 26 is the likelier year. */
const LIKELY_YEARS = [2016, 2050] as const

const fittingOrders = (dates: string[]) =>
  ORDERS.filter((order) => dates.every((date) => parseDay(date, order)))

/** The first few dates are kept, and any later one that rules out an order. */
export function isTelling(dates: string[], date: string): boolean {
  if (dates.includes(date) || dates.length >= MAX_DATES) return false
  const fitting = fittingOrders([...dates, date]).length
  return fitting > 0 && (dates.length < SAMPLED_DATES || fitting < fittingOrders(dates).length)
}

function daysUnder(dates: string[], order: DateOrder): number[] {
  return dates.map((date) => {
    const { year, month, day } = parseDay(date, order)!
    return Date.UTC(year ?? 1972, month, day) / DAY_MS
  })
}

/** Dots are the custom where days come first, and two-digit years lead in `30-03-04`. */
function customary(date: string): DateOrder[] {
  if (date.includes('.')) return ['dayFirst', 'yearFirst', 'monthFirst']
  if (/^\d\d-\d\d-\d\d$/.test(date)) return ['yearFirst', 'dayFirst', 'monthFirst']
  return ORDERS
}

export interface DateVerdict {
  order: DateOrder
  /** A date that another order would read as another day. */
  ambiguous: string | null
}

/** Of the orders under which every date exists, the one under which the days follow each other. */
export function chooseDateOrder(dates: string[]): DateVerdict {
  const [first] = dates
  if (first === undefined) return { order: 'monthFirst', ambiguous: null }
  const fitting = fittingOrders(dates)
  const readings = customary(first)
    .filter((order) => fitting.includes(order))
    .map((order) => {
      const days = daysUnder(dates, order)
      const nearSteps = days.filter((day, at) => Math.abs(day - days[at - 1]!) <= NEAR_DAYS).length
      const { year } = parseDay(first, order)!
      const isLikely = year === null || (year >= LIKELY_YEARS[0] && year <= LIKELY_YEARS[1])
      return { order, days, nearSteps, isLikely }
    })
    .sort((a, b) => b.nearSteps - a.nearSteps || Number(b.isLikely) - Number(a.isLikely))
  const best = readings[0]!
  const hasRival = readings.some(
    ({ days, nearSteps }) => nearSteps === best.nearSteps && days[0] !== best.days[0],
  )
  // Without a year, stamps give only durations, which within one day no order changes.
  const hasYear = parseDay(first, best.order)!.year !== null
  return { order: best.order, ambiguous: hasRival && hasYear ? first : null }
}

export function aboutAmbiguousDate(date: string, order: DateOrder): string {
  const { year, month, day } = parseDay(date, order)!
  const words = new Date(year!, month, day).toLocaleDateString('en-GB', { dateStyle: 'long' })
  return `Its dates could be read in more than one order. ${date} was taken for ${words}.`
}
