// Notes the pictures that lie in a run's folders, for a `MediaFetcher` to copy.
import type { Catalog } from '../../catalog/catalog'
import { unlessUnreachable, type Host } from '../../hosts/host'
import { traitsOf } from '../../model/format-traits'
import { SYSTEM_LANE, type Stream } from '../../model/stream'
import {
  picturesOfFolder,
  picturesOfStore,
  type FoundPictures,
  type PictureFile,
} from '../../sources/files/picture-files'
import type { JobPlaces } from '../ingest/checkpoint-watcher'

export class PictureWatcher {
  /** The paths that are in the catalog. */
  private known: Set<string> | null = null

  constructor(
    private readonly catalog: Catalog,
    private readonly host: Host,
    private readonly runId: string,
  ) {}

  /** Returns how to save the new ones inside a transaction; null if there are none. */
  async look(streams: Stream[], { folders, from, to }: JobPlaces): Promise<(() => void) | null> {
    const { catalog, host, runId } = this
    const { dirname, resolve } = host.paths
    const holder = streams.find((one) => one.lane !== SYSTEM_LANE && !traitsOf(one).holdsNoCurves)
    if (!holder) return null
    const ofStores = streams.filter((one) => traitsOf(one).isTracker)
    const plainFolders = folders.filter(
      (folder) => !ofStores.some(({ path }) => dirname(path) === folder),
    )
    const [stored, saved] = await Promise.all([
      Promise.all(
        ofStores.map(({ path, digest: { pictureFolders = [], tableFiles } }) =>
          picturesOfStore(
            host,
            pictureFolders.map((one) => resolve(dirname(path), one)),
            tableFiles,
          ),
        ),
      ),
      Promise.all(plainFolders.map((folder) => picturesOfFolder(host, folder))),
    ])
    const searches = [...stored, ...saved]
    if (searches.every(({ pictures }) => pictures.length === 0)) return null

    const known = (this.known ??= new Set(catalog.media.pathsOf(runId)))
    const isNew = ({ path }: PictureFile) => !known.has(path)
    const isInTime = async ({ path }: PictureFile) => {
      if (from === -Infinity && to === Infinity) return true
      const modifiedAt = (await host.stat(path).catch(unlessUnreachable(null)))?.modifiedAt ?? NaN
      return modifiedAt >= from && modifiedAt <= to
    }
    const newIn = (found: FoundPictures[]) =>
      found.flatMap(({ pictures }) => pictures).filter(isNew)
    const candidates = newIn(saved)
    const verdicts = await Promise.all(candidates.map(isInTime))
    const fresh = [...newIn(stored), ...candidates.filter((_, at) => verdicts[at])]
    const notes = this.newNotes(searches, fresh)
    if (fresh.length === 0 && !notes) return null
    return () => {
      // Folders may lie inside each other.
      for (const { path, ...place } of fresh.filter((one) => isNew(one) && known.add(one.path))) {
        const medium = {
          ...place,
          kind: place.kind ?? 'image',
          attempt: holder.digest.restarts.length,
          time: null,
          item: 0,
          source: path,
        } as const
        catalog.media.add(holder.id, medium, { isFound: true })
      }
      if (notes) catalog.documents.save(runId, 'pictureNotes', notes)
      catalog.runs.touch(runId)
    }
  }

  /** Null if there is nothing new to say. A folder that gave the run no picture is a dataset, or another job's. */
  private newNotes(searches: FoundPictures[], fresh: PictureFile[]): string[] | null {
    const gaps = searches.flatMap((search) => search.gaps)
    if (gaps.length === 0) return null
    const paths = [...(this.known ?? []), ...fresh.map(({ path }) => path)]
    const notes = gaps
      .filter(({ folder }) => paths.some((path) => path.startsWith(folder + this.host.paths.sep)))
      .map(({ note }) => note)
    const before = this.catalog.documents.get(this.runId, 'pictureNotes') ?? []
    const all = [...new Set([...before, ...notes])]
    return all.length > before.length ? all : null
  }
}
