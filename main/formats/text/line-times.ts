// Dates the lines of a log: by the wrapper's marks, the text's own stamps, a bar's clock, or arrival.
import { isDate } from '../../model/points'
import type { Recorder } from '../placement/recorder'
import { correctStamp, differsByHours } from '../placement/zoneless-stamps'
import type { PrefixedLine } from './prefix'

export interface LineTimeState {
  /** The time of the last line that told one. */
  last: number | null
  linesSince: number
  /** The first stamp without a year; such stamps count from it. */
  origin: number | null
  /** When the current bar's clock was at zero. */
  barStart: number | null
  barElapsed: number
}

export const emptyLineTimeState = (): LineTimeState => ({
  last: null,
  linesSince: 0,
  origin: null,
  barStart: null,
  barElapsed: 0,
})

/** A line shares the time of a bar this closely before it. */
const NEARBY_LINES = 5
const HOUR_MS = 3_600_000
const DAY_MS = 24 * HOUR_MS

export class LineTimes {
  private mark = -1

  constructor(
    private readonly state: LineTimeState,
    private readonly recorder: Recorder,
  ) {}

  noteLine({ time, isZoneless }: PrefixedLine, offset: number, hasBegun: boolean): void {
    const { state, recorder } = this
    const { digest } = recorder
    if (digest.stamps && !recorder.isGuessing) digest.stamps.isAtEnd = false
    const stamp = isZoneless ? correctStamp(recorder, time, offset) : time
    state.linesSince++
    // Until the first point, a full date may still replace the launcher's stamps without a year.
    if (!hasBegun && isDate(stamp) && !isDate(state.last) && !isDate(digest.firstTime))
      state.last = digest.firstTime = null
    if (Number.isNaN(stamp) || (state.last !== null && isDate(stamp) !== isDate(state.last))) return
    if (isDate(stamp)) return this.set(stamp)
    state.origin ??= stamp - (state.last ?? 0)
    // A clock without a date starts over at midnight.
    if (stamp - state.origin < (state.last ?? 0) - DAY_MS / 2) state.origin -= DAY_MS
    // Daylight saving has ended.
    if (differsByHours(stamp - state.origin - (state.last ?? 0), -1)) state.origin -= HOUR_MS
    this.set(Math.max(0, stamp - state.origin))
  }

  endBar(): void {
    this.state.barStart = null
  }

  noteBar(elapsedSeconds: number): void {
    const { state } = this
    const elapsed = elapsedSeconds * 1000
    if (state.barStart === null || elapsed < state.barElapsed) {
      state.barStart =
        state.last === null
          ? 0
          : isDate(state.last) && state.linesSince <= 1
            ? state.last - elapsed
            : state.last
    }
    state.barElapsed = elapsed
    this.set(Math.max(state.last ?? 0, state.barStart + elapsed))
    const { stamps } = this.recorder.digest
    if (stamps && isDate(state.last)) stamps.reached = state.last
  }

  /** NaN if nothing tells. Offsets must not decrease from call to call. */
  timeAt(offset: number): number {
    const { marks, marksAreArrivals } = this.recorder.context
    while (this.mark + 1 < marks.length && marks[this.mark + 1]!.offset <= offset) this.mark++
    const marked = marks[this.mark]?.time ?? NaN
    if (!marksAreArrivals && !Number.isNaN(marked)) return marked
    const { last, linesSince, barStart } = this.state
    if (last !== null && linesSince <= (barStart === null ? 0 : NEARBY_LINES)) return last
    if (last !== null && (Number.isNaN(marked) || !isDate(last))) return NaN
    if (!Number.isNaN(marked)) this.recorder.digest.usesArrivalTime = true
    return marked
  }

  private set(time: number): void {
    this.state.last = time
    this.state.linesSince = 0
    if (this.recorder.context.marksAreArrivals) this.recorder.noteTime(time)
  }
}
