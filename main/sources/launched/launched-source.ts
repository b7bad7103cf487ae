import { formatBytes } from '@shared/display'
import { HostUnreachable, readSmallFile, type Host } from '../../hosts/host'
import { RUN_FILES, type Exit, type Manifest, type Processes } from '../../hosts/run-folder'
import { NOTHING_OBSERVED, type Observation, type ProcessState } from '../../model/run'
import type { Stream } from '../../model/stream'
import { enforceDeadline } from '../io/stop-request'
import type { JobEvidence } from '../outputs/job-evidence'
import type { Source, SourceSnapshot } from '../source'
import { CodeFiles } from './code-files'
import { logsOfRunFolder, readJson, readManifest, streamsOfRunFolder } from './run-files'
import { ScheduleFile } from './schedule-file'

/** A wrapper that has not recorded its process by then has failed to start. */
const STARTUP_MS = 60_000
/** A helper of the trainer, or a file server, may finish a file this long after the command's end. */
const LAST_WRITE_MS = 2000

function lossWarnings({ lostBytes }: Pick<Exit, 'lostBytes'>): string[] {
  if (lostBytes === null) return ['Some output could not be written to the log.']
  return lostBytes ? [`${formatBytes(lostBytes)} of output could not be written to the log.`] : []
}

/** A run that Stepwatch started, followed through the folder that its wrapper writes. */
export class LaunchedSource implements Source {
  private manifest: Manifest | null = null
  private processes: Processes | null = null
  private readonly code: CodeFiles
  private readonly events: ScheduleFile
  /** When its command first started, by the clock of the files. Null if the wrapper notes no activity. */
  private begunAt: number | null = null

  constructor(
    private readonly host: Host,
    private readonly folder: string,
  ) {
    this.code = new CodeFiles(host, folder)
    this.events = new ScheduleFile(host, this.path(RUN_FILES.events))
  }

  async look(_known: Stream[], previous: Observation): Promise<SourceSnapshot> {
    const { host, folder } = this
    this.manifest ??= await readManifest(host, folder)
    // A wrapper writes the exit status before it ends, so it is asked after the processes.
    const [isWrapperAlive, isChildAlive] = await this.liveness(!!previous.schedule?.waitingFor)
    // A missing exit status says nothing while its folder is missing too.
    if (!isWrapperAlive && !isChildAlive) this.manifest &&= await readManifest(host, folder)
    const [exit, stop, dropped] = await Promise.all([
      this.readExit(isWrapperAlive === true && isChildAlive === true),
      host.stat(this.path(RUN_FILES.stop)),
      host.stat(this.path(RUN_FILES.dropped)),
    ])
    if (stop && !exit && !isWrapperAlive && isChildAlive) {
      await enforceDeadline(
        host,
        this.processes!.child!,
        stop.modifiedAt,
        Number(await readSmallFile(host, this.path(RUN_FILES.stop))),
      )
    }
    const { keptStop } = previous
    if (keptStop && isChildAlive)
      await enforceDeadline(host, this.processes!.child!, keptStop.at, keptStop.graceSeconds)

    // After the exit status, so that no attempt of a run that has ended is missed.
    const schedule = this.manifest?.schedule && (await this.events.read(this.manifest.schedule))
    const attempts = (schedule ?? previous.schedule)?.attempts.length
    const streams = streamsOfRunFolder(host, folder, attempts)
    const marks = logsOfRunFolder(host, folder, attempts)
    if (!this.manifest) {
      const process = previous.process?.kind === 'exited' ? previous.process : null
      return {
        streams,
        marks,
        // The folder may be on a disk that comes back, and then it shows how the run ended.
        mayHaveMore: !process && previous.process?.kind !== 'vanished',
        observation: {
          ...previous,
          process,
          canStop: false,
          warnings: [`The run folder ${folder} is gone.`],
        },
      }
    }
    const { command, cwd, setup, hostname, env, sendsAlerts } = this.manifest
    const startedAt = schedule ? (schedule.attempts[0]?.startedAt ?? null) : this.manifest.startedAt
    const lastStart = schedule?.attempts.at(-1)?.startedAt ?? startedAt
    const hasNewCode =
      lastStart !== null && (await this.code.update(Date.now() - lastStart, exit !== null))
    const reason = stop && (await readSmallFile(host, this.path(RUN_FILES.stopReason)))
    const recorded = this.code.record?.git
    const git = recorded ? { commit: recorded.commit, dirty: recorded.dirty } : this.manifest.git
    const observation: Observation = {
      ...NOTHING_OBSERVED,
      process: this.processState(exit, isWrapperAlive || isChildAlive),
      stopRequested: stop !== null || keptStop !== undefined,
      keptStop,
      stoppedBy: reason?.trim() || undefined,
      schedule,
      alertFolder: sendsAlerts ? this.path(RUN_FILES.alerts) : undefined,
      canStop: true,
      startedAt,
      launch: { command, cwd, setup, hostname, env, git, schedule: this.manifest.schedule },
      losesOutput: dropped ? true : undefined,
      warnings: lossWarnings(exit ?? { lostBytes: dropped ? null : 0 }),
    }
    const evidence = await this.evidence(
      this.manifest,
      observation.process,
      [...marks.keys()].at(-1)!,
    )
    return {
      streams,
      marks,
      observation,
      evidence,
      code: hasNewCode ? this.code.record : undefined,
    }
  }

