// The jobs of a sweep that Stepwatch launched, as runs.
import { readSmallFile } from '../../hosts/host'
import type { FolderReader } from '../files/folder-reader'
import { streamsOfRunFolder } from '../launched/run-files'
import type { JobEvidence } from '../outputs/job-evidence'
import type { FoundRun } from '../source'
import { announcesSweep, sweepIndexOf } from './sweep-index'
import { foldersOfJobs } from './sweep-jobs'
import { pathOfSweepJob, sweepJob } from './type'

const START_BYTES = 128 * 1024

/** Null if the command is no such sweep. `own` are the job folders that it is known to have written. */
export async function sweepJobsOf(
  reader: FolderReader,
  { sweepLog, endedAt }: JobEvidence,
  own: FoundRun[],
  others: FoundRun[],
): Promise<FoundRun[] | null> {
  const { host } = reader
  const { dirname } = host.paths
  const start = sweepLog && (await readSmallFile(host, sweepLog, 0, START_BYTES))
  if (!start || !announcesSweep(Buffer.from(start))) return null
  const index = sweepIndexOf(host, sweepLog)
  await index.update()
  if (index.jobs.length === 0) return null

  const parents = own.flatMap(({ locator, hints }) =>
    hints?.overrides === undefined ? [] : dirname(locator.path),
  )
  const candidates = [...own, ...others].filter(
    ({ locator }) => parents.length === 0 || parents.includes(dirname(locator.path)),
  )
  const folders = await foldersOfJobs(reader, index.jobs, candidates, endedAt ?? Date.now())
  const runFolder = dirname(sweepLog)
  return index.jobs.map(({ section }, at) => ({
    locator: { kind: sweepJob.kind, host: host.name, path: pathOfSweepJob(runFolder, section) },
    name: '',
    streams: [
      ...streamsOfRunFolder(host, runFolder).map((stream) => ({ ...stream, section })),
      ...(folders[at]?.streams ?? []).map((one) => ({
        ...one,
        evidence: one.evidence ?? 'beside',
      })),
    ],
  }))
}
