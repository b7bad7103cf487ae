// A folder that is added may hold files that runs of the catalog read already, in another grouping.
import type { Catalog } from '../../catalog/catalog'
import type { Host } from '../../hosts/host'
import { traitsOf } from '../../model/format-traits'
import type { StreamSpec } from '../../model/stream'
import { sourceType } from '../../sources/registry'
import type { FoundRun } from '../../sources/source'
import { isPlainRun } from '../runs/file-runs'
import { takeFromPlainRuns } from '../runs/merging'
import type { Registrar } from './registrar'

/** A run's times and a file's are of two clocks. */
const SLACK_MS = { start: 1000, end: 10_000 }

const hasCurves = (stream: StreamSpec) => !traitsOf(stream).holdsNoCurves

/** A sweep's log that is in the catalog as one run stays that run. */
function withSweepKept({ runs }: Catalog, found: FoundRun): FoundRun {
  const { locator, streams } = found
  const isKept = ({ path, section }: StreamSpec) =>
    section !== undefined && !!runs.idAt(locator.host, path)
  if (!streams.some(isKept)) return found
  return locator.key
    ? { ...found, locator: { ...locator, key: undefined }, streams: [] }
    : { ...found, streams: streams.filter((stream) => !isKept(stream)) }
}

/**
 * A launched job keeps its files. Those that the folder puts with them go to the job too, if they
 * were written while it ran; older ones, and other processes' event files, are a run of their own.
 */
async function apartFromJobs(catalog: Catalog, registrar: Registrar, host: Host, found: FoundRun) {
  const { runs, streams, leases, database } = catalog
  const jobsOf = (stream: StreamSpec) =>
    registrar.readersOf(found.locator, stream).filter((id) => !isPlainRun(runs, id))
  const ofJobs = found.streams.filter(
    (stream) => !traitsOf(stream).isShared && jobsOf(stream).length > 0,
  )
  if (ofJobs.length === 0) return [found]
  const jobs = [...new Set(ofJobs.flatMap(jobsOf))].map((id) => runs.get(id)!)

  const rest: StreamSpec[] = []
  for (const stream of found.streams.filter((one) => !ofJobs.includes(one))) {
    if (stream.isCopyOfConsole) continue
    const isCandidate = hasCurves(stream) && !traitsOf(stream).spansFiles && !stream.section
    const modifiedAt = (isCandidate && (await host.stat(stream.path))?.modifiedAt) || NaN
    const [job, rival] = jobs.filter(({ summary, observation, choices }) => {
      const isInTime =
        modifiedAt >= observation.startedAt! - SLACK_MS.start &&
        modifiedAt <= (summary.endedAt ?? Infinity) + SLACK_MS.end
      return isInTime && !choices.unwatched?.includes(stream.path)
    })
    const readers = registrar.readersOf(found.locator, stream)
    if (!job || rival || readers.some((id) => !runs.get(id)!.mayRegroup)) rest.push(stream)
    else
      database.write(() => {
        const { id } = job.summary
        const spec: StreamSpec = { ...stream, evidence: 'beside', isKept: true }
        takeFromPlainRuns(catalog, id, [spec])
        streams.add(id, spec)
        leases.revoke(id)
        runs.setNeedsFollower(id, true)
      })
  }
  const ofJobsAlone = {
    ...found,
    locator: { ...found.locator, path: ofJobs[0]!.path },
    streams: ofJobs,
  }
  return rest.some(hasCurves) ? [ofJobsAlone, { ...found, streams: rest }] : [ofJobsAlone]
}

export async function withOverlapsSettled(
  catalog: Catalog,
  registrar: Registrar,
  host: Host,
  all: FoundRun[],
): Promise<FoundRun[]> {
  const settled: FoundRun[] = []
  for (const found of all) {
    if (!sourceType(found.locator.kind).mayResume) settled.push(found)
    else
      settled.push(
        ...(await apartFromJobs(catalog, registrar, host, withSweepKept(catalog, found))),
      )
  }
  return settled
}
