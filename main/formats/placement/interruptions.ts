// Notices a resume whose steps go straight on: a sign that the process ended or began, then a long wait.
import type { Ending } from '@shared/model'

export interface InterruptionState {
  /** The time of the last point, and how long after the one before it that came. */
  lastPoint: number | null
  interval: number
  /** A point later than this is another process's. */
  deadline: number | null
}

export const emptyInterruptionState = (): InterruptionState => ({
  lastPoint: null,
  interval: 0,
  deadline: null,
})

const MINUTE_MS = 60_000
/** These end the process, whereas a trainer may catch an error and go on after a pause. */
const FATAL = new Set<Ending>(['preempted', 'time_limit', 'node_failure', 'cancelled', 'killed'])
const WAIT_AFTER_FATAL_MS = MINUTE_MS
const WAIT_AFTER_ERROR_MS = 60 * MINUTE_MS
/** A trainer that saves or loads a checkpoint, and goes on, is back at work sooner. */
const LONGEST_PAUSE_MS = 10 * MINUTE_MS
const LEAST_INTERVALS = 3

function setDeadline(state: InterruptionState, from: number | null, wait: number): void {
  if (from === null || state.lastPoint === null) return
  const deadline = from + Math.max(wait, LEAST_INTERVALS * state.interval)
  state.deadline = Math.min(state.deadline ?? Infinity, deadline)
}

export function noteFailure(state: InterruptionState, ending: Ending, time: number | null): void {
  setDeadline(state, time, FATAL.has(ending) ? WAIT_AFTER_FATAL_MS : WAIT_AFTER_ERROR_MS)
}

export function noteCheckpointLoad(state: InterruptionState): void {
  setDeadline(state, state.lastPoint, LONGEST_PAUSE_MS)
}

export const isPastDeadline = ({ deadline }: InterruptionState, time: number): boolean =>
  deadline !== null && time > deadline

/** `pending` is a failure that training has not outlived: a scheduler's notice leaves it some steps. */
export function notePoint(state: InterruptionState, time: number, pending?: Ending): void {
  if (Number.isNaN(time) || time === state.lastPoint) return
  if (!isPastDeadline(state, time)) state.interval = time - (state.lastPoint ?? time)
  state.lastPoint = time
  state.deadline = null
  if (pending && FATAL.has(pending)) setDeadline(state, time, LONGEST_PAUSE_MS)
}
