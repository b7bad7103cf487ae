// The requests that only read the catalog. They work with every source gone.
import type { Handlers } from '@shared/contract'
import type { QueryName } from '@shared/requests'
import type { Catalog } from '../../catalog/catalog'
import { efficiencyOf } from '../../insight/efficiency/efficiency'
import { detailOf } from '../../insight/run-detail'
import type { Profile } from '../../insight/table/profile'
import { traitsOf } from '../../model/format-traits'
import { itemsOf, mediaOf } from '../media/run-media'
import { withView } from '../runs/stored-run'
import { searchLogs } from './log-search'
import { seriesHandlers } from './series'
import { tableHandlers } from './table'

export function queryHandlers(catalog: Catalog): Pick<Handlers, QueryName> {
  const { database, documents, runs, logs } = catalog
  const isSound = (id: string) =>
    runs.profile<Profile>(id)?.isSound && !documents.get(id, 'regrouping')
  return {
    ...tableHandlers(catalog),
    ...seriesHandlers(catalog),

    'layouts.get': ({ project }) => catalog.preferences.layout(project),

    'runs.list': ({ afterRevision }) =>
      database.read(() => ({
        runs: runs.changedAfter(afterRevision ?? -1),
        removed: afterRevision === undefined ? [] : runs.removedAfter(afterRevision),
        revision: runs.revision(),
        layoutRevision: catalog.preferences.layoutRevision(),
      })),

    'runs.get'({ run, isStrict }) {
      if (isStrict) runs.requireUnambiguous(run)
      return withView(catalog, run, (view) => detailOf(view, Date.now()))
    },

    'runs.summaries': ({ runs: ids }) => ids.flatMap((id) => runs.get(id)?.summary ?? []),

    'runs.overviews': ({ runs: ids, skipsSound }) =>
      ids
        .filter((id) => !(skipsSound && isSound(id)) && runs.get(id))
        .map((id) =>
          withView(catalog, id, (view) => ({
            ...view.overview(Date.now()),
            isOfStore: view.stored.streams.some((one) => traitsOf(one).isTracker),
            isEmpty: view.stored.streams.every(
              (stream) => stream.length === 0 || traitsOf(stream).isShared,
            ),
          })),
        ),

    'runs.code': ({ run }) => withView(catalog, run, (view) => view.code()),

    'media.list': ({ run, key, kind }) =>
      database.read(() => itemsOf(catalog, runs.resolve(run), key, kind)),
    'media.keys': ({ runs: references }) =>
      database.read(() => references.map((run) => mediaOf(catalog, runs.resolve(run)))),
    'media.read': ({ hashes }) =>
      hashes.flatMap((hash) => {
        const found = catalog.media.contents(hash)
        return found ? { hash, type: found.type, base64: found.bytes.toString('base64') } : []
      }),

    'runs.efficiency': ({ run }) =>
      withView(catalog, run, (view) => efficiencyOf(view, view.overview(Date.now()), Date.now())),

    async 'runs.compare'(request) {
      const { comparisonOf } = await import('../runs/comparison')
      return database.read(() => comparisonOf(catalog, request))
    },

    async 'runs.compareTable'({ format, ...request }) {
      const { comparisonOf } = await import('../runs/comparison')
      const { tableOfComparison } = await import('../../insight/export/comparison-table')
      return database.read(() => tableOfComparison(comparisonOf(catalog, request), format))
    },

    'logs.searchRuns': (search) => database.read(() => searchLogs(catalog, search)),
    'logs.rowOfStep': ({ run, step }) =>
      withView(catalog, run, (view) => {
        const place = view.placeOfStep(step)
        return (
          place && { log: place.log, step: place.step, row: logs.rowAt(place.log, place.offset) }
        )
      }),
    'logs.stepOfRow': ({ run, log, row }) =>
      withView(catalog, run, (view) =>
        view.stepOfPlace({ log, offset: logs.offsetAfterRow(log, row) - 1 }),
      ),
    async 'logs.explain'(reference) {
      const { explainLog } = await import('../runs/log-explanation')
      return database.read(() => explainLog(catalog, reference))
    },
    async 'logs.explainNumber'(reference) {
      const { explainNumber } = await import('../runs/log-explanation')
      return database.read(() => explainNumber(catalog, reference))
    },
    'logs.page': ({ log, from, count }) => database.read(() => logs.page(log, from, count)),
    'logs.bytes': ({ log, from, to }) => ({ base64: logs.bytes(log, from, to).toString('base64') }),
    'logs.rowAt': ({ log, offset }) => logs.rowAt(log, offset),
    'logs.search': ({ log, text, from }) => database.read(() => logs.search(log, text, from)),
  }
}
