// Tells another rank's copy of a line without a counter from the next batch's line.
import type { Position } from '../../model/digest'
import type { Point } from '../../model/points'
import { aboutName } from './field-names'
import type { OpenSeries } from './open-series'
import type { Reading } from './record'
import type { Recorder } from './recorder'

const BATCHES_TO_TELL = 4

const isAt = (point: Point, step: number | null, epoch: number | null) =>
  Object.is(point.epoch, epoch ?? NaN) && Object.is(point.step, step ?? NaN)

/**
 * A value that repeats the last is mostly a copy. It is the next batch's in a series that has had
 * several values in one place, and none of them twice. It counts the value, so ask once for each.
 */
export function comesEachBatch(
  track: OpenSeries | undefined,
  value: number,
  { step, epoch }: Position,
): boolean {
  if (!track?.held || track.valuesInPlace === null) return false
  const { held } = track
  const isInPlace = isAt(held, step, epoch)
  if (track.valuesInPlace >= BATCHES_TO_TELL) return isInPlace
  if (isInPlace && Object.is(held.value, value)) track.valuesInPlace = null
  else track.valuesInPlace = isInPlace ? track.valuesInPlace + 1 : 0
  return false
}

/** A copy of a line repeats all of its values, and the next line only some. */
export function hasNewValue(
  recorder: Recorder,
  readings: Reading[],
  rank: number | null,
  { step, epoch }: Position,
): boolean {
  const isNew = ({ key, value }: Reading) => {
    const held = recorder.find(key, rank)?.held
    return (
      !!held && isAt(held, step, epoch) && !Object.is(held.value, value) && aboutName(key).isQuality
    )
  }
  return readings.length > 1 && readings.some(isNew)
}
