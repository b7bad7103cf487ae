import { setTimeout as pause } from 'node:timers/promises'
import { messageOf } from '@shared/errors'
import type { HostState, SavedHost } from '@shared/hosts'
import type { HostMemory } from '../../catalog/saved-hosts'
import { backoffMs } from '../../model/backoff'
import { HostUnreachable } from '../host'
import type { Answers } from './answers'
import { asksForApproval, timedOut } from './failures'
import { LoginAttempt } from './login-attempt'
import { Session } from './session'
import { ConnectTimeout, LoginAbandoned, LoginRefused } from './transport'

const BACKOFF = { firstMs: 250, longestMs: 30_000 }
/** How long a request waits for a first connection that was started in the background. */
const TIMEOUT_MS = 3000
/** For this long after a time-out, other processes wait only as long as a quick login takes. */
const KNOWN_SILENT_MS = 10_000
const SHORT_TIMEOUT_MS = 1000
const HEARTBEAT_MS = 2000
/** A heartbeat that is off by this much means that the machine slept, or that its clock was set. */
const SLEPT_MS = 15_000

export interface LinkOwner {
  isSaved(): boolean
  settings(): SavedHost
  recall(): HostMemory
  remember(change: Partial<HostMemory>): void
  onChange(): void
}

/** Keeps one connection to a host: connects when needed, notices its loss, and reconnects with back-off. */
export class Link {
  state: HostState = 'idle'
  problem: string | null = null
  current: Session | null = null
  /** What was learnt while connecting. A new host is saved only afterwards, and takes this over. */
  readonly learnt: Partial<HostMemory> = {}
  private login: LoginAttempt | null = null
  private connecting: Promise<Session> | null = null
  private abort = new AbortController()
  private waitsUntil = 0
  private retries = 0
  private retry: NodeJS.Timeout | undefined
  private heartbeat: NodeJS.Timeout | undefined
  private isClosed = false
  private isKnownSilent = false
  /** The last attempt: when it began, and what was saved of the host then. */
  private tried = { at: 0, mayAsk: false, settings: '', lastSeenAt: null as number | null }

  constructor(
    private readonly name: string,
    private readonly owner: LinkOwner,
    private readonly answers: Answers,
  ) {}

  /** For background work: it never prompts, and never waits long. */
  async session(): Promise<Session> {
    if (this.current) return this.current
    if (this.state === 'idle' || this.state === 'needsLogin') this.connectInBackground()
    const timeoutMs = this.waitsUntil - performance.now()
    if (this.connecting && timeoutMs > 0)
      await Promise.race([
        this.connecting.catch(() => {}),
        pause(timeoutMs, undefined, { ref: false }),
      ])
    if (this.current) return this.current
    if (this.state === 'connecting' && timeoutMs > 0 && !this.isKnownSilent)
      this.remember({ timedOutAt: Date.now() })
    throw new HostUnreachable(this.problem ?? `${this.name} has not answered yet.`)
  }

  /** At the user's request: it may prompt, and may retry a login that was refused. */
  async connect(): Promise<Session> {
    // Join a login that the user has already started: a second one would send another 2FA push.
    if (this.connecting && this.tried.mayAsk) return this.connecting
    // A retry may hang on a network that has since come back.
    if (this.connecting && this.state === 'offline') this.abort.abort()
    await this.connecting?.catch(() => {})
    return this.current ?? this.connecting ?? this.attempt(true)
  }

  /** Acts on what another process has done: removed the host, changed it, or reached it. */
  applyChangesOfOthers(): void {
    if (this.state === 'idle' || (this.connecting && this.tried.mayAsk)) return
    const hasChanged = JSON.stringify(this.owner.settings()) !== this.tried.settings
    if (this.current) {
      if (hasChanged || !this.owner.isSaved()) this.current.close()
      return
    }
    const wasReached = this.owner.recall().lastSeenAt !== this.tried.lastSeenAt
    if (!hasChanged && !(wasReached && this.state === 'offline')) return
    this.retries = 0
    if (this.connecting) this.abort.abort()
    else this.connectInBackground()
  }

  /** Fails all pending requests if the host has been silent for this long. */
  giveUpIfSilent(silentMs: number): void {
    if (this.current && this.current.silentMs > silentMs)
      this.current.close(new HostUnreachable(`${this.name} has stopped answering.`))
    else if (this.login && this.login.silentMs > silentMs) this.abort.abort(timedOut(this.name))
  }

