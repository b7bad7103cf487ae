// The one place that writes a run's status. It is worked out from what the catalog holds of the run.
import { isDeepStrictEqual } from 'node:util'
import { isLive, type RunStatus } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import type { Choices, Observation, RunRecord } from '../../model/run'
import { viewOf } from './stored-run'

export interface StatusUpdate {
  /** Without it, the source is as last seen. */
  observation?: Observation
  /** Some of the run is unread, so its state stays as it was: the middle of a log proves nothing. */
  unread?: { importing: number | null }
  /** Whether the run still needs a follower if it has ended. Only its follower can say no. */
  mayHaveMore?: boolean
  /** Nothing was read or seen, so the run is written only if time has changed its status. */
  isIdle?: boolean
}

const isUnfinished = ({ state, importing }: RunStatus) => isLive(state) || importing !== null

/** As stored, which drops what is undefined. */
const asStored = (status: RunStatus): RunStatus => JSON.parse(JSON.stringify(status))

/** Returns whether the run needs a follower. It must run inside a transaction. */
export function updateStatus(catalog: Catalog, id: string, update: StatusUpdate): boolean {
  const { runs, alerts } = catalog
  const { summary, ...record } = runs.get(id)!
  const { observation = record.observation, mayHaveMore = true, isIdle = false } = update
  // An unreachable host is not a dead run, however long its logs have been still.
  const unread = update.unread ?? (observation.offline ? summary : null)

  const view = viewOf(catalog, { ...record, summary, observation })
  const status: RunStatus = { ...view.status(Date.now()), importing: unread?.importing ?? null }
  if (unread)
    Object.assign(status, { state: summary.state, ending: summary.ending, cause: summary.cause })
  status.offline = observation.offline && isUnfinished(status)

  const needsFollower = isUnfinished(status) || mayHaveMore
  const hasChanged = !isIdle || !isDeepStrictEqual(summary, { ...summary, ...asStored(status) })
  if (hasChanged) runs.saveStatus(id, status, observation, needsFollower)
  else runs.setNeedsFollower(id, needsFollower)

  if (update.mayHaveMore === undefined) return needsFollower
  // A sweep's command tells of all its jobs, some of whose endings show only at its own.
  const isOfSweep = record.launcherId !== null && view.stored.source.isWrapped
  if (isLive(status.state) && status.importing === null && !isOfSweep) alerts.watch(id, status)
  if (!isUnfinished(status) && !runs.profile(id)) runs.saveProfile(id, view.profile())
  return needsFollower
}

/** Saves the user's choices with what follows from them. The state is left to the run's follower. */
export function changeChoices(catalog: Catalog, record: RunRecord, change: Partial<Choices>): void {
  const { summary, choices } = record
  catalog.runs.saveChoices(summary.id, { ...choices, ...change })
  updateStatus(catalog, summary.id, { unread: summary })
}
