// Decides which bar is the run's progress, and moves the position with it.
import { memoized } from '@shared/memoized'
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
import { BarPoints } from './bar-points'
import type { BarState, MainBar } from './bar-state'

const phaseText = memoized((label) => redactAndCut(label, 80))

export class BarFollower {
  private readonly points: BarPoints

  constructor(
    private readonly state: BarState,
    private readonly placer: RecordPlacer,
  ) {
    this.points = new BarPoints(state, placer)
  }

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
    const { stepTracker, state } = this.placer
    if (!main || main.countsEpochs || state.leader !== null || main.total === null) return
    const isFresh =
      stepTracker.state.epoch === null && main.done <= epoch.value && main.done < main.total
    if (!isFresh || (epoch.total ?? main.total) !== main.total) return
    main.countsEpochs = true
    stepTracker.forgetCounter()
    stepTracker.planEpochs(main.total)
  }

  /** Places the frames that wait for the bar's next count. */
  flush(upTo = Infinity): void {
    this.points.flush(upTo)
  }

  /**
   * Whether `[3/100]` beside a bar of another length counts the bar's passes, and so the epochs.
   * It must have begun to count in the bar's first pass or just after.
   */
  countsPasses({ value, total }: Count): boolean {
    const { state } = this
    const { main } = state
    if (total === null || !main?.total || main.total === total) return false
    const isFirst = value <= 1 && main.done > main.total / 2 && this.placer.state.leader !== 'lines'
    if (isFirst) state.passTotal = total
    return state.passTotal === total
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
    const { stepTracker, state } = this.placer
    if (bar.total !== null) stepTracker.planEpochs(bar.total)
    // Where an inner bar or the lines count, this one would only say the same a moment later.
    const isAlone =
      !this.state.main && state.leader === null && (readings.length > 0 || !state.hasBegun)
    if (!isAlone) return this.besideInnerBar(readings, origin)
    if (bar.done === 0) return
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

  /** A bar over epochs may show the metrics of a bar within it, which shows none. */
  private besideInnerBar(readings: Reading[], origin: Origin): void {
    const { recorder, stepTracker, state } = this.placer
    const inner = this.state.main && [...this.state.main.shown.keys()]
    if (!inner || state.leader === 'lines' || inner.some((key) => aboutName(key).isQuality)) return
    const news = readings.filter(({ key, value }) => {
      const track = recorder.find(key, null)
      return !track?.isCounted && !Object.is(track?.held?.value, value)
    })
    const placing = { position: stepTracker.position, rank: null, isCounted: true }
    this.placer.put(news, origin, { ...placing, atSamePosition: 'replace' })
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
    if (wasSetUp && isNamed && earlier.total !== bar.total) placer.setLeader(null)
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
        wasUnderWay: false,
        lastEpochEnd: null,
      }
    }
    if (state.main!.countsEpochs && bar.done < state.main!.done) {
      // A bar over epochs would not start over.
      state.main!.countsEpochs = false
      stepTracker.planEpochs(null)
    }
    const main = Object.assign(state.main!, { total: bar.total, done: bar.done, speed: bar.speed })
    main.wasUnderWay ||= bar.done > 0 && bar.done !== bar.total
    if (main.countsEpochs) return
    placer.contestLead(readings)
    if (placer.state.leader === 'lines') return this.besideLines(bar, readings, origin)

    this.noteEpochEnd(main, epoch)
    this.move(bar, epoch)
    if (readings.length > 0) this.points.record(main, bar, { readings, origin }, movedOn)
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
    if (isLightning || /\bv_num\b/.test(bar.postfix)) stepTracker.countFromZero()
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

  /** The lines keep the count, and the bar adds any metric that they lack. */
  private besideLines(bar: Bar, readings: Reading[], origin: Origin): void {
    const { stepTracker, recorder } = this.placer
    stepTracker.noteBar(bar.done, bar.total)
    const own = readings.filter(({ key }) => !recorder.find(key, null)?.isCounted)
    this.placer.put(own, origin, {
      position: stepTracker.position,
      rank: null,
      isCounted: true,
      atSamePosition: 'replace',
    })
  }
}