  async stop(graceSeconds: number, _known: Stream[], keepInCatalog: () => void): Promise<void> {
    const [isWrapperAlive] = await this.liveness(false)
    const { wrapper, child } = this.processes ?? {}
    try {
      await this.host.write(this.path(RUN_FILES.stop), `${graceSeconds}\n`)
    } catch (error) {
      // On a full disk the request cannot be written, but the run must still be stoppable.
      if (!child || error instanceof HostUnreachable) throw error
      keepInCatalog()
      return this.host.signal(child, graceSeconds === 0 ? 'SIGKILL' : 'SIGTERM')
    }
    // Ctrl-Z suspends the wrapper along with the command, and it must run to see the request.
    if (wrapper && isWrapperAlive) await this.host.resume?.(wrapper)
    if (child && isWrapperAlive === false) await this.host.signal(child, 'SIGTERM')
  }

  private async evidence(
    manifest: Manifest,
    process: ProcessState | null,
    lastLog: string,
  ): Promise<JobEvidence | undefined> {
    const timeOf = async (name: string) =>
      (await this.host.stat(this.host.paths.resolve(this.folder, name)))?.modifiedAt ?? null
    if (this.begunAt === null && (await timeOf(RUN_FILES.activity)))
      this.begunAt = await timeOf(manifest.schedule ? RUN_FILES.started : RUN_FILES.manifest)
    if (this.begunAt === null) return undefined
    const hasEnded = process?.kind === 'exited' || process?.kind === 'vanished'
    // A wrapper that was killed was last seen at its last sample.
    const lastSigns = hasEnded ? [RUN_FILES.exit, RUN_FILES.samples, lastLog] : []
    const times = await Promise.all(lastSigns.map(timeOf))
    return {
      cwd: manifest.cwd,
      command: manifest.command,
      hostnames: [manifest.hostname],
      startedAt: this.begunAt,
      endedAt: hasEnded ? Math.max(...times.map(Number)) + LAST_WRITE_MS : null,
      activityFile: this.path(RUN_FILES.activity),
      watched: manifest.watch ?? [],
      sweepLog: this.path(RUN_FILES.log),
    }
  }

  /** While the command is alive there is no status to read, which saves a remote host the work. */
  private async readExit(isRunning: boolean): Promise<Exit | null> {
    return isRunning ? null : readJson<Exit>(this.host, this.folder, RUN_FILES.exit)
  }

  private path(name: string): string {
    return this.host.paths.join(this.folder, name)
  }

  /** Of the wrapper and the command. Each attempt has a command of its own, and a run that waits has none. */
  private async liveness(wasWaiting: boolean): Promise<(boolean | null)[]> {
    const { host, folder } = this
    const judge = () =>
      Promise.all(
        [this.processes?.wrapper, this.processes?.child].map((one) => !!one && host.isAlive(one)),
      )
    const known = await judge()
    const [isWrapperAlive, isChildAlive] = known
    if (isChildAlive !== false || (isWrapperAlive && wasWaiting)) return known
    this.processes =
      (await readJson<Processes>(host, folder, RUN_FILES.processes)) ?? this.processes
    return judge()
  }

  private processState(
    exit: Exit | null,
    isAlive: boolean | null | undefined,
  ): ProcessState | null {
    if (exit)
      return {
        kind: 'exited',
        status: exit.status,
        signal: exit.signal,
        time: exit.time,
        problem: exit.problem,
      }
    if (isAlive) return { kind: 'alive' }
    if (isAlive === null) return null
    return !this.processes && Date.now() - this.manifest!.startedAt < STARTUP_MS
      ? { kind: 'starting' }
      : { kind: 'vanished' }
  }
}
