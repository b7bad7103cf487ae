import { DEFAULT_GRACE_SECONDS, LOCAL } from '@shared/model'
import { readSmallFile, type Host } from '../../hosts/host'
import type { ProcessIdentity } from '../../model/process-identity'
import { NOTHING_OBSERVED, type Locator } from '../../model/run'
import type { Stream, StreamSpec } from '../../model/stream'
import { enforceDeadline } from '../io/stop-request'
import type { Source, SourceSnapshot } from '../source'
import { Layouts } from './layout'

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
  private listed = { streams: [] as StreamSpec[], expiresAt: 0 }

  constructor(
    private readonly host: Host,
    private readonly locator: Locator,
  ) {
    this.layouts = new Layouts(host)
  }

  async look(known: Stream[]): Promise<SourceSnapshot> {
    const streams = await this.streams()
    const status = known.find(
      ({ digest: { claim } }) => claim?.state === 'running' && claim.pid !== null,
    )
    if (!status) return { streams, observation: NOTHING_OBSERVED }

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

  private async streams(): Promise<StreamSpec[]> {
    const startedAt = performance.now()
    if (startedAt < this.listed.expiresAt) return this.listed.streams
    const { kind, path } = this.locator
    const exists = (await this.host.stat(path)) !== null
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
      streams: runs.find((run) => run?.locator.path === path)?.streams ?? [],
      expiresAt: performance.now() + restMs,
    }
    return this.listed.streams
  }
}
