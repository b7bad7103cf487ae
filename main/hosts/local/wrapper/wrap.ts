// Runs a command and writes its run folder. It opens no catalog and parses nothing, so nothing that
// goes wrong in the monitor can reach the trainer.
import type { ChildProcess } from 'node:child_process'
import { fstatSync, writeFileSync } from 'node:fs'
import { constants } from 'node:os'
import { join } from 'node:path'
import { isatty } from 'node:tty'
import { codeOf, messageOf } from '@shared/errors'
import { blockFor } from '../../../catalog/runtime'
import { RUN_FILES, type Exit, type Processes } from '../../run-folder'
import { callersDescriptors } from '../descriptors'
import { carrying, identify } from '../processes'
import { spawnClean } from '../spawn-clean'
import { openChannel, type Channel, type TerminalSize } from './channels'
import { reserveExitFile } from './exit-file'
import { LogWriter } from './log-writer'
import { Pacer } from './pacer'
import { Relay } from './relay'
import { startSampling } from './sampler'
import { SignalForwarder } from './signal-forwarder'
import { Stopper } from './stopper'

export interface Job {
  id: string
  command: string[]
  cwd: string
  env: NodeJS.ProcessEnv
  /** Stepwatch's folder, through which runs share the GPU sampler. */
  home: string
  /** Null if no run folder could be made. */
  folder: string | null
}

export interface WrapOptions {
  /** `foreground` passes the output on; `uncaptured` leaves all three streams to the command. */
  mode: 'foreground' | 'uncaptured' | 'detached'
  onStart(): void
  /** The run cannot be recorded in full. */
  onWarning(text: string): void
  /** The command's output cannot be passed on to the caller. */
  onOutputError(text: string): void
}

/** Wide enough that bars do not cut off their metrics. */
const DETACHED_TERMINAL: TerminalSize = { columns: 180, rows: 50 }
const IS_WINDOWS = process.platform === 'win32'

function sizeOf(descriptor: 1 | 2): TerminalSize | null {
  if (!isatty(descriptor)) return null
  const { columns, rows } = descriptor === 1 ? process.stdout : process.stderr
  return { columns: columns || 80, rows: rows || 24 }
}

function isSameFile(one: number, other: number): boolean {
  const [a, b] = [fstatSync(one), fstatSync(other)]
  return !IS_WINDOWS && a.dev === b.dev && a.ino === b.ino
}

/** Where stdout and stderr lead to the same place, one channel keeps their order exact. */
function openChannels(mode: WrapOptions['mode']): [Channel | null, Channel | null] {
  const out = openChannel(mode === 'detached' ? DETACHED_TERMINAL : sizeOf(1))
  const areJoined = mode === 'detached' || (isatty(1) && isatty(2)) || isSameFile(1, 2)
  return [out, areJoined ? out : openChannel(sizeOf(2))]
}

function start(
  job: Job,
  mode: WrapOptions['mode'],
  channels: (Channel | null)[],
  { hasOwnGroup, descriptors }: { hasOwnGroup: boolean; descriptors: number[] },
): ChildProcess {
  const isDetached = mode === 'detached'
  const outputs =
    mode === 'uncaptured'
      ? (['inherit', 'inherit'] as const)
      : channels.map((channel) => channel?.writeEnd ?? 'pipe')
  const options = {
    cwd: job.cwd,
    // A pager would wait for a key that nobody can press.
    env: isDetached
      ? { ...job.env, TERM: 'xterm-256color', PAGER: 'cat', GIT_PAGER: 'cat' }
      : job.env,
    stdio: [isDetached ? ('ignore' as const) : ('inherit' as const), ...outputs],
    detached: hasOwnGroup,
    windowsHide: isDetached,
  }
  return spawnClean(job.command[0]!, job.command.slice(1), options, descriptors)
}

const hasEnded = (child: ChildProcess) => child.exitCode !== null || child.signalCode !== null

/** Where the run's processes are found: the command, its group, and orphans that carry the run's id. */
function rootsOf(child: ChildProcess, runId: string): number[] {
  const pid = child.pid!
  const isReused = hasEnded(child) && identify(pid) !== null
  return [...(isReused ? [] : [pid]), ...carrying(`STEPWATCH_RUN_ID=${runId}`)]
}

/** A launcher may leave its trainer in the background. The run then lasts while its output is open. */
async function outliveLauncher(relays: Relay[], stopper: Stopper | undefined): Promise<void> {
  await Promise.all(relays.map((relay) => relay.drain()))
  const closed = Promise.all(relays.map((relay) => relay.closed))
  await Promise.race(stopper ? [closed, stopper.done] : [closed])
}

