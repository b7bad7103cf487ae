// Keeps a sampler going on the host of a process that no wrapper watches.
import { createHash } from 'node:crypto'
import { LOCAL } from '@shared/model'
import { startDetachedScript } from '../../hosts/detach'
import { ATTACHED_SCRIPT } from '../../hosts/gpu/scripts'
import type { Host } from '../../hosts/host'
import { RUN_FILES } from '../../hosts/run-folder'
import type { ProcessIdentity } from '../../model/process-identity'
import { SYSTEM_LANE, type StreamSpec } from '../../model/stream'

/** The sampler ends after a minute without the file `wanted`, which it deletes when it sees it. */
const RENEW_MS = 10_000
const REST_MS = 60_000

export class WriterSampling {
  streams: StreamSpec[] = []
  private dueAt = 0
  private started: { pid: number; at: number } | null = null

  constructor(
    private readonly host: Host,
    private readonly runPath: string,
  ) {}

  /** Returns at once, so that the run's files never wait for it. */
  keepUp({ pid }: ProcessIdentity): void {
    const hasNoShell = this.host.name === LOCAL && process.platform === 'win32'
    if (hasNoShell || performance.now() < this.dueAt) return
    this.dueAt = Infinity
    void this.renew(pid)
      .then(
        () => RENEW_MS,
        () => REST_MS,
      )
      .then((waitMs) => (this.dueAt = performance.now() + waitMs))
  }

  private async renew(pid: number): Promise<void> {
    const { host, started } = this
    const home = await host.dataFolder()
    const name = `${createHash('sha1').update(this.runPath).digest('hex').slice(0, 12)}-${pid}`
    const folder = host.paths.join(home, 'attached', name)
    const wanted = host.paths.join(folder, 'wanted')
    // A second sampler finds the first one's lock, and exits.
    const mayHaveEnded =
      started?.pid !== pid || performance.now() - started.at > REST_MS || (await host.stat(wanted))
    if (mayHaveEnded) await startDetachedScript(host, ATTACHED_SCRIPT, [folder, String(pid), home])
    this.started = { pid, at: performance.now() }
    await host.write(wanted, '')
    const path = host.paths.join(folder, RUN_FILES.samples)
    this.streams = [{ path, format: 'samples', keepsText: false, lane: SYSTEM_LANE, split: null }]
  }
}
