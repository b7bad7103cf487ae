// Splits a run's wall time by what it was spent on. Time beyond the usual pace between two steps is
// attributed to what the run was doing then.
import type { TimeSplit } from '@shared/efficiency'
import { median } from '@shared/statistics'
import type { Stream } from '../../model/stream'
import type { StepTimes, TimedAttempt, TimedStep } from './step-times'

export interface TimeSplitInput {
  /** The run's end, in seconds of running time. Null if only its last point tells. */
  end: number | null
  secondsAt(stream: Stream, stamp: number): number
  secondsBetween?(log: Stream, from: number, to: number): number
  isLive: boolean
  hasSucceeded: boolean
  /** The steps between two checkpoints, if a setting says so. */
  saveInterval: number | null
  logText(log: number, from: number, to: number): string
}

interface Delay {
  timed: TimedAttempt
  from: TimedStep
  to: Pick<TimedStep, 'step' | 'offset'>
  seconds: number
  otherwise: keyof TimeSplit
}

const SAVES =
  /\b(sav(e|ed|ing)|writing|wrote|storing)\b.{0,80}(checkpoint|ckpt|model|state|snapshot)|checkpoint.{0,80}\b(saved|written)\b/i
const HAS_SAVED = /\b(saved|wrote|written|done|finished|completed?|took)\b/i
const EVALUATES = /\b(evaluat|validat)(ing|ion)\b/i
/** Only the longest delays are looked up in the log. */
const MAX_LOOKUPS = 60
const LOOKUP_BYTES = 16_384
const SHORTEST_STALL = 3

function purposeOf(
  { timed, from, to, otherwise }: Delay,
  { logText, saveInterval }: TimeSplitInput,
  mayLookUp: boolean,
): keyof TimeSplit {
  const { id, keepsText } = timed.attempt.stream
  const text =
    mayLookUp && keepsText
      ? logText(id, from.offset, Math.min(to.offset, from.offset + LOOKUP_BYTES))
      : ''
  // A trainer saves after it has logged the step.
  const isDue =
    saveInterval !== null &&
    from.step > 0 &&
    Math.ceil(from.step / saveInterval) * saveInterval < to.step
  if (SAVES.test(text) || isDue) return 'checkpoints'
  return EVALUATES.test(text) ? 'evaluation' : otherwise
}

/**
 * The seconds from the last step to the end of the save or evaluation after it. That ends with the
 * line that says so, or else with the next line. NaN if no line shows its end.
 */
function closingWork({ timed, from }: Delay, { logText, secondsBetween }: TimeSplitInput): number {
  const { stream } = timed.attempt
  const text = logText(stream.id, from.offset, from.offset + LOOKUP_BYTES)
  const lines = [...text.matchAll(/[^\r\n]+/g)]
  const save = lines.findLastIndex(([line]) => SAVES.test(line))
  const closing = save < 0 ? lines.at(-1) : lines[save + Number(!HAS_SAVED.test(lines[save]![0]))]
  if (!closing || !secondsBetween) return NaN
  const offset = from.offset + Buffer.byteLength(text.slice(0, closing.index))
  return secondsBetween(stream, from.offset, offset)
}

/** The same attempts, with the waits between them taken out of their times. */
const onRunningTime = (
  timedAttempts: TimedAttempt[],
  { secondsAt }: TimeSplitInput,
): TimedAttempt[] =>
  timedAttempts.map((timed) => ({
    ...timed,
    moments: timed.moments.map((one) => ({
      ...one,
      time: secondsAt(timed.attempt.stream, one.stamp),
    })),
  }))

export function splitTime(stepTimes: StepTimes, circumstances: TimeSplitInput): TimeSplit {
  const { pace, resolution } = stepTimes
  const timedAttempts = onRunningTime(stepTimes.timedAttempts, circumstances)
  const split: TimeSplit = {
    startUp: 0,
    training: 0,
    evaluation: 0,
    checkpoints: 0,
    stalls: 0,
    redone: 0,
  }
  const delays: Delay[] = []
  const otherwiseOf = (extra: number, usual: number) =>
    extra > Math.max(SHORTEST_STALL, usual / 2) ? 'stalls' : 'training'
  let clock = 0
  let stride = 1

  for (const timed of timedAttempts) {
    const first = timed.moments[0]!
    stride = Math.max(
      1,
      (timed.moments.find(({ step }) => step > first.step)?.step ?? 0) - first.step,
    )
    const train = (moment: TimedStep, seconds: number) =>
      (split[moment.step >= timed.redoneFrom ? 'redone' : 'training'] += seconds)
    // The steps before the first logged one were training too.
    const wait = Math.max(0, first.time - clock)
    const firstSteps = Math.min(
      wait,
      (timed.untimed.before + Math.min(stride, Math.max(1, first.step))) * pace,
    )
    split.startUp += wait - firstSteps
    train(first, firstSteps)

    timed.moments.slice(1).forEach((to, before) => {
      const from = timed.moments[before]!
      const took = Math.max(0, to.time - from.time)
      const usual = Math.max(0, to.step - from.step) * pace
      const extra = took - usual
      const isDelayed = to.isEvaluation ? extra > 0 : extra > Math.max(2 * resolution, usual / 10)
      train(to, isDelayed ? usual : took)
      if (isDelayed && to.isEvaluation) split.evaluation += extra
      else if (isDelayed)
        delays.push({ timed, from, to, seconds: extra, otherwise: otherwiseOf(extra, usual) })
    })
    clock = timed.moments.at(-1)!.time
  }

  const saves: number[] = []
  delays.sort((a, b) => b.seconds - a.seconds)
  delays.forEach((delay, rank) => {
    const use = purposeOf(delay, circumstances, rank < MAX_LOOKUPS)
    split[use] += delay.seconds
    if (use === 'checkpoints') saves.push(delay.seconds)
  })

  const timed = timedAttempts.at(-1)!
  const from = timed.moments.at(-1)!
  const after = Math.max(0, (circumstances.end ?? 0) - clock)
  const lastSteps = timed.untimed.after + (circumstances.hasSucceeded ? 0 : stride)
  const underWay = Math.min(after, lastSteps * pace)
  split.training += underWay
  const seconds = after - underWay
  const otherwise = circumstances.hasSucceeded ? 'startUp' : otherwiseOf(seconds, stride * pace)
  const last: Delay = { timed, from, to: { step: from.step, offset: Infinity }, seconds, otherwise }
  const use = purposeOf(last, circumstances, true)
  const isUnderWay = circumstances.isLive && use === 'evaluation'
  const measured = use === otherwise || isUnderWay ? seconds : closingWork(last, circumstances)
  // A save whose end no line shows is still going on, or else took as long as the others.
  const presumed = circumstances.isLive || use !== 'checkpoints' ? seconds : median(saves) || 0
  const work = Math.min(seconds, measured >= 0 ? measured : presumed)
  split[use] += work
  split[otherwise] += seconds - work
  return split
}
