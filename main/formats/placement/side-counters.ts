// Tells a second count, such as that of `round 7 | reward 1` among the lines of step 400, from the
// run's own. Its values keep the number that was printed, but the run does not go back to it.
import type { Position } from '../../model/digest'
import { roleOf, wordsOf } from '../../model/roles'
import { pointAt, type Placing } from './placing'
import { isHeldOut, type MetricRecord, type Origin, type Reading } from './record'
import type { Recorder } from './recorder'
import type { StepTracker } from './step-tracker'

export interface SideCountState {
  /** The name of the count that last moved the run. */
  stepName?: string
  /** Set while the last counted line is one with a second count. */
  sidePosition?: Position
}

interface Placer {
  state: SideCountState & { expectsRestart: boolean }
  stepTracker: StepTracker
  recorder: Recorder
}

/** A line that is less far behind is only late. */
const FAR_BEHIND = 0.75

const isLoss = ({ key, split }: Pick<Reading, 'key' | 'split'>) =>
  roleOf(key, split) === 'train_loss'

/** `Step`, `global_step` and `train step` count the same, as do `it` and `iteration`. */
const unitOf = (name = '') => wordsOf(name).at(-1)?.slice(0, 2)

/** Null unless the record counts in other words than the run, and lies far behind the lines of its loss. */
export function sidePlacing(
  { counter, globalStep, stepName, epoch, readings, split, rank }: MetricRecord,
  origin: Origin,
  { state, stepTracker, recorder }: Placer,
): Placing | null {
  const run = stepTracker.state
  const own = globalStep ?? (counter?.kind === 'step' ? counter : null)
  if (!own || own.value >= (run.step ?? run.index ?? 0) * FAR_BEHIND) return null
  // A second such line in a row, or one after the last step, begins the training's next stage.
  if (state.sidePosition || state.expectsRestart || stepTracker.isThrough) return null
  if (!stepName || !state.stepName || unitOf(stepName) === unitOf(state.stepName)) return null
  // Beside epochs, a count may start over.
  if (epoch || run.epoch !== null || isHeldOut(split)) return null
  if (readings.length === 0 || readings.some(isLoss)) return null
  if (!recorder.tracks.some(isLoss)) return null

  const isGlobal = globalStep !== null || run.step !== null
  const position = isGlobal
    ? { step: own.value, epoch: null, index: run.index }
    : { step: null, epoch: null, index: own.value }
  const here = pointAt(position, origin, NaN)
  const passed = readings
    .map(({ key }) => recorder.find(key, rank))
    .filter((track) => recorder.goesBack(track, here))
  // A count that goes back on itself is a restart.
  if (passed.some((track) => track!.isCounted)) return null
  // Other lines have put this metric at the run's steps, so this value joins them.
  const isOwn = passed.length === 0
  return {
    position: isOwn ? position : { step: run.step, epoch: null, index: run.index },
    rank,
    isCounted: true,
    hasOwnCounter: isOwn,
    atSamePosition: isOwn ? 'replace' : 'keep',
  }
}

/** A line without a count goes with the second count just above it, unless its series is further already. */
export function positionAfterSide(
  { readings, rank }: MetricRecord,
  origin: Origin,
  { state: { sidePosition }, recorder }: Placer,
): Position | null {
  if (!sidePosition) return null
  const here = pointAt(sidePosition, origin, NaN)
  const isFurther = readings.some(({ key }) => recorder.goesBack(recorder.find(key, rank), here))
  return isFurther ? null : { ...sidePosition }
}
