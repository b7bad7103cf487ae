// Follows a stream's counters and epochs, and learns from them how they add up to a global step.
import type { Clock, Digest, Position } from '../../model/digest'
import { stepOfPosition } from '../../model/steps'
import type { Count, Counter } from './record'

export interface StepTrackerState extends Position {
  hasEpoch: boolean
  epochsSeen: number
  lastCounter: Counter | null
  /** How far the counter moved last. */
  stride: number
  /** The epoch in which `lastCounter` was seen. */
  counterEpoch: number | null
  /** An epoch's summary was printed since `lastCounter`. */
  sawSummary: boolean
  /** A counter came after the last epoch that was named. */
  followsStep: boolean
  /** A counter has run on from one epoch into the next. */
  runsOn: boolean
  /** The printed length of an epoch when the epochs last went back. */
  earlierEpochLength: number | null
  /** The start of the window over which speed will be measured next. */
  nextSince: (Position & { time: number }) | null
}

export const emptyStepTrackerState = (): StepTrackerState => ({
  step: null,
  epoch: null,
  index: null,
  hasEpoch: false,
  epochsSeen: 0,
  lastCounter: null,
  stride: 0,
  counterEpoch: null,
  sawSummary: false,
  followsStep: false,
  runsOn: false,
  earlierEpochLength: null,
  nextSince: null,
})

/** Logging every so often, an epoch's last line falls somewhat short of its end. */
const NEARLY_ALL = 0.8
const SPEED_WINDOW_MS = 120_000
/** The first logged step of a fresh run is at most this. */
const EARLY_STEP = 1

export class StepTracker {
  constructor(
    readonly state: StepTrackerState,
    private readonly digest: Digest,
  ) {}

  get position(): Position {
    const { step, epoch, index } = this.state
    return { step, epoch, index }
  }

  get hasMoved(): boolean {
    return this.state.step !== null || this.state.epoch !== null || this.state.index !== null
  }

  /** The last line that gave a position gave a step that runs through the whole training. */
  get isAtStatedStep(): boolean {
    const { step, lastCounter, followsStep } = this.state
    const runsOn = this.digest.clock.kind === 'continuous' && lastCounter?.kind === 'step'
    return followsStep && (step !== null || runsOn)
  }

  get isThrough(): boolean {
    const { totalSteps, totalEpochs, epochIsDone } = this.digest.progress
    const { step, index, epoch } = this.state
    if (totalSteps !== null) return (step ?? index) === totalSteps
    return epochIsDone && totalEpochs !== null && epoch === totalEpochs
  }

  get isNearEpochEnd(): boolean {
    const last = this.state.lastCounter
    if (last?.total == null) return true
    return last.value >= Math.min(last.total * NEARLY_ALL, last.total - this.state.stride)
  }

  moveToEpoch({ value, total }: Count): void {
    const { state } = this
    const { clock, progress } = this.digest
    if (total !== null) progress.totalEpochs = total
    if (value === 0) clock.firstEpoch = 0
    if (!state.hasEpoch && state.lastCounter === null && state.step === null) {
      clock.kind = 'epochs'
      clock.sawStart = value <= 1
    }
    state.hasEpoch = true
    state.followsStep = false
    if (state.epoch === value) return
    if (state.epoch === null) this.takeFirstEpoch({ value, total })
    else if (value < state.epoch && clock.kind === 'perEpoch' && state.lastCounter?.total)
      state.earlierEpochLength = clock.stepsPerEpoch
    state.epochsSeen++
    state.epoch = value
    progress.epochIsDone = false
    if (clock.kind === 'perEpoch' || state.lastCounter === null) state.index = null
  }

  moveToStep({ value: step, total }: Count): void {
    if (total !== null) this.digest.progress.totalSteps = total
    if (!this.hasMoved) this.digest.clock.sawStart = step <= EARLY_STEP
    if (this.digest.clock.kind === 'epochs') this.digest.clock.kind = 'continuous'
    this.state.step = step
    this.state.followsStep = true
  }

