// Turns the frames of the run's bar into points.
import type { Position } from '../../model/digest'
import { isHeldOut, type Reading } from '../placement/record'
import type { RecordPlacer } from '../placement/record-placer'
import type { Bar } from './bar'
import type { BarState, Frame, MainBar } from './bar-state'

const MAX_WAITING = 10_000
const MAX_BAR_KEYS = 50

export class BarPoints {
  constructor(
    private readonly state: BarState,
    private readonly placer: RecordPlacer,
  ) {}

  /** Gives the waiting frames the steps after the bar's count, up to `upTo`. */
  flush(upTo = Infinity): void {
    const { main } = this.state
    if (!main || main.waiting.length === 0) return
    const frames = main.waiting.splice(0)
    const last = Math.min(upTo, main.total ?? Infinity)
    const room = Math.min(frames.length, Math.max(1, last - main.done))
    frames.forEach((frame, index) => {
      const step = main.done + Math.ceil(((index + 1) * room) / frames.length)
      this.put(frame, this.positionAt(Math.min(step, last)))
    })
  }

  record(main: MainBar, bar: Bar, { readings, origin }: Frame, movedOn: boolean): void {
    const isFull = bar.done === bar.total
    const hasChanged = ({ key, value }: Reading) => !Object.is(main.shown.get(key), value)
    for (const reading of readings) {
      const isBornAtEnd = isFull && !main.shown.has(reading.key)
      const isListed = main.epochKeys.includes(reading.key)
      if (!isListed && (isHeldOut(reading.split) || isBornAtEnd || reading.key.endsWith('_epoch')))
        main.epochKeys.push(reading.key)
    }
    const perStep = readings.filter(({ key }) => !main.epochKeys.includes(key))
    const perEpoch = readings.filter(({ key }) => main.epochKeys.includes(key))
    const isNews = perStep.some(hasChanged)
    if (bar.done === 0 && isNews && main.shown.size === 0) main.runsAhead = true

    const isSameStepAgain = !movedOn && !this.state.wasInterrupted
    // Where a bar runs ahead through the whole run, its evaluations run ahead too.
    const isOnlyLoop = main.runsAhead && !this.placer.stepTracker.state.hasEpoch
    const ahead = isOnlyLoop && isNews ? perEpoch.filter(hasChanged) : []
    if (main.runsAhead) {
      if (isNews || (isSameStepAgain && !isFull))
        main.waiting.push({ readings: [...perStep, ...ahead], origin })
      if (main.waiting.length > MAX_WAITING) main.waiting.shift()
      this.placer.setLeader('bar')
    } else if (bar.done > 0 && (isNews || isSameStepAgain || bar.style !== 'tqdm')) {
      this.put({ readings: perStep, origin }, this.positionAt(bar.done))
    }

    // A log may have kept only the last frame of each epoch.
    const hasEpoch = this.placer.stepTracker.state.hasEpoch
    const isLastFrameOnly = bar.style === 'tqdm' && isFull && hasEpoch && !main.wasUnderWay
    const isByEpoch = bar.style === 'keras' || isLastFrameOnly
    const isMeasured = (reading: Reading) =>
      hasChanged(reading) ||
      isByEpoch ||
      (isHeldOut(reading.split) &&
        (main.hasEvaluated ||
          perEpoch.some((other) => isHeldOut(other.split) && hasChanged(other))))
    // An epoch's results may show only once the next has opened, and replace the stale ones at its end.
    const epochEnd = bar.done === 0 ? main.lastEpochEnd : null
    const measured = perEpoch.filter(
      (reading) =>
        !ahead.includes(reading) &&
        isMeasured(reading) &&
        (bar.done > 0 || epochEnd !== null || main.shown.has(reading.key)),
    )
    if (bar.style !== 'rich' || isFull || measured.some(hasChanged))
      this.put({ readings: measured, origin }, epochEnd ?? this.positionAt(bar.done), isByEpoch)
    // The average that a line prints after it is then a summary of its own.
    if (isLastFrameOnly) this.markCounted(measured)
    main.hasEvaluated = false
    for (const { key, value } of readings) main.shown.set(key, value)
  }

  private positionAt(count: number): Position {
    const { recorder, stepTracker } = this.placer
    return recorder.digest.clock.kind === 'fractional'
      ? { step: count, epoch: null, index: null }
      : { ...stepTracker.position, step: null, index: count }
  }

  private put({ readings, origin }: Frame, position: Position, byEpoch = false): void {
    const { placer } = this
    if (readings.length === 0) return
    placer.setLeader('bar')
    placer.put(readings, origin, {
      position,
      rank: null,
      isCounted: !byEpoch,
      atSamePosition: 'replace',
    })
    if (byEpoch) return
    this.markCounted(readings)
    const barKeys = (placer.recorder.digest.barKeys ??= [])
    for (const { key } of readings)
      if (barKeys.length < MAX_BAR_KEYS && !barKeys.includes(key)) barKeys.push(key)
  }

  private markCounted(readings: Reading[]): void {
    for (const { key } of readings) {
      const track = this.placer.recorder.find(key, null)
      if (track) track.isCounted = true
    }
  }
}
