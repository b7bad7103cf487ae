// Jobs share folders, and write over each other's files. This settles whose a file is, and when.
import type { FileEvidence } from '@shared/run-files'
import type { Catalog } from '../../catalog/catalog'
import { traitsOf } from '../../model/format-traits'
import type { RunRecord } from '../../model/run'
import type { Stream, StreamSpec } from '../../model/stream'

const PROOFS: (FileEvidence | undefined)[] = ['open', 'pid']
const HINTS: (FileEvidence | undefined)[] = ['named', 'values', 'beside']
/** A run's times and a file's are of two clocks, and over SSH a file's has whole seconds. */
const SLACK_MS = 1000

const spanOf = ({ observation, summary }: RunRecord) => ({
  from: observation.startedAt ?? summary.startedAt ?? Infinity,
  to: summary.endedAt ?? Infinity,
})

/** The other runs that read the file, each with its stream. */
function otherReaders(
  { runs, streams }: Catalog,
  { summary, locator }: RunRecord,
  { path, section }: StreamSpec,
) {
  return runs
    .idsAt(locator.host, path, section)
    .filter((id) => id !== summary.id)
    .flatMap((id) => {
      const stream = streams.ofRun(id).find((one) => one.path === path)
      return stream?.evidence ? { record: runs.get(id)!, stream } : []
    })
}

function rivalsOf(catalog: Catalog, record: RunRecord, spec: StreamSpec) {
  if (traitsOf(spec).holdsNoCurves) return []
  const own = spanOf(record)
  return otherReaders(catalog, record, spec).filter((other) => {
    const { from, to } = spanOf(other.record)
    return from < own.to && own.from < to
  })
}

/** A file that only lies near a job's own is another's, if that job held it open at the time. */
export const isProvenOthers = (catalog: Catalog, record: RunRecord, spec: StreamSpec): boolean =>
  HINTS.includes(spec.evidence) &&
  rivalsOf(catalog, record, spec).some(({ stream }) => PROOFS.includes(stream.evidence))

export const isBetterProven = (spec: StreamSpec, stream: Stream): boolean =>
  PROOFS.includes(spec.evidence) && HINTS.includes(stream.evidence)

/** The same, for a job that was searched first. It must run inside a transaction. */
export function takeFromRivals(catalog: Catalog, record: RunRecord, spec: StreamSpec): void {
  if (!PROOFS.includes(spec.evidence)) return
  for (const { record: rival, stream } of rivalsOf(catalog, record, spec)) {
    if (!HINTS.includes(stream.evidence)) continue
    catalog.leases.revoke(rival.summary.id)
    catalog.streams.remove(stream.id)
    catalog.runs.setNeedsFollower(rival.summary.id, true)
  }
}

/** Whether a job that Stepwatch or a scheduler started has written over a plain run's file. */
export function isWriteOfJob(
  catalog: Catalog,
  record: RunRecord,
  stream: Stream,
  modifiedAt: number,
): boolean {
  return otherReaders(catalog, record, stream).some((other) => {
    const { from, to } = spanOf(other.record)
    return modifiedAt >= from && modifiedAt <= to + SLACK_MS
  })
}