  moveToCounter(counter: Counter, isBar: boolean): void {
    const { state } = this
    // Unlike a step, these count epochs by starting over.
    const mayWrap = isBar || counter.kind === 'batch'
    const { clock, progress } = this.digest
    const last = state.lastCounter
    if (!last)
      clock.sawStart = state.step === null && counter.value <= EARLY_STEP && (state.epoch ?? 0) <= 1
    if (clock.kind === 'epochs' || (!last && clock.kind === 'perEpoch')) clock.kind = 'continuous'

    const isNewEpoch = last !== null && (state.epoch ?? 0) > (state.counterEpoch ?? 0)
    const wentBack = last !== null && counter.value < last.value
    let startsOver =
      isNewEpoch && (wentBack || (counter.value === last.value && counter.kind === 'batch'))
    if (wentBack && this.endsEpochUnsaid(mayWrap)) {
      state.epoch = (state.epoch ?? clock.firstEpoch) + 1
      startsOver = true
    }
    if (isNewEpoch && counter.value > last.value && last.value > 0 && !this.hasWrapped(counter))
      state.runsOn = true
    if (startsOver) state.runsOn = false

    const looksPerEpoch =
      counter.kind === 'batch' || (counter.total !== null && progress.totalEpochs !== null)
    if (startsOver || (state.epoch !== null && looksPerEpoch && Number.isInteger(state.epoch)))
      clock.kind = 'perEpoch'
    if (state.runsOn) clock.kind = 'continuous'

    if (clock.kind === 'perEpoch') {
      const seen = Math.max(last?.value ?? 0, counter.value) + (progress.countsFromZero ? 1 : 0)
      if (counter.total === null) clock.stepsPerEpoch = Math.max(clock.stepsPerEpoch ?? 0, seen, 1)
      else if (!this.isCutShort(counter.total, startsOver)) clock.stepsPerEpoch = counter.total
      progress.totalSteps = null
    } else if (counter.total !== null) {
      progress.totalSteps = counter.total
    }
    // A loop that counts its epochs from 0 may count its batches so too, as a bar never does.
    const lastCount = (counter.total ?? Infinity) - (clock.firstEpoch === 0 && !isBar ? 1 : 0)
    progress.epochIsDone = clock.kind === 'perEpoch' && counter.value >= lastCount
    if (last && counter.value > last.value) state.stride = counter.value - last.value
    state.index = counter.value
    state.lastCounter = counter
    state.counterEpoch = state.epoch
    state.sawSummary = false
    state.followsStep = true
  }

  planEpochs(total: number | null): void {
    this.digest.progress.totalEpochs = total
  }

  /** For a trainer whose own records count both epochs and steps from 0. */
  countFromZero(): void {
    Object.assign(this.digest.clock, { firstEpoch: 0, stepShift: -1 })
  }

  /** The lines keep the count. A bar beside them adds its total, if it counts the same. */
  noteBar(done: number, total: number | null): void {
    const { clock, progress } = this.digest
    const counted = this.state.step ?? this.state.index ?? 0
    const countsTheSame = counted > 0 && done >= counted - 1 && done <= 2 * counted + 1
    if (!countsTheSame || clock.kind !== 'continuous') return
    progress.totalSteps ??= total
    if (done === progress.totalSteps && !this.state.hasEpoch) progress.index = done
  }

  /** From here on epochs have decimals, and only a bar may tell the step. */
  beginFractions(step: number | null): void {
    Object.assign(this.digest.clock, { kind: 'fractional', stepsPerEpoch: null })
    Object.assign(this.state, { step, epoch: null, index: null })
  }

  /** Returns whether that is the run's progress, as it is where no bar tells the step. */
  moveToFraction(epoch: number, index: number | null): boolean {
    const { state } = this
    state.epoch = epoch
    if (state.step === null) state.index = index
    else this.digest.progress.epoch = epoch
    return state.step === null
  }

  reviseFractions(
    estimate: Partial<Pick<Clock, 'stepsPerEpoch' | 'epochsPerDict' | 'epochPrecision'>>,
  ): void {
    Object.assign(this.digest.clock, estimate)
  }

