// Finds the steps of dicts that print only a fractional epoch, as the Hugging Face trainer's do.
//
// A dict goes to stdout and the bar to stderr. Unbuffered, the bar beside a dict gives its step.
// Redirected, dicts arrive in bursts beside a later bar, which only bounds their steps from above;
// they then get their steps from their epochs, through the clock that is estimated here.
// Through two pipes, a dict may also overtake the frame that shows its step.
import { isHeldOut, type MetricRecord, type Origin } from '../placement/record'
import type { RecordPlacer } from '../placement/record-placer'

interface WaitingDict {
  record: MetricRecord
  origin: Origin
  epoch: number
  /** The bar's count when the dict arrived. */
  barBefore: number | null
  /** The bar was wiped to make room for the dict, so it will be drawn again at the dict's step. */
  followsWipe: boolean
  isGlued: boolean
}

export interface EpochDictState {
  waiting: WaitingDict[]
  lastLine: string
  /** The training dicts of this attempt. */
  count: number
  firstEpoch: number
  lastEpoch: number
  decimals: number
  /** The tightest upper bound on the steps in an epoch, and the estimate that gave it. */
  bound: number
  estimate: number | null
  /** The lower bound that the last dict with a known step gave. */
  floor: number
  /** The closing summary gave the exact number of epochs. */
  isClosed: boolean
}

export const emptyEpochDictState = (): EpochDictState => ({
  waiting: [],
  lastLine: '',
  count: 0,
  firstEpoch: 0,
  lastEpoch: 0,
  decimals: 2,
  bound: Infinity,
  estimate: null,
  floor: 0,
  isClosed: false,
})

const MAX_WAITING = 50
/** A planned number of epochs this close to a whole one is that whole one. */
const WHOLE_EPOCHS_SLACK = 0.03
/** An epoch that is printed to four significant digits is off by this share at most. */
const SIGNIFICANT_ROUNDING = 5e-4

export class EpochDicts {
  constructor(
    private readonly state: EpochDictState,
    private readonly placer: RecordPlacer,
  ) {}

  get isClosed(): boolean {
    return this.state.isClosed
  }

  add(line: string, dict: WaitingDict): void {
    const { state } = this
    // Each rank may print the same dict.
    if (line === state.lastLine) return
    state.lastLine = line
    state.isClosed = false
    this.useFractionalClock(dict.barBefore)
    state.decimals = Math.max(
      state.decimals,
      Math.min(8, String(dict.epoch).split('.')[1]?.length ?? 0),
    )
    if (state.waiting.push(dict) > MAX_WAITING || dict.barBefore === null) this.flush(null)
  }

  /**
   * `barAfter` is the count of the frame that follows the waiting dicts, if one does. A redraw
   * shows the dicts' step even where the wipe before them was lost, as in a container's log.
   */
  flush(barAfter: number | null, isRedraw = false): void {
    const dicts = this.state.waiting.splice(0)
    if (barAfter !== null) this.state.lastLine = ''
    const isBurst =
      dicts.some((dict) => dict.isGlued || dict.epoch !== dicts[0]!.epoch) ||
      dicts.filter((dict) => !isHeldOut(dict.record.split)).length > 1
    for (const dict of dicts) {
      const nearest =
        (dict.followsWipe || (isRedraw && !dict.isGlued)) && barAfter !== null
          ? barAfter
          : dict.barBefore
      const bar = this.caughtUp(nearest, dict.epoch, barAfter)
      const mayBeStale = dict.followsWipe && barAfter === null
      this.place(dict, bar, !isBurst && !mayBeStale, !mayBeStale)
    }
  }

  /** The closing summary tells how many epochs the steps made. */
  close(epoch: number, lastBar: number | null): void {
    const { progress } = this.placer.recorder.digest
    this.flush(null)
    const bar = this.caughtUp(lastBar, epoch, null)
    this.useFractionalClock(bar)
    if (bar === null || bar === progress.totalSteps) this.placer.stepTracker.planEpochs(epoch)
    if (bar && epoch > 0) this.state.estimate = bar / epoch
    this.state.isClosed = true
    this.reviseClock()
  }

