import { useEffect, useState } from 'react'
import { useRuns } from '../api/runs'
import { openRun, openScreen, useRoute } from '../route'
import { EmptyState } from '../ui/EmptyState'
import { Welcome } from '../welcome/Welcome'
import { RunScreen } from './RunScreen'

/** The run that the address names. Without one, or when it is deleted in view, the newest. */
export function CurrentRun() {
  const { runs, byId } = useRuns((list) => list)
  const { runId } = useRoute()
  const [shownId, setShownId] = useState<string | null>(null)
  const isKnown = byId.has(runId ?? '')
  if (isKnown && shownId !== runId) setShownId(runId)

  const movesOn = !isKnown && (runId === null || runId === shownId)
  const newest = (runs.find((run) => !run.archived) ?? runs[0])?.id
  useEffect(() => {
    if (movesOn && newest) openRun(newest, { replace: true })
  }, [movesOn, newest])

  if (runs.length === 0) return <Welcome />
  if (isKnown) return <RunScreen key={runId} id={runId!} />
  if (movesOn) return null
  return (
    <EmptyState title="This run is not here">
      <p>It was deleted or joined, or it is in another catalog.</p>
      <button className="button" onClick={() => openScreen('runs')}>
        Show all runs
      </button>
    </EmptyState>
  )
}
