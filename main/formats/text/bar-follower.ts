// Decides which bar is the run's progress, and turns the frames of that bar into points.
import { memoized } from '@shared/memoized'
import type { Position } from '../../model/digest'
import { roleOf, splitOf } from '../../model/roles'
import { redactAndCut } from '../../model/secrets/redaction'
import { aboutName } from '../placement/field-names'
import {
  emptyRecord,
  isHeldOut,
  underSplit,
  type Count,
  type MetricRecord,
  type Origin,
  type Reading,
} from '../placement/record'
import type { RecordPlacer } from '../placement/record-placer'
import type { Bar } from './bar'
import { countsEpochs, labelOf, namesOtherWork, namesTraining } from './bar-labels'

interface Frame {
  readings: Reading[]
  origin: Origin
}

interface MainBar {
  total: number | null
  done: number
  speed?: string | null
  /** Its description says that it trains, or it has made room for lines of text. */
  isNamed: boolean
  countsEpochs: boolean
  /**
   * The postfix is set inside the loop, before the bar counts the step. Such a bar also counts only
   * ten times a second, so several steps may show under one count.
   */
  runsAhead: boolean
  /** Frames of a bar that runs ahead, waiting for the next count to tell their steps. */
  waiting: Frame[]
  shown: Map<string, number>
  /** Keys that stay in the postfix but are measured once an epoch. */
  epochKeys: string[]
  hasEvaluated: boolean
  /** Where the epoch before this one ended. */
  lastEpochEnd: Position | null
}

export interface BarState {
  main: MainBar | null
  /** Other text came between two frames, so the second is a redraw and not a step. */
  wasInterrupted: boolean
  /** The last thing printed was blanks over a bar. */
  wasWiped: boolean
  isOwnLoop: boolean
  isLightning: boolean
}

export const emptyBarState = (): BarState => ({
  main: null,
  wasInterrupted: false,
  wasWiped: false,
  isOwnLoop: false,
  isLightning: false,
})

const MAX_WAITING = 10_000

const phaseText = memoized((label) => redactAndCut(label, 80))

export class BarFollower {
  constructor(
    private readonly state: BarState,
    private readonly placer: RecordPlacer,
  ) {}

  /** Whether the frame is the run's progress. `contents` are the numbers of its description and postfix. */
  isProgress(bar: Bar, contents: MetricRecord): boolean {
    const { main } = this.state
    const { state, recorder, stepTracker } = this.placer
    const label = labelOf(bar)
    const showsLoss = contents.readings.some(({ key }) => roleOf(key, null) === 'train_loss')
    if (namesOtherWork(label, showsLoss)) return false
    // After its last epoch, Keras draws the same bar for evaluate() and predict().
    if (bar.style === 'keras' && !this.isOfOwnLoop(bar)) {
      const isLastFrameAgain = bar.done === main?.total && !main.hasEvaluated
      const isAfterEpoch =
        main !== null && recorder.digest.progress.epochIsDone && !isLastFrameAgain
      return stepTracker.state.epoch !== null && bar.postfix !== '' && !isAfterEpoch
    }
    if (namesTraining(label)) return !this.isShorterPass(bar, contents)

    const hasMetrics = contents.readings.some((reading) => aboutName(reading.key).isQuality)
    if (
      !hasMetrics &&
      (label !== '' || bar.total === null || /(?:B|examples|files|rows)\/s/.test(bar.speed ?? ''))
    )
      return false
    if (!main || main.total === bar.total || recorder.digest.failure || state.expectsRestart)
      return true
    if (hasMetrics) return state.leader !== 'bar' || label !== ''
    return !state.hasBegun && !main.isNamed && main.done === main.total
  }

  progressFrame(bar: Bar, contents: MetricRecord, origin: Origin): void {
    const { readings, epoch } = contents
    const label = labelOf(bar)
    if (countsEpochs(bar)) this.countEpochs(bar, readings, origin)
    else this.follow(bar, epoch, readings, origin, namesTraining(label))
    this.state.wasInterrupted = false
  }

  otherFrame(bar: Bar, contents: MetricRecord, origin: Origin): void {
    const label =
      this.isShorterPass(bar, contents) && !splitOf(labelOf(bar)) ? 'Evaluating' : labelOf(bar)
    this.showPhase(bar, label, contents.readings, origin)
    this.state.wasInterrupted = true
  }

  /** Without a logger, nothing in its bar gives it away. */
  noteLightning(): void {
    this.state.isLightning = true
  }

