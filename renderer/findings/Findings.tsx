import './findings.css'
import { useState } from 'react'
import { findingTitle } from '@shared/findings'
import type { LogPlace, RunDetail } from '@shared/model'

const SHOWN_FOLDED = 2

interface Props {
  run: RunDetail
  onShow(place: LogPlace): void
  /** Null where the charts' axis does not count steps. */
  onZoom: ((step: number, isReplaced: boolean) => void) | null
}

/** The latest come first, since they are the ones that can still be acted on. */
export function Findings({ run, onShow, onZoom }: Props) {
  const [showsAll, setShowsAll] = useState(false)
  const { findings } = run
  if (findings.length === 0) return null
  const folds = findings.length > SHOWN_FOLDED + 1
  const shown = findings.toReversed().slice(0, folds && !showsAll ? SHOWN_FOLDED : undefined)
  return (
    <section className="card notice findings" aria-label="Findings">
      <ul>
        {shown.map(({ id, kind, text, step, place, isReplaced = false }) => (
          <li key={id} className={isReplaced ? 'replaced' : undefined}>
            <strong>{findingTitle(kind)}</strong>
            <span className="grow name">{text}</span>
            {onZoom && step !== null && (
              <button className="link-button" onClick={() => onZoom(step, isReplaced)}>
                Zoom charts
              </button>
            )}
            {place && (
              <button className="link-button" onClick={() => onShow(place)}>
                Show in log
              </button>
            )}
          </li>
        ))}
      </ul>
      {folds && (
        <button
          className="link-button"
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
        >
          {showsAll ? 'Show fewer' : `Show all ${findings.length} findings`}
        </button>
      )}
    </section>
  )
}
