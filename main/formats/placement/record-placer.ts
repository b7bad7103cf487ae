// Places records: gives each reading its position, and notices restarts, copies and summaries.
// With its step tracker it alone changes the position and the attempt; readers only tell it things.
import type { Ending } from '@shared/model'
import type { Point } from '../../model/points'
import { countsEvaluation, isUnnamedEvaluation } from './evaluation-counters'
import { aboutName } from './field-names'
import {
  emptyInterruptionState,
  isPastDeadline,
  noteCheckpointLoad,
  noteFailure,
  notePoint,
  outlives,
  wasCaught,
  type InterruptionState,
} from './interruptions'
import {
  emptyRankDuplicateState,
  isRankDuplicate,
  type RankDuplicateState,
} from './rank-duplicates'
import {
  asEvaluation,
  isHeldOut,
  type Counter,
  type MetricRecord,
  type Origin,
  type Reading,
} from './record'
import { fillsLastGap, type OpenSeries } from './open-series'
import type { Recorder } from './recorder'
import { pointAt, type Placing } from './placing'
import { replay } from './replay'
import { comesEachBatch, hasNewValue } from './repeats'
import { positionAfterSide, sidePlacing, type SideCountState } from './side-counters'
import { emptyStepTrackerState, StepTracker, type StepTrackerState } from './step-tracker'
import { inUnit } from './units'

export interface PlacerState extends SideCountState {
  stepTracker: StepTrackerState
  /** A curve has its first point, so what follows is no longer the run's preamble. */
  hasBegun: boolean
  /** A bar and the lines around it may count different things. The first to give a point leads. */
  leader: 'bar' | 'lines' | null
  /** The leading lines have shown a loss or the like, not just a library's statistics. */
  isLeadEarned: boolean
  /** Of ranks that all print, the first one moves the step tracker. */
  leadRank: number | null
  rankDuplicates: RankDuplicateState
  /** The log said that it resumes; its next counted point opens an attempt. */
  expectsRestart: boolean
  interruption: InterruptionState
  /** An evaluation is counting its batches; its closing line replaces its running values. */
  isEvaluating: boolean
}

export const emptyPlacerState = (): PlacerState => ({
  stepTracker: emptyStepTrackerState(),
  hasBegun: false,
  leader: null,
  isLeadEarned: false,
  leadRank: null,
  rankDuplicates: emptyRankDuplicateState(),
  expectsRestart: false,
  interruption: emptyInterruptionState(),
  isEvaluating: false,
})

const MAX_BAR_LAG = 1.25

export class RecordPlacer {
  readonly stepTracker: StepTracker

  constructor(
    readonly state: PlacerState,
    readonly recorder: Recorder,
  ) {
    this.stepTracker = new StepTracker(state.stepTracker, recorder.digest)
  }

  /** Places a record that is known to belong to the curves. */
  place(record: MetricRecord, origin: Origin, ifAlone: OpenSeries['ifAlone'] = 'curve'): void {
    const { state, stepTracker } = this
    if (this.recorder.isReplaying && replay(this, record, origin)) return
    if (!state.expectsRestart) {
      if (isRankDuplicate(state.rankDuplicates, record, stepTracker.state.epoch)) return
      if (isUnnamedEvaluation(record, stepTracker)) record = asEvaluation(record)
    }
    const isInner = countsEvaluation(record, stepTracker, state.expectsRestart)
    state.isEvaluating = isInner || (state.isEvaluating && isHeldOut(record.split))
    const counter = isInner ? null : record.counter
    const isCounted = counter !== null || record.globalStep !== null
    if (isCounted && record.readings.length > 0) state.leadRank ??= record.rank

    if (isCounted && record.rank !== null && record.rank !== (state.leadRank ?? record.rank)) {
      const position = {
        step: record.globalStep?.value ?? null,
        epoch: record.epoch?.value ?? stepTracker.state.epoch,
        index: counter?.value ?? null,
      }
      this.put(record.readings, origin, {
        position,
        rank: record.rank,
        isCounted,
        atSamePosition: 'replace',
      })
    } else if (isCounted && state.leader !== 'bar') {
      const aside = sidePlacing(record, origin, this)
      state.sidePosition = aside?.position
      if (aside) this.put(record.readings, origin, aside)
      else this.placeCounted(record, counter, origin)
    } else {
      this.placeAtLastCount(record, origin, ifAlone)
    }
  }

