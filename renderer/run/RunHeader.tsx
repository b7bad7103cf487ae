import {
  describePhase,
  describePosition,
  elapsedSeconds,
  formatAgo,
  formatDuration,
  formatPercent,
  fullName,
  lastSignOfLife,
  STATE_WORDS,
} from '@shared/display'
import { schedulerLabel } from '@shared/jobs'
import { isLive, LOCAL, type Phase, type RunDetail, type RunState } from '@shared/model'
import { openAddRun } from '../add-run/add-run-store'
import { useRuns } from '../api/runs'
import { useCommands } from '../commands/commands'
import { RunActions } from '../curate/RunActions'
import { RulesButton } from '../findings/RulesButton'
import { openSubmit } from '../jobs/SubmitDialog'
import { openScreen } from '../route'
import { useNow } from '../ui/hooks'
import { ProgressBar } from '../ui/ProgressBar'

const PROGRESS_COLORS: Partial<Record<RunState, string>> = {
  running: '--accent',
  succeeded: '--good',
  failed: '--bad',
}
const DAY_SECONDS = 86_400
const joined = (parts: (string | false | null)[]) => parts.filter(Boolean).join(' · ')

function phaseInFull(phase: Phase): string {
  const share = phase.done !== null && phase.total ? formatPercent(phase.done / phase.total) : null
  const details = [
    share,
    phase.speed,
    phase.secondsLeft !== null && `${formatDuration(phase.secondsLeft)} left`,
  ].filter(Boolean)
  return describePhase(phase) + (details.length > 0 ? ` (${details.join(', ')})` : '')
}

function describeTime(run: RunDetail, now: number): string {
  const elapsed = elapsedSeconds(run, now)
  if (!isLive(run.state)) return elapsed === null ? '' : `ran for ${formatDuration(elapsed)}`
  const left = run.offline ? null : run.secondsLeft
  const end =
    left !== null &&
    new Date(now + left * 1000).toLocaleString([], {
      weekday: left > DAY_SECONDS / 2 ? 'short' : undefined,
      hour: 'numeric',
      minute: '2-digit',
    })
  return joined([
    elapsed !== null && `${formatDuration(elapsed)} elapsed`,
    left !== null && `${formatDuration(left)} left, ends ${end}`,
  ])
}

function Actions({ run }: { run: RunDetail }) {
  const canStop = run.canStop && !run.offline
  const runAgain =
    !!run.launch && !run.job && (() => openAddRun('command', { host: run.host, again: run }))
  const isCutShort = run.state === 'failed' || run.state === 'cancelled'
  const resume =
    !!runAgain &&
    !isLive(run.state) &&
    run.source.kind === 'launched' &&
    (() => openAddRun('command', { host: run.host, again: run, isResume: true }))
  const resubmit =
    run.source.kind === 'slurm' && !isLive(run.state) && (() => openSubmit({ continued: run }))
  useCommands({ runAgain, resume: resume || resubmit })
  return (
    <>
      {resume && (isCutShort || run.checkpoints.length > 0) && (
        <button className="button" onClick={resume}>
          Resume
        </button>
      )}
      {resubmit && isCutShort && (
        <button className="button" onClick={resubmit}>
          Resubmit
        </button>
      )}
      {runAgain && (
        <button className="button" onClick={runAgain}>
          Run again
        </button>
      )}
      <RunActions
        runs={[run]}
        buttons={['compare', 'edit', 'export', 'share', canStop ? 'stop' : 'delete']}
      />
    </>
  )
}

function originOf({ host, launch, job, source }: RunDetail): string {
  if (job) return `${schedulerLabel(host)}, job ${job.id}`
  if (host === LOCAL) return launch?.hostname ?? source.path
  return launch ? host : `${host}:${source.path}`
}

function freshnessOf(run: RunDetail, now: number): string | false {
  const time = lastSignOfLife(run)
  const verb = run.state === 'unknown' ? 'last write' : isLive(run.state) ? 'updated' : 'ended'
  return time !== null && `${verb} ${formatAgo(time, now)}`
}

export function RunHeader({ run }: { run: RunDetail }) {
  const now = useNow()
  const origin = originOf(run)
  const label = useRuns((list) => list.byId.get(run.id)?.label)
  const details = joined([run.attempts > 1 && `attempt ${run.attempts}`, freshnessOf(run, now)])
  const activity =
    run.importing !== null
      ? `Reading ${formatPercent(run.importing)}`
      : run.stopping
        ? 'Stopping'
        : run.phase && phaseInFull(run.phase)
  const position = joined([activity, describePosition(run)])

  return (
    <header className="run-header">
      <div className="row">
        <h1 className="clip name" title={fullName({ ...run, label })}>
          {run.name}
          {label && <span className="muted run-label"> {label}</span>}
        </h1>
        <span className={`badge ${run.state}`}>{STATE_WORDS[run.state]}</span>
        {run.archived && <span className="badge">Archived</span>}

        <span className="run-origin muted grow">
          <span className="clip name" title={origin}>
            {origin}
          </span>
          {details && <span>{` · ${details}`}</span>}
        </span>
        {run.links.slice(-2).map(({ tracker, url }) => (
          <a
            key={url}
            className="link-button"
            href={url}
            target="_blank"
            rel="noreferrer"
            title={url}
          >
            {tracker}
          </a>
        ))}
        <Actions run={run} />
      </div>
      <div className="row run-position">
        <span className="grow clip">{position.charAt(0).toUpperCase() + position.slice(1)}</span>
        {run.offline && (
          <button className="offline-note" onClick={() => openScreen('hosts')}>
            {run.host} is offline; this is as last seen
          </button>
        )}
        <span className="muted">{describeTime(run, now)}</span>
        <RulesButton run={run} />
      </div>
      <ProgressBar
        share={run.importing ?? run.progress}
        color={`var(${PROGRESS_COLORS[run.state] ?? '--muted'})`}
        label="Progress"
      />
    </header>
  )
}
