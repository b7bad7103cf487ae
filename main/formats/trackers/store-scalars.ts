// A store takes values at any step and in any order, so a step that goes back need not be a restart.
// Logging from threads shuffles rows, checkpoints are evaluated in any order, and a closing value
// that is given no step gets step 0.
import { copyOf, type Point } from '../../model/points'
import { splitOf } from '../../model/roles'
import type { OpenSeries } from '../placement/open-series'
import { isHeldOut } from '../placement/record'
import type { Recorder } from '../placement/recorder'
import { TaggedScalars, type ScalarTag } from '../placement/tagged-scalars'

/** The last value of a metric that went back. Until it `isPlaced`, it is shown as a result. */
export interface Setback {
  name: string
  point: Point
  isPlaced: boolean
}

const gapOf = ({ lastGap }: OpenSeries) => Math.max(1, lastGap)

export class StoreScalars {
  readonly point: Point
  private readonly scalars: TaggedScalars
  private readonly tags = new Map<string, ScalarTag>()

  constructor(
    private readonly recorder: Recorder,
    private readonly setbacks: Map<string, Setback>,
  ) {
    this.scalars = new TaggedScalars(recorder)
    this.point = this.scalars.point
  }

  /** The caller sets `point` first. */
  add(name: string, value: number): void {
    const { recorder, point, setbacks } = this
    const tag = this.tagOf(name)
    const track = recorder.find(tag.key, null)
    const setback = setbacks.size > 0 ? setbacks.get(tag.key) : undefined
    point.value = value
    if (!track?.held || point.step > track.held.step) return this.scalars.add(tag, value)

    if (setback && this.goesOnFrom(setback, track)) {
      this.restart(setback.point, gapOf(track))
      this.scalars.add(tag, value)
    } else if (point.step === track.held.step) this.scalars.add(tag, value)
    else this.stepBack(tag, track, setback)
  }

  private tagOf(name: string): ScalarTag {
    if (!this.tags.has(name)) this.tags.set(name, this.scalars.describe(name))
    return this.tags.get(name)!
  }

  /** An evaluation cannot restart a run that trains. */
  private mayRestart({ split }: OpenSeries): boolean {
    return !isHeldOut(split) || this.recorder.digest.progress.step === null
  }

  /** A value at step 0 may have closed the attempt before, so the next must lie near it. */
  private goesOnFrom({ point: first, isPlaced }: Setback, track: OpenSeries): boolean {
    const stepsOn = this.point.step - first.step
    const isNear = first.step > 0 || stepsOn <= 2 * gapOf(track)
    return !isPlaced && stepsOn > 0 && isNear && this.mayRestart(track)
  }

  private stepBack(tag: ScalarTag, track: OpenSeries, earlier: Setback | undefined): void {
    const { recorder, point } = this
    const newest = track.held!
    const countsDown =
      earlier !== undefined &&
      (earlier.point.time === point.time || earlier.point.step - point.step === 1)
    const isPlaced =
      point.time < newest.time ||
      countsDown ||
      (point.step > 0 &&
        (point.time === newest.time ||
          point.step < (earlier?.point.step ?? -Infinity) ||
          !this.mayRestart(track)))
    if (earlier && !earlier.isPlaced && earlier.point.step > 0) {
      delete recorder.digest.results[tag.key]
      recorder.addOutOfOrder(track, earlier.point)
    }
    if (isPlaced) recorder.addOutOfOrder(track, point)
    else recorder.result(tag.key, point.value)
    this.setbacks.set(tag.key, { name: tag.name, point: copyOf(point), isPlaced })
  }

  /** The other metrics that went back with it are the new attempt's first points too. */
  private restart(first: Point, gap: number): void {
    const { recorder, point, setbacks } = this
    const current = copyOf(point)
    recorder.restart(first)
    for (const [key, setback] of setbacks) {
      const earliest = first.step - (isHeldOut(splitOf(key)) ? gap : 0)
      if (setback.isPlaced || setback.point.step < earliest) continue
      delete recorder.digest.results[key]
      Object.assign(point, setback.point)
      this.scalars.add(this.tagOf(setback.name), point.value)
    }
    setbacks.clear()
    Object.assign(point, current)
  }
}
