// Looks for what was written near a job while it ran. A folder's time changes only with its direct
// entries, so old folders must be opened too, but only small ones and only a little way: a dataset
// is old, large or deep.
import { unlessUnreachable, type FileInfo, type Host } from '../../hosts/host'
import { isOutputFolder } from '../../model/projects'
import { isDatasetFolder } from '../files/file-kinds'
import type { SniffCache } from '../files/folder-reader'
import { Layouts } from '../files/layout'
import type { FoundRun } from '../source'

const MAX_FOLDERS = { new: 2000, old: 100 }
const MAX_DEPTH = 8
const MAX_OLD_DEPTH = 2
/** Of a folder's old subfolders, so many are opened: the last changed. */
const MAX_OLD_SUBFOLDERS = 12
/** A folder's own size grows with its entries, by about 30 bytes each. */
const LARGEST_FOLDER_BYTES = { old: 8192, new: 256 * 1024 }
/** A folder with more entries than this, few of which are folders, holds data. */
const MANY_ENTRIES = 300

interface Visit {
  path: string
  depth: number
  /** How many old folders of no telling name lead to it. */
  oldDepth: number
}

export interface SearchScope {
  /** Opened whatever they hold: the job's working folders, and those of the files that it holds open. */
  sure: string[]
  /** Opened as any other folder would be, since an argument may also name the data. */
  named: string[]
  since: number
  isWanted(file: string): Promise<boolean>
}

export class OutputSearch {
  readonly layouts: Layouts
  private readonly infos = new Map<string, Promise<FileInfo | null>>()
  private readonly left = { ...MAX_FOLDERS }

  constructor(
    private readonly host: Host,
    cache: SniffCache,
    private readonly scope: SearchScope,
  ) {
    this.layouts = new Layouts(host, cache, {
      keepsFile: (path) => scope.isWanted(path),
      mayList: (path) => this.mayList(path),
    })
  }

  /** What each folder holds by itself, counting only the wanted files. */
  async runs(): Promise<FoundRun[]> {
    const { sure, named } = this.scope
    const runs: FoundRun[] = []
    const seen = new Set<string>()
    let level: Visit[] = [
      ...sure.map((path) => ({ path, depth: 0, oldDepth: 0 })),
      ...named.map((path) => ({ path, depth: 0, oldDepth: 1 })),
    ]
    while (level.length > 0) {
      const due = level.filter(({ path }) => !seen.has(path) && seen.add(path))
      const next = await Promise.all(
        due.map(async (visit) => {
          const layout = await this.layouts.ofFolder(visit.path)
          runs.push(...layout.runs.filter(({ launched }) => !launched))
          return this.worthOpening(visit, layout.others)
        }),
      )
      level = next.flat()
    }
    return withoutInnerParts(runs)
  }

  private infoOf(path: string): Promise<FileInfo | null> {
    if (!this.infos.has(path))
      this.infos.set(path, this.host.stat(path).catch(unlessUnreachable(null)))
    return this.infos.get(path)!
  }

  /** False for what may be a dataset. */
  async mayList(path: string): Promise<boolean> {
    if (this.scope.sure.includes(path)) return true
    const info = await this.infoOf(path)
    const name = this.host.paths.basename(path)
    if (!info?.isFolder) return false
    const isNew = info.modifiedAt >= this.scope.since
    if (isDatasetFolder(name) && !(isNew && this.scope.named.includes(path))) return false
    return info.size <= LARGEST_FOLDER_BYTES[isNew || isOutputFolder(name) ? 'new' : 'old']
  }

  private async worthOpening(from: Visit, subfolders: string[]): Promise<Visit[]> {
    if (from.depth >= MAX_DEPTH || subfolders.length === 0) return []
    const { count } = await this.layouts.reader.list(from.path)
    if (from.depth > 0 && count > MANY_ENTRIES && subfolders.length < count / 10) return []
    const infos = await Promise.all(subfolders.map((path) => this.infoOf(path)))
    const dated = subfolders
      .map((path, index) => ({ path, modifiedAt: infos[index]?.modifiedAt ?? 0 }))
      .sort((a, b) => b.modifiedAt - a.modifiedAt)

    const visits: Visit[] = []
    let oldCount = 0
    for (const { path, modifiedAt } of dated) {
      const isNew = modifiedAt >= this.scope.since
      const isTelling =
        /^\D/.test(this.host.paths.basename(path)) && isOutputFolder(this.host.paths.basename(path))
      const oldDepth = isNew || isTelling ? 0 : from.oldDepth + 1
      if (oldDepth > MAX_OLD_DEPTH || (oldDepth > 0 && ++oldCount > MAX_OLD_SUBFOLDERS)) continue
      if (this.left[isNew ? 'new' : 'old']-- > 0)
        visits.push({ path, depth: from.depth + 1, oldDepth })
    }
    return visits
  }
}

/** The search also starts inside jobs' folders, where it finds parts of them as runs. */
function withoutInnerParts(runs: FoundRun[]): FoundRun[] {
  const taken = new Set<string>()
  const outerFirst = runs.toSorted((a, b) => a.locator.path.length - b.locator.path.length)
  return outerFirst.filter(({ streams }) => {
    const parts = streams.map(({ path, section = '' }) => `${path}#${section}`)
    const isNew = parts.some((part) => !taken.has(part))
    for (const part of parts) taken.add(part)
    return isNew
  })
}
