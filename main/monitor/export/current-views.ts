import type { Catalog } from '../../catalog/catalog'
import { changedMeanwhile } from '../../catalog/series-snapshot'
import type { RunView } from '../../insight/run-view'
import { viewOf } from '../runs/stored-run'

/**
 * For work that spans several transactions. A view holds only for the commit that it was made from,
 * so that of a run which has changed is made anew. Call the result inside a transaction.
 */
export function currentViews(catalog: Catalog): (id: string) => RunView {
  const views = new Map<string, RunView>()
  return (id) => {
    const record = catalog.runs.get(id)
    if (!record) throw changedMeanwhile()
    if (views.get(id)?.stored.record.summary.revision !== record.summary.revision)
      views.set(id, viewOf(catalog, record))
    return views.get(id)!
  }
}
