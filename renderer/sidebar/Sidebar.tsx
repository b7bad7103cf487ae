import './sidebar.css'
import { COMMANDS } from '@shared/commands'
import {
  describeOutcome,
  describePhase,
  describePosition,
  formatAgo,
  formatCount,
  formatDuration,
  formatPercent,
  fullName,
  lastSignOfLife,
  STATE_WORDS,
} from '@shared/display'
import { countBusy } from '@shared/gpu-words'
import { isLive, LOCAL, type RunSummary } from '@shared/model'
import { inQueueOrder } from '@shared/schedule'
import { openAddRun } from '../add-run/add-run-store'
import { useRequest } from '../api/queries'
import { useRuns } from '../api/runs'
import { openPalette } from '../commands/AppCommands'
import { describeKeys } from '../commands/commands'
import { openComparison, useCompareChoices } from '../compare/compare-store'
import { useHostMeasurements, useHosts } from '../hosts/hosts'
import { openRun, openScreen, useRoute, type Screen } from '../route'
import { useNow } from '../ui/hooks'
import { paletteColor } from '@shared/charts/palette'
import { ProgressBar } from '../ui/ProgressBar'
import { useProject } from './project'
import { ProjectChooser } from './ProjectChooser'

const SHOWN_RUNS = 30

function Detail({ run, now }: { run: RunSummary; now: number }) {
  if (run.offline) return 'offline'
  if (run.importing !== null) return `Reading ${formatPercent(run.importing)}`
  if (run.stopping) return 'Stopping…'
  if (isLive(run.state)) {
    if (run.phase && run.phase.text !== 'Training') return describePhase(run.phase)
    return run.secondsLeft === null
      ? describePosition(run) || STATE_WORDS[run.state]
      : `${formatDuration(run.secondsLeft)} left`
  }
  return (
    <>
      <span className={run.state === 'failed' ? 'bad' : undefined}>{STATE_WORDS[run.state]}</span>
      {' · '}
      {describeOutcome(run) ?? formatAgo(lastSignOfLife(run), now)}
    </>
  )
}

function RunLink({ run, now }: { run: RunSummary; now: number }) {
  const { runId, tab } = useRoute()
  const color = paletteColor(run.color)
  const showsProgress = isLive(run.state) && run.progress !== null
  return (
    <button
      className="run-link"
      aria-current={run.id === runId ? 'page' : undefined}
      title={fullName(run)}
      onClick={() => openRun(run.id, { tab })}
    >
      <span className="dot" style={{ background: color }} />
      <span className="clip name">{run.name}</span>
      <span className="muted">{showsProgress && formatPercent(run.progress)}</span>
      {run.label && <span className="detail clip name">{run.label}</span>}
      <span className="detail muted clip">
        {run.host !== LOCAL && `${run.host} · `}
        <Detail run={run} now={now} />
      </span>
      {showsProgress && (
        <ProgressBar share={run.progress} color={color} label={`Progress of ${run.name}`} />
      )}
    </button>
  )
}

function Section({ title, runs }: { title: string; runs: RunSummary[] }) {
  const now = useNow()
  if (runs.length === 0) return null
  return (
    <section aria-label={title}>
      <h2 className="caption">{title}</h2>
      {runs.slice(0, SHOWN_RUNS).map((run) => (
        <RunLink key={run.id} run={run} now={now} />
      ))}
      {runs.length > SHOWN_RUNS && (
        <button className="link-button" onClick={() => openScreen('runs')}>
          {formatCount(runs.length - SHOWN_RUNS)} more
        </button>
      )}
    </section>
  )
}

interface ScreenLinkProps {
  screen: Exclude<Screen, 'run'>
  label: string
  note: string | false
  onOpen?(): void
}

function ScreenLink({ screen, label, note, onOpen = () => openScreen(screen) }: ScreenLinkProps) {
  const isCurrent = useRoute((route) => route.screen === screen)
  return (
    <button
      className="row screen-link"
      aria-current={isCurrent ? 'page' : undefined}
      onClick={() => onOpen()}
    >
      <span className="grow">{label}</span>
      <span className="muted">{note}</span>
    </button>
  )
}

/** The first count of busy GPUs waits a moment for saved hosts to connect. */
const GPU_COUNT = { firstMs: 3000, everyMs: 30_000 }

export function Sidebar() {
  const { runs: all, byId } = useRuns((list) => list)
  const project = useProject()
  const current = all.filter((run) => !run.archived)
  const runs = project === null ? current : current.filter((run) => run.project === project)
  const compared = useCompareChoices((choices) => choices.runs).filter((id) => byId.has(id)).length
  const { hosts } = useHosts()
  useHostMeasurements(GPU_COUNT)
  const gpus = hosts.flatMap(({ state, load }) => (state === 'online' && load?.gpus) || [])
  const remote = hosts.filter(({ name }) => name !== LOCAL)
  const jobs = useRequest('jobs.list', {}).data?.flatMap((list) => list.jobs) ?? []
  const jobsNote = (['running', 'queued'] as const)
    .map((state) => [jobs.filter(({ runState }) => runState === state).length, state])
    .filter(([count]) => count !== 0)
    .map((words) => words.join(' '))
    .join(', ')
  const online = remote.filter(({ state }) => state === 'online').length

  return (
    <aside className="sidebar">
      <header className="row">
        <strong className="grow">Stepwatch</strong>
        <button className="button primary" onClick={() => openAddRun('command')}>
          Add run
        </button>
      </header>
      <button className="field row muted" onClick={openPalette}>
        <span className="grow">Search</span>
        {describeKeys(COMMANDS.palette.keys[0]!)}
      </button>
      <ProjectChooser runs={current} />
      <nav aria-label="Screens and runs">
        <ScreenLink
          screen="runs"
          label="All runs"
          note={runs.length > 0 && formatCount(runs.length)}
        />
        <ScreenLink
          screen="compare"
          label="Compare"
          note={compared > 0 && formatCount(compared)}
          onOpen={openComparison}
        />
        <ScreenLink
          screen="hosts"
          label="Hosts"
          note={
            gpus.length > 0
              ? countBusy(gpus)
              : remote.length > 0 && `${online} of ${remote.length} online`
          }
        />
        <ScreenLink screen="jobs" label="Jobs" note={jobsNote} />
        <ScreenLink screen="alerts" label="Alerts" note={false} />
        <ScreenLink screen="trash" label="Trash" note={false} />
        <ScreenLink screen="settings" label="Settings" note={false} />
        <Section
          title="Live"
          runs={runs.filter((run) => isLive(run.state) && run.state !== 'queued')}
        />
        <Section title="Queued" runs={inQueueOrder(runs.filter((run) => run.state === 'queued'))} />
        <Section title="Recent" runs={runs.filter((run) => !isLive(run.state))} />
        {runs.length === 0 && <p className="muted">Your runs will be listed here.</p>}
      </nav>
    </aside>
  )
}
