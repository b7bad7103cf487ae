// Corrects stamps that print no time zone, which are first read as if they were of ours.
import type { Zone, ZonelessStamps } from '../../model/digest'
import type { Recorder } from './recorder'

const MINUTE_MS = 60_000
const HOUR_MS = 60 * MINUTE_MS
/** Zones differ by half an hour or more, as a rule. */
const LEAST_JUMP_MS = 25 * MINUTE_MS
const MAX_SETBACKS = 16
const RECENT_MS = 2 * HOUR_MS
const SHORT_STEP_MS = 15 * MINUTE_MS
/** March, April, and September to November. */
const MONTHS_OF_CHANGE = [2, 3, 8, 9, 10]

/** Whether the gap is so many hours plus a short step from one line to the next. */
export const differsByHours = (gap: number, hours: number): boolean =>
  gap >= hours * HOUR_MS && gap < hours * HOUR_MS + SHORT_STEP_MS

/** Clocks change on the hour, early on a Sunday. `step` is the true time since the line before. */
function followsChange(stamp: number, step: number): boolean {
  const date = new Date(stamp)
  const isNight =
    date.getDay() === 0 && date.getHours() <= 4 && MONTHS_OF_CHANGE.includes(date.getMonth())
  return isNight && date.getMinutes() * MINUTE_MS <= step && step < HOUR_MS - LEAST_JUMP_MS
}

/** By how much daylight saving moved the clock between the last stamp and this one. */
function daylightChange(stamps: ZonelessStamps, stamp: number): number {
  const { printed, jump } = stamps
  const gap = stamp - printed
  const recentJump = jump && printed - jump.to < RECENT_MS ? jump.ms : null
  if (gap <= -LEAST_JUMP_MS) {
    const returnsFromStrayLine = recentJump !== null && differsByHours(recentJump, 1)
    const fallsBack = differsByHours(gap, -1) || followsChange(stamp, gap + HOUR_MS)
    return fallsBack && !returnsFromStrayLine ? -HOUR_MS : 0
  }
  if (gap < HOUR_MS) return 0
  // Our own zone reads the hour that repeats as its first passing, and then skips the second.
  const returns = recentJump !== null && recentJump < 0 && stamps.daylightMs < 0
  if (returns && differsByHours(gap, 1)) return HOUR_MS
  // An hour ahead may be a stall, or the pace of a log that prints seldom.
  const isSteady = recentJump === null && stamps.last > stamps.first
  return isSteady && followsChange(stamp, gap - HOUR_MS) ? HOUR_MS : 0
}

/** A stray line in another zone jumps and returns, which is no setback. */
function noteSetback(stamps: ZonelessStamps, time: number, offset: number): void {
  const { setbacks = [], jump } = stamps
  const gap = time - stamps.last
  const undoes = (ms: number) => Math.abs(gap + ms) < LEAST_JUMP_MS
  if (gap > 0) {
    if (undoes(setbacks.at(-1)?.ms ?? NaN)) setbacks.pop()
  } else if (!undoes(jump?.ms ?? NaN))
    stamps.setbacks = [...setbacks, { offset, ms: gap }].slice(0, MAX_SETBACKS)
}

const aheadAt = (zone: Zone | undefined, offset: number) =>
  zone?.shifts.findLast(({ from }) => from <= offset)?.aheadMs ?? 0

/** Returns the true time of the stamp at `offset`. Offsets must not decrease from call to call. */
export function correctStamp(recorder: Recorder, stamp: number, offset: number): number {
  const { digest, context } = recorder
  const inOurZone = stamp - aheadAt(context.zone, offset)
  const stamps = digest.stamps ?? {
    first: inOurZone,
    last: inOurZone,
    reached: inOurZone,
    offset,
    isAtEnd: true,
    printed: stamp,
    jump: null,
    daylightMs: 0,
  }
  const change = daylightChange(stamps, stamp)
  const time = inOurZone - stamps.daylightMs - change
  // An unfinished line may lack the end of its stamp.
  if (recorder.isGuessing) return time

  if (Math.abs(time - stamps.last) >= LEAST_JUMP_MS) noteSetback(stamps, time, offset)
  const gap = stamp - stamps.printed
  if (Math.abs(gap) >= LEAST_JUMP_MS) stamps.jump = { offset, to: stamp, ms: gap }
  stamps.daylightMs += change
  stamps.printed = stamp
  stamps.last = stamps.reached = time
  stamps.offset = offset
  stamps.isAtEnd = true
  digest.stamps = stamps
  return time
}
