import { formatBytes } from '@shared/display'
import { isObject, parseJson } from '../../formats/structured/json'
import { HostUnreachable, readSmallFile, type Host } from '../../hosts/host'
import {
  RUN_FILES,
  RUN_FOLDER_VERSION,
  type Exit,
  type Manifest,
  type Processes,
} from '../../hosts/run-folder'
import { NOTHING_OBSERVED, type Observation, type ProcessState } from '../../model/run'
import { SYSTEM_LANE, type Stream, type StreamSpec } from '../../model/stream'
import { enforceDeadline } from '../io/stop-request'
import type { FoundRun, Source, SourceSnapshot } from '../source'

/** A wrapper that has not recorded its process by then has failed to start. */
const STARTUP_MS = 60_000

async function readJson<Content>(
  host: Host,
  folder: string,
  name: string,
): Promise<Content | null> {
  const content = parseJson((await readSmallFile(host, host.paths.join(folder, name))) ?? '')
  return isObject(content) ? (content as Content) : null
}

async function readManifest(host: Host, folder: string): Promise<Manifest | null> {
  const manifest = await readJson<Manifest>(host, folder, RUN_FILES.manifest)
  if (
    typeof manifest?.stepwatch !== 'number' ||
    typeof manifest.id !== 'string' ||
    !Array.isArray(manifest.command)
  )
    return null
  if (manifest.stepwatch > RUN_FOLDER_VERSION)
    throw new Error(`A newer Stepwatch wrote the run folder ${folder}.`)
  return manifest
}

const streamsOf = (host: Host, folder: string): StreamSpec[] => [
  {
    path: host.paths.join(folder, RUN_FILES.log),
    format: 'text',
    keepsText: true,
    lane: 'log',
    split: null,
  },
  {
    path: host.paths.join(folder, RUN_FILES.samples),
    format: 'samples',
    keepsText: false,
    lane: SYSTEM_LANE,
    split: null,
  },
]

function lossWarnings({ lostBytes }: Exit): string[] {
  if (lostBytes === null) return ['Some output could not be written to the log.']
  return lostBytes ? [`${formatBytes(lostBytes)} of output could not be written to the log.`] : []
}

/** Null if the folder is not one that a wrapper wrote. */
export async function launchedRunIn(host: Host, folder: string): Promise<FoundRun | null> {
  const manifest = await readManifest(host, folder)
  if (!manifest) return null
  const { id, name, tags, facts, startedAt } = manifest
  return {
    locator: { kind: 'launched', host: host.name, path: folder },
    name,
    streams: streamsOf(host, folder),
    launched: { id, tags, facts, startedAt },
  }
}

/** A run that Stepwatch started, followed through the folder that its wrapper writes. */
export class LaunchedSource implements Source {
  private manifest: Manifest | null = null
  private processes: Processes | null = null

  constructor(
    private readonly host: Host,
    private readonly folder: string,
  ) {}

  async look(_known: Stream[], previous: Observation): Promise<SourceSnapshot> {
    const { host, folder } = this
    this.manifest ??= await readManifest(host, folder)
    this.processes ??= await readJson<Processes>(host, folder, RUN_FILES.processes)
    // A wrapper writes the exit status before it ends, so it is asked after the processes.
    const [isWrapperAlive, isChildAlive] = await this.liveness()
    // A missing exit status says nothing while its folder is missing too.
    if (!isWrapperAlive && !isChildAlive) this.manifest &&= await readManifest(host, folder)
    const [exit, stop] = await Promise.all([
      this.readExit(isWrapperAlive === true && isChildAlive === true),
      host.stat(this.path(RUN_FILES.stop)),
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

    const streams = streamsOf(host, folder)
    const marks = new Map([[streams[0]!.path, this.path(RUN_FILES.marks)]])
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
    const { command, cwd, setup, hostname, env, git, startedAt } = this.manifest
    const observation: Observation = {
      ...NOTHING_OBSERVED,
      process: this.processState(exit, isWrapperAlive || isChildAlive),
      stopRequested: stop !== null || keptStop !== undefined,
      keptStop,
      canStop: true,
      startedAt,
      launch: { command, cwd, setup, hostname, env, git },
      warnings: exit ? lossWarnings(exit) : [],
    }
    return { streams, marks, observation }
  }

  async stop(graceSeconds: number, _known: Stream[], keepInCatalog: () => void): Promise<void> {
    this.processes ??= await readJson<Processes>(this.host, this.folder, RUN_FILES.processes)
    const { wrapper, child } = this.processes ?? {}
    const [isWrapperAlive] = await this.liveness()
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

  /** While the command is alive there is no status to read, which saves a remote host the work. */
  private async readExit(isRunning: boolean): Promise<Exit | null> {
    return isRunning ? null : readJson<Exit>(this.host, this.folder, RUN_FILES.exit)
  }

  private path(name: string): string {
    return this.host.paths.join(this.folder, name)
  }

  private liveness(): Promise<(boolean | null)[]> {
    const { wrapper, child } = this.processes ?? {}
    return Promise.all(
      [wrapper, child].map((process) => (process ? this.host.isAlive(process) : false)),
    )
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
