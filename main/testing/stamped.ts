import { range } from './workspace'

export const HOUR = 3_600_000

/** `2030-01-01 09:00:00`, as a clock shows it that is so many hours ahead of UTC, or in that zone. */
export const stampOf = (time, zone) =>
  typeof zone === 'number'
    ? stampOf(time + zone * HOUR, 'UTC')
    : new Date(time).toLocaleString('sv', { timeZone: zone })

/** The steps `from` to `to`, the first of them printed at `start`. */
export const stampedSteps = (from, to, start, { zone = 0 as number | string, seconds = 10 } = {}) =>
  range(from, to)
    .map((step) => {
      const stamp = stampOf(start + (step - from) * seconds * 1000, zone)
      return `${stamp} INFO step ${step} loss ${1 / step}\n`
    })
    .join('')
