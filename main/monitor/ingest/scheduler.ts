// Keeps following for as long as an app or a server is open.
import type { PushedEvent } from '@shared/contract'
import { messageOf } from '@shared/errors'
import { LOCAL } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { explainCatalogError, isCatalogError } from '../../catalog/database'
import { HostUnreachable } from '../../hosts/host'
import type { Hosts } from '../../hosts/hosts'
import { RUN_FILES } from '../../hosts/run-folder'
import { traitsOf } from '../../model/format-traits'
import type { SniffCache } from '../../sources/files/layout'
import { isCaughtUp } from '../../sources/io/file-cursor'
import type { Followers } from './followers'
import type { Importer } from './importer'
import { PollSchedule } from './poll-schedule'
import { RemoteSearches } from './remote-searches'

const NEWS_MS = 100
const POLL_MS = 1000
/** A file that changes all the time is read this often. */
const WATCH_GAP_MS = 80
/** A live wrapper writes a sample every five seconds. While the watch reports those, no poll is needed. */
const TRUST_WATCH_MS = 5500
/** The more runs are live, the longer their samples of CPU and GPUs gather before they are read. */
const SAMPLE_GAP_MS = { perRun: 400, longest: 20_000 }
const RESCAN_MS = 3000
/** A remote folder is searched only in every so many rescans. */
const RESCANS_PER_REMOTE = 4
/** A new file shows in its folder's time, unless it is in a subfolder. */
const RELIST_MS = 30_000
/** However large a watched folder, scanning it takes a small share of the time. */
const RESCAN_REST = 30
/** Imports take turns, so that five hundred new runs do not hold five hundred slices in memory. */
const FIRST_ROUNDS_AT_ONCE = 4
/** A long import gives up its turn after this, so that it holds up no live run. */
const TURN_MS = 1000
/** A trouble that returns after this long, as a disk that fills again does, is told again. */
const TROUBLE_OVER_MS = 600_000
const RECENT_DORMANT = 10
const DORMANT_PER_POLL = 40
/** A remote log that has been still for so many minutes is looked at every so many seconds. */
const REMOTE_LOOKS = { share: 1 / 60, longestMs: 60_000 }
const REMOTE_RELISTS = { share: 1 / 10, longestMs: 30 * 60_000 }

export class IngestScheduler {
  private readonly timers = new Set<NodeJS.Timeout>()
  private readonly firstRounds = new Set<string>()
  private readonly slowRounds = new Set<string>()
  private readonly listed = new Map<string, { modifiedAt: number | undefined; at: number }>()
  private readonly looks = new PollSchedule(REMOTE_LOOKS.share, REMOTE_LOOKS.longestMs)
  private readonly relists = new PollSchedule(REMOTE_RELISTS.share, REMOTE_RELISTS.longestMs)
  private readonly searches = new RemoteSearches()
  private rescans = 0
  private readonly watched = new Set<string>()
  private readonly heardAt = new Map<string, number>()
  private readonly polling = new Set<string>()
  private readonly sniffed: SniffCache = new Map()
  private readonly troubledAt = new Map<string, number>()
  /** Runs that could not be taken up in this second: another process has them, or they failed. */
  private readonly resting = new Set<string>()
  private revision = -1
  private nextDormant = 0
  private readonly closing = new AbortController()

  constructor(
    private readonly catalog: Catalog,
    private readonly hosts: Hosts,
    private readonly followers: Followers,
    private readonly importer: Importer,
    private readonly emit: (event: PushedEvent) => void,
  ) {
    this.repeat(
      async () => this.announce(),
      () => NEWS_MS,
    )
    this.repeat(
      () => this.poll(),
      () => POLL_MS,
    )
    this.repeat(
      () => this.wakeDormant(),
      () => POLL_MS,
    )
    this.repeat(
      () => this.rescan(),
      (tookMs) => Math.max(RESCAN_MS, tookMs * RESCAN_REST),
    )
  }

