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

export class ChangeWatcher {
  /** For each watched run, when its wrapper was last heard from. */
  private readonly heardAt = new Map<string, number>()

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
      if (reportsItself && file === RUN_FILES.samples) readSamples()
      else readNews()
    }
    const unwatch = location === 'job' ? null : this.hosts.get(host).watch(path, onChange)
    this.heardAt.set(id, -Infinity)
    this.followers.onDrop(id, () => {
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
