import { useState } from 'react'
import { describeOutcome, describeOverrun } from '@shared/display'
import type { LogPlace, RunDetail } from '@shared/model'
import { Findings } from '../findings/Findings'
import { Regrouping } from './Regrouping'

const SHOWN_WARNINGS = 2
/** The rest is under Config. */
const SHOWN_RETRY_NOTES = 3

/** A traceback names its error last. */
const scrollToEnd = (lines: HTMLElement | null) => void lines?.scrollTo(0, lines.scrollHeight)

interface Props {
  run: RunDetail
  onShow(place: LogPlace): void
  onZoom: ((step: number, isReplaced: boolean) => void) | null
}

/** Why the run failed, what was found in it, and what could not be read. */
export function Notices({ run, onShow, onZoom }: Props) {
  const [showsLines, setShowsLines] = useState(false)
  const outcome = describeOutcome(run)
  const { lines = [], place } = run.evidence ?? {}
  const warnings =
    run.warnings.slice(0, SHOWN_WARNINGS).join(' ') +
    (run.warnings.length > SHOWN_WARNINGS ? ' The rest is under Config.' : '')
  return (
    <>
      {outcome && (
        <section className="card notice failure" aria-label="Why it ended">
          <div className="row">
            <strong>{outcome}</strong>
            <span className="grow clip name" title={run.cause ?? undefined}>
              {run.cause}
            </span>
            {lines.length > 0 && (
              <button
                className="link-button"
                aria-expanded={showsLines}
                onClick={() => setShowsLines(!showsLines)}
              >
                {showsLines ? 'Hide lines' : 'Show lines'}
              </button>
            )}
            {place && (
              <button className="link-button" onClick={() => onShow(place)}>
                Show in log
              </button>
            )}
          </div>
          {showsLines && (
            <pre ref={scrollToEnd} tabIndex={0}>
              {lines.join('\n')}
            </pre>
          )}
        </section>
      )}
      {run.job?.overrunSeconds != null && (
        <p className="card notice warning" role="alert">
          {describeOverrun(run.job.overrunSeconds)}
        </p>
      )}
      {!outcome && run.cause && (
        <p className="card notice name">{run.cause.replace(/\.?$/, '.')}</p>
      )}
      {run.retryNotes.length > 0 && (
        <p className="card notice muted notes name" tabIndex={0}>
          {run.retryNotes.slice(-SHOWN_RETRY_NOTES).join(' ')}
        </p>
      )}
      <Regrouping run={run} />
      <Findings run={run} onShow={onShow} onZoom={onZoom} />
      {run.notes !== '' && (
        <p className="card notice notes name" tabIndex={0}>
          {run.notes}
        </p>
      )}
      {warnings !== '' && (
        <p className="card notice muted clip name" title={warnings}>
          {warnings}
        </p>
      )}
    </>
  )
}
