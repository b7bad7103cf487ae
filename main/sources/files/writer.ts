// Finds the process that writes a run's files, where no wrapper watches it: by the pid in an event
// file's name, or as the holder of an open file.
import { unlessUnreachable, type Host } from '../../hosts/host'
import { traitsOf } from '../../model/format-traits'
import type { ProcessIdentity } from '../../model/process-identity'
import type { Writer } from '../../model/run'
import type { StreamSpec } from '../../model/stream'
import { isSameHost, originOfEventFile } from '../../model/event-names'

/** A notebook's kernel may hold a file for weeks after its training. */
const LONGEST_SILENCE_MS = 24 * 3_600_000
/** Listing all open files is costly, so a host's runs share a listing, and each asks only so often. */
const LISTING_MS = 2000
const RETRY_MS = { first: 3000, longest: 60_000 }
/** A process starts before it makes a file, whose name has whole seconds. */
const START_SLACK_MS = 3000
const SETTLING_MS = 1000
/** Other files that go on this long after the event files are written by something else. */
const OTHER_WRITER_MS = 60_000

interface HostWriters {
  listing?: { writers: Promise<Map<string, number>>; expiresAt: number }
  /** For each process, when it made its newest event file. */
  newestFiles: Map<string, number>
}

const ofHosts = new WeakMap<Host, HostWriters>()

export class WriterFinder {
  private readonly shared: HostWriters
  private retry = { at: 0, ms: RETRY_MS.first }

  constructor(private readonly host: Host) {
    if (!ofHosts.has(host)) ofHosts.set(host, { newestFiles: new Map() })
    this.shared = ofHosts.get(host)!
  }

  /** Undefined if nothing tells. */
  async judge(specs: StreamSpec[], previous: Writer | undefined): Promise<Writer | undefined> {
    const { host } = this
    const streams = specs.filter((one) => !traitsOf(one).holdsNoCurves && one.section === undefined)
    const isStillAlive = previous?.kind === 'alive' && (await host.isAlive(previous.process))
    // The times are taken after the process is judged, so that its last write is among them.
    const infos = await Promise.all(
      streams.map(({ path }) => host.stat(path).catch(unlessUnreachable(null))),
    )
    const lastWrite = Math.max(0, ...infos.map((info) => info?.modifiedAt ?? 0))
    if (Date.now() - lastWrite > LONGEST_SILENCE_MS)
      return previous?.kind === 'gone' ? previous : undefined

    const newest = await this.newestEventFile(streams)
    const file = newest?.path
    const gone: Writer = { kind: 'gone', lastWrite, file }
    const hasGrown = previous?.kind === 'gone' && lastWrite > previous.lastWrite + SETTLING_MS
    if (previous?.kind === 'gone' && !hasGrown) return previous
    const isDisproved = (hasGrown || previous?.kind === 'hidden') && previous.file === file
    const process = isStillAlive
      ? previous.process
      : ((newest && (await this.makerOf(newest))) ?? (await this.holderOf(streams)))
    if (process) {
      const isDone = !isDisproved && newest && this.hasMovedOn(process, newest.createdAt, lastWrite)
      return isDone && !(isStillAlive && previous.outlivedNewer)
        ? gone
        : {
            kind: 'alive',
            process,
            outlivedNewer: isDisproved || (isStillAlive && previous.outlivedNewer) || undefined,
          }
    }
    // The files have grown without it, so it is in a container, or was not their only writer.
    if (isDisproved) return { kind: 'hidden', file }
    const eventsAt = newest && infos[streams.findIndex(({ path }) => path === file)]?.modifiedAt
    return previous?.kind === 'alive' || (eventsAt && lastWrite - eventsAt < OTHER_WRITER_MS)
      ? gone
      : undefined
  }

  /** Of those that a process of this host made, and whose names say which. */
  private async newestEventFile(streams: StreamSpec[]) {
    const named = streams.flatMap(({ path }) => {
      const origin = originOfEventFile(this.host.paths.basename(path))
      return origin ? { ...origin, path } : []
    })
    const newest = named.sort((a, b) => a.createdAt - b.createdAt).at(-1)
    const isOfThisHost = newest && isSameHost(newest.hostname, await this.host.hostname())
    return isOfThisHost && newest.pid !== null ? { ...newest, pid: newest.pid } : null
  }

  private async makerOf({ pid, createdAt }: { pid: number; createdAt: number }) {
    const startedAt = pid > 1 ? await this.host.startOf(pid) : null
    const isReused = startedAt !== null && startedAt > createdAt + START_SLACK_MS
    return pid > 1 && !isReused ? this.identityOf(pid) : null
  }

  private async holderOf(streams: StreamSpec[]): Promise<ProcessIdentity | null> {
    const now = performance.now()
    if (now < this.retry.at) return null
    this.retry = { at: now + this.retry.ms, ms: Math.min(2 * this.retry.ms, RETRY_MS.longest) }
    if (!this.shared.listing || this.shared.listing.expiresAt < now)
      this.shared.listing = { writers: this.host.writersOfFiles(), expiresAt: now + LISTING_MS }
    const writers = await this.shared.listing.writers
    const pid = streams.map(({ path }) => writers.get(path)).find(Boolean)
    return pid ? this.identityOf(pid) : null
  }

  private async identityOf(pid: number): Promise<ProcessIdentity | null> {
    const found = await this.host.identify(pid)
    return found && { pid, started: found.started, hostname: found.hostname, boot: found.boot }
  }

  /** A script that trains one model after another has finished a run once it has begun the next. */
  private hasMovedOn(
    { pid, started }: ProcessIdentity,
    createdAt: number,
    lastWrite: number,
  ): boolean {
    const key = `${pid} ${started}`
    const newest = Math.max(createdAt, this.shared.newestFiles.get(key) ?? 0)
    this.shared.newestFiles.set(key, newest)
    return newest > createdAt + START_SLACK_MS && newest >= lastWrite - START_SLACK_MS
  }
}
