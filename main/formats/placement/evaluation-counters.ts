// Tells a counter of an evaluation's batches from a counter of training steps.
import { isHeldOut, type MetricRecord } from './record'
import type { StepTracker } from './step-tracker'

/** An evaluation that runs beside training reports a step that is a little behind. */
const LAGGING_EVALUATION = 0.75

/** Once an epoch's batches are through, a shorter count in the same epoch is of held-out data. */
export function isUnnamedEvaluation(record: MetricRecord, stepTracker: StepTracker): boolean {
  const { counter, epoch, split, globalStep } = record
  const { lastCounter, counterEpoch, hasEpoch, runsOn } = stepTracker.state
  if (split !== null || globalStep !== null || !counter?.total || !lastCounter?.total) return false
  const isSameEpoch = hasEpoch && (epoch?.value ?? stepTracker.state.epoch) === counterEpoch
  return isSameEpoch && !runsOn && counter.total < lastCounter.total && stepTracker.isNearEpochEnd
}

/** The counter of `Test: [10/156]` counts the evaluation's batches, not training steps. */
export function countsEvaluation(
  { counter, epoch, split, globalStep }: MetricRecord,
  { state }: StepTracker,
  expectsRestart: boolean,
): boolean {
  if (!counter || !isHeldOut(split) || globalStep !== null) return false
  const last = state.lastCounter
  if (counter.kind === 'batch') return true
  if (!last) return state.epoch !== null && counter.total !== null
  if (counter.total !== null)
    return (last.total !== null && counter.total !== last.total) || counter.value < last.value

  // Far past the last training line of its epoch, it is the length of the evaluation.
  const isFarAhead = state.stride > 1 && counter.value > last.value + 2 * state.stride
  if (isFarAhead && epoch?.value === state.counterEpoch) return true
  return counter.value < last.value * LAGGING_EVALUATION && !expectsRestart
}
