// Reads a followed run as soon as its host reports a change, and by polling in case it does not.
import { LOCAL } from '@shared/model'
import type { Hosts } from '../../hosts/hosts'
import { RUN_FILES } from '../../hosts/run-folder'
import type { Locator } from '../../model/run'
import { sourceType } from '../../sources/registry'
import type { BackgroundTasks } from './background-tasks'
import type { Followers } from './followers'

/** A file that changes all the time is read this often. */
const READ_GAP_MS = 80
/** A live wrapper writes a sample every five seconds. While the watch reports those, no poll is needed. */
const TRUST_WATCH_MS = 5500
/** The more runs are live, the longer their samples of CPU and GPUs gather before they are read. */
const SAMPLE_GAP_MS = { perRun: 400, longest: 20_000 }
/** A job that keeps starting helpers has news of them with each sample. */
const SAMPLED_FILES = new Set<string | null>([RUN_FILES.samples, RUN_FILES.activity])

export const GLANCE = { everyMs: 200, busyMs: 60_000, mostFiles: 8 }

export class ChangeWatcher {
  /** For each watched run, when its wrapper was last heard from. */
  private readonly heardAt = new Map<string, number>()

  private readonly remoteHosts = new Map<string, string>()

  constructor(
    private readonly hosts: Hosts,
    private readonly followers: Followers,
    private readonly tasks: BackgroundTasks,
  ) {}

  has(id: string): boolean {
    return this.heardAt.has(id)
  }

  poll(): void {
    for (const [id, heardAt] of this.heardAt) {
      if (performance.now() - heardAt >= TRUST_WATCH_MS)
        this.tasks.startUnlessBusy(`poll ${id}`, () => this.followers.catchUp(id))
    }
  }

  /** A remote host reports nothing, so the sizes of a few busy files are asked between two polls. */
  glance(): void {
    const busy = [...this.remoteHosts].flatMap(([id, host]) => {
      const files = this.followers.filesWrittenSince(id, Date.now() - GLANCE.busyMs)
      return files.length > 0 && this.hosts.isOnline(host) ? { id, host, files } : []
    })
    if (busy.flatMap(({ files }) => files).length > GLANCE.mostFiles) return
    for (const { id, host, files } of busy) {
      this.tasks.startUnlessBusy(`glance ${id}`, async () => {
        const stat = (path: string) =>
          this.hosts
            .get(host)
            .stat(path)
            .catch(() => null)
        const infos = await Promise.all(files.map(({ path }) => stat(path)))
        const hasGrown = infos.some((info, at) => info && info.size > files[at]!.size)
        return hasGrown && this.followers.has(id) && this.followers.catchUp(id)
      })
    }
  }

  /** It lasts until the run's follower is dropped. */
  watch(id: string, { kind, host, path }: Locator): void {
    const { location, isWrapped } = sourceType(kind)
    if (location === 'none') return
    const reportsItself = isWrapped && host === LOCAL
    const readNews = this.throttledRead(id, () => READ_GAP_MS)
    const readSamples = this.throttledRead(id, () =>
      Math.min(this.heardAt.size * SAMPLE_GAP_MS.perRun, SAMPLE_GAP_MS.longest),
    )
    const onChange = (file: string | null) => {
      if (reportsItself && this.has(id)) this.heardAt.set(id, performance.now())
      if (reportsItself && SAMPLED_FILES.has(file)) readSamples()
      else readNews()
    }
    const unwatch = location === 'job' ? null : this.hosts.get(host).watch(path, onChange)
    this.heardAt.set(id, -Infinity)
    if (host !== LOCAL && unwatch) this.remoteHosts.set(id, host)
    this.followers.onDrop(id, () => {
      this.remoteHosts.delete(id)
      unwatch?.()
      this.heardAt.delete(id)
    })
  }

  private throttledRead(id: string, gapMs: () => number): () => void {
    let isDue = false
    let readAt = 0
    const read = () => {
      isDue = false
      readAt = performance.now()
      return this.followers.has(id) && this.followers.catchUp(id)
    }
    return () => {
      if (!isDue) this.tasks.after(Math.max(0, readAt + gapMs() - performance.now()), read)
      isDue = true
    }
  }
}
