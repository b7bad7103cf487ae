// The requests that change which media a run keeps, and those that look for trackers' stores.
import type { Handlers } from '@shared/contract'
import { sourceType } from '../../sources/registry'
import { withJoined } from '../media/run-media'
import type { MonitorParts } from '../parts'

export function mediaHandlers({ catalog, hosts, ingest }: MonitorParts) {
  const { runs, database } = catalog
  return {
    async 'media.setBudget'({ run, bytes }) {
      const { applyBudget } = await import('../media/keeping')
      const records = withJoined(catalog, runs.resolve(run))
      database.write(() => {
        for (const { summary, choices, locator } of records) {
          runs.saveChoices(summary.id, { ...choices, mediaBudget: bytes })
          applyBudget(catalog, summary.id, sourceType(locator.kind).files === 'host')
        }
      })
      database.shrink()
      for (const { summary } of records) ingest.refollow(summary.id)
      return null
    },

    async 'folders.findStores'() {
      const { storesInUsualPlaces } = await import('../../sources/stores/usual-places')
      return storesInUsualPlaces(hosts.local, process.env)
    },
  } satisfies Partial<Handlers>
}
