// Runs a command once, and records its output, its processes and its samples.
import { fstatSync, renameSync, writeFile, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isatty } from 'node:tty'
import { isDeepStrictEqual } from 'node:util'
import { messageOf } from '@shared/errors'
import type { ScheduleRequest } from '@shared/schedule'
import { blockFor } from '../../../model/runtime'
import { filesOfAttempt, RUN_FILES, type Processes } from '../../run-folder'
import { carrying, identify, signalTree } from '../processes'
import { cleanStdio } from '../spawn-clean'
import { ActivityLog } from './activity'
import { openChannel, type Channel, type TerminalSize } from './channels'
import { CodeRecorder } from './code-recorder'
import { limitOpenFiles, startCommand, type CommandEnd, type StartedCommand } from './command'
import { LogWriter } from './log-writer'
import { Pacer } from './pacer'
import { Relay } from './relay'
import { startSampling } from './sampler'
import { SignalForwarder } from './signal-forwarder'
import { Stopper } from './stopper'

export interface WrappedRun {
  id: string
  command: string[]
  cwd: string
  env: NodeJS.ProcessEnv
  /** The caller's soft `ulimit -n`, if it is known. */
  openFiles: number | null
  /** Stepwatch's folder, through which runs share the GPU sampler. */
  home: string
  recordsCode: boolean
  /** Null if no run folder could be made. */
  folder: string | null
  schedule?: ScheduleRequest
}

export interface Attempt {
  outcome: CommandEnd
  pid?: number
  time: number
  lostBytes: number
  /** Leaves the output of processes that outlive the command to a shell. */
  handOver(): Promise<unknown>
}

export interface WrapOptions {
  /** `foreground` passes the output on; `uncaptured` leaves all three streams to the command. */
  mode: 'foreground' | 'uncaptured' | 'detached'
  /** The command has started, or waits for its turn. */
  onStart(): void
  /** What it waits for, and what became of an attempt. */
  onNews(text: string): void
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
  job: WrappedRun,
  mode: WrapOptions['mode'],
  channels: (Channel | null)[],
  { hasOwnGroup, descriptors }: { hasOwnGroup: boolean; descriptors: number[] },
): Promise<StartedCommand> {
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
    stdio: cleanStdio([isDetached ? 'ignore' : 'inherit', ...outputs], descriptors),
    detached: hasOwnGroup,
    windowsHide: isDetached,
  }
  if (job.openFiles !== null) limitOpenFiles(job.openFiles)
  return startCommand(job.command, options)
}

/**
 * Keeps a channel at the size of our own terminal. The kernel tells the command of a resize before
 * the channel has the new size, so it is told again.
 */
function followResizes(channel: Channel, descriptor: 1 | 2, roots: () => number[]): void {
  let last = sizeOf(descriptor)
  const resize = () => {
    const size = sizeOf(descriptor)
    if (!size || channel.output.destroyed || isDeepStrictEqual(size, last)) return
    last = size
    channel.resize!(size)
    void signalTree(roots(), 'SIGWINCH')
  }
  // Node has read the new size by the next turn.
  process.on('SIGWINCH', () => setImmediate(resize))
  // A suspended job misses SIGWINCH, so the size is checked when it continues.
  process.on('SIGCONT', () => process.emit('SIGWINCH', 'SIGWINCH'))
}

/** Where the run's processes are found: the command, its group, and orphans that carry the run's id. */
function rootsOf(pid: number, hasEnded: boolean, runId: string): number[] {
  const isReused = hasEnded && identify(pid) !== null
  return [...(isReused ? [] : [pid]), ...carrying(`STEPWATCH_RUN_ID=${runId}`)]
}

/** A launcher may leave its trainer in the background. The run then lasts while its output is open. */
async function outliveLauncher(relays: Relay[], stopper: Stopper | undefined): Promise<void> {
  await Promise.all(relays.map((relay) => relay.drain()))
  const closed = Promise.all(relays.map((relay) => relay.closed))
  await Promise.race(stopper ? [closed, stopper.done] : [closed])
}

