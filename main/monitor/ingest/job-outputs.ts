// What a follower does besides reading: it finds the job's other files, its checkpoints, its
// pictures and its code, and the run that it continues.
import type { Catalog } from '../../catalog/catalog'
import type { Lease } from '../../catalog/leases'
import type { Host } from '../../hosts/host'
import { traitsOf } from '../../model/format-traits'
import type { Stream } from '../../model/stream'
import { originOfEventFile } from '../../model/event-names'
import { sourceType } from '../../sources/registry'
import type { SourceSnapshot } from '../../sources/source'
import { PictureWatcher } from '../media/picture-watcher'
import { joinContinuations } from '../runs/resuming'
import { CheckpointWatcher, placesOf } from './checkpoint-watcher'
import { isWriteOfJob } from './file-claims'
import { FoundFiles } from './found-files'
import type { Registrar } from './registrar'

/** Whether a job continues another shows in its first points. */
const JOIN_CHECK = { everyMs: 3000, times: 100 }

export class JobOutputs {
  private readonly found: FoundFiles
  private readonly checkpoints: CheckpointWatcher
  private readonly pictures: PictureWatcher
  private projectFolder: string | undefined
  private joinCheck = { at: -Infinity, times: 0 }

  constructor(
    private readonly catalog: Catalog,
    registrar: Registrar,
    private readonly host: Host,
    private readonly lease: Lease,
  ) {
    this.found = new FoundFiles(catalog, registrar, host, lease.runId)
    this.pictures = new PictureWatcher(catalog, host, lease.runId)
    this.checkpoints = new CheckpointWatcher(catalog, host, lease.runId)
  }

  get needsPids(): boolean {
    const { candidates = [] } = this.found.outputs ?? {}
    return candidates.some((path) => originOfEventFile(this.host.paths.basename(path))?.pid)
  }

  /** Whether what was written to the file at that time is this run's, and not a later job's. */
  isOwnWrite(stream: Stream, modifiedAt: number, { evidence }: SourceSnapshot): boolean {
    if (stream.evidence === 'user' || stream.evidence === 'pid') return true
    if (stream.evidence)
      return modifiedAt <= (evidence?.endedAt ?? Infinity) && !(stream.length > 0 && this.isSettled)
    if (evidence || stream.length === 0 || traitsOf(stream).isLog) return true
    const record = this.catalog.runs.get(this.lease.runId)!
    return !isWriteOfJob(this.catalog, record, stream, modifiedAt)
  }

  /** Its command had exited when its files were last read, so they were read whole. */
  private get isSettled(): boolean {
    return this.catalog.runs.get(this.lease.runId)?.observation.process?.kind === 'exited'
  }

  /** Call it once the source's own streams are read. Returns whether the run has other streams now. */
  async findFiles(
    { evidence, code, projectFolder }: SourceSnapshot,
    streams: Stream[],
  ): Promise<boolean> {
    const { catalog, lease } = this
    if (code || projectFolder !== this.projectFolder) {
      this.projectFolder = projectFolder
      catalog.leases.commit(lease, () => {
        if (code && catalog.documents.save(lease.runId, 'code', code))
          catalog.runs.touch(lease.runId)
        if (projectFolder) catalog.runs.noteProjectFolder(lease.runId, projectFolder)
      })
    }
    const logs = streams.filter((stream) => !stream.evidence && traitsOf(stream).isLog)
    const outputs = evidence && (await this.found.next(evidence, logs))
    let hasChanged = false
    if (outputs)
      catalog.leases.commit(
        lease,
        () => void (hasChanged = this.found.apply(outputs, this.isSettled)),
      )
    return hasChanged
  }

  /** `isLast` is set when the run may get no further round. */
  async findSavedFiles(
    { evidence }: SourceSnapshot,
    streams: Stream[],
    isLast: boolean,
  ): Promise<void> {
    if (!isLast && !this.checkpoints.isDue(streams)) return
    const { ownFolders = [], namedFolders = [], sharedFolders = [] } = this.found.outputs ?? {}
    // Nothing but the time says whose a checkpoint in a shared folder is.
    const isAlone =
      evidence &&
      sharedFolders.length > 0 &&
      !this.catalog.links.hadCompany(this.lease.runId, {
        host: this.host.name,
        cwd: evidence.cwd,
        from: evidence.startedAt,
        to: evidence.endedAt ?? Date.now(),
      })
    const places = evidence && {
      cwd: evidence.cwd,
      folders: [...new Set([...ownFolders, ...namedFolders, ...(isAlone ? sharedFolders : [])])],
      from: evidence.startedAt,
      to: evidence.endedAt ?? Infinity,
    }
    const save = await this.checkpoints.look(streams, places)
    if (save) this.catalog.leases.commit(this.lease, save)

    const record = this.catalog.runs.get(this.lease.runId)
    if (!record || sourceType(record.locator.kind).files !== 'host') return
    const savePictures = await this.pictures.look(
      streams,
      places ?? placesOf(this.host, record, streams),
    )
    if (savePictures) this.catalog.leases.commit(this.lease, savePictures)
  }

  /** Call it once the run's status is up to date. */
  joinIfContinuing({ evidence }: SourceSnapshot, streams: Stream[], isLast: boolean): void {
    const { catalog, lease, joinCheck } = this
    const isDue =
      joinCheck.times < JOIN_CHECK.times && performance.now() - joinCheck.at >= JOIN_CHECK.everyMs
    const places = evidence && (isDue || isLast) ? this.places(streams) : []
    if (places.length === 0) return
    this.joinCheck = { at: performance.now(), times: joinCheck.times + 1 }
    catalog.leases.commit(lease, () => {
      catalog.links.addOutputFolders(lease.runId, places)
      joinContinuations(catalog, lease.runId, places)
    })
  }

  /**
   * Where it writes. In a folder that many jobs share, only a file's own name counts, and a
   * checkpoint's without its numbers.
   */
  private places(streams: Stream[]): string[] {
    const { dirname, basename, join } = this.host.paths
    const files = streams.filter((one) => one.evidence && !traitsOf(one).holdsNoCurves)
    const checkpoints = this.checkpoints.files.map(({ path }) =>
      join(dirname(path), basename(path).replace(/(?<![a-z\d])\d[\d.]*(?=\.[a-z]+$|$)/i, '#')),
    )
    const { ownFolders = [] } = this.found.outputs ?? {}
    return [...new Set([...ownFolders, ...files.map(({ path }) => path), ...checkpoints])]
  }
}
