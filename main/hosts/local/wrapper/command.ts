// Starts the command, and learns how it ended.
import { execFileSync, type ChildProcess, type SpawnOptions } from 'node:child_process'
import { on } from 'node:events'
import { constants } from 'node:os'
import { Worker } from 'node:worker_threads'
import spawn from 'cross-spawn'
import { codeOf, messageOf } from '@shared/errors'
import type { Exit } from '../../run-folder'
import { waitStatusOf } from '../processes'
import { nameOf } from './signals'

export type CommandEnd = Pick<Exit, 'status' | 'signal' | 'problem'>

export interface StartedCommand {
  /** Missing if the command could not be started. */
  pid?: number
  /** Node's own pipes, where the options asked for any. */
  pipes?: ChildProcess['stdio']
  ending: Promise<CommandEnd>
}

/** In a wait status, the signal that ended the process. */
const SIGNAL_BITS = 0x7f

/** The thread that starts a process also reaps it. This one delays that until it is told to. */
const STARTER = `
const { parentPort, workerData } = require('node:worker_threads')
const { words: [program, ...words], options, mayCollect } = workerData
const child = require('node:child_process').spawn(program, words, options)
if (child.pid) {
  parentPort.postMessage(child.pid)
  Atomics.wait(mayCollect, 0, 0)
  child.on('exit', (...how) => parentPort.postMessage(how))
}`

function failureToStart(program: string, error: unknown): CommandEnd {
  if (codeOf(error) === 'ENOENT')
    return { status: 127, signal: null, problem: `${program}: command not found` }
  return {
    status: 126,
    signal: null,
    problem: `${program}: ${codeOf(error) === 'EACCES' ? 'permission denied' : messageOf(error)}`,
  }
}

const deathBy = (signal: number): CommandEnd => ({
  status: 128 + signal,
  signal: nameOf(signal),
  problem: null,
})

const outcomeOf = (code: number | null, signal: NodeJS.Signals | null): CommandEnd =>
  signal ? deathBy(constants.signals[signal]) : { status: code!, signal: null, problem: null }

function startDirectly([program, ...words]: string[], options: SpawnOptions): StartedCommand {
  const child = spawn(program!, words, options)
  const ending = new Promise<CommandEnd>((resolve) => {
    child.on('error', (error) => {
      // On Windows it is cmd that finds a command missing, so there is a pid.
      if (child.pid === undefined || codeOf(error) === 'ENOENT')
        resolve(failureToStart(program!, error))
    })
    child.on('exit', (code, signal) => resolve(outcomeOf(code, signal)))
  })
  return { pid: child.pid, pipes: child.stdio, ending }
}

/** Resolves once the child has ended, provided that it has not been reaped yet. */
function waitStatus(pid: number): Promise<number> {
  return new Promise((resolve) => {
    const look = () => {
      const status = waitStatusOf(pid)
      if (status === null) return
      process.off('SIGCHLD', look)
      resolve(status)
    }
    process.on('SIGCHLD', look)
    look()
  })
}

/**
 * Node reports death by a real-time signal as exit status 0. Linux shows the real status until the
 * process is reaped, which the main thread would do at once.
 */
async function startInThread(words: string[], options: SpawnOptions): Promise<StartedCommand> {
  const mayCollect = new Int32Array(new SharedArrayBuffer(4))
  const thread = new Worker(STARTER, {
    eval: true,
    workerData: { words, options, mayCollect },
    env: {},
    execArgv: [],
    // By default a thread reserves more address space than a `ulimit -v` may leave.
    resourceLimits: { codeRangeSizeMb: 16 },
    trackUnmanagedFds: false,
  })
  const messages = on(thread, 'message')
  const nextMessage = async () => (await messages.next()).value[0]
  const pid: number = await nextMessage()
  const ending = waitStatus(pid).then(async (status) => {
    Atomics.store(mayCollect, 0, 1)
    Atomics.notify(mayCollect, 0)
    const [code, signal] = await nextMessage()
    return status & SIGNAL_BITS ? deathBy(status & SIGNAL_BITS) : outcomeOf(code, signal)
  })
  return { pid, ending }
}

export async function startCommand(
  words: string[],
  options: SpawnOptions,
): Promise<StartedCommand> {
  // A pipe of Node's own cannot leave its thread.
  const usesThread = process.platform === 'linux' && !options.stdio?.includes('pipe')
  try {
    if (!usesThread) return startDirectly(words, options)
    // If it was the thread that failed, the command starts now. If not, it fails the same way.
    return await startInThread(words, options).catch(() => startDirectly(words, options))
  } catch (error) {
    return { ending: Promise.resolve(failureToStart(words[0]!, error)) }
  }
}

/** Sets this process's soft `ulimit -n`, for the command to inherit. Node has no call for it. */
export function limitOpenFiles(limit: number): void {
  try {
    execFileSync('prlimit', [`--pid=${process.pid}`, `--nofile=${limit}:`], { stdio: 'ignore' })
  } catch {
    // Without util-linux, the command gets the higher limit that Node took.
  }
}