/** The file appears whole, since the queue takes a run without processes for dead. */
export function noteProcesses(folder: string, pid: number | undefined): void {
  const processes: Processes = {
    wrapper: identify(process.pid)!,
    child: pid === undefined ? null : identify(pid),
  }
  const path = join(folder, RUN_FILES.processes)
  try {
    writeFileSync(`${path}.part`, JSON.stringify(processes))
    renameSync(`${path}.part`, path)
  } catch {
    // The log's writer reports a disk that cannot be written.
  }
}

/** Records the samples, the activity and the code. The returned function ends that. */
function observe(job: WrappedRun & { folder: string }, pid: number, roots: () => number[]) {
  const activity = new ActivityLog(job.folder)
  activity.note([pid])
  const code = new CodeRecorder(job, pid)
  const stopSampling = startSampling(roots, job, (pids) => {
    activity.note(pids)
    code.noteProcesses(pids)
  })
  return () => {
    stopSampling()
    return code.finish()
  }
}

/** `descriptors` are the caller's, which the command gets too. */
export async function runAttempt(
  job: WrappedRun,
  { mode: wanted, onStart, onWarning, onOutputError }: WrapOptions,
  descriptors: number[],
  number = 1,
): Promise<Attempt> {
  const { folder } = job
  const files = filesOfAttempt(number)
  const mode = folder === null && wanted === 'foreground' ? 'uncaptured' : wanted
  const signals = new SignalForwarder(job.command, mode === 'detached')
  const channels = mode === 'uncaptured' ? [] : openChannels(mode)
  const log =
    folder === null
      ? null
      : new LogWriter([join(folder, files.log), join(folder, files.marks)], (reason) => {
          writeFile(join(folder, RUN_FILES.dropped), '', () => {})
          onWarning(`The log in ${folder} cannot be written (${reason}). Training goes on.`)
        })

  const { pid, pipes, ending } = await signals.forwardTo(() =>
    start(job, mode, channels, { hasOwnGroup: signals.needsOwnGroup, descriptors }),
  )
  let hasEnded = false
  const roots = () => rootsOf(pid!, hasEnded, job.id)
  // Looking for orphans reads every process's environment, which is too much to do often.
  const knownRoots = () => (hasEnded ? roots() : [pid!])
  const pacer = new Pacer()
  const relays = channels.flatMap((channel, index) => {
    const descriptor = index === 0 ? 1 : 2
    const output = channel?.output ?? pipes?.[descriptor]
    if (!output || (descriptor === 2 && channel !== null && channel === channels[0])) return []
    if (pid && channel?.resize && mode === 'foreground')
      followResizes(channel, descriptor, knownRoots)
    const name = descriptor === 1 ? 'stdout' : 'stderr'
    return new Relay(output, channel, mode === 'foreground' ? descriptor : null, {
      onOutput: (bytes) => {
        log?.write(bytes)
        const restMs = pacer.restAfter(output, bytes.length, performance.now())
        // A paused stream still reads ahead, so the thread is blocked to keep the next line from
        // waking it.
        if (restMs > 0) setImmediate(blockFor, restMs)
      },
      onWriteError: (error) =>
        onOutputError(
          `Output cannot be written to ${name} (${messageOf(error)}). Training goes on.`,
        ),
    })
  })

  if (folder) noteProcesses(folder, pid)
  const stopObserving = folder && pid ? observe({ ...job, folder }, pid, knownRoots) : undefined
  const stopper = folder && pid ? new Stopper(folder, roots) : undefined
  if (pid) onStart()

  const outcome = await ending
  hasEnded = true
  signals.close()
  if (mode === 'detached' && outcome.status === 0) await outliveLauncher(relays, stopper)
  const time = Date.now()
  await stopper?.finish()
  const recorded = stopObserving?.()
  if (outcome.problem) log?.write(Buffer.from(`stepwatch: ${outcome.problem}\n`))
  await Promise.all(relays.map((relay) => relay.drain()))
  // A detached wrapper stays for as long as anything prints.
  const leaving = mode === 'foreground' ? relays : []
  await Promise.all(leaving.map((relay) => relay.stop()))
  await log?.flush()
  void Promise.all(relays.map((relay) => relay.closed)).then(() => log?.close())
  await recorded
  const handOver = () =>
    Promise.all(leaving.splice(0).map((relay) => relay.handOver(join(folder!, files.log))))
  return { outcome, pid, time, lostBytes: log?.lostBytes ?? 0, handOver }
}
