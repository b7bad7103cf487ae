// Copies the files of media into the catalog. It works apart from the followers, so that no curve
// waits for a picture. Two processes that fetch the same run store the same.
import { setImmediate as nextTurn } from 'node:timers/promises'
import pLimit from 'p-limit'
import { isLive } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import type { MediumRow } from '../../catalog/media'
import { parseJson } from '../../formats/structured/json'
import { tableOf } from '../../formats/trackers/media-bodies'
import { HostUnreachable, unlessUnreachable, type Host } from '../../hosts/host'
import { MAX_MEDIUM_BYTES, typeOfMedium } from '../../model/media'
import { thinToBudget } from './keeping'

const STATS_AT_ONCE = 32
const BATCH = { files: 200, bytes: 8 * 1024 ** 2, readsAtOnce: 4 }
/** A live job's file may come a little after its record, and is written in pieces. */
const ARRIVAL_MS = 120_000
const SETTLING_MS = 1500

type Wanted = MediumRow & { file: string }

/** In slices, so that a link which is shared with live runs stays free for them. */
async function readWhole(host: Host, path: string, size: number): Promise<Buffer> {
  const slices: Buffer[] = []
  const length = host.sliceBytes ?? size
  for (let at = 0; at < size; at += length)
    slices.push(await host.read(path, at, Math.min(length, size - at)))
  return Buffer.concat(slices)
}

function* batchesOf(media: Wanted[]): Generator<Wanted[]> {
  let [from, bytes] = [0, 0]
  for (const [at, medium] of media.entries()) {
    bytes += medium.bytes!
    if (at < media.length - 1 && at + 1 - from < BATCH.files && bytes < BATCH.bytes) continue
    yield media.slice(from, at + 1)
    ;[from, bytes] = [at + 1, 0]
  }
}

export class MediaFetcher {
  constructor(
    private readonly catalog: Catalog,
    private readonly host: Host,
    private readonly runId: string,
    private readonly signal: AbortSignal,
  ) {}

  /** What a lost link leaves stays wanted. */
  async fetch(): Promise<void> {
    try {
      for (const batch of batchesOf(await this.measured())) await this.copy(batch)
    } catch (error) {
      if (!(error instanceof HostUnreachable) && !this.signal.aborted) throw error
    }
  }

  /** Those that are there, and fit the budget. Sizes come first, so that nothing is fetched in vain. */
  private async measured(): Promise<Wanted[]> {
    const { catalog, host, runId } = this
    const { resolve, dirname } = host.paths
    const folders = new Map(catalog.streams.ofRun(runId).map(({ id, path }) => [id, dirname(path)]))
    const wanted = catalog.media
      .wantedFiles(runId)
      .map((row) => ({ ...row, file: resolve(folders.get(row.streamId) ?? '', row.path ?? '') }))
    const limit = pLimit(STATS_AT_ONCE)
    const infos = await Promise.all(
      wanted.map(({ file }) => limit(() => host.stat(file).catch(unlessUnreachable(null)))),
    )
    const isRunning = isLive(catalog.runs.get(runId)?.summary.state ?? 'unknown')
    const isRecent = (time: number, ms: number) => isRunning && Math.abs(Date.now() - time) < ms
    const missing: Wanted[] = []
    const tooLarge: Wanted[] = []
    const ready: Wanted[] = []
    wanted.forEach((row, at) => {
      const info = infos[at]
      if (info ? isRecent(info.modifiedAt, SETTLING_MS) : isRecent(row.time, ARRIVAL_MS)) return
      // A later job may have written over a file that was left out.
      const isAnother = row.modifiedAt !== null && row.modifiedAt !== info?.modifiedAt
      if (!info || info.isFolder || isAnother) missing.push(row)
      else if (info.size > MAX_MEDIUM_BYTES) tooLarge.push({ ...row, bytes: info.size })
      else ready.push({ ...row, bytes: info.size, modifiedAt: info.modifiedAt })
    })
    if (missing.length + tooLarge.length + ready.length === 0) return []
    const thinned = this.commit(() => {
      for (const { id } of [...missing, ...tooLarge]) catalog.media.setState(id, 'missing')
      // Its size is what tells a medium that is too large from one that is gone.
      for (const { id, bytes, modifiedAt } of [...ready, ...tooLarge])
        catalog.media.setSize(id, bytes!, modifiedAt)
      return thinToBudget(catalog, runId)
    })
    return thinned ? ready.filter(({ id }) => !thinned.has(id)) : []
  }

  private async copy(batch: Wanted[]): Promise<void> {
    const { media } = this.catalog
    const limit = pLimit(BATCH.readsAtOnce)
    const read = async ({ file, bytes: size, kind }: Wanted) => {
      const bytes = await readWhole(this.host, file, size!).catch(unlessUnreachable(null))
      return bytes && kind === 'table' ? tableOf(parseJson(bytes.toString())) : bytes
    }
    const contents = await Promise.all(batch.map((row) => limit(read, row)))
    this.commit(() =>
      batch.forEach(({ id, kind }, at) => {
        const bytes = contents[at]
        const type = bytes && typeOfMedium(kind, bytes)
        if (type) media.keep(id, type, bytes)
        else media.setState(id, 'missing')
      }),
    )
    await nextTurn()
  }

  /** Undefined if the run is gone. */
  private commit<Result>(work: () => Result): Result | undefined {
    const { database, runs } = this.catalog
    this.signal.throwIfAborted()
    return database.write(() => {
      if (!runs.get(this.runId)) return undefined
      runs.touch(runs.shownAs(this.runId))
      return work()
    })
  }
}
