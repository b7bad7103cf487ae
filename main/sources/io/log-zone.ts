// Works out the time zone of stamps that print none. A line is printed after its file last was
// without it, and before the file's last change, so the file's own clock brackets the offset.
import type { Zone } from '../../model/digest'
import type { Stream } from '../../model/stream'

const MINUTE_MS = 60_000
const HOUR_MS = 60 * MINUTE_MS
/** A node's clock and its file server's may differ by this much. */
const SLACK_MS = 2 * MINUTE_MS
/** A bracket that is this narrow holds only one zone. */
const NARROW_MS = 10 * MINUTE_MS
const ZONE_STEP_MS = 30 * MINUTE_MS
const FURTHEST_MS = 26 * HOUR_MS
/** Each costs a reading of the whole log, and one that mixes two zones would never settle. */
const MAX_SHIFTS = 16
/** In hours from UTC, in winter or summer. */
const UNEVEN_ZONES = [-9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75]
const ZONES = [...Array.from({ length: 27 }, (_, index) => index - 12), ...UNEVEN_ZONES].sort(
  (a, b) => a - b,
)

/** What is known of when a stream's lines were written, apart from its last change. */
export interface Writing {
  /** The file is the trainer's own. A copy's times say only that it is younger than its lines. */
  isOriginal: boolean
  /** The file had no line yet at this time. */
  begunAt: number | null
  /** The stream before it last grew. */
  before: Stream
}

/** The least and the most by which the stamps, as they are read now, can be ahead of the truth. */
function bracket(
  { digest, file }: Stream,
  { isOriginal, begunAt, before }: Writing,
): [least: number, most: number] {
  const { first, last, reached, offset, isAtEnd } = digest.stamps!
  const least = reached - file.modifiedAt!
  if (!isOriginal) return [least, Infinity]
  if (isAtEnd) return [least, least]
  const grewAfter = offset >= before.length ? before.file.modifiedAt : null
  const limits = [first - (begunAt ?? NaN), last - (grewAfter ?? NaN)]
  // Stamps that span more than the file's life came from elsewhere.
  return [least, Math.min(...limits.filter((most) => most >= least - SLACK_MS))]
}

/** The error of a zone within the bracket. `aheadMs` is the correction that is in force. */
function errorOfZone(least: number, most: number, aheadMs: number, at: number): number | undefined {
  const assumed = aheadMs - new Date(at).getTimezoneOffset() * MINUTE_MS
  const fitting = ZONES.map((hours) => hours * HOUR_MS - assumed).filter(
    (error) => error >= least - SLACK_MS && error <= most + SLACK_MS,
  )
  // A log's first line follows its file's making sooner than its last stamp need precede its end.
  return most === Infinity ? fitting[0] : fitting.at(-1)
}

function mayShift({ digest, file, keepsText }: Stream): boolean {
  // A wrapper's marks date the lines themselves.
  if (!digest.stamps || file.modifiedAt === null || file.marksOffset !== null) return false
  // A table that was written anew no longer holds all that was read from it.
  return keepsText || file.generation === 0
}

/** Null if the zone stands as it is. Where its `shifts` are new, the stream must be read again. */
export function revisedZone(stream: Stream, writing: Writing): Zone | null {
  if (!mayShift(stream)) return null
  const { file, length } = stream
  const stamps = stream.digest.stamps!
  const { shifts = [], confirmedAt = null } = file.zone ?? {}
  const [least, most] = bracket(stream, writing)
  // Once it is confirmed, only a jump of the stamps can be a change of zone.
  const jumpOffset = stamps.jump?.offset ?? 0
  const isSettled = confirmedAt !== null && jumpOffset < confirmedAt
  const isFromFuture = least > SLACK_MS
  if ((isSettled && !isFromFuture) || shifts.length >= MAX_SHIFTS) return null

  const isNarrow = most - least <= NARROW_MS
  if (!isFromFuture && most >= -SLACK_MS) return isNarrow ? { shifts, confirmedAt: length } : null

  const current = shifts.at(-1) ?? { from: 0, aheadMs: 0 }
  // Where no zone fits, the trainer's clock is set wrong, if the line is from the future or is new.
  const isNew = isNarrow && writing.before.length > 0 && stamps.offset >= writing.before.length
  const errorOfClock = (isFromFuture || isNew) && Math.abs(least) < FURTHEST_MS ? least : undefined
  const error =
    errorOfZone(least, most, current.aheadMs, stamps.last + current.aheadMs) ?? errorOfClock
  if (error === undefined) return null
  const from = confirmedAt === null || isSettled ? current.from : jumpOffset
  return {
    shifts: [
      ...shifts.filter((shift) => shift.from < from),
      { from, aheadMs: current.aheadMs + error },
    ],
    confirmedAt: isNarrow ? length : confirmedAt,
  }
}

/**
 * Time does not go back, so stamps that do are of a zone further west. The file's clock has not
 * told which, so the nearest that keeps them in order is taken. Null if they are in order.
 */
export function zoneWithoutSetbacks(stream: Stream): Zone | null {
  if (!mayShift(stream)) return null
  const { setbacks = [], reached } = stream.digest.stamps!
  const { shifts = [], confirmedAt = null } = stream.file.zone ?? {}
  if (setbacks.length === 0 || shifts.length >= MAX_SHIFTS) return null
  const lostUpTo = (end: number) =>
    setbacks
      .filter(({ offset }) => offset <= end)
      .reduce((sum, { ms }) => sum + Math.ceil(-ms / ZONE_STEP_MS) * ZONE_STEP_MS, 0)
  // The later lines move on, unless that takes them past the file's last change.
  const lost = lostUpTo(Infinity)
  const back = reached + lost > stream.file.modifiedAt! + SLACK_MS ? lost : 0
  const starts = [0, ...shifts.map(({ from }) => from), ...setbacks.map(({ offset }) => offset)]
  return {
    confirmedAt,
    shifts: [...new Set(starts)]
      .sort((a, b) => a - b)
      .map((from) => {
        const old = shifts.findLast((shift) => shift.from <= from)
        const aheadMs = (old?.aheadMs ?? 0) + back - lostUpTo(from)
        const isGuess = old?.isGuess || setbacks.some(({ offset }) => offset === from)
        return { from, aheadMs, isGuess }
      }),
  }
}
