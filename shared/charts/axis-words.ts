import { formatCount, formatDuration, formatValue, isLogAxis, plainAxis } from '../display'
import type { DrawnAxis } from '../model'

/** With as many digits as it takes to tell the ticks apart, however far the zoom goes. */
export function tickFormat(ticks: number[], isTime = false): (tick: number) => string {
  if (isTime && ticks.every(Number.isInteger))
    return (tick) => formatDuration(tick).replace(/ 00\w$/, '')
  const inThousands = ticks.some((tick) => Math.abs(tick) >= 1e4)
  if (!inThousands && ticks.every(Number.isInteger)) return formatCount
  const format = (digits: number) => (tick: number) =>
    inThousands && Math.abs(tick) >= 1000 && Math.abs(tick) < 1e4
      ? `${formatValue(tick / 1000, digits)}k`
      : formatValue(tick, digits)
  const isExact = (digits: number) =>
    ticks.every(
      (tick) => Number(tick.toPrecision(Math.abs(tick) < 1e-3 ? digits - 1 : digits)) === tick,
    )
  const digits = [3, 4].find(isExact)
  if (digits) return format(digits)
  return ticks.every(Number.isInteger) ? formatCount : format([5, 6, 7].find(isExact) ?? 8)
}

export const labelled = (ticks: number[], format = tickFormat(ticks)) =>
  ticks.map((at) => ({ at, label: format(at) }))

/** The ticks of an x axis. Those of a logarithmic one lie at their powers of ten. */
export function ticksAlong(axis: DrawnAxis, ticks: number[]): { at: number; label: string }[] {
  if (!isLogAxis(axis)) return labelled(ticks, tickFormat(ticks, axis === 'time'))
  return labelled(ticks, (power) => {
    const value = Number((10 ** power).toPrecision(10))
    return plainAxis(axis) === 'time' && value >= 1 ? formatDuration(value) : formatValue(value, 6)
  })
}