  /** A bar with no name, beside lines that count the same epochs, is a bar over epochs. */
  noticeEpoch(epoch: Count): void {
    const { main } = this.state
    const { stepTracker, state, recorder } = this.placer
    if (!main || main.countsEpochs || state.leader !== null || main.total === null) return
    const isFresh =
      stepTracker.state.epoch === null && main.done <= epoch.value && main.done < main.total
    if (!isFresh || (epoch.total ?? main.total) !== main.total) return
    main.countsEpochs = true
    stepTracker.forgetCounter()
    recorder.digest.progress.totalEpochs = main.total
  }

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

  /** `fit` names each epoch first. A script that draws Keras's bar itself may name it afterwards. */
  private isOfOwnLoop({ rest }: Bar): boolean {
    const { state } = this
    state.isOwnLoop ||= rest !== '' && this.placer.stepTracker.state.epoch === null
    return state.isOwnLoop
  }

  /** A second, shorter bar under the same epoch's name goes through the held-out data. */
  private isShorterPass(bar: Bar, { epoch }: MetricRecord): boolean {
    const { main } = this.state
    const { stepTracker, state } = this.placer
    if (!main?.total || bar.total === null || epoch?.value !== stepTracker.state.counterEpoch)
      return false
    const saysTraining = splitOf(labelOf(bar)) === 'train'
    return (
      bar.total < main.total && main.done === main.total && !saysTraining && !state.expectsRestart
    )
  }

  private showPhase(bar: Bar, label: string, readings: Reading[], origin: Origin): void {
    const { recorder, state } = this.placer
    const { main } = this.state
    const split = splitOf(label)
    const isEvaluation = isHeldOut(split) || (label === '' && (main?.done ?? 0) > 0)
    const name = label || (isEvaluation ? 'Evaluating' : 'Working')
    const { done, total, speed, secondsLeft } = bar
    recorder.digest.phase =
      done === total ? null : { text: phaseText(name), done, total, speed, secondsLeft }
    if (!isEvaluation) return

    if (main) main.hasEvaluated = true
    const measured = readings.filter((reading) => aboutName(reading.key).isQuality)
    if (measured.length === 0 || !state.hasBegun || done === 0) return
    this.flush()
    const heldOut =
      bar.style === 'keras' && !this.state.isOwnLoop ? 'test' : isHeldOut(split) ? split : 'eval'
    const record: MetricRecord = {
      ...emptyRecord(),
      counter: { value: done, total, kind: 'batch' },
      readings: measured.map((reading) => underSplit(reading, heldOut)),
      split: heldOut,
    }
    this.placer.place(record, origin, heldOut === 'test' ? 'result' : 'curve')
  }

  private countEpochs(bar: Bar, readings: Reading[], origin: Origin): void {
    const { stepTracker, recorder, state } = this.placer
    if (bar.total !== null) recorder.digest.progress.totalEpochs = bar.total
    // Where an inner bar or the lines count, this one would only say the same a moment later.
    const isAlone =
      !this.state.main && state.leader === null && (readings.length > 0 || !state.hasBegun)
    if (!isAlone || bar.done === 0) return
    stepTracker.moveToEpoch({ value: bar.done, total: bar.total })
    stepTracker.closeEpoch()
    this.placer.put(readings, origin, {
      position: stepTracker.position,
      rank: null,
      isCounted: false,
      atSamePosition: 'replace',
    })
    this.placer.publish(origin)
  }

