import type { Host } from '../../hosts/host'
import type { FoundRun } from '../source'
import { withSweepsSplit } from '../sweep/sweep-jobs'
import { expandGlob } from './glob'
import type { SniffCache } from './folder-reader'
import { groupJobs } from './group-jobs'
import { Layouts } from './layout'

const MAX_DEPTH = 12

export interface SearchOptions {
  cache?: SniffCache
  onProgress?(folders: number, runs: number): void
  signal?: AbortSignal
}

/** What each folder under the root holds by itself, nearest first. */
async function walk(layouts: Layouts, root: string, options: SearchOptions): Promise<FoundRun[]> {
  const { host } = layouts.reader
  const runs: FoundRun[] = []
  // Links such as wandb's latest-run lead to a folder twice, or in a circle.
  const depths = new Map([[root, 0]])
  let visited = 0
  for (const [folder, depth] of depths) {
    options.signal?.throwIfAborted()
    const layout = await layouts.ofFolder(folder)
    runs.push(...layout.runs)
    options.onProgress?.(++visited, runs.length)
    const others =
      depth < MAX_DEPTH
        ? await Promise.all(layout.others.map((other) => host.resolve(other).catch(() => null)))
        : []
    for (const other of others) {
      const leadsOutwards = other !== null && root.startsWith(other + host.paths.sep)
      if (other !== null && !leadsOutwards && !depths.has(other)) depths.set(other, depth + 1)
    }
  }
  options.signal?.throwIfAborted()
  return runs
}

/** Finds the jobs under a folder. */
export async function findRuns(
  host: Host,
  root: string,
  options: SearchOptions = {},
): Promise<FoundRun[]> {
  const layouts = new Layouts(host, options.cache)
  return groupJobs(layouts.reader, await walk(layouts, root, options))
}

/** One run, or several if it is a sweep's log or a tracker's database. None for other binary files. */
export async function findRunsInFile(host: Host, path: string): Promise<FoundRun[]> {
  const layouts = new Layouts(host)
  const run = await layouts.ofFile(path)
  return run ? withSweepsSplit(layouts.reader, [run]) : layouts.reader.runsOfDatabase(path)
}

/** The runs of a folder, or of every file and folder that a pattern matches. */
export async function findRunsMatching(
  host: Host,
  pattern: string,
  options: SearchOptions,
): Promise<FoundRun[]> {
  const layouts = new Layouts(host, options.cache)
  const runs: FoundRun[] = []
  for (const match of (await host.stat(pattern)) ? [pattern] : await expandGlob(host, pattern)) {
    options.signal?.throwIfAborted()
    const path = await host.resolve(match)
    const found = (await host.stat(path))?.isFolder
      ? await walk(layouts, path, options)
      : ((await layouts.ofFile(path)) ?? (await layouts.reader.runsOfDatabase(path)))
    runs.push(...[found].flat())
  }
  return groupJobs(layouts.reader, runs)
}
