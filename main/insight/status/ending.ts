// Decides a run's state and ending from the evidence: the process, the logs, and the state that the
// trainer reports.
import { formatCount } from '@shared/display'
import type { JobReport } from '@shared/jobs'
import { isLive, type Ending, type RunState, type SeriesSummary } from '@shared/model'
import type { Claim, Evidence } from '../../model/digest'
import { traitsOf } from '../../model/format-traits'
import type { Observation, ProcessState } from '../../model/run'
import type { Stream } from '../../model/stream'

export interface RunEnding {
  state: RunState
  ending: Ending | null
  cause: string | null
  /** The log lines behind the ending, and the stream that holds them. */
  evidence: { stream: Stream; found: Evidence } | null
}

export interface EndingInput {
  observation: Observation
  streams: Stream[]
  trainLoss: SeriesSummary | undefined
  reachedEnd: boolean
  isGrowing: boolean
}

const INTERRUPTED_STATUS = 130
const SIGNALS_BY_STATUS = new Map([
  [129, 'SIGHUP'],
  [131, 'SIGQUIT'],
  [134, 'SIGABRT'],
  [135, 'SIGBUS'],
  [137, 'SIGKILL'],
  [139, 'SIGSEGV'],
  [143, 'SIGTERM'],
])

function ended(
  ending: Ending,
  cause: string | null,
  evidence: RunEnding['evidence'] = null,
): RunEnding {
  const state =
    ending === 'completed' ? 'succeeded' : ending === 'cancelled' ? 'cancelled' : 'failed'
  return { state, ending, cause, evidence }
}

const shownBy = (evidence: NonNullable<RunEnding['evidence']>): RunEnding =>
  ended(
    evidence.found.ending,
    evidence.found.ending === 'completed' ? null : evidence.found.cause,
    evidence,
  )

const going = (state: RunState, ending: Ending | null): RunEnding => ({
  state,
  ending,
  cause: null,
  evidence: null,
})

const latestOfLanes = (streams: Stream[]) => [
  ...new Map(streams.map((stream) => [stream.lane, stream])).values(),
]

function weightiest(
  streams: Stream[],
  kind: 'failure' | 'outlived' | 'completion',
): RunEnding['evidence'] {
  const all = latestOfLanes(streams).flatMap((stream) =>
    stream.digest[kind] ? [{ stream, found: stream.digest[kind] }] : [],
  )
  return all.sort((a, b) => b.found.weight - a.found.weight)[0] ?? null
}

function lostToNaN(loss: SeriesSummary | undefined): RunEnding | null {
  if (!loss || typeof loss.last === 'number') return null
  const where =
    loss.lastStep === null
      ? ''
      : ` at ${loss.byEpoch ? 'epoch' : 'step'} ${formatCount(loss.lastStep)}`
  return ended('nan', `The last ${loss.key}${where} is ${loss.last}`)
}

function verdictOfExit(
  exit: Extract<ProcessState, { kind: 'exited' }>,
  { streams, trainLoss }: EndingInput,
): RunEnding {
  const failure = weightiest(streams, 'failure')
  if (exit.problem) return ended('exception', exit.problem)
  if (exit.status === 0) {
    // Some trainers catch their exception, print it and exit as if all were well.
    if (failure) return shownBy(failure)
    return lostToNaN(trainLoss) ?? ended('completed', null)
  }
  const signal = exit.signal ?? SIGNALS_BY_STATUS.get(exit.status)
  if (exit.status === INTERRUPTED_STATUS) return ended('cancelled', 'Interrupted with Ctrl-C')
  const explanation = failure ?? (signal ? null : weightiest(streams, 'outlived'))
  if (explanation) return shownBy(explanation)
  if (signal) return ended('killed', `Killed by ${signal}`)
  return lostToNaN(trainLoss) ?? ended('exception', `Exited with status ${exit.status}`)
}

export const claimOf = (streams: Stream[]): Claim | null =>
  latestOfLanes(streams)
    .map((stream) => stream.digest.claim)
    .find(Boolean) ?? null

function verdictOfClaim(claim: Claim, { streams, trainLoss }: EndingInput): RunEnding | null {
  const failure = weightiest(streams, 'failure')
  if (claim.state === 'cancelled') return ended('cancelled', claim.error ?? 'Stopped on request')
  if (claim.state === 'failed')
    return failure
      ? shownBy(failure)
      : ended(claim.ending ?? 'exception', claim.error ?? 'Its status file says that it failed')
  if (claim.state === 'succeeded')
    return failure ? shownBy(failure) : (lostToNaN(trainLoss) ?? ended('completed', null))
  return claim.state === 'queued' ? going('queued', 'unknown') : null
}

const WRITER_GONE = 'Its process has ended, and its files do not say how'

