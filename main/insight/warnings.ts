import { isLive, type SeriesSummary } from '@shared/model'
import { lastNameOf } from '../model/checkpoint-names'
import type { RunRecord } from '../model/run'
import type { Stream } from '../model/stream'
import type { RunMetrics } from './series/metrics'

const ONLY_THE_END =
  "The log has only the last values. If a Rich bar printed them, set TTY_COMPATIBLE=1 and TTY_INTERACTIVE=1 in the job for a curve, or add the logger's folder."

/** What could not be read of a run, and what is not shown by itself. */
export function warningsOf(
  { summary, observation }: RunRecord,
  streams: Stream[],
  metrics: RunMetrics,
  series: SeriesSummary[],
): string[] {
  const ofFiles = streams.flatMap(({ path, digest }) =>
    Object.values(digest.warnings).map((warning) => `${lastNameOf(path)}: ${warning}`),
  )
  const showsOnlyItsEnd =
    !!observation.job &&
    series.length > 0 &&
    series.every(({ count, lastStep }) => count === 1 && (lastStep ?? 0) > 10) &&
    !isLive(summary.state)
  return [
    ...observation.warnings,
    ...ofFiles,
    ...metrics.warnings,
    ...(showsOnlyItsEnd ? [ONLY_THE_END] : []),
  ]
}