  /** Adds one point per reading. A step that goes back opens a new attempt. */
  put(readings: Reading[], origin: Origin, placing: Placing): void {
    const { recorder, state } = this
    const { position, rank, isCounted, ifAlone = 'curve' } = placing
    if (readings.length === 0) return

    const here = pointAt(position, origin, NaN)
    // A line's arrival may be late for other reasons.
    const followsWait =
      isPastDeadline(state.interruption, origin.time) &&
      !recorder.digest.usesArrivalTime &&
      !readings.every(({ split }) => isHeldOut(split))
    const isStatedRestart =
      (state.expectsRestart || followsWait) &&
      (isCounted || position.epoch !== null) &&
      ifAlone === 'curve'
    let goesBack = false
    for (const { key } of readings) goesBack ||= recorder.goesBack(recorder.find(key, rank), here)
    if (goesBack && !isStatedRestart && this.putLate(readings, rank, here)) return
    if (isStatedRestart || goesBack) {
      if (!recorder.restart(here, this.stepTracker.state.earlierEpochLength)) return
      this.stepTracker.state.earlierEpochLength = null
      state.expectsRestart = false
      state.rankDuplicates.recent = []
    }
    for (const { key, value, split, unit } of readings) {
      const track = recorder.track(key, rank, split, unit)
      if (!track) continue
      const isFirst = track.held === null
      if (isFirst) Object.assign(track, { ifAlone, byEpoch: !isCounted && position.epoch !== null })
      if (isCounted || placing.hasStep) track.byEpoch = false
      if (placing.hasOwnCounter) track.isCounted = true
      here.value = inUnit(value, unit, track.unit)
      recorder.add(track, here, placing.atSamePosition)
      if (track.ifAlone !== 'curve' || state.hasBegun || placing.isAside) continue
      state.hasBegun = true
      recorder.endPreamble(false)
    }
    recorder.noteTime(origin.time)
    if (state.hasBegun) notePoint(state.interruption, origin.time, recorder.digest.failure?.ending)
    if (state.hasBegun && recorder.digest.firstTime === null) recorder.digest.beganUntimed = true
  }

  /** Places readings where the training stands. They neither move it nor begin it. */
  placeAside(
    readings: Reading[],
    origin: Origin,
    rank: number | null,
    atSamePosition: Placing['atSamePosition'],
  ): void {
    const { position } = this.stepTracker
    this.put(readings, origin, { position, rank, isCounted: false, isAside: true, atSamePosition })
  }

  /** The bar keeps the count from here on. With null, whatever next gives a point does. */
  setLeader(leader: 'bar' | null): void {
    this.state.leader = leader
  }

  /** A bar or a dict has a loss to show, so lines that have shown none give up the lead. */
  contestLead(readings: Reading[]): void {
    const { state } = this
    if (
      state.leader !== 'lines' ||
      state.isLeadEarned ||
      !readings.some(({ key }) => aboutName(key).isQuality)
    )
      return
    state.leader = null
    this.stepTracker.forgetCounter()
  }

  /** Shows the step tracker's position as progress. Training that moves on has outlived its errors. */
  publish(origin: Origin): void {
    const { digest, context } = this.recorder
    if (!this.stepTracker.publish(origin.time)) return
    digest.phase = null
    digest.completion = null
    // A bar is drawn unbuffered, and so is all that a wrapper records.
    const mayBeBuffered = this.state.leader !== 'bar' && context.marksAreArrivals
    if (
      !digest.failure ||
      !outlives(this.state.interruption, digest.failure, origin, mayBeBuffered)
    )
      return
    digest.outlived = digest.failure
    digest.failure = null
  }

  /** At the end of the log, a training that is through may have outlived what seemed a crash. */
  settleCrash(): void {
    const { digest } = this.recorder
    const isThrough = digest.completion !== null || this.stepTracker.isThrough
    if (!digest.failure || !isThrough || !wasCaught(this.state.interruption, digest.failure)) return
    digest.outlived = digest.failure
    digest.failure = null
  }

  /** The log says that it resumes, so its next counted point opens an attempt. */
  expectRestart(): void {
    this.state.expectsRestart = true
  }

  noteCheckpointLoad(): void {
    noteCheckpointLoad(this.state.interruption)
  }

  noteFailure(ending: Ending, seemsUncaught: boolean): void {
    const { failure, lastTime } = this.recorder.digest
    noteFailure(this.state.interruption, {
      ending,
      seemsUncaught,
      isFirst: !failure,
      followsSteps: this.state.hasBegun,
      time: lastTime,
    })
  }

  /** Two writers may swap neighbouring lines. One that fills the gap before the last is no restart. */
  private putLate(readings: Reading[], rank: number | null, here: Point): boolean {
    const { recorder } = this
    const tracks = readings.map(({ key }) => recorder.find(key, rank))
    if (recorder.digest.failure || !tracks.every((track) => track && fillsLastGap(track, here)))
      return false
    readings.forEach(({ value }, at) => recorder.addLate(tracks[at]!, { ...here, value }))
    return true
  }

