import { setImmediate as nextTurn } from 'node:timers/promises'
import { codeOf, messageOf } from '@shared/errors'
import { isLive } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { isCatalogError } from '../../catalog/database'
import { LeaseLostError, type Lease } from '../../catalog/leases'
import { HostUnreachable, type Files, type Host } from '../../hosts/host'
import { withoutOlderHistories } from '../../insight/series/attempts'
import { checkpointIn } from '../../model/checkpoint-names'
import { traitsOf } from '../../model/format-traits'
import type { Locator, Observation } from '../../model/run'
import { repeatsConsole, SYSTEM_LANE, type Stream, type StreamSpec } from '../../model/stream'
import { revisedZone, zoneWithoutSetbacks } from '../../sources/io/log-zone'
import { sourceType } from '../../sources/registry'
import type { Source, SourceSnapshot } from '../../sources/source'
import { openStoreStream } from '../../sources/stores/store-streams'
import { SectionFiles } from '../../sources/sweep/section-files'
import { hasListedFileRun } from '../runs/file-runs'
import { updateStatus } from '../runs/status'
import type { Decoders } from './decoders'
import { JobOutputs } from './job-outputs'
import type { Registrar } from './registrar'
import { takeStoreLabels } from './store-labels'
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
  private readonly outputs: JobOutputs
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
    registrar: Registrar,
    private readonly decoders?: Decoders,
  ) {
    this.outputs = new JobOutputs(catalog, registrar, host, lease)
    this.observation = catalog.runs.get(lease.runId)!.observation
    this.loadStreams()
  }

  async catchUp(): Promise<void> {
    try {
      // A status file names the trainer's process, which can be judged only once the file is read.
      const claims = () =>
        JSON.stringify(this.known.flatMap(({ digest: { claim } }) => (claim?.pid ? claim : [])))
      const before = claims()
      await this.round(() => claims() === before)
      if (claims() !== before) await this.round(() => true)
    } catch (error) {
      if (!(error instanceof HostUnreachable)) throw error
      this.conclude({ ...this.observation, offline: true }, false)
    }
  }

  /** Its metric files and logs that were written since then, with the sizes that have been read. */
  filesWrittenSince(time: number): { path: string; size: number }[] {
    return this.known
      .filter(
        ({ lane, file, section }) => lane !== SYSTEM_LANE && !file.places && section === undefined,
      )
      .flatMap(({ path, file }) => ((file.modifiedAt ?? 0) > time ? { path, size: file.size } : []))
  }

  close(): void {
    this.isClosed = true
    this.source.close?.()
  }

  private get known(): Stream[] {
    return [...this.streams.values()].map(({ stream }) => stream)
  }

  private async round(mayConclude: () => boolean): Promise<void> {
    const snapshot = await this.source.look(this.known, this.observation)
    const mayHaveMore = snapshot.mayHaveMore ?? false
    if (mayHaveMore !== this.mayHaveMore) this.statedAt = -Infinity
    this.mayHaveMore = mayHaveMore
    this.addStreams(snapshot.streams)
    const warnings = [...snapshot.observation.warnings]
    // What the job prints helps to find its other files, so its own streams are read first.
    let hasRead = await this.readAll((stream) => !stream.evidence, snapshot, warnings)
    if (await this.outputs.findFiles(snapshot, this.known)) {
      this.loadStreams()
      hasRead = true
    }
    if (this.outputs.needsPids) this.source.askForPids?.()
    hasRead = (await this.readAll((stream) => !!stream.evidence, snapshot, warnings)) || hasRead
    if (hasRead) this.dropOlderSnapshots()
    if (hasRead) takeStoreLabels(this.catalog, this.lease, this.known)
    if (!mayConclude()) return

    const { stoppedBy = this.observation.stoppedBy } = snapshot.observation
    const observation = { ...snapshot.observation, warnings, stoppedBy }
    const hasChanged = hasRead || !isSame(observation, this.observation)
    const isLast = hasChanged && this.mayEnd(observation)
    await this.outputs.findSavedFiles(snapshot, this.known, isLast)
    this.conclude(observation, hasRead)
    if (hasChanged) this.outputs.joinIfContinuing(snapshot, this.known, isLast)
  }

  private mayEnd({ process, writer, job }: Observation): boolean {
    if (job) return !isLive(job.runState)
    if (process) return process.kind === 'exited' || process.kind === 'vanished'
    return (
      writer?.kind === 'gone' ||
      this.known.some(
        ({ digest }) =>
          digest.completion ?? digest.failure ?? (digest.claim && !isLive(digest.claim.state)),
      )
    )
  }

  /** Returns whether there was anything new. What cannot be read is added to the warnings. */
  private async readAll(
    isMeant: (stream: Stream) => boolean,
    snapshot: SourceSnapshot,
    warnings: string[],
  ): Promise<boolean> {
    const followers = [...this.streams.values()].filter(({ stream }) => isMeant(stream))
    await Promise.all(
      followers.map((one) =>
        one.measure(
          (at) => this.outputs.isOwnWrite(one.stream, at, snapshot),
          !!snapshot.evidence?.endedAt,
        ),
      ),
    )
    // A rerun truncates all its logs or none, so one that has not grown gives away the others.
    const reopened = followers.filter(
      (one) =>
        snapshot.rerun &&
        !one.stream.evidence &&
        one.stream.lane !== SYSTEM_LANE &&
        one.isFirstWriteOf(snapshot.rerun),
    )
    if (reopened.some((one) => !one.hasGrown)) for (const one of reopened) one.noteTruncation()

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
    return hasRead
  }

  /** Each checkpoint's state holds the whole history, so keeping them all would take its square. */
  private dropOlderSnapshots(): void {
    const { catalog, lease, known } = this
    const current = withoutOlderHistories(known)
    const isInCheckpoint = ({ path }: Stream) => checkpointIn(path) !== null
    const reaches = ({ digest }: Stream) => digest.progress.step ?? Infinity
    const older = known.filter(
      (one) =>
        !current.includes(one) &&
        isInCheckpoint(one) &&
        current.some((other) => other.lane === one.lane && reaches(other) > reaches(one)),
    )
    if (older.length < 2) return
    // The last but one stays, since a search may still name it.
    older.sort((a, b) => reaches(a) - reaches(b)).pop()
    catalog.leases.commit(lease, () => older.forEach(({ id }) => catalog.streams.remove(id)))
    this.loadStreams()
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

  private showImport({ launch, startedAt }: Observation): void {
    const backlogs = [...this.streams.values()].map((follower) => follower.backlog)
    const left = backlogs.reduce((sum, backlog) => sum + backlog.left, 0)
    if (left < VISIBLE_BACKLOG || performance.now() - this.shownAt < SHOW_IMPORT_MS) return
    this.shownAt = performance.now()
    const whole = backlogs.reduce((sum, backlog) => sum + backlog.whole, 0)
    const { runId } = this.lease
    updateStatus(this.catalog, runId, {
      observation: { ...this.catalog.runs.get(runId)!.observation, launch, startedAt },
      unread: { importing: Math.max(0, 1 - left / whole) },
    })
  }

  private conclude(observation: Observation, hasRead: boolean): void {
    const { catalog, lease, mayHaveMore } = this
    const isIdle = !hasRead && isSame(observation, this.observation)
    if (this.isClosed || (isIdle && performance.now() - this.statedAt < RESTATE_MS)) return
    catalog.leases.commit(lease, () => {
      this.isNeeded = updateStatus(catalog, lease.runId, { observation, mayHaveMore, isIdle })
    })
    this.observation = observation
    this.statedAt = performance.now()
  }

  private addStreams(specs: StreamSpec[]): void {
    const { catalog, lease } = this
    const { sharesFiles } = sourceType(this.locator.kind)
    const isFree = ({ path, format }: StreamSpec) =>
      traitsOf({ format }).isShared ||
      (sharesFiles && !hasListedFileRun(catalog.runs, this.host.name, path)) ||
      (catalog.runs.idAt(this.host.name, path, this.locator.key) ?? lease.runId) === lease.runId
    const unknown = specs.filter(
      (spec) => !this.streams.has(spec.path) && !repeatsConsole(spec, this.known),
    )
    const { unwatched = [] } = (unknown.length > 0 && catalog.runs.get(lease.runId)?.choices) || {}
    const fresh = unknown.filter((spec) => !unwatched.includes(spec.path) && isFree(spec))
    if (fresh.length === 0) return
    catalog.leases.commit(lease, () => {
      for (const spec of fresh) catalog.streams.add(lease.runId, spec)
    })
    this.loadStreams()
  }

  private loadStreams(): void {
    const { catalog, lease, source } = this
    const before = new Map(this.streams)
    this.streams.clear()
    for (const stream of catalog.streams.ofRun(lease.runId)) {
      const known = before.get(stream.path)
      const follower =
        known?.stream.id === stream.id
          ? known
          : new StreamFollower(
              catalog,
              this.filesOf(stream),
              lease.runId,
              stream,
              source.rewritesAreAttempts && !stream.evidence,
              source.copierOf?.(stream) ??
                (source.files ? undefined : openStoreStream(this.host, stream)),
              this.decoders,
            )
      this.streams.set(stream.path, follower)
    }
  }

  private filesOf({ path, section, format }: Stream): Files {
    const cursor = () => this.streams.get(path)?.stream.file
    if (this.source.files) return this.source.files
    return section === undefined || !traitsOf({ format }).isLog
      ? this.host
      : new SectionFiles(this.host, path, section, cursor)
  }
}
