// A dormant run has no follower, but its files may grow again. A cheap look at them tells.
import { LOCAL } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import type { Hosts } from '../../hosts/hosts'
import { traitsOf } from '../../model/format-traits'
import { SYSTEM_LANE } from '../../model/stream'
import type { SniffCache } from '../../sources/files/folder-reader'
import { isCaughtUp, mayHaveNews } from '../../sources/io/file-cursor'
import { kindsWith, sourceType } from '../../sources/registry'
import { PollSchedule } from './poll-schedule'

const RECENT = 10
const OTHERS_PER_POLL = 40
/** A new file shows in its folder's time, unless it is in a subfolder. */
const RELIST_MS = 30_000

export class DormantRuns {
  /** A remote log that has been still for so many minutes is looked at every so many seconds. */
  private readonly looks = new PollSchedule(1 / 60, 60_000)
  private readonly relists = new PollSchedule(1 / 10, 30 * 60_000)
  private readonly listed = new Map<string, { modifiedAt: number | undefined; at: number }>()
  private next = 0

  constructor(
    private readonly catalog: Catalog,
    private readonly hosts: Hosts,
    private readonly sniffed: SniffCache,
  ) {}

  /** The runs to look at now: the most recent ones each time, and the others in turns. */
  due(isWanted: (id: string) => boolean): string[] {
    const all = this.catalog.runs.dormant(kindsWith('mayResume')).filter(isWanted)
    const start = this.next < all.length ? this.next : 0
    this.next = start + OTHERS_PER_POLL
    const chosen = new Set([...all.slice(0, RECENT), ...all.slice(start, this.next)])
    return [...chosen].filter((id) => this.looks.isDue(id))
  }

  /** Call it when a run is followed again, so that its next quiet spell starts with frequent looks. */
  forget(id: string): void {
    this.looks.forget(id)
  }

  /** Marks all on this machine whose known files have grown as needing a follower. */
  async wakeLocal(): Promise<void> {
    const { runs } = this.catalog
    await Promise.all(
      runs.dormantFiles(kindsWith('mayResume'), LOCAL).map(async ({ run, path, file }) => {
        const info = await this.hosts.local.stat(path).catch(() => null)
        if (mayHaveNews(file, info)) runs.setNeedsFollower(run, true)
      }),
    )
  }

  async hasNews(id: string): Promise<boolean> {
    const { locator, choices, observation } = this.catalog.runs.get(id)!
    if (!this.hosts.isOnline(locator.host)) return false
    const host = this.hosts.get(locator.host)
    const streams = this.catalog.streams.ofRun(id).filter(({ lane }) => lane !== SYSTEM_LANE)
    const isRemote = locator.host !== LOCAL
    const changedAt = Math.max(0, ...streams.map(({ file }) => file.modifiedAt ?? 0))
    const { openStoreStream } = await import('../../sources/stores/store-streams')
    const changed = await Promise.all(
      streams.map(async (stream) => {
        const store = openStoreStream(host, stream)
        if (store) return !isCaughtUp(stream.file, await store.stat(true))
        return mayHaveNews(stream.file, await host.stat(stream.path))
      }),
    )
    if (isRemote) this.looks.looked(id, changedAt)
    if (changed.includes(true) || sourceType(locator.kind).location === 'file')
      return changed.includes(true)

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
    if (found?.report?.claim && found.report.claim.state !== observation.claim?.state) return true
    return (
      found?.streams.some(
        ({ path, format, isCopyOfConsole }) =>
          !isCopyOfConsole &&
          !traitsOf({ format }).isShared &&
          !choices.unwatched?.includes(path) &&
          !this.catalog.runs.idAt(host.name, path),
      ) ?? false
    )
  }
}