  private placeCounted(record: MetricRecord, counter: Counter | null, origin: Origin): void {
    const { state, stepTracker, recorder } = this
    if (state.leader === null && record.readings.length > 0) {
      stepTracker.forgetCounter()
      state.leader = 'lines'
    }
    state.stepName = record.stepName
    state.isLeadEarned ||= record.readings.some(({ key }) => aboutName(key).isQuality)
    if (record.epoch) stepTracker.moveToEpoch(record.epoch)
    if (record.globalStep !== null) stepTracker.moveToStep(record.globalStep)
    else if (counter && stepTracker.state.step !== null && counter.kind === 'step')
      stepTracker.moveToStep(counter)
    else if (counter) stepTracker.moveToCounter(counter, false)
    if (
      counter?.value === 0 &&
      record.readings.length > 0 &&
      !isHeldOut(record.split) &&
      !state.hasBegun
    ) {
      recorder.digest.progress.countsFromZero = true
    }

    const readings = counter ? record.readings : this.apartFromCounted(record)
    this.put(readings, origin, {
      position: stepTracker.position,
      rank: record.rank,
      isCounted: true,
      hasOwnCounter: counter !== null,
      atSamePosition: 'replace',
    })
    this.publish(origin)
  }

  private placeAtLastCount(
    record: MetricRecord,
    origin: Origin,
    ifAlone: OpenSeries['ifAlone'],
  ): void {
    const { stepTracker, recorder } = this
    const { clock } = recorder.digest
    const readings = this.apartFromCounted(record)
    const hasCounter = stepTracker.state.lastCounter !== null || stepTracker.state.step !== null
    if (record.epoch && clock.kind !== 'fractional') stepTracker.moveToEpoch(record.epoch)

    const isTraining = readings.length > 0 && !isHeldOut(record.split)
    const isPerBatch =
      isTraining &&
      comesEachBatch(
        recorder.find(readings[0]!.key, record.rank),
        readings[0]!.value,
        stepTracker.state,
      )
    const isOncePerEpoch = this.comesOncePerEpoch(record)
    if (!hasCounter && isTraining && stepTracker.state.epoch !== null) {
      const isAnotherLine =
        !isOncePerEpoch && (isPerBatch || this.differsWithinEpoch(readings[0]!, record.rank))
      if (stepTracker.state.index === null || isAnotherLine) stepTracker.countLine()
    }
    if (readings.length > 0 && (record.epoch || !isTraining || !hasCounter))
      stepTracker.closeEpoch()

    const isAtEpochEnd =
      clock.kind === 'perEpoch' &&
      (hasCounter ? record.epoch !== null && stepTracker.isNearEpochEnd : !isTraining)
    const position = positionAfterSide(record, origin, this) ?? stepTracker.position
    if (isAtEpochEnd) position.index = clock.stepsPerEpoch
    else if (this.isJustAheadOfBar(record)) position.index = record.counter!.value
    const isDoubtful = ifAlone === 'nothing' && !this.state.hasBegun
    const atSamePosition =
      this.state.isEvaluating || (isOncePerEpoch && isTraining)
        ? 'replace'
        : (stepTracker.hasMoved || isDoubtful) &&
            !isPerBatch &&
            !hasNewValue(recorder, readings, record.rank, position)
          ? 'keepIfDifferent'
          : 'keep'
    this.put(readings, origin, {
      position,
      rank: record.rank,
      isCounted: false,
      hasStep: stepTracker.isAtStatedStep,
      atSamePosition,
      ifAlone,
    })
    if (stepTracker.hasMoved) this.publish(origin)
  }

  /**
   * A second line for an epoch is mostly its next batch. It is that epoch again, from another rank
   * or a resume, if it holds the epoch's evaluation or earlier epochs had one line each.
   */
  private comesOncePerEpoch({ epoch, readings }: MetricRecord): boolean {
    if (epoch === null || this.recorder.digest.clock.kind !== 'epochs') return false
    const hasEvaluation = epoch.total !== null && readings.some(({ split }) => isHeldOut(split))
    return hasEvaluation || this.stepTracker.state.epochsSeen > 2
  }

  private differsWithinEpoch({ key, value }: Reading, rank: number | null): boolean {
    const last = this.recorder.find(key, rank)?.held
    return last?.epoch === this.stepTracker.state.epoch && !Object.is(last.value, value)
  }

  /** A bar is drawn only now and then, so a line beside it may know the step better. */
  private isJustAheadOfBar({ counter, split }: MetricRecord): boolean {
    const { index } = this.stepTracker.state
    if (counter?.kind !== 'step' || index === null || !isHeldOut(split)) return false
    const isComparable =
      this.state.leader === 'bar' && this.recorder.digest.clock.kind === 'continuous'
    return isComparable && counter.value > index && counter.value <= index * MAX_BAR_LAG + 1
  }

  /** An epoch's average has the key of the per-batch curve, but is not a point of it. */
  private apartFromCounted({ readings, rank, counter, split }: MetricRecord): Reading[] {
    if (isHeldOut(split)) return readings
    const isCounted = (reading: Reading) => this.recorder.find(reading.key, rank)?.isCounted
    if (counter) return readings.filter((reading) => !isCounted(reading))
    if (!readings.some(isCounted)) return readings
    return readings
      .filter((reading) => !isCounted(reading) || aboutName(reading.key).isQuality)
      .map((reading) =>
        isCounted(reading) ? { ...reading, key: `${reading.key} (summary)` } : reading,
      )
  }
}