  private follow(
    bar: Bar,
    epoch: Count | null,
    readings: Reading[],
    origin: Origin,
    isNamed: boolean,
  ): void {
    const { placer, state } = this
    const { stepTracker, recorder } = placer
    const movedOn =
      state.main?.done !== bar.done || (epoch !== null && epoch.value !== stepTracker.state.epoch)
    if (movedOn) this.flush(bar.done > (state.main?.done ?? 0) ? bar.done : Infinity)

    if (state.wasWiped && state.main?.total === bar.total && bar.done > 0) state.main.isNamed = true
    // A bar that was through before the first epoch only set something up.
    const { main: earlier } = state
    const wasSetUp =
      earlier && !earlier.isNamed && earlier.done === earlier.total && !stepTracker.state.hasEpoch
    if (wasSetUp && isNamed && earlier.total !== bar.total) placer.state.leader = null
    if (state.main?.total !== bar.total && (!state.main || placer.state.leader !== 'bar')) {
      if (state.main && placer.state.leader === null && recorder.digest.clock.kind !== 'fractional')
        stepTracker.forgetCounter()
      state.main = {
        total: bar.total,
        done: bar.done,
        isNamed,
        countsEpochs: false,
        runsAhead: false,
        waiting: [],
        shown: new Map(),
        epochKeys: [],
        hasEvaluated: false,
        lastEpochEnd: null,
      }
    }
    if (state.main!.countsEpochs && bar.done < state.main!.done) {
      // A bar over epochs would not start over.
      state.main!.countsEpochs = false
      recorder.digest.progress.totalEpochs = null
    }
    const main = Object.assign(state.main!, { total: bar.total, done: bar.done, speed: bar.speed })
    if (main.countsEpochs) return
    placer.contestLead(readings)
    if (placer.state.leader === 'lines') return this.besideLines(bar, readings, origin)

    this.noteEpochEnd(main, epoch)
    this.move(bar, epoch)
    if (readings.length > 0) this.record(main, bar, { readings, origin }, movedOn)
    if (bar.done > 0 || movedOn) placer.publish(origin)
    recorder.digest.phase = null
  }

  private noteEpochEnd(main: MainBar, next: Count | null): void {
    const { counterEpoch, lastCounter } = this.placer.stepTracker.state
    if (!next || counterEpoch === null || next.value === counterEpoch) return
    const isNext = next.value === counterEpoch + 1 && lastCounter?.total != null
    main.lastEpochEnd = isNext
      ? { step: null, epoch: counterEpoch, index: lastCounter.total }
      : null
  }

  private move(bar: Bar, epoch: Count | null): void {
    const { stepTracker, recorder } = this.placer
    const { clock } = recorder.digest
    if (clock.kind === 'fractional') {
      stepTracker.moveToStep({ value: bar.done, total: bar.total })
      return
    }
    // Lightning counts epochs and steps from 0, and its Rich bar names the last epoch as the total.
    const isLightning = this.state.isLightning && /^Epoch \d+(?:\/\S+)?$/.test(bar.description)
    if (isLightning || /\bv_num\b/.test(bar.postfix))
      Object.assign(clock, { firstEpoch: 0, stepShift: -1 })
    const namesLastEpoch = bar.style === 'rich' && (clock.firstEpoch === 0 || epoch?.value === 0)
    if (epoch)
      stepTracker.moveToEpoch({
        value: epoch.value,
        total: namesLastEpoch && epoch.total !== null ? epoch.total + 1 : epoch.total,
      })
    stepTracker.moveToCounter(
      { value: bar.done, total: bar.total, kind: stepTracker.state.hasEpoch ? 'batch' : 'step' },
      true,
    )
  }

  /** The lines keep the count. The bar adds its total, if it counts the same, and any metric they lack. */
  private besideLines(bar: Bar, readings: Reading[], origin: Origin): void {
    const { stepTracker, recorder } = this.placer
    const { step, index } = stepTracker.state
    const counted = step ?? index ?? 0
    const countsTheSame = counted > 0 && bar.done >= counted - 1 && bar.done <= 2 * counted + 1
    const { clock, progress } = recorder.digest
    if (countsTheSame && clock.kind === 'continuous') {
      progress.totalSteps ??= bar.total
      if (bar.done === progress.totalSteps && !stepTracker.state.hasEpoch) progress.index = bar.done
    }
    const own = readings.filter(({ key }) => !recorder.find(key, null)?.isCounted)
    this.placer.put(own, origin, {
      position: stepTracker.position,
      rank: null,
      isCounted: true,
      atSamePosition: 'replace',
    })
  }

  private record(main: MainBar, bar: Bar, { readings, origin }: Frame, movedOn: boolean): void {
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
      this.placer.state.leader = 'bar'
    } else if (bar.done > 0 && (isNews || isSameStepAgain || bar.style !== 'tqdm')) {
      this.put({ readings: perStep, origin }, this.positionAt(bar.done))
    }

    const isMeasured = (reading: Reading) =>
      hasChanged(reading) ||
      bar.style === 'keras' ||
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
      this.put(
        { readings: measured, origin },
        epochEnd ?? this.positionAt(bar.done),
        bar.style === 'keras',
      )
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
    placer.state.leader = 'bar'
    placer.put(readings, origin, {
      position,
      rank: null,
      isCounted: !byEpoch,
      atSamePosition: 'replace',
    })
    for (const { key } of byEpoch ? [] : readings) {
      const track = placer.recorder.find(key, null)
      if (track) track.isCounted = true
    }
  }
}
