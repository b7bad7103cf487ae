// Works out where a point lies from what was printed beside it. NaN means that it is not known.
import type { Clock, Digest, Position } from './digest'
import { EPOCH, INDEX, STEP } from './points'

/** How far off the estimated length of an epoch may be, in a log that only prints fractional epochs. */
const EPOCH_LENGTH_SLACK = 0.02

/**
 * Epochs are printed rounded, so several steps may fit one. The point's ordinal (`index`) times the
 * logging interval is exact for a log that is whole; the nearest logging step serves for the rest.
 */
function stepFromFraction(clock: Clock, epoch: number, index: number): number {
  if (clock.stepsPerEpoch === null) return NaN
  const estimate = epoch * clock.stepsPerEpoch
  if (clock.epochsPerDict === null) return Math.round(estimate)
  const interval = Math.max(1, Math.round(clock.epochsPerDict * clock.stepsPerEpoch))

  const rounding = (clock.stepsPerEpoch * clock.epochPrecision) / 2
  const counted = index * interval
  if (Math.abs(counted - estimate) <= rounding + estimate * EPOCH_LENGTH_SLACK + 0.5) return counted
  const isEndOfEpoch = Number.isNaN(index) && Number.isInteger(epoch)
  // Only an evaluation comes before the first step, or between two logging steps.
  const [earliest, leeway] = Number.isNaN(index) ? [0, 0.5] : [1, 1]
  const nearest = Math.max(earliest, Math.round(estimate / interval) * interval)
  return !isEndOfEpoch && Math.abs(nearest - estimate) <= rounding + leeway
    ? nearest
    : Math.round(estimate)
}

export function globalStep(clock: Clock, step: number, epoch: number, index: number): number {
  if (!Number.isNaN(step)) return step
  if (Number.isNaN(epoch)) return Number.isNaN(index) && clock.sawStart ? 0 : index
  if (clock.kind === 'epochs') return epoch
  if (clock.kind === 'continuous') return index
  if (clock.kind === 'fractional') return stepFromFraction(clock, epoch, index)
  const length = clock.stepsPerEpoch ?? NaN
  return (
    (epoch - clock.firstEpoch) * length + (Number.isNaN(index) ? length : index) + clock.stepShift
  )
}

/** The epochs done, where the epoch's length tells; otherwise the epoch as printed. */
export function epochsDone(clock: Clock, step: number, epoch: number, index: number): number {
  if (Number.isNaN(epoch))
    return clock.kind === 'fractional' ? step / (clock.stepsPerEpoch ?? NaN) : NaN
  if (clock.kind !== 'perEpoch') return epoch
  const share = Number.isNaN(index) ? 1 : index / (clock.stepsPerEpoch ?? NaN)
  return epoch - clock.firstEpoch + share
}

/** A run that starts over in the same file may have epochs of another length. */
export function clockOfAttempt({ clock, restarts }: Digest, attempt: number): Clock {
  const length = restarts.slice(attempt).find((one) => one.earlierEpochLength)?.earlierEpochLength
  return length && clock.kind === 'perEpoch' ? { ...clock, stepsPerEpoch: length } : clock
}

export const stepAt = (clock: Clock, points: Float64Array, at: number): number =>
  globalStep(clock, points[at + STEP]!, points[at + EPOCH]!, points[at + INDEX]!)

export const stepOfPosition = (clock: Clock, { step, epoch, index }: Position): number =>
  globalStep(clock, step ?? NaN, epoch ?? NaN, index ?? NaN)

export const known = (value: number | undefined): number | null =>
  value !== undefined && Number.isFinite(value) ? value : null
