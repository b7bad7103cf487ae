import { setTimeout as pause } from 'node:timers/promises'
import pLimit from 'p-limit'
import { isLive, type RunSummary } from '@shared/model'
import { groupBy } from '../../model/group-by'

/** So that five hundred new runs do not hold five hundred slices in memory. */
const READS_AT_ONCE = 4
/** A read that takes longer goes on beside the others, so that the short ones behind it can start. */
const TURN_MS = 1000
const LONG_READS_AT_ONCE = 8

type Read = (id: string) => Promise<unknown>

function queued(runs: RunSummary[], read: Read): Promise<unknown>[] {
  const inProgress = pLimit(READS_AT_ONCE + LONG_READS_AT_ONCE)
  const turn = pLimit(READS_AT_ONCE)
  return runs.map(({ id }) =>
    inProgress(async () => {
      let reading: Promise<unknown> | undefined
      await turn(() => Promise.race([(reading = read(id)), pause(TURN_MS, null, { ref: false })]))
      return reading
    }),
  )
}

/**
 * Each call and each host has a queue of its own, so a run never waits for an earlier import or
 * for another host. Live runs do not queue: they have little to read, and share their round trips.
 */
export function readInTurns(runs: RunSummary[], read: Read): Promise<unknown> {
  const live = runs.filter(({ state }) => isLive(state))
  const others = groupBy(
    runs.filter(({ state }) => !isLive(state)),
    ({ host }) => host,
  )
  return Promise.all([
    ...live.map(({ id }) => read(id)),
    ...[...others.values()].flatMap((ofHost) => queued(ofHost, read)),
  ])
}