  /** Takes up the runs that want a follower and have none. */
  adopt(): void {
    for (const id of this.closing.signal.aborted ? [] : this.catalog.runs.needingFollower()) {
      const waitingOn =
        this.firstRounds.size - Math.min(this.slowRounds.size, FIRST_ROUNDS_AT_ONCE * 2)
      if (waitingOn >= FIRST_ROUNDS_AT_ONCE) return
      if (this.watched.has(id) || this.firstRounds.has(id) || this.resting.has(id)) continue
      this.looks.forget(id)
      this.firstRounds.add(id)
      this.resting.add(id)
      this.later(() => this.firstRounds.has(id) && this.slowRounds.add(id), TURN_MS)
      void this.guarded(async () => {
        await this.followers
          .catchUp(id)
          .finally(() => [this.firstRounds, this.slowRounds].forEach((ids) => ids.delete(id)))
        this.watch(id)
        this.adopt()
      })
    }
  }

  /** Follows the run afresh, after a change to how it is read. */
  refollow(id: string): void {
    this.followers.drop(id)
    this.resting.delete(id)
    this.adopt()
  }

  /** Repeats other work for as long as it follows. */
  every(delayMs: number, work: () => Promise<void>, firstDelayMs = 0): void {
    this.repeat(work, () => delayMs, firstDelayMs)
  }

  close(): void {
    this.closing.abort()
    for (const timer of this.timers) clearTimeout(timer)
  }

  private later(work: () => void, delayMs: number): void {
    if (this.closing.signal.aborted) return
    const timer = setTimeout(() => {
      this.timers.delete(timer)
      work()
    }, delayMs)
    this.timers.add(timer)
  }

  private repeat(
    work: () => Promise<void>,
    delayMs: (tookMs: number) => number,
    firstDelayMs = 0,
  ): void {
    this.later(async () => {
      const start = performance.now()
      await this.guarded(work)
      this.repeat(work, delayMs, delayMs(performance.now() - start))
    }, firstDelayMs)
  }

  /** Following goes on whatever fails, and each trouble is told once. */
  private async guarded(work: () => Promise<unknown>): Promise<void> {
    try {
      await work()
    } catch (error) {
      if (this.closing.signal.aborted || error instanceof HostUnreachable) return
      const text = isCatalogError(error)
        ? `${explainCatalogError(error, this.catalog.database.path)} Training is not affected.`
        : messageOf(error)
      const isNews = performance.now() - (this.troubledAt.get(text) ?? -Infinity) > TROUBLE_OVER_MS
      if (isNews) this.emit({ type: 'warning', text })
      this.troubledAt.set(text, performance.now())
    }
  }

  /** Every change to a run raises the catalog's revision, in whichever process it is made. */
  private announce(): void {
    const revision = this.catalog.runs.revision()
    if (revision === this.revision) return
    this.revision = revision
    this.emit({ type: 'runsChanged', revision })
    this.adopt()
  }

  private async poll(): Promise<void> {
    this.resting.clear()
    for (const id of this.watched) this.refresh(id)
    // Another process may have saved a host since.
    for (const name of this.catalog.hosts.names())
      this.hosts
        .remote(name)
        .link.session()
        .catch(() => {})
    await this.importer.findLaunched()
    this.adopt()
  }

  private refresh(id: string): void {
    if (this.polling.has(id) || !this.followers.has(id)) return
    if (performance.now() - (this.heardAt.get(id) ?? -Infinity) < TRUST_WATCH_MS) return
    this.polling.add(id)
    void this.guarded(() => this.followers.catchUp(id).finally(() => this.polling.delete(id)))
  }

