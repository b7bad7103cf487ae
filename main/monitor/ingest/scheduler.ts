// Decides when runs are read and when folders and schedulers are searched, for an app or a command.
import { setTimeout as pause } from 'node:timers/promises'
import { LOCAL } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import type { Hosts } from '../../hosts/hosts'
import type { SniffCache } from '../../sources/files/folder-reader'
import { hostOf } from '../../sources/open-source'
import type { JobService } from '../jobs/job-service'
import type { BackgroundTasks } from './background-tasks'
import { ChangeWatcher, GLANCE } from './change-watcher'
import { DormantRuns } from './dormant-runs'
import type { Followers } from './followers'
import type { AddedFolder, Importer } from './importer'
import { readInTurns } from './read-queue'
import { RemoteSearches } from './remote-searches'

const POLL_MS = 1000
/** A scheduler itself is asked far less often. */
const POLL_JOBS_MS = 3000
/** So that reading old runs again does not compete with the start. */
const REREAD_DELAY_MS = 2000
const RESCAN_MS = { shortest: 3000, remote: 12_000, longest: 300_000 }
/** Searching the watched local folders takes this share of the time, however large they are. */
const RESCAN_SHARE = 1 / 30

/** An app follows all that the catalog holds; a command, only what it has added. */
export type IngestScope = 'all' | 'added'

export class IngestScheduler {
  /** Null until `start`. */
  scope: IngestScope | null = null
  private readonly sniffed: SniffCache = new Map()
  private readonly searches = new RemoteSearches()
  private readonly watcher: ChangeWatcher
  private readonly dormant: DormantRuns
  private readonly inFirstRead = new Set<string>()
  /** A run that another process follows, or whose read fails, is tried once per poll. */
  private readonly tried = new Set<string>()

  constructor(
    private readonly catalog: Catalog,
    private readonly hosts: Hosts,
    private readonly followers: Followers,
    private readonly importer: Importer,
    private readonly jobs: JobService,
    private readonly tasks: BackgroundTasks,
  ) {
    this.watcher = new ChangeWatcher(hosts, followers, tasks)
    this.dormant = new DormantRuns(catalog, hosts, this.sniffed)
  }

  start(scope: IngestScope): void {
    if (this.scope) return
    this.scope = scope
    this.tasks.every(POLL_MS, () => this.pollRuns())
    this.tasks.every(POLL_MS, () => this.pollDormant())
    this.tasks.every(POLL_MS, () => this.pollFolders())
    this.tasks.every(POLL_MS, () => this.pollMedia())
    this.tasks.every(POLL_JOBS_MS, () => this.pollSchedulers())
    if (scope === 'all') this.tasks.every(GLANCE.everyMs, () => this.watcher.glance())
    if (scope === 'all') this.tasks.after(REREAD_DELAY_MS, () => this.readOutdated())
  }

  /** Begins to follow the runs that need a follower and have none. */
  adopt(): void {
    if (!this.scope || this.tasks.signal.aborted) return
    const { runs } = this.catalog
    const isTaken = (id: string) =>
      this.watcher.has(id) || this.inFirstRead.has(id) || this.tried.has(id)
    const ids = runs.needingFollower().filter((id) => this.covers(id) && !isTaken(id))
    for (const id of ids) this.inFirstRead.add(id)
    void readInTurns(this.summaries(ids), (id) => this.tasks.run(() => this.readFirst(id)))
  }

  /** Follows the run afresh, after a change to how it is read. */
  refollow(id: string): void {
    this.followers.drop(id)
    this.tried.delete(id)
    this.adopt()
  }

  /** Returns once the catalog holds what these runs' sources hold now. */
  async catchUp(ids: string[], onDone: (id: string) => void = () => {}): Promise<void> {
    await readInTurns(this.summaries(ids), (id) => this.followers.settle(id).then(() => onDone(id)))
    await this.catchUpJobsOf(ids)
    await this.fetchMedia((id) => ids.includes(this.catalog.runs.shownAs(id)))
  }

  /** Reads what is new for every run that has no follower, and is live or has grown on this machine. */
  async catchUpLive(): Promise<void> {
    await this.dormant.wakeLocal()
    const live = this.summaries(this.catalog.runs.needingFollower())
    await readInTurns(live, (id) => this.followers.catchUp(id))
    await this.catchUpJobsOf(live.map(({ id }) => id))
  }

  /** Searches the added folders and schedulers now, whether or not that is due. */
  async searchAdded(): Promise<void> {
    const { folders, schedulers } = this.importer.added
    await Promise.all([
      ...folders.map((folder) => this.tasks.run(() => this.searchFolder(folder))),
      ...[...schedulers].map((name) => this.tasks.run(() => this.pollScheduler(name))),
    ])
  }

  /** Reading a sweep's command may have turned up its jobs. */
  private async catchUpJobsOf(ids: string[]): Promise<void> {
    const jobs = ids.flatMap((id) => this.catalog.links.jobsOf(id))
    const needed = new Set(jobs.length > 0 ? this.catalog.runs.needingFollower() : [])
    const unread = this.summaries(jobs.filter((id) => needed.has(id)))
    await readInTurns(unread, (id) => this.followers.settle(id))
  }