function verdictOfFiles(circumstances: EndingInput): RunEnding {
  const { observation, streams, trainLoss, reachedEnd, isGrowing } = circumstances
  const writer = observation.writer?.kind
  const failure = weightiest(streams, 'failure')
  if (failure) return shownBy(failure)
  const completion = weightiest(streams, 'completion')
  // A tracker will say when its run has ended.
  const isGoingOn =
    (isGrowing || writer === 'alive') && streams.some((stream) => traitsOf(stream).isTracker)
  if ((completion || reachedEnd) && !isGoingOn)
    return lostToNaN(trainLoss) ?? (completion ? shownBy(completion) : ended('completed', null))
  if (writer === 'alive') return going('running', null)
  if (isGrowing && writer !== 'gone') return going('running', 'unknown')
  return (
    lostToNaN(trainLoss) ?? {
      ...going('unknown', 'unknown'),
      cause: writer === 'gone' ? WRITER_GONE : null,
    }
  )
}

const CAUSED_BY_SCHEDULER: Ending[] = [
  'preempted',
  'node_failure',
  'cancelled',
  'time_limit',
  'killed',
]
/** A scheduler's times are whole seconds, and a file server has a clock of its own. */
const START_SLACK_MS = 2000

/**
 * Drops an earlier attempt's failure. It stays in a stderr log, which has no later steps to show
 * that the run recovered.
 */
function withoutEarlierFailure(stream: Stream, job: JobReport): Stream {
  const { digest, file, rewrites } = stream
  if (!digest.failure || job.restarts === 0) return stream
  const isEarlier =
    (job.runState !== 'unknown' && CAUSED_BY_SCHEDULER.includes(digest.failure.ending)) ||
    digest.failure.offset < (rewrites.at(-1) ?? 0) ||
    (file.modifiedAt ?? Infinity) < (job.startedAt ?? 0) - START_SLACK_MS
  return isEarlier ? { ...stream, digest: { ...digest, failure: null } } : stream
}

/**
 * A batch script's status is that of its last command, so a job that completed may hide a crash.
 * And a trainer that hung after its crash was not ended by the time limit that came later.
 */
function verdictOfJob(job: JobReport, circumstances: EndingInput): RunEnding {
  if (isLive(job.runState)) return going(job.runState, null)
  if (job.runState === 'unknown') return verdictOfFiles({ ...circumstances, isGrowing: false })
  const failure = weightiest(circumstances.streams, 'failure')
  if (job.ending === null) {
    const status = job.runState === 'succeeded' ? 0 : job.exitStatus || 1
    const verdict = verdictOfExit(
      { kind: 'exited', status, signal: null, time: null, problem: null },
      circumstances,
    )
    const isUnexplained = status !== 0 && !verdict.evidence && verdict.ending === 'exception'
    return isUnexplained ? { ...verdict, cause: job.reason ?? verdict.cause } : verdict
  }
  // The log only says that it was cancelled, and the scheduler says by whom.
  if (job.cancelledByOthers) return ended(job.ending, job.reason)
  const isFirstCause =
    job.ending === 'time_limit' &&
    (failure?.found.ending === 'cuda_oom' || failure?.found.ending === 'disk_full')
  if (failure && (isFirstCause || failure.found.ending === job.ending)) return shownBy(failure)
  return ended(
    job.ending,
    job.ending === 'completed' ? null : (job.reason ?? `The job ended as ${job.state}`),
  )
}

const LOST_ITS_PLACE = 'Not started, since the process that waited for it has ended, as at a reboot'

export function judge(circumstances: EndingInput): RunEnding {
  const { process, stopRequested, stoppedBy, schedule, job } = circumstances.observation
  const stopped = ended('cancelled', stoppedBy ? `Stopped by ${stoppedBy}` : 'Stopped on request')
  if (job) {
    if (stoppedBy && job.runState === 'cancelled') return stopped
    const streams = circumstances.streams.map((stream) => withoutEarlierFailure(stream, job))
    return verdictOfJob(job, { ...circumstances, streams })
  }
  const claim = circumstances.observation.claim ?? claimOf(circumstances.streams)
  if (process?.kind === 'starting') return going('starting', null)
  const hasBegun = schedule?.attempts.length !== 0
  if (process?.kind === 'alive')
    return going(schedule?.waitingFor ? 'queued' : hasBegun ? 'running' : 'starting', null)
  if (process && stopRequested && claim?.state !== 'succeeded') return stopped
  if (schedule?.refusal) return ended('cancelled', schedule.refusal)
  if (process && !hasBegun) return ended('unknown', LOST_ITS_PLACE)
  if (process?.kind === 'exited') return verdictOfExit(process, circumstances)

  const claimed = claim && verdictOfClaim(claim, circumstances)
  if (claimed && !(process && isLive(claimed.state))) return claimed
  if (!process) return verdictOfFiles(circumstances)
  const failure = weightiest(circumstances.streams, 'failure')
  return failure
    ? shownBy(failure)
    : ended('unknown', 'The process vanished without leaving a result')
}
