import '../log/log.css'
import { useMemo, useState } from 'react'
import { formatCount, fullName } from '@shared/display'
import type { RunSummary } from '@shared/model'
import { useRequest } from '../api/queries'
import { LogView } from '../log/LogView'
import { EmptyState } from '../ui/EmptyState'

interface PaneProps {
  run: RunSummary
  step: number
  /** The user is scrolling this log, so it stays where they put it. */
  leads: boolean
  onBrowse(place: { log: number; row: number }): void
}

function LogPane({ run, step, leads, onBrowse }: PaneProps) {
  const { data: place } = useRequest('logs.rowOfStep', leads ? null : { run: run.id, step })
  const target = useMemo(() => (place && !leads ? { row: place.row } : null), [place, leads])
  if (place === null)
    return (
      <EmptyState title="No steps in a log">
        {fullName(run)} has no text log that prints steps.
      </EmptyState>
    )
  return (
    place && (
      <>
        {!leads && place.step !== step && (
          <p className="muted nearest-step">Its nearest step is {formatCount(place.step)}</p>
        )}
        <LogView
          key={place.log}
          log={place.log}
          run={run.id}
          target={target}
          wanted=""
          follows={false}
          onBrowse={(row) => onBrowse({ log: place.log, row })}
        />
      </>
    )
  )
}

/** Two logs beside each other. Scrolling either takes the other to the same step. */
export function LockedLogs({ runs, firstStep }: { runs: RunSummary[]; firstStep: number }) {
  const [chosen, setChosen] = useState([0, Math.min(1, runs.length - 1)])
  const [typedStep, setTypedStep] = useState(firstStep)
  const [browsed, setBrowsed] = useState<{
    side: number
    run: string
    log: number
    row: number
  } | null>(null)
  const browsedStep = useRequest(
    'logs.stepOfRow',
    browsed && { run: browsed.run, log: browsed.log, row: browsed.row },
  ).data
  const step = (browsed && browsedStep) ?? typedStep
  const lastStep = Math.max(1, ...runs.map((run) => run.step ?? 0))

  function goTo(next: number) {
    setBrowsed(null)
    setTypedStep(next)
  }

  return (
    <div className="locked-logs">
      <div className="row step-chooser">
        <label className="row">
          <span className="muted">Step</span>
          <input
            className="field"
            type="number"
            min={0}
            value={step}
            onChange={(event) => goTo(Number(event.target.value))}
          />
        </label>
        <input
          type="range"
          aria-label="Move through the steps"
          min={0}
          max={lastStep}
          value={step}
          onChange={(event) => goTo(Number(event.target.value))}
        />
      </div>
      {chosen.map((index, side) => {
        const run = runs[index] ?? runs[0]!
        return (
          <section key={side} aria-label={`Log of ${fullName(run)}`}>
            <select
              aria-label={side === 0 ? 'Left run' : 'Right run'}
              value={index}
              onChange={(event) => {
                goTo(step)
                setChosen(chosen.with(side, Number(event.target.value)))
              }}
            >
              {runs.map(({ id, name }, at) => (
                <option key={id} value={at}>
                  {name}
                </option>
              ))}
            </select>
            <LogPane
              run={run}
              step={step}
              leads={browsed?.side === side}
              onBrowse={(place) => setBrowsed({ side, run: run.id, ...place })}
            />
          </section>
        )
      })}
    </div>
  )
}
