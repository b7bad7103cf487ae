import { setTimeout as pause } from 'node:timers/promises'
import type { Catalog } from '../../catalog/catalog'
import { isCatalogError } from '../../catalog/database'
import { LEASE_RENEWAL_MS, LeaseLostError } from '../../catalog/leases'
import type { Hosts } from '../../hosts/hosts'
import { identify, isAlive } from '../../hosts/local/processes'
import type { ProcessIdentity } from '../../model/process-identity'
import type { Observation, RunRecord } from '../../model/run'
import type { Stream } from '../../model/stream'
import type { JobBoards } from '../../sources/jobs/job-boards'
import { hostOf, openSource } from '../../sources/open-source'
import { sourceType } from '../../sources/registry'
import { updateStatus } from '../runs/status'
import type { Decoders } from './decoders'
import type { Follower } from './follower'
import type { Registrar } from './registrar'

/** How long to wait for another process's follower to read what is there now. */
const OTHERS_TIMEOUT_MS = 3000
const OTHERS_POLL_MS = 50

interface Entry {
  follower: Follower
  /** The round in progress, and the one that waits for it. */
  running: Promise<unknown> | null
  queued: Promise<boolean> | null
  disposers: (() => void)[]
}

/** The followers of this process. Each owns a lease, and whatever was registered with `onDrop`. */
export class Followers {
  private readonly entries = new Map<string, Entry>()
  private me: ProcessIdentity | undefined
  private renewal: NodeJS.Timeout | undefined
  private decoders: Decoders | undefined
  private isClosed = false

  constructor(
    private readonly catalog: Catalog,
    private readonly hosts: Hosts,
    private readonly boards: JobBoards,
    private readonly registrar: Registrar,
    private readonly staysOpen: () => boolean,
    /** Left out, everything is decoded in this thread. */
    private readonly decoderScript?: string,
  ) {}

  has(id: string): boolean {
    return this.entries.has(id)
  }

  ids(): string[] {
    return [...this.entries.keys()]
  }

  filesWrittenSince(id: string, time: number): { path: string; size: number }[] {
    return this.entries.get(id)?.follower.filesWrittenSince(time) ?? []
  }

  onDrop(id: string, dispose: () => void): void {
    const entry = this.entries.get(id)
    if (entry) entry.disposers.push(dispose)
    else dispose()
  }

  /** Reads what is new. Returns false if another process follows the run, or has just taken it. */
  async catchUp(id: string): Promise<boolean> {
    const entry = this.entries.get(id) ?? (await this.acquire(id))
    if (!entry) return false
    // A round that has begun may have measured the files before the caller's news.
    entry.queued ??= (entry.running ?? Promise.resolve())
      .catch(() => {})
      .then(() => {
        entry.running = entry.queued
        entry.queued = null
        return this.round(id, entry)
      })
    return entry.queued
  }

  /** Returns once the catalog holds what the source holds now, whoever reads it. */
  async settle(id: string): Promise<void> {
    let deadline = performance.now() + OTHERS_TIMEOUT_MS
    let wanted: Map<string, number> | undefined
    while (!this.isClosed && !(await this.catchUp(id))) {
      const record = this.catalog.runs.get(id)
      if (!record) return
      const streams = this.catalog.streams.ofRun(id)
      wanted ??= await this.sizes(record, streams)
      const isRead = ({ path, file, readTo, length, section }: Stream) =>
        (section !== undefined || !!file.places || file.size >= (wanted!.get(path) ?? 0)) &&
        readTo === length
      if (record.summary.importing !== null) deadline = performance.now() + OTHERS_TIMEOUT_MS
      else if (streams.every(isRead) || performance.now() > deadline) return
      await pause(OTHERS_POLL_MS)
    }
  }

  /** Whoever follows the run starts afresh, and so learns of the request. */
  noteStop(
    id: string,
    stop: Pick<Partial<Observation>, 'stopRequested' | 'keptStop' | 'stoppedBy'>,
  ): void {
    const { catalog } = this
    this.drop(id)
    try {
      catalog.database.write(() => {
        catalog.leases.revoke(id)
        const observation = { ...catalog.runs.get(id)!.observation, ...stop }
        updateStatus(catalog, id, { observation })
      })
    } catch (error) {
      // The catalog may be on the same full disk, and the run must stop all the same.
      if (!isCatalogError(error)) throw error
    }
  }

  drop(id: string): void {
    const entry = this.entries.get(id)
    if (!entry) return
    this.entries.delete(id)
    entry.follower.close()
    for (const dispose of entry.disposers) dispose()
    try {
      this.catalog.leases.release(entry.follower.lease)
    } catch {
      // A lease that cannot be released expires.
    }
  }

  close(): void {
    this.isClosed = true
    clearInterval(this.renewal)
    this.decoders?.close()
    for (const id of this.ids()) this.drop(id)
  }

  private async acquire(id: string): Promise<Entry | undefined> {
    // The readers are most of the code, and a command with no live run to read does not load them.
    const [{ Follower }, { Decoders }] = await Promise.all([
      import('./follower'),
      import('./decoders'),
    ])
    const locator = this.isClosed ? undefined : this.catalog.runs.get(id)?.locator
    if (!locator) return undefined
    const host = hostOf(this.hosts, locator)
    const source = await openSource(this.hosts, this.boards, locator, this.staysOpen)
    if (this.isClosed || this.entries.has(id)) return this.entries.get(id)
    this.me ??= identify(process.pid)!
    const lease = this.catalog.leases.acquire(id, this.me, (holder) => isAlive(holder) === false)
    if (!lease) return undefined
    if (this.decoderScript) this.decoders ??= new Decoders(this.decoderScript)
    const follower = new Follower(
      this.catalog,
      lease,
      host,
      locator,
      source,
      this.registrar,
      this.decoders,
    )
    const entry: Entry = { follower, running: null, queued: null, disposers: [] }
    this.entries.set(id, entry)
    this.renewal ??= setInterval(() => this.renewLeases(), LEASE_RENEWAL_MS).unref()
    return entry
  }

  /** Returns whether the round was read to its end. */
  private async round(id: string, entry: Entry): Promise<boolean> {
    const isCurrent = () => this.entries.get(id) === entry
    if (!isCurrent()) return false
    try {
      await entry.follower.catchUp()
      if (isCurrent() && !entry.follower.isNeeded && !entry.queued) this.drop(id)
      return true
    } catch (error) {
      if (isCurrent()) this.drop(id)
      if (!(error instanceof LeaseLostError) && !this.isClosed) throw error
      return false
    }
  }

  private renewLeases(): void {
    if (this.entries.size === 0) return
    try {
      const isLost = ([, entry]: [string, Entry]) =>
        !this.catalog.leases.renew(entry.follower.lease)
      for (const [id] of this.catalog.database.write(() => [...this.entries].filter(isLost)))
        this.drop(id)
    } catch {
      // The next commit finds out whether the lease still holds.
    }
  }

  private async sizes({ locator }: RunRecord, streams: Stream[]): Promise<Map<string, number>> {
    if (sourceType(locator.kind).files !== 'host' || !this.hosts.isOnline(locator.host))
      return new Map()
    const sizeOf = async (path: string) =>
      (
        await this.hosts
          .get(locator.host)
          .stat(path)
          .catch(() => null)
      )?.size ?? 0
    return new Map(
      await Promise.all(streams.map(async ({ path }) => [path, await sizeOf(path)] as const)),
    )
  }
}
