import { DEFAULT_GRACE_SECONDS, LOCAL } from '@shared/model'
import { readSmallFile, type Host } from '../../hosts/host'
import { traitsOf } from '../../model/format-traits'
import type { ProcessIdentity } from '../../model/process-identity'
import { NOTHING_OBSERVED, type Locator, type Observation } from '../../model/run'
import { SYSTEM_LANE, type Stream, type StreamSpec } from '../../model/stream'
import { enforceDeadline } from '../io/stop-request'
import type { FoundRun, Source, SourceSnapshot } from '../source'
import { Layouts } from './layout'
import { WriterFinder } from './writer'
import { WriterSampling } from './writer-sampling'

/** dragonfarm's trainer ignores signals; this file asks it to save and stop. */
const CANCEL_REQUEST = 'cancel.request'
const RELIST_MS = { local: 2000, remote: 20_000 }
/** After a slow listing, as of a huge folder that keeps changing, the next one waits in proportion. */
const RELIST_REST = { factor: 50, longestMs: 60_000 }
/**
 * Clocks and file times are coarse. A process that started this long after the status was written
 * has reused the pid.
 */
const START_SLACK_MS = 5000

/** A run that something else writes: one file and its companions, or a run's folder. */
export class FileSource implements Source {
  private readonly layouts: Layouts
  private readonly writers: WriterFinder
  private readonly sampling: WriterSampling
  private listed = { run: null as FoundRun | null, expiresAt: 0 }

  constructor(
    private readonly host: Host,
    private readonly locator: Locator,
    private readonly staysOpen: () => boolean,
  ) {
    this.layouts = new Layouts(host)
    this.writers = new WriterFinder(host)
    this.sampling = new WriterSampling(host, locator.path)
  }

  async look(known: Stream[], previous: Observation): Promise<SourceSnapshot> {
    const { streams = [], report } = (await this.run()) ?? {}
    const status = known.find(
      ({ digest: { claim } }) => claim?.state === 'running' && claim.pid !== null,
    )
    if (!status)
      return this.byItsWriter(streams, known, { ...NOTHING_OBSERVED, ...report }, previous)

    const trainer = await this.trainer(status)
    const request = await this.host.stat(this.cancelPath())
    if (trainer && request) {
      const stated = /^grace (\S+)$/m.exec(
        (await readSmallFile(this.host, this.cancelPath())) ?? '',
      )?.[1]
      await enforceDeadline(
        this.host,
        trainer,
        request.modifiedAt,
        Number(stated ?? DEFAULT_GRACE_SECONDS),
      )
    }
    const process = { kind: trainer ? 'alive' : 'vanished' } as const
    return {
      streams,
      observation: {
        ...NOTHING_OBSERVED,
        process,
        canStop: trainer !== null,
        stopRequested: request !== null,
      },
    }
  }

  async stop(graceSeconds: number): Promise<void> {
    await this.host.write(
      this.cancelPath(),
      `${new Date().toISOString().replace(/\.\d+/, '')}\ngrace ${graceSeconds}\n`,
    )
  }

  private async byItsWriter(
    streams: StreamSpec[],
    known: Stream[],
    observation: Observation,
    previous: Observation,
  ): Promise<SourceSnapshot> {
    const all = new Map([...streams, ...known].map((stream) => [stream.path, stream]))
    const written = [...all.values()].filter(({ lane }) => lane !== SYSTEM_LANE)
    const writer = await this.writers.judge(written, previous.writer)
    // A tracker's file is held by a helper, whose load is not the trainer's.
    const isSampled = written.some((stream) => traitsOf(stream).isTracker)
    if (writer?.kind === 'alive' && !isSampled && this.staysOpen())
      this.sampling.keepUp(writer.process)
    return {
      streams: [...streams, ...this.sampling.streams],
      observation: { ...observation, writer },
    }
  }

  private cancelPath(): string {
    return this.host.paths.join(this.locator.path, CANCEL_REQUEST)
  }

  /** The status file gives only a pid, which must belong to a process older than the file. */
  private async trainer({ digest, file }: Stream): Promise<ProcessIdentity | null> {
    const process = await this.host.identify(digest.claim!.pid!)
    const isNewer =
      process?.startedAt != null && process.startedAt > (file.modifiedAt ?? 0) + START_SLACK_MS
    return isNewer ? null : process
  }

  private async run(): Promise<FoundRun | null> {
    const startedAt = performance.now()
    if (startedAt < this.listed.expiresAt) return this.listed.run
    const { kind, path, key } = this.locator
    // A sweep's job has only its part of the file, which it was given when it was added.
    const exists = !key && (await this.host.stat(path)) !== null
    const runs = !exists
      ? []
      : kind === 'file'
        ? [await this.layouts.ofFile(path)]
        : (await this.layouts.ofFolder(path)).runs
    const tookMs = performance.now() - startedAt
    const restMs = Math.max(
      RELIST_MS[this.host.name === LOCAL ? 'local' : 'remote'],
      Math.min(tookMs * RELIST_REST.factor, RELIST_REST.longestMs),
    )
    this.listed = {
      run: runs.find((run) => run?.locator.path === path) ?? null,
      expiresAt: performance.now() + restMs,
    }
    return this.listed.run
  }
}
