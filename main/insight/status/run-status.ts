// Works out where a run stands: its state, position, phase and times.
import { isLive, type Phase, type RunStatus, type SeriesSummary } from '@shared/model'
import { traitsOf } from '../../model/format-traits'
import { isDate } from '../../model/points'
import type { Observation } from '../../model/run'
import { SECTION_INODES, type Stream } from '../../model/stream'
import { claimOf, judge, type RunEnding } from './ending'
import { progressOfRun, type Planned } from './progress'

/** A log counts as growing for this long after its last write, or longer if it has paused longer. */
const QUIET_MS = 120_000
/** A writer that buffers gets this many of its flush delays on top. */
const FLUSH_ALLOWANCE = 1.5
const LONGEST_QUIET_MS = 3_600_000
const DAY_MS = 86_400_000
const LEAST_PROGRESS = 0.05

interface StatusInput {
  observation: Observation
  streams: Stream[]
  planned: Planned
  headline: SeriesSummary[]
  hasMetrics: boolean
  hasTimedPoints: boolean
  /** As many as its curves show. */
  attempts: number
  startedAt: number | null
  firstStep(): number | null
}

function isGrowing({ file, format, digest, isCopyOfConsole }: Stream, now: number): boolean {
  // A tracker dates all that it logs, which tells an old run from the time at which it was copied.
  const isOld =
    traitsOf({ format }).isTracker &&
    now - (digest.lastTime ?? digest.firstTime ?? now) > DAY_MS &&
    !file.places
  if (isOld || isCopyOfConsole) return false
  if (!file.grows || file.modifiedAt === null || file.inode === SECTION_INODES.closed) return false
  const usual = QUIET_MS + FLUSH_ALLOWANCE * traitsOf({ format }).flushDelayMs
  return (
    now - file.modifiedAt < Math.max(usual, Math.min(2 * file.longestPauseMs, LONGEST_QUIET_MS))
  )
}

const words = (text: string): Phase => ({
  text,
  done: null,
  total: null,
  speed: null,
  secondsLeft: null,
})
const latest = (times: (number | null)[]) => times.filter(isDate).sort((a, b) => b - a)[0] ?? null

function phaseOf(
  { observation: { job, schedule }, streams }: StatusInput,
  hasBegun: boolean,
): Phase | null {
  const waiting = job && job.runState !== 'running' ? (job.reason ?? job.state) : null
  const claimed = waiting ?? schedule?.waitingFor ?? claimOf(streams)?.phase
  if (claimed) return words(claimed)
  return (
    streams.map((stream) => stream.digest.phase).find(Boolean) ??
    (hasBegun ? words('Training') : null)
  )
}

function elapsedSeconds(run: StatusInput, until: number | null): number | null {
  const { startedAt, streams, observation } = run
  // A few stamped lines in the middle of a log do not say how long it ran.
  if (!run.hasTimedPoints && run.hasMetrics && !observation.process && !observation.job) return null
  if (startedAt !== null && until !== null) return Math.max(0, until - startedAt) / 1000
  const counted = streams
    .flatMap(({ digest }) => digest.lastTime ?? [])
    .filter((time) => !isDate(time))
  return counted.length > 0 ? Math.max(...counted) / 1000 : null
}

/**
 * A log without times that is first read halfway gives no pace. The job's own start does, if the job
 * began at the first step. It counts the start-up as training, so it waits for some progress.
 */
function secondsLeftOfJob(
  { observation: { job }, streams, attempts, firstStep }: StatusInput,
  position: Pick<RunStatus, 'progress' | 'step'>,
): number | null {
  const { progress, step } = position
  const writtenAt = latest(streams.map((stream) => stream.file.modifiedAt))
  if (!job?.startedAt || job.restarts > 0 || attempts > 1 || writtenAt === null) return null
  if (progress === null || progress < LEAST_PROGRESS || step === null) return null
  const isResumed = (firstStep() ?? Infinity) > step / 4
  const seconds = (writtenAt - job.startedAt) / 1000
  return isResumed || seconds <= 0 ? null : (seconds * (1 - progress)) / progress
}

/** The Hugging Face trainer logs a loss that is not finite as 0, and only its other series show it. */
export function lossToJudge(headline: SeriesSummary[]): SeriesSummary | undefined {
  const [loss, ...others] = ['train_loss', 'eval_loss', 'grad_norm'].map((role) =>
    headline.find((series) => series.role === role),
  )
  return (loss?.last === 0 && others.find((one) => one && typeof one.last !== 'number')) || loss
}

export function assess(run: StatusInput, now: number): { status: RunStatus; verdict: RunEnding } {
  const { observation, streams, headline, startedAt } = run
  const { reachedEnd, secondsLeft, ...position } = progressOfRun(streams, run.planned)
  const verdict = judge({
    observation,
    streams,
    trainLoss: lossToJudge(headline),
    // Without a single metric, a full bar may only have been the data's preparation.
    reachedEnd: reachedEnd && run.hasMetrics,
    isGrowing: streams.some((stream) => isGrowing(stream, now)),
  })
  const live = isLive(verdict.state)
  const { process, job, schedule } = observation
  const jobsEnd = job && !live ? { status: job.exitStatus, time: job.endedAt } : null
  const exit = process?.kind === 'exited' ? process : jobsEnd
  const updatedAt = latest(streams.map((stream) => stream.file.modifiedAt))
  const lastPrinted = latest(streams.map((stream) => stream.digest.lastTime))

  const status: RunStatus = {
    state: verdict.state,
    ending: verdict.ending,
    cause: verdict.cause,
    exitStatus:
      schedule?.attempts.length === 0
        ? null
        : (exit?.status ?? claimOf(streams)?.exitStatus ?? null),
    phase: live ? phaseOf(run, position.step !== null || position.epoch !== null) : null,
    ...position,
    attempts: Math.max(1 + (job && job.runState !== 'queued' ? job.restarts : 0), run.attempts),
    startedAt,
    updatedAt: updatedAt ?? startedAt,
    endedAt: live ? null : (exit?.time ?? lastPrinted ?? updatedAt),
    elapsedSeconds: elapsedSeconds(run, exit?.time ?? lastPrinted),
    secondsLeft:
      live && !schedule?.waitingFor ? (secondsLeft ?? secondsLeftOfJob(run, position)) : null,
    importing: null,
    canStop: live && observation.canStop,
    stopping: live && observation.stopRequested,
    queuePlace: live ? schedule?.place : undefined,
    offline: observation.offline,
    headline,
  }
  return { status, verdict }
}