  /** Counts the lines of an epoch, in a log whose lines have no counter. */
  countLine(): void {
    const { state } = this
    const { clock } = this.digest
    state.index = (state.index ?? 0) + 1
    if (state.index === 1) return
    clock.kind = 'perEpoch'
    clock.stepsPerEpoch = Math.max(clock.stepsPerEpoch ?? 0, state.index)
  }

  /** A summary or an evaluation was printed, with no counter of its own. */
  closeEpoch(): void {
    this.state.sawSummary = true
    if (this.state.epoch !== null && this.isNearEpochEnd) this.digest.progress.epochIsDone = true
  }

  /** What seemed to be the run's counter was something else. */
  forgetCounter(): void {
    const { clock, progress } = this.digest
    Object.assign(this.state, { index: null, lastCounter: null, runsOn: false, nextSince: null })
    if (!this.state.hasEpoch) this.state.epoch = null
    Object.assign(progress, { index: null, totalSteps: null, since: null })
    Object.assign(clock, {
      kind: this.state.epoch === null ? 'continuous' : 'epochs',
      stepsPerEpoch: null,
    })
  }

  /** Makes the position the stream's progress, and returns whether that is a move. */
  publish(time: number): boolean {
    const { state } = this
    const { progress, clock } = this.digest
    if (
      progress.step === state.step &&
      progress.epoch === state.epoch &&
      progress.index === state.index
    )
      return false
    progress.step = state.step
    progress.epoch = state.epoch
    progress.index = state.index
    if (Number.isNaN(time)) return true

    progress.time = time
    const wentBack =
      state.nextSince !== null &&
      stepOfPosition(clock, state) < stepOfPosition(clock, state.nextSince)
    if (!progress.since || !state.nextSince || wentBack) {
      progress.since = state.nextSince = { ...this.position, time }
    } else if (time - state.nextSince.time > SPEED_WINDOW_MS) {
      progress.since = state.nextSince
      state.nextSince = { ...this.position, time }
    }
    return true
  }

  /** Whether a counter that went back has begun an epoch that no line announced. */
  private endsEpochUnsaid(mayWrap: boolean): boolean {
    const { epoch, counterEpoch, runsOn, sawSummary, hasEpoch } = this.state
    if (epoch !== counterEpoch || runsOn) return false
    const isSummedUp = sawSummary && !this.digest.failure
    // A bar that clears itself may never be drawn near its end.
    return this.isNearEpochEnd ? mayWrap || isSummedUp : mayWrap && isSummedUp && hasEpoch
  }

  /** A limit on steps may shorten the last epoch, which must not move the epochs before it. */
  private isCutShort(total: number, startsOver: boolean): boolean {
    const lastTotal = this.state.lastCounter?.total ?? 0
    const isShort = total < (this.digest.clock.stepsPerEpoch ?? 0)
    return isShort && (startsOver ? total < lastTotal : total === lastTotal)
  }

  /** A counter that is through when the first of several epochs is told has counted that epoch. */
  private takeFirstEpoch({ value, total }: Count): void {
    const { lastCounter } = this.state
    const { clock, progress } = this.digest
    this.state.counterEpoch = value
    const isThrough = lastCounter !== null && lastCounter.value === lastCounter.total
    if (!isThrough || value > 1 || (total ?? 0) <= 1 || clock.kind !== 'continuous') return
    clock.kind = 'perEpoch'
    clock.stepsPerEpoch = lastCounter.total
    progress.totalSteps = null
  }

  /** A bar that was drawn only now and then may be further in the new epoch than it was in the last. */
  private hasWrapped(counter: Counter): boolean {
    const { state, digest } = this
    const epochs = (state.epoch ?? 0) - digest.clock.firstEpoch
    return (
      digest.clock.kind === 'perEpoch' &&
      counter.kind === 'batch' &&
      epochs > 1 &&
      state.counterEpoch !== digest.clock.firstEpoch
    )
  }
}
