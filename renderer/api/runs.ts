// The list of runs. Only changes are fetched, and they invalidate the requests about those runs.
import { queryOptions, useQuery } from '@tanstack/react-query'
import type { RunSummary } from '@shared/model'
import { request } from './bridge'
import { invalidate, invalidateRuns, queryClient } from './queries'

const MANY_RUNS = 1000
/** The first screen has its data by then. */
const PREPARE_TABLE_MS = 1000

interface RunList {
  /** The newest first. */
  runs: RunSummary[]
  byId: Map<string, RunSummary>
  revision?: number
  layoutRevision?: number
}

const NO_RUNS: RunList = { runs: [], byId: new Map() }

export const currentRuns = (): RunList => queryClient.getQueryData(['runs.list']) ?? NO_RUNS

/** A new run may change what tells its namesakes apart, though nothing else of them has changed. */
async function addLabels(byId: RunList['byId']): Promise<void> {
  const hasNamesakes = new Set([...byId.values()].map(({ name }) => name)).size < byId.size
  const labels = hasNamesakes ? await request('runs.labels', {}) : {}
  for (const [id, run] of byId)
    if (run.label !== labels[id]) byId.set(id, { ...run, label: labels[id] })
}

async function fetchChanges(): Promise<RunList> {
  const before = currentRuns()
  const reply = await request('runs.list', { afterRevision: before.revision })
  if (reply.revision === before.revision) return before
  const byId = new Map(before.byId)
  for (const id of reply.removed) byId.delete(id)
  for (const run of reply.runs.toReversed()) byId.set(run.id, run)
  await addLabels(byId)
  const runs = [...byId.values()].reverse().sort((a, b) => b.addedAt - a.addedAt)

  invalidateRuns(new Set([...reply.removed, ...reply.runs.map(({ id }) => id)]))
  // A layout's expressions are metrics of its runs.
  if (before !== NO_RUNS && reply.layoutRevision !== before.layoutRevision) {
    void invalidate('layouts.get')
    invalidateRuns(new Set(byId.keys()))
  }
  // The monitor reads every run's settings for its first table, which is slow for thousands.
  if (before === NO_RUNS && runs.length >= MANY_RUNS)
    setTimeout(() => request('runs.table', { firstRows: 0 }).catch(() => {}), PREPARE_TABLE_MS)
  return { runs, byId, revision: reply.revision, layoutRevision: reply.layoutRevision }
}

export const runsQuery = queryOptions({
  queryKey: ['runs.list'],
  queryFn: fetchChanges,
  staleTime: Infinity,
})

/** The component renders again only when what it selects has changed. */
export const useRuns = <Selected>(select: (list: RunList) => Selected): Selected =>
  useQuery({ ...runsQuery, select }, queryClient).data ?? select(NO_RUNS)
