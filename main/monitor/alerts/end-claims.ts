// The keys under which a run's end is claimed in the catalog, so that it is reported once.
import { isLive } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import type { RunRecord } from '../../model/run'

/**
 * A job's end is ignored while its owner seems to have cancelled it. Who did may be learnt later,
 * so that is part of the key.
 */
export function endKey({ summary, observation }: RunRecord): string {
  const { state, attempts, step, epoch } = summary
  const byOthers = observation.job?.cancelledByOthers ? ' by others' : ''
  return `end ${state} ${attempts} ${step ?? epoch}${byOthers}`
}

export const watchedKey = (record: RunRecord): string => `watched ${endKey(record)}`

/** A run whose end a terminal has shown was not missed, and is left out of the digest. */
export function noteWatchedEnd({ alerts, database, runs }: Catalog, run: string): void {
  database.write(() => {
    const record = runs.get(run)
    if (record && !isLive(record.summary.state))
      alerts.claim(run, watchedKey(record), null, false, Date.now())
  })
}
