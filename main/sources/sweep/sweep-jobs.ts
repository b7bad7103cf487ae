// Makes a run of each job in a sweep's console log, or gives the job's folder its part of that log.
import { groupBy } from '../../model/group-by'
import type { FolderReader } from '../files/folder-reader'
import type { FoundRun } from '../source'
import { sweepIndexOf, type SweepJob } from './sweep-index'

/**
 * For each job, the folder that Hydra made for it. A sweep may have been run twice, so among the
 * sweeps that have all the log's jobs, the one that was written nearest to `endedAt` is taken.
 */
export async function foldersOfJobs(
  { host }: FolderReader,
  jobs: SweepJob[],
  runs: FoundRun[],
  endedAt: number,
): Promise<(FoundRun | undefined)[]> {
  const folders = runs.filter(({ hints }) => hints?.overrides !== undefined)
  const sweeps = [...groupBy(folders, ({ locator }) => host.paths.dirname(locator.path))]
  const fits = await Promise.all(
    sweeps.map(async ([parent, own]) => {
      const byOverrides = groupBy(own, ({ hints }) => hints!.overrides)
      const matches = jobs.map(({ overrides }) => byOverrides.get(overrides)?.shift())
      const isSweep = await host.stat(host.paths.join(parent, 'multirun.yaml'))
      const last = matches.findLast(Boolean)
      const info = last && (await host.stat(last.locator.path))
      // The last job's folder may not be there yet.
      const isWhole = isSweep && info && matches.slice(0, -1).every(Boolean)
      return isWhole ? { matches, apartMs: Math.abs(info.modifiedAt - endedAt) } : []
    }),
  )
  return fits.flat().sort((a, b) => a.apartMs - b.apartMs)[0]?.matches ?? []
}

export async function withSweepsSplit(reader: FolderReader, all: FoundRun[]): Promise<FoundRun[]> {
  let runs = all
  for (const sweep of all.filter(({ locator }) => locator.kind === 'file')) {
    const [log] = sweep.streams
    if (!log || !(await reader.isSweep(log))) continue
    const index = sweepIndexOf(reader.host, log.path)
    await index.update()
    if (index.jobs.length === 0) continue
    const folders = await foldersOfJobs(reader, index.jobs, runs, index.info!.modifiedAt)
    const jobs = index.jobs.map(({ section }, at): FoundRun => {
      const part = { ...log, lane: 'log of the console', section }
      const folder = folders[at]
      return folder
        ? { ...folder, streams: [...folder.streams, part], hints: undefined }
        : { ...sweep, locator: { ...sweep.locator, key: section }, streams: [part] }
    })
    runs = runs.flatMap((run) => (run === sweep ? jobs : folders.includes(run) ? [] : run))
  }
  return runs
}
