// The files of a run, with what came from each.
import type { RunFile } from '@shared/run-files'
import { groupBy } from '../model/group-by'
import { COUNT } from '../model/outline'
import { metricIdentity } from '../model/roles'
import { SYSTEM_LANE } from '../model/stream'
import type { RunView } from './run-view'
import { isTrackersSample } from './series/tracker-series'
import { withEarlier } from './stored-run'

export function filesOf(view: RunView): RunFile[] {
  const shownKeys = new Map(view.metrics.toReversed().map((one) => [metricIdentity(one), one.key]))
  return withEarlier(view.stored).flatMap(({ record, source, streams, series }) => {
    const seriesOf = groupBy(series, ({ streamId }) => streamId)
    const written = streams.filter(({ lane }) => lane !== SYSTEM_LANE)
    return written.map((stream): RunFile => {
      const { id, path, format, length, digest, evidence } = stream
      const own = (seriesOf.get(id) ?? []).filter((one) => !isTrackersSample(stream, one))
      // A run cannot lose its only file, or the one by which it is known.
      const isSource = path === record.locator.path || (!source.mayResume && !evidence)
      return {
        path,
        format,
        bytes: length,
        metrics: [...new Set(own.map((one) => shownKeys.get(metricIdentity(one)) ?? one.key))],
        points: own.reduce((sum, { outline }) => sum + outline[COUNT]!, 0),
        settings: Object.keys(digest.settings).length,
        results: Object.keys(digest.results).length,
        evidence: evidence ?? null,
        canRemove: source.files === 'host' && !isSource && written.length > 1,
      }
    })
  })
}
