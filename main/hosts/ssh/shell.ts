import { randomBytes } from 'node:crypto'
import type { Duplex } from 'node:stream'
import { READING_FUNCTIONS } from '../gpu/scripts'
import { HostUnreachable } from '../host'
import functions from './scripts/functions.sh?raw'
import { LoginAbandoned } from './transport'

export { quote } from './quote'

export interface Reply {
  status: number
  output: Buffer
}

/** Start-up files may take their time, for instance with `module load`. */
const STARTUP_MS = 20_000
const STATUS_DIGITS = 3

/**
 * A long-lived `sh`. Requests are sent without waiting, so many share one round trip. Each reply
 * ends in a random marker, so it may hold any bytes.
 */
export class Shell {
  readonly marker = `@${randomBytes(12).toString('hex')}@`
  /** Settles once whatever the login's start-up files print has been passed over. */
  readonly ready: Promise<unknown>
  private readonly waiting: { resolve(reply: Reply): void; reject(error: Error): void }[] = []
  private pieces: Buffer[] = []
  /** The last bytes received, in which a marker may have begun. */
  private unsearched: Buffer = Buffer.alloc(0)
  private watchdog: NodeJS.Timeout | undefined
  private timeoutMs = STARTUP_MS
  private failure: Error | null = null
  private waitingSince = 0

  constructor(
    private readonly stream: Duplex,
    private readonly hostName: string,
    silenceMs: number,
    private readonly onLost: (error: Error) => void,
  ) {
    const lost = () => this.close(new HostUnreachable(`The link to ${hostName} was lost.`))
    stream
      .on('data', (bytes: Buffer) => this.receive(bytes))
      .on('error', lost)
      .on('end', lost)
      .on('close', lost)
    stream.write(`${READING_FUNCTIONS}\n${functions}\n`)
    this.ready = this.run(':').then(() => (this.timeoutMs = silenceMs))
  }

  get isIdle(): boolean {
    return this.waiting.length === 0
  }

  /** How long a request has waited without any byte arriving. */
  get silentMs(): number {
    return this.isIdle ? 0 : performance.now() - this.waitingSince
  }

  /** The command is run as it is: pass any text from the user through `quote`. */
  run(command: string): Promise<Reply> {
    if (this.failure) return Promise.reject(this.failure)
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ resolve, reject }) === 1) this.restartWatchdog()
      this.stream.write(
        `{ ${command}\n} </dev/null; printf '%s%0${STATUS_DIGITS}d' ${this.marker} $?\n`,
      )
    })
  }

  close(reason: Error): void {
    if (this.failure) return
    this.failure = reason
    clearTimeout(this.watchdog)
    this.stream.destroy()
    for (const { reject } of this.waiting.splice(0)) reject(reason)
    this.onLost(reason)
  }

  private receive(bytes: Buffer): void {
    const endLength = this.marker.length + STATUS_DIGITS
    let rest = Buffer.concat([this.unsearched, bytes])
    for (
      let at = rest.indexOf(this.marker);
      at >= 0 && at + endLength <= rest.length;
      at = rest.indexOf(this.marker)
    ) {
      const status = Number(rest.toString('latin1', at + this.marker.length, at + endLength))
      this.waiting
        .shift()
        ?.resolve({ status, output: Buffer.concat([...this.pieces, rest.subarray(0, at)]) })
      this.pieces = []
      rest = rest.subarray(at + endLength)
    }
    this.pieces.push(rest.subarray(0, Math.max(0, rest.length - endLength)))
    this.unsearched = rest.subarray(Math.max(0, rest.length - endLength))
    this.restartWatchdog()
  }

  /** A link that is cut without a reset shows only by its silence. */
  private restartWatchdog(): void {
    clearTimeout(this.watchdog)
    this.waitingSince = performance.now()
    if (this.isIdle || this.failure) return
    const isStarting = this.timeoutMs === STARTUP_MS
    // A forced command, such as login_duo, sends its push at this point, so it is not tried again.
    const failure = () =>
      isStarting
        ? new LoginAbandoned(
            `The shell on ${this.hostName} does not answer. Check that its start-up files neither wait for input nor exec another shell.`,
          )
        : new HostUnreachable(`${this.hostName} has stopped answering.`)
    const watchdog = setTimeout(() => {
      // If this process was busy, the answer may be waiting to be read.
      setImmediate(() => this.watchdog === watchdog && !this.isIdle && this.close(failure()))
    }, this.timeoutMs)
    this.watchdog = watchdog
  }
}
