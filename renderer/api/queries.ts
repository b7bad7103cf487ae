// How screens fetch: `useRequest` asks, and `invalidate` or a change to a run makes it ask again.
import { notifyManager, QueryClient, skipToken, useQuery, type Query } from '@tanstack/react-query'
import pLimit from 'p-limit'
import { useState } from 'react'
import { shallow } from 'zustand/shallow'
import type { Payload, PushedEvent, Replies, RequestName } from '@shared/contract'
import type { ReadName } from '@shared/requests'
import { bridge, onConnected, request } from './bridge'

/** A reply about several runs is costly, so it is at least this old before it is fetched again. */
const SEVERAL_RUNS_MS = 700

const INVALIDATED_BY: Partial<Record<PushedEvent['type'], RequestName>> = {
  runsChanged: 'runs.list',
  hostsChanged: 'hosts.list',
  jobsChanged: 'jobs.list',
  alert: 'alerts.list',
  settingsChanged: 'settings.get',
  catalogTroubled: 'catalog.trouble',
}

type RunDependency = {
  /** The ids of the runs whose changes make the reply stale. */
  runs?: string[] | 'all'
  /** How old the reply must be before such a change fetches it again. */
  minAgeMs?: number
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // The monitor is on this machine, so it answers offline too. Replies can be large: they are
    // neither compared nor kept once nothing shows them.
    queries: { networkMode: 'always', retry: false, structuralSharing: false, gcTime: 0 },
  },
})
// With the default, a timer, a checkbox would flip back for a moment after each click.
notifyManager.setScheduler(queueMicrotask)

/**
 * Lets a request that is under way finish, then sends one more for all who waited.
 * `invalidateQueries` would drop its reply, and under a live run no slow reply would ever show.
 */
async function refetch(query: Query, minAgeMs = 0): Promise<void> {
  if (query.state.fetchStatus !== 'idle') await query.fetch().catch(() => {})
  const waitMs = Math.min(minAgeMs, query.state.dataUpdatedAt + minAgeMs - Date.now())
  if (waitMs > 0) await new Promise((resolve) => setTimeout(resolve, waitMs))
  query.invalidate()
  if (query.isActive()) await query.fetch().catch(() => {})
}

/** Resolves once these requests' replies show everything that had happened when it was called. */
export async function invalidate(...names: RequestName[]): Promise<void> {
  const queries = names.flatMap((name) => queryClient.getQueryCache().findAll({ queryKey: [name] }))
  await Promise.all(queries.map((query) => refetch(query)))
}

export function invalidateRuns(changed: Set<string>): void {
  for (const query of queryClient.getQueryCache().getAll()) {
    for (const { options } of query.observers) {
      const { runs = [], minAgeMs = 0 }: RunDependency = options.meta ?? {}
      if (runs !== 'all' && !runs.some((id) => changed.has(id))) continue
      void refetch(query, runs === 'all' || new Set(runs).size > 1 ? SEVERAL_RUNS_MS : minAgeMs)
    }
  }
}

export function invalidateOnEvents(): void {
  bridge.subscribe(({ type }) => INVALIDATED_BY[type] && invalidate(INVALIDATED_BY[type]))
  onConnected(() => invalidate(...Object.values(INVALIDATED_BY)))
}

interface Result<Name extends RequestName> {
  /** The latest reply, which stays while the next is on its way or has failed. */
  data?: Replies[Name]
  /** The payload that `data` answers. */
  asked?: Payload<Name>
  error: string | null
}

/** Only for requests that may be repeated. A null payload pauses it. */
export function useRequest<Name extends ReadName | 'hosts.connect'>(
  name: Name,
  payload: Payload<Name> | null,
  { refetchInterval, ...meta }: RunDependency & { refetchInterval?: number | false } = {},
): Result<Name> {
  // One request at a time: a payload that is replaced while it waits is never sent.
  const [inTurn] = useState(() => pLimit(1))
  const send = async (asked: Payload<Name>, signal: AbortSignal) => {
    signal.throwIfAborted()
    return { data: await request(name, asked), asked }
  }
  const {
    data: answer,
    error,
    isPending,
  } = useQuery(
    {
      queryKey: [name, payload],
      queryFn: payload ? ({ signal }) => inTurn(send, payload, signal) : skipToken,
      refetchInterval,
      meta,
    },
    queryClient,
  )
  const [shown, setShown] = useState<Result<Name>>({ error: null })
  const latest = { ...shown, ...answer, error: error?.message ?? null }
  if (!isPending && !shallow(latest, shown)) setShown(latest)
  return shown
}