  /** One run at a time. */
  private async fetchMedia(isMeant: (id: string, host: string) => boolean): Promise<void> {
    const { catalog, hosts, tasks } = this
    for (const { id, host } of this.summaries(catalog.media.runsWantingFiles())) {
      if (!isMeant(id, host) || !hosts.isOnline(host)) continue
      const { MediaFetcher } = await import('../media/media-fetcher')
      await new MediaFetcher(catalog, hosts.get(host), id, tasks.signal).fetch()
    }
  }

  /** A host's pictures wait until the curves of all its runs are read. */
  private pollMedia(): void {
    const hostsOf = (ids: Iterable<string>) =>
      new Set(this.summaries([...ids]).map(({ host }) => host))
    const wanting = hostsOf(this.catalog.media.runsWantingFiles())
    const busy = wanting.size > 0 ? hostsOf(this.inFirstRead) : wanting
    for (const name of [...wanting].filter((one) => !busy.has(one)))
      this.tasks.startUnlessBusy(`media ${name}`, () =>
        this.fetchMedia((id, host) => host === name && this.covers(id)),
      )
  }

  private covers(id: string): boolean {
    return this.scope === 'all' || this.importer.added.runs.has(id)
  }

  private summaries(ids: string[]) {
    return ids.flatMap((id) => this.catalog.runs.get(id)?.summary ?? [])
  }

  private async readFirst(id: string): Promise<void> {
    this.dormant.forget(id)
    this.tried.add(id)
    await this.followers.catchUp(id).finally(() => this.inFirstRead.delete(id))
    const record = this.followers.has(id) && this.catalog.runs.get(id)
    if (record) this.watcher.watch(id, record.locator)
  }

  /**
   * Reads again what an older Stepwatch read: one run at a time, and after all new runs. A run on
   * a host that is offline waits for the next start, or until it is followed.
   */
  private async readOutdated(): Promise<void> {
    const { signal } = this.tasks
    for (const id of this.catalog.streams.outdatedRuns()) {
      while (this.inFirstRead.size > 0) await pause(POLL_MS, null, { signal })
      signal.throwIfAborted()
      const locator = this.catalog.runs.get(id)?.locator
      if (locator && this.hosts.isOnline(hostOf(this.hosts, locator).name))
        await this.tasks.run(() => this.followers.catchUp(id))
    }
  }

  private async pollRuns(): Promise<void> {
    this.tried.clear()
    this.watcher.poll()
    if (this.scope === 'all') await this.importer.findLaunched()
    this.adopt()
  }

  private pollDormant(): void {
    for (const id of this.dormant.due((one) => this.covers(one))) {
      this.tasks.startUnlessBusy(`dormant ${id}`, async () => {
        if (!(await this.dormant.hasNews(id).catch(() => false))) return
        this.catalog.runs.setNeedsFollower(id, true)
        this.adopt()
      })
    }
  }

  private pollFolders(): void {
    const isApp = this.scope === 'all'
    const folders = isApp ? this.catalog.preferences.watchedFolders() : this.importer.added.folders
    const { shortest, remote, longest } = RESCAN_MS
    const localRestMs = (tookMs: number) =>
      Math.min(longest, Math.max(shortest, (tookMs * folders.length) / RESCAN_SHARE))

    for (const folder of folders.filter(({ host }) => this.hosts.isOnline(host))) {
      const { host, path } = folder
      const key = `folder ${host}:${path}`
      const search = () => this.searchFolder(folder)
      const searchIfDue = () => this.searches.searchIfDue(this.hosts.get(host), path, search)
      if (host === LOCAL) this.tasks.startUnlessBusy(key, search, localRestMs)
      else this.tasks.startUnlessBusy(key, searchIfDue, () => (isApp ? remote : shortest))
    }
  }

  /** Returns the paths of the folder's runs. */
  private async searchFolder({ host, path, facts }: AddedFolder): Promise<string[]> {
    const options = { cache: this.sniffed, signal: this.tasks.signal }
    const ids = await this.importer.rescan(this.hosts.get(host), path, options, facts)
    this.noteFound(ids)
    return ids.flatMap((id) => this.catalog.runs.get(id)?.locator.path ?? [])
  }

  private pollSchedulers(): void {
    for (const { name } of this.catalog.jobs.schedulers()) {
      if (this.scope === 'all' || this.importer.added.schedulers.has(name))
        this.tasks.startUnlessBusy(`scheduler ${name}`, () => this.pollScheduler(name))
    }
  }

  private async pollScheduler(name: string): Promise<void> {
    this.noteFound(await this.jobs.poll(name))
  }

  private noteFound(ids: string[]): void {
    if (this.scope !== 'all') for (const id of ids) this.importer.added.runs.add(id)
    this.adopt()
  }
}
