import { join, posix } from 'node:path'
import { messageOf } from '@shared/errors'
import { isLive } from '@shared/model'
import { LeaseLostError } from '../../catalog/leases'
import type { Files } from '../../hosts/host'
import { RUN_FILES } from '../../hosts/run-folder'
import { NOTHING_OBSERVED, type Locator, type Observation } from '../../model/run'
import { SYSTEM_LANE, type Stream, type StreamSpec } from '../../model/stream'
import type { JobAnswers } from '../jobs/scheduler'
import type { Source, SourceSnapshot } from '../source'
import { HubUnreachable, type HubClient } from './hub-client'
import { isAt, type HubJob } from './hub-job'
import { LogFeed } from './log-feed'
import { feedSamples } from './sample-feed'
import { Spool } from './spool'

export interface HubSurroundings {
  client: HubClient
  board: JobAnswers
  /** This machine's files, and the folder among them that holds the spools. */
  local: Files
  spools: string
  /** Polls the jobs' stages now, without waiting for the next scheduled poll. */
  checkStages(): Promise<void>
}

/** The run of one Hugging Face job, read from its spool. Its paths are `NAMESPACE/JOB/FILE`. */
export class HubSource implements Source {
  readonly files: Files
  private readonly folder: string
  private readonly logPath: string
  private log: LogFeed | null = null
  private stopSampling: (() => void) | null = null
  private bytesInCatalog = 0
  private hasSpool = false
  private isClosed = false

  constructor(
    private readonly hub: HubSurroundings,
    private readonly locator: Locator,
  ) {
    const { local, spools } = hub
    this.folder = join(spools, locator.path)
    this.logPath = posix.join(locator.path, RUN_FILES.log)
    this.files = {
      paths: posix,
      read: (path, offset, length) => local.read(join(spools, path), offset, length),
      list: (path) => local.list(join(spools, path)),
      stat: async (path) => {
        const info = await local.stat(join(spools, path))
        // A spool that is being filled again would look like a log that started over.
        const isRefilling = !this.log?.hasHistory && (info?.size ?? 0) < this.bytesInCatalog
        return path === this.logPath && isRefilling ? null : info
      },
    }
  }

  async look(known: Stream[], previous: Observation): Promise<SourceSnapshot> {
    const { logPath, locator } = this
    this.bytesInCatalog = known.find(({ path }) => path === logPath)?.file.offset ?? 0
    const samplesPath = posix.join(locator.path, RUN_FILES.samples)
    const streams: StreamSpec[] = [
      { path: logPath, format: 'text', keepsText: true, lane: 'log', split: null },
      { path: samplesPath, format: 'samples', keepsText: false, lane: SYSTEM_LANE, split: null },
    ]
    const marks = new Map([[logPath, posix.join(locator.path, RUN_FILES.marks)]])
    return { streams, marks, observation: await this.observe(previous) }
  }

  async stop(_graceSeconds: number, _known: Stream[], keepInCatalog: () => void): Promise<void> {
    const { job } = await this.hub.board.observe(this.locator, NOTHING_OBSERVED)
    if (!job) throw new Error(`The job is no longer known. Add it again: hf:${this.locator.path}`)
    await this.hub.board.cancel([job])
    keepInCatalog()
  }

  close(): void {
    this.isClosed = true
    this.log?.close()
    this.stopSampling?.()
  }

  private async observe(previous: Observation): Promise<Observation> {
    const { client, board } = this.hub
    if (previous.job && !isAt(client.endpoint, previous.job)) {
      const warning = `${previous.job.url} is not at ${client.endpoint}. Set HF_ENDPOINT to follow it.`
      return { ...previous, offline: true, warnings: [warning] }
    }
    const { job, observation } = await board.observe<HubJob['details']>(this.locator, previous)
    if (!job) return observation
    // `add --follow` keeps looking at a run whose end is unknown, and one whole read is enough.
    if (job.runState === 'unknown' && previous.job?.runState === 'unknown' && !previous.offline)
      return { ...previous, job: observation.job }
    await this.feed(job)

    const { log } = this
    if (log?.suggestsEnd && !log.hasEnded) {
      log.suggestsEnd = false
      await this.hub.checkStages()
      return this.observe(previous)
    }
    const isCutOff =
      log?.trouble instanceof HubUnreachable || (observation.warnings.length > 0 && !log?.isOpen)
    const troubles =
      log?.trouble && (log.hasEnded || !isCutOff)
        ? [`The job's log cannot be read: ${messageOf(log.trouble)}`]
        : []
    return {
      ...observation,
      launch: job.details.launch,
      stopRequested: previous.stopRequested,
      // An offline run keeps its state, so it does not end before its whole log is there.
      offline: log?.hasEnded ? !log.hasHistory : isCutOff && previous.job !== undefined,
      warnings: [...observation.warnings, ...troubles],
    }
  }

  /** A job may wait for hours, and has nothing to stream until it runs. */
  private async feed({ id, runState, startedAt }: HubJob): Promise<void> {
    if (this.isClosed) throw new LeaseLostError()
    if (runState === 'queued') return
    const { client } = this.hub
    const hasEnded = !isLive(runState)
    this.requireSpool()
    // Only a connection made after the end is sure to hold the last line.
    if (this.log?.hasEnded !== hasEnded) {
      this.log?.close()
      this.stopSampling?.()
      this.log = new LogFeed(client, id, this.folder, hasEnded)
      this.stopSampling = hasEnded ? null : feedSamples(client, id, this.folder, startedAt)
    }
    await this.log.settled
  }

  /** Another process may have removed the spool with its run. Only a new lease proves otherwise. */
  private requireSpool(): void {
    if (!this.hasSpool) Spool.create(this.folder)
    else if (!Spool.exists(this.folder)) throw new LeaseLostError()
    this.hasSpool = true
  }
}