  close(): void {
    if (this.login?.isAwaitingApproval) this.remember({ refusal: asksForApproval(this.name) })
    this.isClosed = true
    clearTimeout(this.retry)
    clearInterval(this.heartbeat)
    this.abort.abort()
    this.current?.close()
  }

  private connectInBackground(): void {
    if (this.connecting || this.isClosed) return
    const { refusal, timedOutAt } = this.owner.recall()
    if (refusal !== null) return this.become('needsLogin', refusal)
    this.isKnownSilent = Date.now() - (timedOutAt ?? 0) < KNOWN_SILENT_MS
    if (this.state === 'idle')
      this.waitsUntil = performance.now() + (this.isKnownSilent ? SHORT_TIMEOUT_MS : TIMEOUT_MS)
    this.attempt(false).catch(() => {})
  }

  private attempt(mayAsk: boolean): Promise<Session> {
    clearTimeout(this.retry)
    this.abort = new AbortController()
    this.tried = {
      at: performance.now(),
      mayAsk,
      settings: JSON.stringify(this.owner.settings()),
      lastSeenAt: this.owner.recall().lastSeenAt,
    }
    if (mayAsk || this.state === 'idle') this.become('connecting', null)
    this.connecting = this.logIn(mayAsk).finally(() => (this.connecting = null))
    return this.connecting
  }

  private async logIn(mayAsk: boolean): Promise<Session> {
    const answering = this.answers.begin(this.name, mayAsk, this.abort.signal)
    const login = new LoginAttempt(this.name, answering, this.abort, (text) => {
      // Keeps other processes from logging in meanwhile, which would send more 2FA pushes.
      if (login.needsApproval) this.remember({ refusal: asksForApproval(this.name) })
      this.become('connecting', text)
    })
    this.login = login
    try {
      const { connect } = await import('./connect')
      const connection = await connect(this.owner.settings(), login)
      login.end()
      const session = await Session.open(connection, this.name, (error) => this.lost(error))
      if (this.abort.signal.aborted) session.close()
      this.abort.signal.throwIfAborted()
      await answering.succeeded()
      this.current = session
      this.retries = 0
      const refusal = login.needsApproval ? asksForApproval(this.name) : null
      this.remember({ refusal, timedOutAt: null, lastSeenAt: Date.now() })
      this.become('online', null)
      this.startHeartbeat()
      return session
    } catch (thrown) {
      const { reason } = this.abort.signal
      const error: unknown = reason instanceof HostUnreachable ? reason : thrown
      const failure = login.judge(
        error instanceof HostUnreachable
          ? error
          : new HostUnreachable(`The connection to ${this.name} failed: ${messageOf(error)}.`),
      )
      if (!this.isClosed) await this.failed(failure, answering.refused)
      throw failure
    } finally {
      login.end()
      this.login = null
    }
  }

  private async failed(error: HostUnreachable, forgetAnswers: () => Promise<void>): Promise<void> {
    if (error instanceof LoginRefused) {
      if (!(error instanceof LoginAbandoned)) await forgetAnswers()
      this.remember({ refusal: error.message })
      return this.become('needsLogin', error.message)
    }
    if (error instanceof ConnectTimeout) this.remember({ timedOutAt: Date.now() })
    this.become('offline', error.message)
    this.startHeartbeat()
    // Time spent waiting for a time-out counts towards the backoff.
    const spentMs = error instanceof ConnectTimeout ? performance.now() - this.tried.at : 0
    const pauseMs = Math.max(BACKOFF.firstMs, backoffMs(BACKOFF, this.retries++) - spentMs)
    this.retry = setTimeout(() => this.connectInBackground(), pauseMs).unref()
  }

  private lost(error: Error): void {
    if (!this.current || this.isClosed) return
    this.current = null
    this.remember({ lastSeenAt: Date.now() })
    void this.failed(new HostUnreachable(error.message), async () => {})
  }

  private startHeartbeat(): void {
    let lastBeat = Date.now()
    this.heartbeat ??= setInterval(() => {
      const hasSlept = Math.abs(Date.now() - lastBeat) > SLEPT_MS
      lastBeat = Date.now()
      this.current?.ping(hasSlept)
      if (!hasSlept) return
      this.retries = 0
      if (this.state === 'offline') this.connectInBackground()
    }, HEARTBEAT_MS).unref()
  }

  private remember(change: Partial<HostMemory>): void {
    Object.assign(this.learnt, change)
    this.owner.remember(change)
  }

  private become(state: HostState, problem: string | null): void {
    if (state === this.state && problem === this.problem) return
    Object.assign(this, { state, problem })
    this.owner.onChange()
  }
}
