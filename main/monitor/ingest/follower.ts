import { setImmediate as nextTurn } from 'node:timers/promises'
import { codeOf, messageOf } from '@shared/errors'
import { isLive, type RunStatus } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { isCatalogError } from '../../catalog/database'
import { LeaseLostError, type Lease } from '../../catalog/leases'
import { HostUnreachable, type Host } from '../../hosts/host'
import { traitsOf } from '../../model/format-traits'
import type { Locator, Observation } from '../../model/run'
import { SYSTEM_LANE, type StreamSpec } from '../../model/stream'
import { revisedZone, zoneWithoutSetbacks } from '../../sources/io/log-zone'
import type { Source, SourceSnapshot } from '../../sources/source'
import { viewOf } from '../runs/stored-run'
import { StreamFollower } from './stream-follower'

/** A backlog smaller than this is read before anyone could see its progress. */
const VISIBLE_BACKLOG = 1024 ** 2
const SHOW_IMPORT_MS = 200
/** With nothing new to read, only the passing of time can change a status. */
const RESTATE_MS = 5000

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b)

/** Holds one run's lease, and brings the run up to date in rounds. After an error it must be dropped. */
export class Follower {
  private readonly streams = new Map<string, StreamFollower>()
  private observation: Observation
  private statedAt = -Infinity
  private shownAt = -Infinity
  private isClosed = false
  private mayHaveMore = false
  /** Whether the run is live or may have more to tell, as of the last round. */
  isNeeded = true

  constructor(
    private readonly catalog: Catalog,
    readonly lease: Lease,
    private readonly host: Host,
    readonly locator: Locator,
    private readonly source: Source,
  ) {
    this.observation = catalog.runs.get(lease.runId)!.observation
    this.loadStreams()
  }

  async catchUp(): Promise<void> {
    try {
      // A status file names the trainer's process, which can be judged only once the file is read.
      const claims = () =>
        JSON.stringify([...this.streams.values()].map(({ stream }) => stream.digest.claim))
      const before = claims()
      await this.round(() => claims() === before)
      if (claims() !== before) await this.round(() => true)
    } catch (error) {
      if (!(error instanceof HostUnreachable)) throw error
      this.conclude({ ...this.observation, offline: true }, false)
    }
  }

  close(): void {
    this.isClosed = true
    this.source.close?.()
  }

  private async round(mayConclude: () => boolean): Promise<void> {
    const known = [...this.streams.values()].map(({ stream }) => stream)
    const snapshot = await this.source.look(known, this.observation)
    const mayHaveMore = snapshot.mayHaveMore ?? false
    if (mayHaveMore !== this.mayHaveMore) this.statedAt = -Infinity
    this.mayHaveMore = mayHaveMore
    this.addStreams(snapshot.streams)
    const followers = [...this.streams.values()]
    await Promise.all(followers.map((follower) => follower.measure()))
    // A rerun truncates all its logs or none, so one that has not grown gives away the others.
    const reopened = followers.filter(
      (one) =>
        snapshot.rerun && one.stream.lane !== SYSTEM_LANE && one.isFirstWriteOf(snapshot.rerun),
    )
    if (reopened.some((one) => !one.hasGrown)) for (const one of reopened) one.noteTruncation()

    const warnings = [...snapshot.observation.warnings]
    let hasRead = false
    for (const follower of followers) {
      try {
        hasRead = (await this.read(follower, snapshot)) || hasRead
      } catch (error) {
        if (
          error instanceof HostUnreachable ||
          error instanceof LeaseLostError ||
          isCatalogError(error)
        )
          throw error
        follower.giveUpRound()
        const reason = codeOf(error) === 'EACCES' ? 'permission denied' : messageOf(error)
        if (codeOf(error) !== 'ENOENT')
          warnings.push(`${follower.stream.path} cannot be read: ${reason}.`)
      }
      if (follower.stream.file.isCutShort)
        warnings.push(
          `${this.host.paths.basename(follower.stream.path)}: The gzip data is cut short, so its end is missing.`,
        )
    }
    if (mayConclude()) this.conclude({ ...snapshot.observation, warnings }, hasRead)
  }

  /** Takes what is new, and reads it all again if that shows its stamps to be of another zone. */
  private async read(follower: StreamFollower, snapshot: SourceSnapshot): Promise<boolean> {
    const before = follower.stream
    if (!(await this.drain(follower, snapshot))) return false
    const { stream, createdAt } = follower
    const { job } = snapshot.observation
    const jobsStart = job?.restarts === 0 ? job.startedAt : null
    const writing = {
      isOriginal: stream.file.grows || !!job,
      begunAt: stream.file.generation === 0 ? (createdAt ?? jobsStart) : null,
      before,
    }
    for (const revise of [revisedZone, zoneWithoutSetbacks]) {
      const zone = revise(follower.stream, writing)
      if (!zone) continue
      this.catalog.leases.commit(this.lease, () => follower.setZone(zone))
      await this.drain(follower, snapshot)
    }
    return true
  }

