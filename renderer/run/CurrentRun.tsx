import { useEffect, useState } from 'react'
import { useRequest } from '../api/queries'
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

  // A run that another has taken in lives on as that one, and a sweep's command as its jobs.
  const asked = useRequest('runs.get', runId !== null && !isKnown ? { run: runId } : null, {
    runs: 'all',
  })
  const heirs = asked.asked?.run === runId && asked.data ? [asked.data.id, ...asked.data.jobs] : []
  const heir = isKnown ? undefined : heirs.find((id) => byId.has(id))
  const isAsking = runId !== null && !isKnown && asked.asked?.run !== runId && asked.error === null

  const movesOn =
    !isKnown && (heir !== undefined || (!isAsking && (runId === null || runId === shownId)))
  const next = heir ?? (runs.find((run) => !run.archived) ?? runs[0])?.id
  useEffect(() => {
    if (movesOn && next) openRun(next, { replace: true })
  }, [movesOn, next])

  if (runs.length === 0) return <Welcome />
  if (isKnown) return <RunScreen key={runId} id={runId!} />
  if (movesOn || isAsking) return null
  return (
    <EmptyState title="This run is not here">
      <p>It was deleted, or it is in another catalog.</p>
      <button className="button" onClick={() => openScreen('runs')}>
        Show all runs
      </button>
    </EmptyState>
  )
}
