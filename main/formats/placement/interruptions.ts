// Tells whether training went on after a failure, and notices a resume whose steps go straight on:
// a sign that the process ended or began, then a long wait.
import type { Ending } from '@shared/model'
import type { Evidence } from '../../model/digest'
import type { Origin } from './record'

export interface InterruptionState {
  /** The time of the last point, and how long after the one before it that came. */
  lastPoint: number | null
  interval: number
  /** A point later than this is another process's. */
  deadline: number | null
  /** The steps since the failure, and where the first of them was printed. */
  moves: number
  firstMove: number
  /** Set if the failure seems to have ended the process, with the last time before it. */
  crash: { time: number | null; followsSteps: boolean } | null
  /** The script has lived through such a failure before, so it catches them. */
  catches: boolean
}

export const emptyInterruptionState = (): InterruptionState => ({
  lastPoint: null,
  interval: 0,
  deadline: null,
  moves: 0,
  firstMove: 0,
  crash: null,
  catches: false,
})

const MINUTE_MS = 60_000
/** These end the process, whereas a trainer may catch an error and go on after a pause. */
const FATAL = new Set<Ending>(['preempted', 'time_limit', 'node_failure', 'cancelled', 'killed'])
const WAIT_AFTER_FATAL_MS = MINUTE_MS
const WAIT_AFTER_ERROR_MS = 60 * MINUTE_MS
/** A trainer that saves or loads a checkpoint, and goes on, is back at work sooner. */
const LONGEST_PAUSE_MS = 10 * MINUTE_MS
const LEAST_INTERVALS = 3
/** Steps after which a failure counts as survived. A scheduler's notice leaves a job time to go on. */
const MOVES_TO_OUTLIVE = 2
const MOVES_TO_OUTLIVE_NOTICE = 200
const NOTICES = new Set<Ending>(['cancelled', 'time_limit', 'preempted'])
/** Python holds back 8 KiB of a redirected output, give or take a line, and writes it as it exits. */
const BUFFER_BYTES = 9 * 1024
const FLUSH_MS = 5000

function setDeadline(state: InterruptionState, from: number | null, wait: number): void {
  if (from === null || state.lastPoint === null) return
  const deadline = from + Math.max(wait, LEAST_INTERVALS * state.interval)
  state.deadline = Math.min(state.deadline ?? Infinity, deadline)
}

interface Failure {
  ending: Ending
  time: number | null
  seemsUncaught: boolean
  isFirst: boolean
  followsSteps: boolean
}

export function noteFailure(state: InterruptionState, failure: Failure): void {
  const { ending, time, seemsUncaught, isFirst, followsSteps } = failure
  setDeadline(state, time, FATAL.has(ending) ? WAIT_AFTER_FATAL_MS : WAIT_AFTER_ERROR_MS)
  // A second failure after further steps shows that the process lived through the first.
  const livedOn = !isFirst && state.crash !== null && state.moves >= MOVES_TO_OUTLIVE
  state.catches ||= livedOn
  if (!isFirst && !livedOn) return
  state.moves = 0
  state.crash = seemsUncaught && !state.catches ? { time, followsSteps } : null
}

/**
 * For a log that has reached its end after a crash. Steps that came out before a buffer was full show
 * that the output is unbuffered, so those after the crash were trained after it.
 */
export const wasCaught = ({ crash, moves }: InterruptionState, { offset }: Evidence): boolean =>
  !!crash?.followsSteps && moves >= MOVES_TO_OUTLIVE && offset < BUFFER_BYTES

/** Counts a step after the failure, and returns whether training has now moved past it. */
export function outlives(
  state: InterruptionState,
  { ending }: Evidence,
  { offset, time }: Origin,
  mayBeBuffered: boolean,
): boolean {
  if (state.moves++ === 0) state.firstMove = offset
  const { crash } = state
  const isLater = time > (crash?.time ?? Infinity) + FLUSH_MS
  if (crash && mayBeBuffered && !isLater && offset - state.firstMove < BUFFER_BYTES) return false
  return state.moves >= (NOTICES.has(ending) ? MOVES_TO_OUTLIVE_NOTICE : MOVES_TO_OUTLIVE)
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
