// Stores media within their run's budget. All of it must run inside a transaction.
import { DEFAULT_MEDIA_BUDGET } from '@shared/media'
import type { Catalog } from '../../catalog/catalog'
import { typeOfMedium, type LoggedMedium } from '../../model/media'
import { mediaToThin } from '../../model/thinning'

const budgetOf = ({ runs }: Catalog, runId: string) =>
  runs.get(runId)!.choices.mediaBudget ?? DEFAULT_MEDIA_BUDGET

/** Returns the ids of the media that do not fit. */
export function thinToBudget(catalog: Catalog, runId: string): Set<number> {
  const { media } = catalog
  const budget = budgetOf(catalog, runId)
  if (media.loggedBytes(runId) <= budget) return new Set()
  const thinned = [...mediaToThin(media.budgeted(runId), budget)]
  for (const { id, state } of thinned) if (state !== 'thinned') media.setState(id, 'thinned')
  return new Set(thinned.map(({ id }) => id))
}

/** Contents that came with the stream are stored at once. Files are copied later, by a `MediaFetcher`. */
export function keepMedia(
  catalog: Catalog,
  runId: string,
  streamId: number,
  logged: LoggedMedium[],
  isDraft: boolean,
): void {
  const { media } = catalog
  const added = logged.flatMap((one) => {
    const id = media.add(streamId, one, { isDraft })
    return id === null || typeof one.source === 'string'
      ? []
      : { id, kind: one.kind, bytes: one.source }
  })
  if (added.length === 0) return
  const thinned = thinToBudget(catalog, runId)
  for (const { id, kind, bytes } of added.filter((one) => !thinned.has(one.id))) {
    const type = typeOfMedium(kind, bytes)
    if (type) media.keep(id, type, bytes)
    else media.setState(id, 'missing')
  }
}

/** After a change of budget: what fits now is fetched or read again, if its source is at hand. */
export function applyBudget(catalog: Catalog, runId: string, hasSource: boolean): void {
  const { media, streams, leases, runs } = catalog
  const thinned = thinToBudget(catalog, runId)
  const fitting = media
    .budgeted(runId)
    .filter(({ id, state }) => state === 'thinned' && !thinned.has(id))
  if (!hasSource || fitting.length === 0) return
  for (const { id } of fitting.filter(({ path }) => path !== null)) media.setState(id, 'wanted')
  for (const id of new Set(
    fitting.flatMap(({ path, streamId }) => (path === null ? streamId : [])),
  ))
    streams.markOutdated(id)
  leases.revoke(runId)
  runs.setNeedsFollower(runId, true)
}