  /** A count that is too low for the epoch is stale. The next frame's, or the bar's total, may fit. */
  private caughtUp(bar: number | null, epoch: number, barAfter: number | null): number | null {
    const { floor, bound } = this.state
    const least = floor * (epoch - this.slackOf(epoch))
    if (bar === null || bar >= least) return bar
    const most = bound * (epoch + this.slackOf(epoch))
    const { totalSteps } = this.placer.recorder.digest.progress
    return (
      [barAfter, totalSteps].find((count) => count !== null && count >= least && count <= most) ??
      bar
    )
  }

  private slackOf(epoch: number): number {
    return Math.max(10 ** -this.state.decimals / 2, epoch * SIGNIFICANT_ROUNDING)
  }

  private useFractionalClock(bar: number | null): void {
    const { stepTracker, recorder } = this.placer
    if (recorder.digest.clock.kind === 'fractional') return
    if (bar !== null) this.placer.setLeader('bar')
    stepTracker.beginFractions(bar)
  }

  private place(
    { record, origin, epoch, followsWipe }: WaitingDict,
    bar: number | null,
    mayBePrompt: boolean,
    barIsBound: boolean,
  ): void {
    const { state, placer } = this
    const isTraining = !isHeldOut(record.split)
    if (isTraining) {
      if (state.count === 0 || epoch < state.lastEpoch || this.followsFirstStep(epoch))
        Object.assign(state, { count: 0, firstEpoch: epoch })
      state.count++
      state.lastEpoch = epoch
    }

    const rounding = 10 ** -state.decimals / 2
    // Epochs need not grow evenly with steps, as with a streamed data set, so a wipe outweighs them.
    const isPrompt =
      mayBePrompt && bar !== null && (followsWipe || bar <= state.bound * (epoch + rounding) + 0.5)
    if (
      bar &&
      barIsBound &&
      epoch > rounding &&
      (isPrompt || bar / (epoch - rounding) < state.bound)
    ) {
      state.bound = Math.min(state.bound, bar / (epoch - rounding))
      state.estimate = bar / epoch
    }
    if (isPrompt) state.floor = bar / (epoch + this.slackOf(epoch))
    this.reviseClock()

    const position = { step: isPrompt ? bar : null, epoch, index: isTraining ? state.count : null }
    placer.put(record.readings, origin, {
      position,
      rank: record.rank,
      isCounted: true,
      atSamePosition: 'replace',
    })
    if (placer.stepTracker.moveToFraction(epoch, position.index)) placer.publish(origin)
  }

  /** With `logging_first_step`, one dict comes before the regular ones, and must not be counted. */
  private followsFirstStep(epoch: number): boolean {
    const { count, firstEpoch, decimals } = this.state
    const gap = epoch - firstEpoch
    return count === 1 && gap >= 5 * 10 ** -decimals && firstEpoch < 0.6 * gap
  }

  private reviseClock(): void {
    const { count, firstEpoch, lastEpoch, decimals, estimate, isClosed } = this.state
    const { stepTracker, recorder } = this.placer
    const { totalSteps } = recorder.digest.progress
    const epochPrecision = 10 ** -decimals
    stepTracker.reviseFractions({ epochPrecision, stepsPerEpoch: estimate })
    if (count > 0) {
      const epochsPerDict = count > 1 ? (lastEpoch - firstEpoch) / (count - 1) : firstEpoch
      stepTracker.reviseFractions({ epochsPerDict })
    }
    if (isClosed || estimate === null || totalSteps === null) return
    const epochs = totalSteps / estimate
    const isWhole = Math.abs(epochs - Math.round(epochs)) <= epochs * WHOLE_EPOCHS_SLACK
    const isPrecise = lastEpoch >= 5 * epochPrecision
    if (isWhole) stepTracker.reviseFractions({ stepsPerEpoch: totalSteps / Math.round(epochs) })
    stepTracker.planEpochs(isPrecise ? (isWhole ? Math.round(epochs) : epochs) : null)
  }
}
