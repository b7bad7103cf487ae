import { closeSync, readSync, write } from 'node:fs'
import type { Readable, Writable } from 'node:stream'
import { setImmediate as nextTurn, setTimeout as pause } from 'node:timers/promises'
import { isatty } from 'node:tty'
import { promisify } from 'node:util'
import { codeOf } from '@shared/errors'
import { spawnClean } from '../spawn-clean'
import type { Channel } from './channels'
import { FORWARDED } from './signal-forwarder'

const QUIET_MS = 15
const QUIET_ROUNDS = 3
/** After the command has ended, its children may go on printing; their output is not waited for. */
const MAX_ROUNDS = 60
const READ_BYTES = 64 * 1024
/** Passes on what we had read ahead, then the channel itself, and ends only when its writers have. */
const SUCCESSOR = `trap '' XFSZ ${FORWARDED.join(' ')}; { cat <&3; exec cat; } | tee -a "$1"`

async function writeAll(descriptor: number, bytes: Buffer): Promise<void> {
  // A Windows console reads raw bytes in an old code page; Node's own streams give it Unicode.
  if (process.platform === 'win32' && isatty(descriptor))
    return void (descriptor === 1 ? process.stdout : process.stderr).write(bytes)
  for (let written = 0; written < bytes.length;) {
    try {
      written += (await promisify(write)(descriptor, bytes, written)).bytesWritten
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error
      await pause(2)
    }
  }
}

/** Node takes a terminal's hang-up for its end, though more output may still be waiting in it. */
function* leftoversOf(terminal: number): Generator<Buffer> {
  for (;;) {
    const bytes = Buffer.allocUnsafe(READ_BYTES)
    let count: number
    try {
      count = readSync(terminal, bytes)
    } catch {
      return
    }
    if (count === 0) return
    yield bytes.subarray(0, count)
  }
}

export interface RelayListener {
  onOutput(bytes: Buffer): void
  /** Called for the first write to the destination that fails, unless its reader has left. */
  onWriteError(error: unknown): void
}

/** Carries one output of the command to the log and, in the foreground, on to the caller. */
export class Relay {
  /** Resolves when no process has this output open any more. */
  readonly closed: Promise<void>
  private hasFailed = false
  private passing: Promise<void> = Promise.resolve()
  private received = 0
  private isOpen = true
  private isStopped = false
  private holdsWriteEnd: boolean

  constructor(
    private readonly output: Readable,
    private readonly channel: Channel | null,
    private destination: number | null,
    private readonly listener: RelayListener,
  ) {
    // A terminal that is hung up loses what is still in it, so it is held open until it is empty.
    this.holdsWriteEnd = channel !== null
    if (!channel?.resize) this.releaseWriteEnd()
    output.on('close', () => (this.isOpen = false))
    // A terminal ends with an error, even while what was read from it waits for a slow caller.
    output.on('error', () => {
      const unread: Buffer | null = output.read()
      if (unread) this.take(unread)
    })
    this.closed = new Promise((resolve) => output.on('close', resolve))
    output.on('data', (bytes: Buffer) => this.take(bytes))
    if (!channel?.resize) return
    output.prependListener('end', () => {
      for (const bytes of leftoversOf(channel.readEnd)) this.take(bytes)
    })
  }

  /** Takes what the ended command left behind. */
  async drain(): Promise<void> {
    await this.untilQuiet()
    this.releaseWriteEnd()
    await this.untilQuiet()
    await this.passing
  }

  /** Leaves all further output to `handOver`. */
  async stop(): Promise<void> {
    this.isStopped = true
    this.output.removeAllListeners('data').pause()
    await this.passing
  }

  /** A child that outlives the command would die on its next write, so a shell takes over from us. */
  async handOver(logPath: string): Promise<void> {
    await this.passing
    if (this.output.destroyed || !this.channel || this.destination === null) return
    // Nothing may wait between these steps, or the stream would read ahead again.
    const readAhead = this.output.read() ?? ''
    const successor = spawnClean('/bin/sh', ['-c', SUCCESSOR, 'sh', logPath], {
      stdio: [this.channel.readEnd, this.destination, 'ignore', 'pipe'],
      detached: true,
    })
    this.output.destroy()
    successor.on('error', () => {}).unref()
    const pipe = successor.stdio[3] as Writable
    await new Promise((resolve) => pipe.on('error', resolve).end(readAhead, () => resolve(null)))
  }

  private take(bytes: Buffer): void {
    this.received += bytes.length
    this.listener.onOutput(bytes)
    if (this.destination !== null) this.passing = this.pass(this.destination, bytes)
  }

  private async untilQuiet(): Promise<void> {
    for (
      let round = 0, quiet = 0;
      this.isOpen && quiet < QUIET_ROUNDS && round < MAX_ROUNDS;
      round++
    ) {
      const before = this.received
      await this.passing
      await pause(QUIET_MS)
      await nextTurn()
      quiet = this.received === before ? quiet + 1 : 0
    }
  }

  private releaseWriteEnd(): void {
    if (this.holdsWriteEnd) closeSync(this.channel!.writeEnd)
    this.holdsWriteEnd = false
  }

  /** A slow reader holds the command up, and one that has left breaks its pipe, as without us. */
  private async pass(destination: number, bytes: Buffer): Promise<void> {
    this.output.pause()
    try {
      await this.passing
      await writeAll(destination, bytes)
    } catch (error) {
      if (codeOf(error) === 'EPIPE') this.output.destroy()
      else if (!this.hasFailed) this.listener.onWriteError(error)
      this.hasFailed = true
    }
    if (!this.isStopped) this.output.resume()
  }
}