export type Outcome = Pick<Exit, 'status' | 'signal' | 'problem'>

function failureToStart(program: string, error: unknown): Outcome {
  if (codeOf(error) === 'ENOENT')
    return { status: 127, signal: null, problem: `${program}: command not found` }
  return {
    status: 126,
    signal: null,
    problem: `${program}: ${codeOf(error) === 'EACCES' ? 'permission denied' : messageOf(error)}`,
  }
}

function outcomeOf(child: ChildProcess, program: string): Promise<Outcome> {
  return new Promise((resolve) => {
    child.on('error', (error) => {
      // On Windows it is cmd that finds a command missing, so there is a pid.
      if (child.pid === undefined || codeOf(error) === 'ENOENT')
        resolve(failureToStart(program, error))
    })
    child.on('exit', (code, signal) =>
      resolve({ status: signal ? 128 + constants.signals[signal] : code!, signal, problem: null }),
    )
  })
}

function note(folder: string | null, name: string, text: string): void {
  try {
    if (folder) writeFileSync(join(folder, name), text)
  } catch {
    // The log's writer reports a disk that cannot be written.
  }
}

export async function wrap(
  job: Job,
  { mode: wanted, onStart, onWarning, onOutputError }: WrapOptions,
): Promise<Outcome> {
  const { folder } = job
  const mode = folder === null && wanted === 'foreground' ? 'uncaptured' : wanted
  const descriptors = mode === 'detached' ? [] : callersDescriptors()
  const signals = new SignalForwarder(mode === 'detached')
  await signals.ready()
  const channels = mode === 'uncaptured' ? [] : openChannels(mode)
  const log =
    folder === null
      ? null
      : new LogWriter(folder, (reason) =>
          onWarning(`The log in ${folder} cannot be written (${reason}). Training goes on.`),
        )
  const writeExit = folder === null ? undefined : reserveExitFile(folder)

  let child: ChildProcess | undefined
  let ending: Promise<Outcome>
  try {
    child = signals.forwardTo(() =>
      start(job, mode, channels, { hasOwnGroup: signals.needsOwnGroup, descriptors }),
    )
    ending = outcomeOf(child, job.command[0]!)
  } catch (error) {
    ending = Promise.resolve(failureToStart(job.command[0]!, error))
  }
  const pacer = new Pacer()
  const relays = channels.flatMap((channel, index) => {
    const descriptor = index === 0 ? 1 : 2
    const output = channel?.output ?? child?.stdio[descriptor]
    if (!output || (descriptor === 2 && channel !== null && channel === channels[0])) return []
    if (channel?.resize && mode === 'foreground')
      process.on('SIGWINCH', () =>
        setImmediate(() => channel.resize!(sizeOf(descriptor) ?? DETACHED_TERMINAL)),
      )
    const name = descriptor === 1 ? 'stdout' : 'stderr'
    return new Relay(output, channel, mode === 'foreground' ? descriptor : null, {
      onOutput: (bytes) => {
        log?.write(bytes)
        const restMs = pacer.restAfter(output, bytes.length, performance.now())
        // A paused stream still reads ahead, so only a blocked thread is not woken by the next line.
        if (restMs > 0) setImmediate(blockFor, restMs)
      },
      onWriteError: (error) =>
        onOutputError(
          `Output cannot be written to ${name} (${messageOf(error)}). Training goes on.`,
        ),
    })
  })

  const pid = child?.pid
  const processes: Processes = {
    wrapper: identify(process.pid)!,
    child: pid === undefined ? null : identify(pid),
  }
  note(folder, RUN_FILES.processes, JSON.stringify(processes))
  const roots = () => rootsOf(child!, job.id)
  // Looking for orphans reads every process's environment, which is too much for each sample.
  const sampledRoots = () => (hasEnded(child!) ? roots() : [pid!])
  const stopSampling = folder && pid ? startSampling(sampledRoots, { ...job, folder }) : undefined
  const stopper = folder && pid ? new Stopper(folder, roots) : undefined
  if (pid) onStart()

  const outcome = await ending
  signals.close()
  if (mode === 'detached' && outcome.status === 0) await outliveLauncher(relays, stopper)
  const time = Date.now()
  await stopper?.finish()
  stopSampling?.()
  if (outcome.problem) log?.write(Buffer.from(`stepwatch: ${outcome.problem}\n`))
  await Promise.all(relays.map((relay) => relay.drain()))
  await log?.flush()
  writeExit?.({ ...outcome, time, lostBytes: log?.lostBytes ?? 0 })
  for (const relay of relays) relay.handOver()
  if (!pid) onStart()
  return outcome
}