  private watch(id: string): void {
    const locator = this.followers.has(id) && this.catalog.runs.get(id)?.locator
    if (!locator || locator.kind === 'stored') return
    const isSelfReporting = locator.kind === 'launched' && locator.host === LOCAL
    let lastRead = 0
    const readAfter = (gapMs: () => number) => {
      let isDue = false
      const read = () => {
        isDue = false
        lastRead = performance.now()
        if (this.followers.has(id)) void this.guarded(() => this.followers.catchUp(id))
      }
      return () => {
        if (!isDue) this.later(read, Math.max(0, lastRead + gapMs() - performance.now()))
        isDue = true
      }
    }
    const readNews = readAfter(() => WATCH_GAP_MS)
    const readSamples = readAfter(() =>
      Math.min(this.watched.size * SAMPLE_GAP_MS.perRun, SAMPLE_GAP_MS.longest),
    )
    const onChange = (file: string | null) => {
      if (isSelfReporting) this.heardAt.set(id, performance.now())
      if (isSelfReporting && file === RUN_FILES.samples) readSamples()
      else readNews()
    }
    const isJob = locator.kind === 'slurm' || locator.kind === 'hf'
    const unwatch = isJob ? () => {} : this.hosts.get(locator.host).watch(locator.path, onChange)
    this.watched.add(id)
    this.followers.onDrop(id, () => {
      unwatch()
      this.watched.delete(id)
      this.heardAt.delete(id)
    })
  }

  /** A log that went quiet may grow again. The latest are checked each time, the rest in turns. */
  private async wakeDormant(): Promise<void> {
    const dormant = this.catalog.runs.dormant()
    const start = this.nextDormant < dormant.length ? this.nextDormant : 0
    this.nextDormant = start + DORMANT_PER_POLL
    const due = [
      ...new Set([...dormant.slice(0, RECENT_DORMANT), ...dormant.slice(start, this.nextDormant)]),
    ].filter((id) => this.looks.isDue(id))
    const news = await Promise.all(due.map((id) => this.hasNews(id).catch(() => false)))
    for (const id of this.closing.signal.aborted ? [] : due.filter((_, index) => news[index]))
      this.catalog.runs.setNeedsFollower(id, true)
    this.adopt()
  }

  private async hasNews(id: string): Promise<boolean> {
    const { locator } = this.catalog.runs.get(id)!
    if (!this.hosts.isOnline(locator.host)) return false
    const host = this.hosts.get(locator.host)
    const streams = this.catalog.streams.ofRun(id)
    const isRemote = locator.host !== LOCAL
    const changedAt = Math.max(0, ...streams.map(({ file }) => file.modifiedAt ?? 0))
    const changed = await Promise.all(
      streams.map(async ({ path, file }) => !isCaughtUp(file, await host.stat(path))),
    )
    if (isRemote) this.looks.looked(id, changedAt)
    if (changed.includes(true) || locator.kind === 'file') return changed.includes(true)

    const modifiedAt = (await host.stat(locator.path))?.modifiedAt
    const last = this.listed.get(id)
    const isFresh = last && (performance.now() - last.at < RELIST_MS || !this.relists.isDue(id))
    if (isFresh && last.modifiedAt === modifiedAt) return false
    if (isRemote) this.relists.looked(id, Math.max(changedAt, modifiedAt ?? 0))
    this.listed.set(id, { modifiedAt, at: performance.now() })

    const { Layouts } = await import('../../sources/files/layout')
    const found = (await new Layouts(host, this.sniffed).ofFolder(locator.path)).runs.find(
      (run) => run.locator.path === locator.path,
    )
    return (
      found?.streams.some(
        ({ path, format }) =>
          !traitsOf({ format }).isShared && !this.catalog.runs.idAt(host.name, path),
      ) ?? false
    )
  }

  private async rescan(): Promise<void> {
    const isRemotesTurn = this.rescans++ % RESCANS_PER_REMOTE === 0
    for (const { host, path } of this.catalog.preferences.watchedFolders()) {
      if (!this.hosts.isOnline(host) || (host !== LOCAL && !isRemotesTurn)) continue
      const search = async () => {
        const options = { cache: this.sniffed, signal: this.closing.signal }
        const ids = await this.importer.rescan(this.hosts.get(host), path, options)
        return ids.flatMap((id) => this.catalog.runs.get(id)?.locator.path ?? [])
      }
      await this.guarded(
        host === LOCAL
          ? search
          : () => this.searches.searchIfDue(this.hosts.get(host), path, search),
      )
    }
  }
}
