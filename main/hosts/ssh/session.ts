import { HostUnreachable } from '../host'
import { BulkPacer } from './bulk-pacer'
import type { Connection } from './connect'
import { HostClock } from './host-clock'
import { Shell } from './shell'
import type { Transport } from './transport'

/** After a sleep, a link that is still there answers well within this. */
const WAKING_MS = 2000

/** What a host says about itself, once per connection. */
export interface About {
  hostname: string
  boot: string | null
  home: string
  shell: string
  /** Where Stepwatch keeps its files there. */
  folder: string
}

/** One connection with its two shells: one polls, and one takes large reads so that they hold nothing up. */
export class Session {
  readonly polling: Shell
  readonly pacer: BulkPacer
  readonly clock: HostClock
  about!: About
  private bulkShell: Promise<Shell> | undefined
  private readonly shells: Shell[] = []

  private constructor(
    private readonly connection: Connection,
    private readonly hostName: string,
    onLost: (error: Error) => void,
    stream: Awaited<ReturnType<Transport['openShell']>>,
  ) {
    this.polling = new Shell(stream, hostName, connection.silenceMs, (error) => {
      this.close(error)
      onLost(error)
    })
    this.pacer = new BulkPacer(this.polling)
    this.clock = new HostClock(this.polling)
  }

  static async open(
    connection: Connection,
    hostName: string,
    onLost: (error: Error) => void,
  ): Promise<Session> {
    const { transport, silenceMs } = connection
    const giveUp = setTimeout(() => transport.close(), silenceMs)
    try {
      const session = new Session(
        connection,
        hostName,
        onLost,
        await transport.openShell().finally(() => clearTimeout(giveUp)),
      )
      await session.polling.ready
      const askedAt = performance.now()
      const [hostname = '', boot, home = '', shell = '', folder = ''] = (
        await session.clock.compareAndRun('sw_about')
      )
        .toString()
        .split('\n')
      session.pacer.roundTripMs = performance.now() - askedAt
      session.about = { hostname, boot: boot || null, home, shell, folder }
      return session
    } catch (error) {
      transport.close()
      throw error
    }
  }

  get transport(): Transport {
    return this.connection.transport
  }

  /** Bytes on either shell show that the link is there. */
  get silentMs(): number {
    const busy = [this.polling, ...this.shells].filter((shell) => !shell.isIdle)
    return busy.length > 0 ? Math.min(...busy.map((shell) => shell.silentMs)) : 0
  }

  /** A server may allow only one session. The polling shell then does both jobs. */
  bulk(): Promise<Shell> {
    const open = async () => {
      const stream = await this.transport.openShell()
      const shell = new Shell(
        stream,
        this.hostName,
        this.connection.silenceMs,
        () => (this.bulkShell = undefined),
      )
      this.shells.push(shell)
      await shell.ready
      return shell
    }
    this.bulkShell ??= this.transport.sharesLogin
      ? open().catch(() => {
          this.bulkShell = Promise.resolve(this.polling)
          return this.polling
        })
      : Promise.resolve(this.polling)
    return this.bulkShell
  }

  /** Sends a request so that a dead link times out, with a shorter limit after a sleep. */
  ping(hasSlept: boolean): void {
    if (!this.polling.isIdle && !hasSlept) return
    const lost = () =>
      this.polling.close(
        new HostUnreachable(`The link to ${this.hostName} did not survive a sleep.`),
      )
    const timer = hasSlept ? setTimeout(lost, WAKING_MS) : undefined
    const answered = hasSlept ? this.clock.compareAndRun(':') : this.polling.run(':')
    void answered.catch(() => {}).finally(() => clearTimeout(timer))
  }

  close(reason: Error = new HostUnreachable(`The link to ${this.hostName} was closed.`)): void {
    for (const shell of [this.polling, ...this.shells]) shell.close(reason)
    this.transport.close()
  }
}
