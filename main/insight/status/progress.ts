// How far a run has come, from the counters of its streams and the length that was planned.
import type { Digest } from '../../model/digest'
import { known, stepOfPosition } from '../../model/steps'
import type { Stream } from '../../model/stream'

export interface Planned {
  steps: number | null
  epochs: number | null
}

export interface RunProgress {
  step: number | null
  totalSteps: number | null
  epoch: number | null
  totalEpochs: number | null
  progress: number | null
  secondsLeft: number | null
  reachedEnd: boolean
}

function totalStepsOf(
  { clock, progress }: Digest,
  totalEpochs: number | null,
  planned: Planned,
): number | null {
  if (clock.kind === 'epochs') return totalEpochs
  if (clock.kind !== 'perEpoch') return progress.totalSteps ?? planned.steps
  return totalEpochs !== null && clock.stepsPerEpoch !== null
    ? totalEpochs * clock.stepsPerEpoch
    : planned.steps
}

/** The steps that are finished, which differs from the step where a trainer counts from 0. */
function stepsDone({ clock, progress }: Digest, step: number): number {
  if (clock.kind === 'epochs') return step - clock.firstEpoch + (progress.epochIsDone ? 1 : 0)
  return clock.kind === 'perEpoch' ? step - clock.stepShift : step
}

function progressOfStream(digest: Digest, planned: Planned): RunProgress {
  const { clock, progress } = digest
  const totalEpochs = progress.totalEpochs ?? planned.epochs
  const totalSteps = totalStepsOf(digest, totalEpochs, planned)
  const hasPosition = progress.step !== null || progress.epoch !== null || progress.index !== null
  const isEpochJustBegun =
    clock.kind === 'perEpoch' && progress.index === null && !progress.epochIsDone
  const step = hasPosition
    ? known(stepOfPosition(clock, isEpochJustBegun ? { ...progress, index: 0 } : progress))
    : null

  let epoch = progress.epoch
  if (epoch !== null) {
    const isFraction = clock.kind === 'fractional' || !Number.isInteger(epoch)
    epoch = isFraction ? Math.max(1, Math.ceil(epoch)) : Math.max(1, epoch - clock.firstEpoch + 1)
  }

  const done = step === null ? null : stepsDone(digest, step)
  let share: number | null = null
  if (done !== null && totalSteps) share = done / totalSteps
  else if (!Number.isInteger(progress.epoch ?? 0) && totalEpochs)
    share = progress.epoch! / totalEpochs
  else if (epoch !== null && totalEpochs)
    share = (epoch - (progress.epochIsDone ? 0 : 1)) / totalEpochs
  const isLastEpochDone = clock.kind === 'perEpoch' && progress.epochIsDone && epoch === totalEpochs
  // A loop over range(n) ends on n - 1.
  const isLastFromZero =
    clock.kind === 'continuous' &&
    progress.countsFromZero &&
    done !== null &&
    done + 1 === totalSteps
  const reachedEnd = isLastEpochDone || isLastFromZero || share === 1

  let secondsLeft: number | null = null
  if (progress.since && progress.time !== null && step !== null && done !== null && totalSteps) {
    const secondsPerStep =
      (progress.time - progress.since.time) / 1000 / (step - stepOfPosition(clock, progress.since))
    secondsLeft = secondsPerStep > 0 ? known(Math.max(0, totalSteps - done) * secondsPerStep) : null
  }
  // Having gone past the total shows that it was not the total.
  const isTotalWrong = share !== null && share > 1.05
  return {
    step: step === null ? null : Math.max(0, clock.kind === 'perEpoch' ? done! : step),
    totalSteps: isTotalWrong ? null : totalSteps,
    epoch,
    totalEpochs:
      epoch === null || totalEpochs === null || epoch > Math.ceil(totalEpochs)
        ? null
        : Math.ceil(totalEpochs),
    progress: reachedEnd
      ? 1
      : share === null || isTotalWrong
        ? null
        : Math.min(1, Math.max(0, share)),
    secondsLeft: isTotalWrong ? null : secondsLeft,
    reachedEnd,
  }
}

/** Follows the stream that has come furthest, and fills its gaps from the others. */
export function progressOfRun(streams: Stream[], planned: Planned): RunProgress {
  const latestOfLane = new Map<string, RunProgress>()
  const stated = streams
    .map(({ digest }) => (digest.clock.kind === 'epochs' ? null : digest.progress.totalSteps))
    .find(Boolean)
  for (const { lane, digest } of streams) {
    const own = progressOfStream(digest, { ...planned, steps: stated ?? planned.steps })
    if (own.step !== null || own.epoch !== null || !latestOfLane.has(lane))
      latestOfLane.set(lane, own)
  }
  const [lead, ...others] = [...latestOfLane.values()].sort(
    (a, b) => (b.progress ?? -1) - (a.progress ?? -1) || (b.step ?? -1) - (a.step ?? -1),
  )
  if (!lead) {
    return {
      step: null,
      totalSteps: planned.steps,
      epoch: null,
      totalEpochs: null,
      progress: null,
      secondsLeft: null,
      reachedEnd: false,
    }
  }
  const withEpoch = lead.epoch === null ? others.find((other) => other.epoch !== null) : undefined
  return withEpoch ? { ...lead, epoch: withEpoch.epoch, totalEpochs: withEpoch.totalEpochs } : lead
}

/**
 * A trainer's dicts and its bar may be in two files, such as a job's `.out` and `.err`. The dicts'
 * epochs then get their length from the other file's total.
 */
export function shareEpochLength(streams: Stream[], planned: Planned): void {
  const totalSteps =
    streams.map(({ digest }) => digest.progress.totalSteps).find(Boolean) ?? planned.steps
  for (const { digest } of streams) {
    const totalEpochs = digest.progress.totalEpochs ?? planned.epochs
    if (digest.clock.kind !== 'fractional' || digest.clock.stepsPerEpoch !== null) continue
    if (totalSteps && totalEpochs) digest.clock.stepsPerEpoch = totalSteps / totalEpochs
  }
}