  private async drain(follower: StreamFollower, snapshot: SourceSnapshot): Promise<boolean> {
    let hasRead = false
    for (;;) {
      const commit = await follower.next(snapshot.marks?.get(follower.stream.path))
      if (this.isClosed) throw new LeaseLostError()
      if (!commit) return hasRead
      hasRead = true
      this.catalog.leases.commit(this.lease, () => {
        commit()
        this.showImport(snapshot.observation)
      })
      await nextTurn()
    }
  }

  /** The run's state waits for the end of the backlog, since the middle of a log proves nothing. */
  private showImport({ launch, startedAt }: Observation): void {
    const backlogs = [...this.streams.values()].map((follower) => follower.backlog)
    const left = backlogs.reduce((sum, backlog) => sum + backlog.left, 0)
    if (left < VISIBLE_BACKLOG || performance.now() - this.shownAt < SHOW_IMPORT_MS) return
    this.shownAt = performance.now()
    const whole = backlogs.reduce((sum, backlog) => sum + backlog.whole, 0)
    const record = this.catalog.runs.get(this.lease.runId)!
    const observation = { ...record.observation, launch, startedAt }
    const { state, ending, cause } = record.summary
    const status = viewOf(this.catalog, { ...record, observation }).status(Date.now())
    this.catalog.runs.saveStatus(
      this.lease.runId,
      { ...status, state, ending, cause, importing: Math.max(0, 1 - left / whole) },
      observation,
      true,
    )
  }

  private conclude(observation: Observation, hasRead: boolean): void {
    const { catalog, lease } = this
    const hasNews = hasRead || !isSame(observation, this.observation)
    if (this.isClosed || (!hasNews && performance.now() - this.statedAt < RESTATE_MS)) return
    const isFirst = this.statedAt === -Infinity

    catalog.leases.commit(lease, () => {
      const record = catalog.runs.get(lease.runId)!
      const view = viewOf(catalog, { ...record, observation })
      const current = view.status(Date.now())
      // An unreachable host is not a dead run, however long its logs have been still.
      const { state, ending, cause } = observation.offline ? record.summary : current
      const importing = observation.offline ? record.summary.importing : null
      const isUnfinished = isLive(state) || importing !== null
      this.isNeeded = isUnfinished || this.mayHaveMore
      const status: RunStatus = {
        ...current,
        state,
        ending,
        cause,
        importing,
        offline: observation.offline && isUnfinished,
      }
      const hasChanged = Object.entries(status).some(
        ([field, value]) => !isSame(value, record.summary[field as keyof RunStatus]),
      )
      if (hasNews || hasChanged)
        catalog.runs.saveStatus(lease.runId, status, observation, this.isNeeded)
      else if (isFirst) catalog.runs.setNeedsFollower(lease.runId, this.isNeeded)
      if (isLive(state) && importing === null) catalog.alerts.watch(lease.runId, status)
      if (!isUnfinished && (hasNews || hasChanged || !catalog.runs.profile(lease.runId)))
        catalog.runs.saveProfile(lease.runId, view.profile())
    })
    this.observation = observation
    this.statedAt = performance.now()
  }

  private addStreams(specs: StreamSpec[]): void {
    const { catalog, lease } = this
    const isFree = ({ path, format }: StreamSpec) =>
      traitsOf({ format }).isShared ||
      // Jobs may write to one path in turn.
      (this.locator.kind === 'slurm' && !catalog.runs.isFileRun(this.host.name, path)) ||
      (catalog.runs.idAt(this.host.name, path) ?? lease.runId) === lease.runId
    const fresh = specs.filter((spec) => !this.streams.has(spec.path) && isFree(spec))
    if (fresh.length === 0) return
    catalog.leases.commit(lease, () => {
      for (const spec of fresh) catalog.streams.add(lease.runId, spec)
    })
    this.loadStreams()
  }

  private loadStreams(): void {
    for (const stream of this.catalog.streams.ofRun(this.lease.runId)) {
      if (!this.streams.has(stream.path))
        this.streams.set(
          stream.path,
          new StreamFollower(
            this.catalog,
            this.source.files ?? this.host,
            this.lease.runId,
            stream,
            this.source.rewritesAreAttempts,
          ),
        )
    }
  }
}
