// Waits until runs have ended, or until each fits a filter.
import { setTimeout as pause } from 'node:timers/promises'
import type { RunDetail } from '@shared/model'
import type { FilterProblem } from '@shared/run-table'
import { pointedAt } from './choosing'
import { currentRun, isOver, type Ask } from './client'

export interface Wait {
  /** Left out, a run is waited for until it ends. */
  until?: string
  timeoutSeconds: number
  signal?: AbortSignal
  /** Called each round, with the runs that are still waited for. */
  onWaiting?(runs: RunDetail[], unknownName: FilterProblem | null): void
}

export interface Awaited {
  run: RunDetail
  outcome: 'fits' | 'ended' | 'timedOut'
  /** The filter names something that the run has not logged. */
  unknownName: FilterProblem | null
}

const POLL_MS = 200

async function look(ask: Ask, id: string, filter: string | undefined): Promise<Awaited> {
  let run = await currentRun(ask, id)
  // Taken before the filter, so that the last lines of a run that ends meanwhile are not missed.
  const outcome = isOver(run) ? 'ended' : 'timedOut'
  if (filter === undefined) return { run, outcome, unknownName: null }
  const request = { among: [run.id], filter, columns: [], takesArchived: true }
  const { problem, total } = await ask('runs.select', request)
  if (problem && !problem.isUnknownName) throw pointedAt(filter, problem)
  if (total > 0) run = await ask('runs.get', { run: run.id })
  return { run, outcome: total > 0 ? 'fits' : outcome, unknownName: problem }
}

/** In the order of `ids`. A run that has once fitted the filter is not looked at again. */
export async function waitFor(ask: Ask, ids: string[], wait: Wait): Promise<Awaited[]> {
  const deadline = performance.now() + wait.timeoutSeconds * 1000
  const seen = new Map<string, Awaited>()
  for (let open = ids; ;) {
    for (const id of open) seen.set(id, await look(ask, id, wait.until))
    open = open.filter((id) => seen.get(id)!.outcome === 'timedOut')
    const left = deadline - performance.now()
    if (open.length === 0 || left <= 0) return ids.map((id) => seen.get(id)!)
    const waiting = open.map((id) => seen.get(id)!)
    wait.onWaiting?.(
      waiting.map(({ run }) => run),
      waiting[0]!.unknownName,
    )
    await pause(Math.min(POLL_MS, left), null, { signal: wait.signal })
  }
}
