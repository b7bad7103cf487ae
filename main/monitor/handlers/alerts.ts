import type { Handlers } from '@shared/contract'
import type { Catalog } from '../../catalog/catalog'
import { noteWatchedEnd } from '../alerts/end-claims'

export function alertHandlers(catalog: Catalog) {
  const { alerts, database, deliveries } = catalog
  return {
    'alerts.list': ({ limit }) =>
      database.read(() =>
        alerts.newest(limit).map((alert) => ({ ...alert, deliveries: deliveries.of(alert.id) })),
      ),

    'alerts.takeUnseen': () => alerts.takeUnseen(),

    'alerts.noteWatched'({ run }) {
      noteWatchedEnd(catalog, run)
      return null
    },
  } satisfies Partial<Handlers>
}
