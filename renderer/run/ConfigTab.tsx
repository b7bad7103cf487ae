import { useState, type ReactNode } from 'react'
import {
  formatCommand,
  formatCount,
  formatDuration,
  formatMoment,
  formatValue,
} from '@shared/display'
import { describeSource, formatFact } from '@shared/facts'
import type { RunDetail } from '@shared/model'
import { describeSchedule } from '@shared/schedule'
import { request } from '../api/bridge'
import { useRequest } from '../api/queries'
import { splitAttempt } from '../curate/changes'
import { toastError } from '../ui/Toasts'
import { Pairs, type Pair } from './Pairs'
import { SeriesTable } from './SeriesTable'

const MAX_SERIES_ROWS = 200

function aboutRun({
  id,
  job,
  launch,
  earlierLaunches,
  submission,
  retryNotes,
  project,
  startedAt,
  exitStatus,
  tags,
  warnings,
}: RunDetail): Pair[] {
  return [
    ['Command', launch && <code>{formatCommand(launch.command)}</code>],
    ...earlierLaunches.map(({ command, hasOtherCode }, index): Pair => [
      'Earlier command',
      <span key={index}>
        <code>{formatCommand(command)}</code>
        {hasOtherCode && <span className="muted"> with other code</span>}
      </span>,
    ]),
    ['Options', !!submission?.options.length && <code>{formatCommand(submission.options)}</code>],
    ['Schedule', launch?.schedule && describeSchedule(launch.schedule)],
    ...retryNotes.map((note): Pair => ['Retries', note]),
    ['Set-up', launch?.setup && <code>{launch.setup}</code>],
    ['Folder', launch?.cwd],
    ['Host', launch?.hostname],
    [
      'Commit',
      launch?.git &&
        `${launch.git.commit.slice(0, 12)}${launch.git.dirty ? ', with uncommitted changes' : ''}`,
    ],
    ['Started', startedAt !== null && formatMoment(startedAt)],
    ['Job', job && `${job.id}, ${job.state}`],
    ['Nodes', job?.nodes],
    ['Time limit', job?.limitSeconds && formatDuration(job.limitSeconds)],
    ['Exit status', exitStatus],
    ['Project', project],
    ['Tags', tags.length > 0 && tags.join(', ')],
    ['Id', id],
    ...warnings.map((warning): Pair => ['Not read', warning]),
  ]
}

function attemptPairs(run: RunDetail): Pair[] {
  if (run.attemptList.length < 2) return []
  return run.attemptList.map(({ firstStep, lastStep, joinedFrom }, index) => [
    `Attempt ${index + 1}`,
    <span key={index} className="row">
      <span className="grow">
        steps {formatCount(firstStep)} to {formatCount(lastStep)}
        {joinedFrom && <span className="muted">, joined from {joinedFrom}</span>}
      </span>
      <button
        className="link-button"
        aria-label={`Split off attempt ${index + 1}`}
        onClick={() => splitAttempt(run, index + 1).catch(toastError)}
      >
        Split off
      </button>
    </span>,
  ])
}

export function ConfigTab({ run }: { run: RunDetail }) {
  const [filter, setFilter] = useState('')
  const patterns = useRequest('patterns.list', {}, { runs: [run.id] }).data ?? []
  const matches = (name: string) => name.toLowerCase().includes(filter.trim().toLowerCase())
  const pairsOf = <Value,>(entries: Record<string, Value>, show: (value: Value) => ReactNode) =>
    Object.entries(entries)
      .filter(([name]) => matches(name))
      .map(([name, value]): Pair => [name, show(value)])
  const series = run.series.filter(({ key }) => matches(key))

  const patternPairs = patterns
    .filter(({ name }) => matches(name))
    .map(({ name, template }): Pair => [
      name,
      <span key={name} className="row">
        <code className="grow">{template}</code>
        <button
          className="link-button"
          aria-label={`Remove the pattern ${name}`}
          onClick={() => request('patterns.remove', { run: run.id, name }).catch(toastError)}
        >
          Remove
        </button>
      </span>,
    ])

  return (
    <div className="config-tab">
      <input
        className="field chart-filter"
        type="search"
        aria-label="Filter by name"
        placeholder="Filter by name"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      <div className="config-columns">
        <div>
          <Pairs title="Run" pairs={aboutRun(run).filter(([name]) => matches(name))} />
          <Pairs title="Attempts" pairs={attemptPairs(run)} />
          <Pairs
            title="Facts"
            pairs={pairsOf(run.facts, (fact) => (
              <>
                {formatFact(fact)} <span className="muted">{describeSource(fact)}</span>
              </>
            ))}
          />
          <Pairs title="Results" pairs={pairsOf(run.results, (value) => formatValue(value, 6))} />
          <Pairs title="Environment" pairs={pairsOf(run.launch?.env ?? {}, String)} />
          <Pairs title="Your patterns, for all runs" pairs={patternPairs} />
        </div>
        <div>
          <Pairs title="Settings" pairs={pairsOf(run.settings, String)} />
        </div>
      </div>
      {series.length > 0 && (
        <section className="card" aria-label="Series">
          <SeriesTable runId={run.id} series={series.slice(0, MAX_SERIES_ROWS)} />
          {series.length > MAX_SERIES_ROWS && (
            <p className="muted">
              Filter by name to see the other {series.length - MAX_SERIES_ROWS}.
            </p>
          )}
        </section>
      )}
    </div>
  )
}
