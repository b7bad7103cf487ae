// Looks for a run's checkpoints on their disk. Only names, sizes and times are read, never the weights.
import { unlessUnreachable, type FileInfo, type Host } from '../../hosts/host'
import {
  holdsCheckpoints,
  isCheckpointFolder,
  isWeightsFile,
  lastNameOf,
} from '../../model/checkpoint-names'
import type { CheckpointFile } from '../../model/documents'
import { Listing, listingOf } from './listing'

const MAX_CHECKPOINTS = 500
const MAX_FILES_OF_ONE = 2000
/** A relative path is tried from so many folders, starting with that of the file that names it. */
const MAX_LEVELS = 4
/** A checkpoint's files may still be growing this long after its folder last changed. */
const SETTLING_MS = 600_000

export interface CheckpointSearch {
  /** The paths that the run's files name, each with the file. */
  printed: { path: string; namedIn: string }[]
  /** What a relative path is under, if that is known. */
  cwd: string | null
  /** Folders whose checkpoints are the run's. */
  folders: string[]
  /** What was written outside this time is another job's. */
  from: number
  to: number
}

type Contents = Pick<FileInfo, 'size' | 'modifiedAt'>

class CheckpointFinder {
  constructor(
    private readonly host: Host,
    private readonly search: CheckpointSearch,
  ) {}

  stat(path: string): Promise<FileInfo | null> {
    return this.host.stat(path).catch(unlessUnreachable(null))
  }

  async namedLikeCheckpoints(folder: string, depth = 0): Promise<string[]> {
    const { join } = this.host.paths
    const listing = await listingOf(this.host, folder).catch(unlessUnreachable(new Listing([])))
    const { weights, subfolders } = listing
    const inner = await Promise.all(
      subfolders
        .filter((name) => depth === 0 && holdsCheckpoints(name))
        .map((name) => this.namedLikeCheckpoints(join(folder, name), 1)),
    )
    const own = [...weights, ...subfolders.filter(isCheckpointFolder)]
    return [...own.map((name) => join(folder, name)), ...inner.flat()]
  }

  /** A folder that was moved or copied still names its checkpoints by their old paths. */
  async whereIs(printed: string, namedIn: string, listed: string[]): Promise<string> {
    const { resolve, dirname, basename } = this.host.paths
    const { cwd, folders } = this.search
    // Ray names a checkpoint within its trial's folder.
    const isBeside = listed.includes(resolve(dirname(namedIn), printed))
    if (cwd !== null && !isBeside) return resolve(cwd, printed)
    const bases = [dirname(namedIn)]
    while (bases.length < MAX_LEVELS) bases.push(dirname(bases.at(-1)!))
    const tried = [...new Set(bases.map((base) => resolve(base, printed)))]
    const [name, parentName] = [lastNameOf(printed), basename(dirname(tried[0]!))]
    const moved = [...listed.map(dirname), ...folders, bases[0]!].find(
      (one) => basename(one) === parentName,
    )
    const inOwnFolder = listed.find((path) => basename(path) === name)
    if (moved) return resolve(moved, name)
    const parents = await Promise.all(tried.map((path) => this.stat(dirname(path))))
    return tried.find((_, at) => parents[at]) ?? inOwnFolder ?? tried[0]!
  }

  /** Null for a folder without weights of its own, such as one that only collects checkpoints. */
  async contentsOf(path: string, depth = 0): Promise<Contents | null> {
    const { join, basename } = this.host.paths
    const entries = await this.host.list(path).catch(unlessUnreachable([]))
    const isOne =
      depth > 0 ||
      isCheckpointFolder(basename(path)) ||
      entries.some(({ name }) => isWeightsFile(name))
    if (!isOne || entries.length > MAX_FILES_OF_ONE) return null
    const inner = await Promise.all(
      entries.map(async ({ name, isFolder, isLink }) => {
        if (!isFolder) return this.stat(join(path, name))
        return depth < 2 && !isLink ? this.contentsOf(join(path, name), depth + 1) : null
      }),
    )
    return {
      size: inner.reduce((sum, one) => sum + (one?.size ?? 0), 0),
      modifiedAt: Math.max(0, ...inner.map((one) => one?.modifiedAt ?? 0)),
    }
  }

  async look(
    path: string,
    printed: string[],
    before: CheckpointFile | undefined,
  ): Promise<CheckpointFile | null> {
    const { from, to } = this.search
    const info = await this.stat(path)
    const gone = { bytes: null, modifiedAt: null, ...before, path, printed, exists: false }
    const isKnown = printed.length > 0 || before !== undefined
    if (!info) return isKnown ? gone : null
    // A later job may write over the files of a folder, which leaves the folder's own time as it was.
    if (
      to === Infinity &&
      before?.exists &&
      before.isSettled &&
      info.modifiedAt <= before.modifiedAt!
    )
      return { ...before, printed }
    const contents = info.isFolder ? await this.contentsOf(path) : info
    if (!contents) return null
    const modifiedAt = Math.max(info.modifiedAt, contents.modifiedAt)
    if (modifiedAt > to) return isKnown ? gone : null
    if (modifiedAt < from && !isKnown) return null
    return {
      path,
      printed,
      bytes: contents.size,
      modifiedAt,
      exists: true,
      isSettled: Date.now() - modifiedAt > SETTLING_MS,
    }
  }
}

/** One that was seen before and is gone stays, with its size. */
export async function findCheckpoints(
  host: Host,
  search: CheckpointSearch,
  previous: CheckpointFile[],
): Promise<CheckpointFile[]> {
  const finder = new CheckpointFinder(host, search)
  const listed = (
    await Promise.all(search.folders.map((one) => finder.namedLikeCheckpoints(one)))
  ).flat()
  const spellings = new Map(
    [...previous.map(({ path }) => path), ...listed].map((path) => [path, new Set<string>()]),
  )
  const places = await Promise.all(
    search.printed.map(
      ({ path, namedIn }) =>
        previous.find(
          (one) => (one.exists || search.folders.length === 0) && one.printed.includes(path),
        )?.path ?? finder.whereIs(path, namedIn, listed),
    ),
  )
  for (const [at, place] of places.entries()) {
    // The final model may be saved to the output folder itself, where its files are listed.
    if (search.folders.includes(place)) continue
    spellings.set(place, (spellings.get(place) ?? new Set<string>()).add(search.printed[at]!.path))
  }
  const before = new Map(previous.map((one) => [one.path, one]))
  const found = await Promise.all(
    [...spellings]
      .slice(-MAX_CHECKPOINTS)
      .map(([path, printed]) => finder.look(path, [...printed], before.get(path))),
  )
  return found.filter((one) => one !== null)
}
