import type { Comparison } from '@shared/comparison'
import type { Payload } from '@shared/contract'
import type { Catalog } from '../../catalog/catalog'
import { compareRuns } from '../../insight/compare/compare'
import type { RunView } from '../../insight/run-view'
import { viewOf } from './stored-run'

/** It must run inside a transaction. `viewOfRun` gives views that the caller has made already. */
export function comparisonOf(
  catalog: Catalog,
  request: Payload<'runs.compare'>,
  viewOfRun?: (id: string) => RunView,
): Comparison {
  const { runs, preferences } = catalog
  const records = new Map(request.runs.map(runs.resolve, runs).map((run) => [run.summary.id, run]))
  return compareRuns(
    [...records].map(([id, record]) => viewOfRun?.(id) ?? viewOf(catalog, record)),
    {
      ...request,
      groups: request.groups?.map(({ name, runs: own }) => ({
        name,
        runs: own.map((reference) => runs.resolve(reference).summary.id),
      })),
      directions: { ...preferences.directions(), ...request.directions },
    },
    Date.now(),
  )
}
