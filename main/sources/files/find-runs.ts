import type { Host } from '../../hosts/host'
import type { FoundRun } from '../source'
import { expandGlob } from './glob'
import { Layouts, type SniffCache } from './layout'

const MAX_DEPTH = 12

export interface SearchOptions {
  cache?: SniffCache
  onProgress?(folders: number, runs: number): void
  signal?: AbortSignal
}

/** Finds the runs under a folder, nearest first. */
export async function findRuns(
  host: Host,
  root: string,
  options: SearchOptions = {},
): Promise<FoundRun[]> {
  const layouts = new Layouts(host, options.cache)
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
      ? await findRuns(host, path, options)
      : await layouts.ofFile(path)
    runs.push(...[found ?? []].flat())
  }
  return runs
}
