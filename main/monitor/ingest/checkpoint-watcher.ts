// Keeps the list of a run's checkpoint files up to date.
import type { Catalog } from '../../catalog/catalog'
import type { Host } from '../../hosts/host'
import type { CheckpointFile } from '../../model/documents'
import { traitsOf } from '../../model/format-traits'
import type { RunRecord } from '../../model/run'
import { SYSTEM_LANE, type Stream } from '../../model/stream'
import { findCheckpoints, type CheckpointSearch } from '../../sources/files/checkpoint-files'
import { sourceType } from '../../sources/registry'

const PAUSE_MS = { afterNews: 2000, otherwise: 15_000 }
const PAUSE_OF_COST = 20
/** A file that changed this long after a job's end was written over by a later one. */
const LAST_WRITE_MS = 60_000

/** What a job's search for its files has shown. */
export type JobPlaces = Pick<CheckpointSearch, 'cwd' | 'folders' | 'from' | 'to'>

const printedIn = (streams: Stream[]) =>
  streams.flatMap(({ path: namedIn, digest }) =>
    (digest.checkpoints ?? []).map(({ path }) => ({ path, namedIn })),
  )

export function placesOf(
  host: Host,
  { locator, observation, summary }: RunRecord,
  streams: Stream[],
): JobPlaces {
  const { location, isWrapped } = sourceType(locator.kind)
  const isInOwnFolder = (stream: Stream) =>
    location !== 'file' &&
    stream.lane !== SYSTEM_LANE &&
    stream.section === undefined &&
    !traitsOf(stream).isShared &&
    !traitsOf(stream).isSnapshot &&
    (location === 'job' ? isWrapped && !!stream.evidence : !isWrapped && !traitsOf(stream).isLog)
  const folders = streams.filter(isInOwnFolder).map(({ path }) => host.paths.dirname(path))
  const isJob = observation.process !== null || !!observation.job
  return {
    cwd: observation.launch?.cwd || null,
    folders: [
      ...new Set(location === 'folder' && !isWrapped ? [locator.path, ...folders] : folders),
    ],
    from: -Infinity,
    to: isJob ? (summary.endedAt ?? Infinity) + LAST_WRITE_MS : Infinity,
  }
}

export class CheckpointWatcher {
  files: CheckpointFile[] = []
  private last = { at: -Infinity, tookMs: 0, news: '' }

  constructor(
    private readonly catalog: Catalog,
    private readonly host: Host,
    private readonly runId: string,
  ) {}

  isDue(streams: Stream[]): boolean {
    const { at, tookMs, news } = this.last
    const pauseMs = PAUSE_MS[news === this.newsOf(streams) ? 'otherwise' : 'afterNews']
    return performance.now() - at >= Math.max(pauseMs, tookMs * PAUSE_OF_COST)
  }

  /** Looks at the disk, and returns how to save what it saw inside a transaction; null if nothing changed. */
  async look(streams: Stream[], places?: JobPlaces): Promise<(() => void) | null> {
    const { catalog, host, runId } = this
    const record = catalog.runs.get(runId)
    if (!record || sourceType(record.locator.kind).files !== 'host') return null
    const begunAt = performance.now()
    const previous = catalog.documents.get(runId, 'checkpoints')
    const printed = printedIn(streams)
    const search = { ...(places ?? placesOf(host, record, streams)), printed }
    // The last look was after the command's exit, so whatever has changed since is another job's.
    if (previous?.length && record.observation.process?.kind === 'exited')
      search.to = Math.max(...previous.map(({ modifiedAt }) => modifiedAt ?? 0))
    const files = (this.files = await findCheckpoints(
      host,
      search,
      previous ?? this.ofEarlierAttempts(record),
    ))
    const at = performance.now()
    this.last = { at, tookMs: at - begunAt, news: this.newsOf(streams) }
    const isSame = previous
      ? JSON.stringify(files) === JSON.stringify(previous)
      : files.length + printed.length === 0
    if (isSame) return null
    return () => {
      if (catalog.runs.get(runId) && catalog.documents.save(runId, 'checkpoints', files))
        catalog.runs.touch(runId)
    }
  }

  /** A resume deletes and writes over the checkpoints that it took up from. */
  private ofEarlierAttempts({ choices: { joined = [] } }: RunRecord): CheckpointFile[] {
    return joined.slice(-1).flatMap((id) => this.catalog.documents.get(id, 'checkpoints') ?? [])
  }

  private newsOf(streams: Stream[]): string {
    return JSON.stringify(streams.map(({ digest }) => digest.checkpoints?.at(-1)))
  }
}
