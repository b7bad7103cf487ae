// Tells a second count, such as that of `round 7 | reward 1` among the lines of step 400, from the
// run's own. Its values keep the number that was printed, but the run does not go back to it.
import type { Position } from '../../model/digest'
import { roleOf } from '../../model/roles'
import { pointAt, type Placing } from './placing'
import { isHeldOut, type MetricRecord, type Origin, type Reading } from './record'
import type { Recorder } from './recorder'

/** A line that is less far behind is only late. */
const FAR_BEHIND = 0.75
/** After so many lines in a row, the other count is the next stage of the training. */
export const MAX_SIDE_LINES = 24

const isLoss = ({ key, split }: Pick<Reading, 'key' | 'split'>) =>
  roleOf(key, split) === 'train_loss'

/** Null unless the record lies far behind a run that the lines of a loss count. */
export function sidePlacing(
  { counter, globalStep, epoch, readings, split, rank }: MetricRecord,
  origin: Origin,
  run: Position,
  recorder: Recorder,
): Placing | null {
  const own = globalStep ?? (counter?.kind === 'step' ? counter : null)
  if (!own || own.value >= (run.step ?? run.index ?? 0) * FAR_BEHIND) return null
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
