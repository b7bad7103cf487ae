// What a folder holds that could belong to a run. Listing 200,000 images takes half a second, so a
// large folder is listed again only when its modification time has changed.
import type { FolderEntry, Host } from '../../hosts/host'
import { RUN_FILES } from '../../hosts/run-folder'
import { isWeightsFile } from '../../model/checkpoint-names'
import { groupBy } from '../../model/group-by'
import { isPictureFile } from '../../model/media'
import { kindOfFile, stemOf, type FileKind } from './file-kinds'

/** A smaller folder costs no more to list than to check. */
const LARGE_FOLDER = 50
/** File times are coarse, so a second change this soon after another may leave the time as it is. */
const TIME_RESOLUTION_MS = 3000
/** Even an unchanged time is not trusted for long: some mounts of cloud storage never update it. */
const CACHED_MS = { recentlyChanged: 1000, unchanged: 60_000 }

/** Past this many, a folder's text files and tables are taken for a dataset. */
export const MAX_LOOSE_FILES = 2000

const byName = (a: FolderEntry, b: FolderEntry) => (a.name < b.name ? -1 : 1)

export class Listing {
  readonly subfolders: string[]
  readonly hasManifest: boolean
  /** The names of the files that may be checkpoints. */
  readonly weights: string[]
  readonly pictures: string[]
  private readonly byKind: Map<FileKind | null, FolderEntry[]>
  private byStem: Map<string, FolderEntry[]> | undefined

  /** `count` is of all the folder's entries, whatever their kind. */
  constructor(
    entries: FolderEntry[],
    readonly count = entries.length,
  ) {
    this.subfolders = entries.flatMap(({ name, isFolder }) => (isFolder ? name : [])).sort()
    this.hasManifest = entries.some(({ name }) => name === RUN_FILES.manifest)
    this.weights = entries.flatMap(({ name, isFolder }) =>
      !isFolder && isWeightsFile(name) ? name : [],
    )
    this.pictures = entries.flatMap(({ name, isFolder }) =>
      !isFolder && isPictureFile(name) ? name : [],
    )
    this.byKind = groupBy(entries, ({ name, isFolder }) => (isFolder ? null : kindOfFile(name)))
    this.byKind.delete(null)
    for (const files of this.byKind.values()) files.sort(byName)
  }

  /** In the order of their names. */
  files(...kinds: FileKind[]): FolderEntry[] {
    return kinds.flatMap((kind) => this.byKind.get(kind) ?? []).sort(byName)
  }

  /** Its subfolders, and the files that pass the test. A dataset's files are not put to it. */
  async only(passes: (name: string) => Promise<boolean>): Promise<Listing> {
    const all = [...this.byKind.values()].filter(({ length }) => length <= MAX_LOOSE_FILES).flat()
    const verdicts = await Promise.all(all.map(({ name }) => passes(name)))
    return new Listing(
      [
        ...this.subfolders.map((name) => ({ name, isFolder: true, isLink: false })),
        ...(this.hasManifest ? [{ name: RUN_FILES.manifest, isFolder: false, isLink: false }] : []),
        ...all.filter((_, index) => verdicts[index]),
      ],
      this.count,
    )
  }

  /** For `job.out`, that would be `job.err`. */
  logsWithStemOf(name: string): FolderEntry[] {
    this.byStem ??= groupBy(this.files('log'), (log) => stemOf(log.name))
    return (this.byStem.get(stemOf(name)) ?? []).filter((log) => log.name !== name)
  }
}

interface CachedListing {
  listing: Listing
  modifiedAt: number
  expiresAt: number
}

const caches = new WeakMap<Host, Map<string, CachedListing>>()

export async function listingOf(host: Host, folder: string): Promise<Listing> {
  const cache = caches.get(host) ?? new Map<string, CachedListing>()
  caches.set(host, cache)
  // Oldest first, so that folders which nobody asks about any more are forgotten.
  for (const [path, { expiresAt }] of cache) {
    if (expiresAt > performance.now()) break
    cache.delete(path)
  }
  const cached = cache.get(folder)
  const isFresh = cached && cached.expiresAt > performance.now()
  if (isFresh && (await host.stat(folder))?.modifiedAt === cached.modifiedAt) return cached.listing

  const startedAt = Date.now()
  const entries = await host.list(folder)
  const listing = new Listing(entries)
  const info = entries.length > LARGE_FOLDER && (await host.stat(folder))
  cache.delete(folder)
  if (info) {
    const isRecent = startedAt - info.modifiedAt < TIME_RESOLUTION_MS
    const expiresAt = performance.now() + CACHED_MS[isRecent ? 'recentlyChanged' : 'unchanged']
    cache.set(folder, { listing, modifiedAt: info.modifiedAt, expiresAt })
  }
  return listing
}
