// Standard input, when a trainer may be writing to it. A pipe that loses its reader kills the writer.
import { spawn, type ChildProcess } from 'node:child_process'
import { fstatSync } from 'node:fs'
import type { Readable } from 'node:stream'
import { send } from '../../hosts/local/processes'
import { FORWARDED } from '../../hosts/local/wrapper/signal-forwarder'

/** Passes the input on, and goes on reading it if this process is interrupted, killed or crashes. */
const GUARD = `trap '' ${FORWARDED.join(' ')}; cat || exec cat >/dev/null`

export class InputPipe {
  private readonly isPipe: boolean
  private readonly guard: ChildProcess | null
  private readonly stream: Readable
  private readonly limit: NodeJS.Timeout | undefined
  private isTimedOut = false

  constructor(timeoutSeconds: number | undefined) {
    const info = fstatSync(0)
    this.isPipe = info.isFIFO() || info.isSocket()
    this.guard =
      this.isPipe && process.platform !== 'win32'
        ? spawn('/bin/sh', ['-c', GUARD], { stdio: [0, 'pipe', 'ignore'], detached: true })
        : null
    // Node discards what a child printed if nobody listens by the time it exits.
    this.stream = this.guard?.stdout?.on('readable', () => {}) ?? process.stdin
    this.guard?.on('error', (error) => this.stream.destroy(error))
    this.stream.on('error', () => {})
    if (timeoutSeconds !== undefined)
      this.limit = setTimeout(() => this.giveUp(), timeoutSeconds * 1000)
  }

  /** Ends quietly at the time limit. Leaving early keeps the pipe open. */
  async *read(): AsyncGenerator<Buffer> {
    try {
      yield* this.stream.iterator({ destroyOnReturn: false })
    } catch (error) {
      if (!this.isTimedOut) throw error
    }
  }

  /** Waits for the writer to finish, and returns how many bytes nobody had read. */
  async discardRest(): Promise<number> {
    let count = 0
    if (this.isPipe && this.stream.readable)
      for await (const bytes of this.read()) count += bytes.length
    clearTimeout(this.limit)
    return count
  }

  private giveUp(): void {
    this.isTimedOut = true
    if (this.guard?.pid && this.guard.exitCode === null) send(-this.guard.pid, 'SIGKILL')
    this.stream.destroy()
  }
}
