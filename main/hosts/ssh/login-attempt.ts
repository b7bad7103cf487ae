// Times one login. Until authentication begins, silence means that the host is down. From then on
// it may mean that the server waits for the user to approve a push to their phone.
import { plainText } from '@shared/ansi'
import type { HostUnreachable } from '../host'
import type { Answering } from './answers'
import { loginCancelled, notApproved, timedOut } from './failures'
import type { Hop } from './ssh-config'
import { connectTimeoutSeconds, LoginAbandoned, LoginRefused, type Login } from './transport'

/** A server that takes longer than this over a step of authentication is waiting for something. */
const HELD_MS = 3000
/** OpenSSH's default `LoginGraceTime`. */
const APPROVAL_MS = 120_000
/**
 * A server's message is shown after this delay, so that a refusal, which ends the login, is not
 * shown as a new wait.
 */
const NOTICE_DELAY_MS = 500
const KEPT_CHARACTERS = 4000
/** As words of their own, and not within a host's name. */
const SECOND_FACTOR =
  /(?<![\w.@-])(push(ed)?|approve|duo|okta|2fa|mfa|(two|multi|second)[- ]factor)(?!\.?[\w-])/i

export class LoginAttempt implements Login {
  /** The server waited for a second factor, so each further login would send the user a push. */
  needsApproval = false
  private hop: Hop | undefined
  private isAuthenticating = false
  private mayBeSecondFactor = false
  private isHeld = false
  private isAsking = false
  private activeAt = performance.now()
  /** What the server has said since the last question. */
  private said = ''
  private timers: NodeJS.Timeout[] = []
  private notice: AbortController | undefined

  constructor(
    private readonly host: string,
    private readonly answering: Answering,
    private readonly abort: AbortController,
    private readonly onHeld: (text: string) => void,
  ) {}

  get signal(): AbortSignal {
    return this.abort.signal
  }

  /** The time that the user takes to answer or approve is not the host's silence. */
  get silentMs(): number {
    return this.isAsking || this.isAwaitingApproval ? 0 : performance.now() - this.activeAt
  }

  /** Whether the user's phone may have a request that this login has yet to see answered. */
  get isAwaitingApproval(): boolean {
    return this.isAuthenticating && this.mayBeSecondFactor
  }

  connecting(hop: Hop): void {
    this.hop = hop
    this.isAuthenticating = this.mayBeSecondFactor = false
    this.said = ''
    this.restartTimers()
  }

  authenticating(method?: string): void {
    this.isAuthenticating = true
    this.mayBeSecondFactor ||= method === 'keyboard-interactive'
    this.restartTimers()
  }

  say(text: string): void {
    if (text.trim() === '') return
    this.said = `${this.said}${plainText(text).trimEnd()}\n`.slice(-KEPT_CHARACTERS)
    this.mayBeSecondFactor ||= SECOND_FACTOR.test(text)
    // A ProxyCommand's own login shows only in what it prints.
    if (this.mayBeSecondFactor && !this.isAuthenticating) this.authenticating()
    else if (this.isHeld) this.after(NOTICE_DELAY_MS, () => this.hold())
  }

  async ask(question: Parameters<Login['ask']>[0]): Promise<string | null> {
    const preface = this.said.trim()
    this.said = ''
    this.stopTimers()
    this.isAsking = true
    try {
      return await this.answering.ask(question, preface)
    } finally {
      this.isAsking = false
      this.isAuthenticating ||= question.kind !== 'hostKey'
      this.restartTimers()
    }
  }

  end(): void {
    this.hop = undefined
    this.isAuthenticating = false
    this.restartTimers()
  }

  /** Makes a failure final if trying again could send the user another request. */
  judge(failure: HostUnreachable): HostUnreachable {
    if (failure instanceof LoginRefused) return failure
    if (this.isHeld || this.isAwaitingApproval) return notApproved(this.host)
    return this.needsApproval ? new LoginAbandoned(failure.message) : failure
  }

  private restartTimers(): void {
    this.stopTimers()
    this.activeAt = performance.now()
    const { hop } = this
    if (!hop || this.isAsking || this.signal.aborted) return
    if (this.isAuthenticating) {
      this.after(HELD_MS, () => this.hold())
      this.after(APPROVAL_MS, () => this.abort.abort(notApproved(this.host)))
    } else {
      this.after(connectTimeoutSeconds(hop) * 1000, () => this.abort.abort(timedOut(hop.label)))
    }
  }

  private after(ms: number, work: () => void): void {
    this.timers.push(setTimeout(work, ms).unref())
  }

  private stopTimers(): void {
    for (const timer of this.timers.splice(0)) clearTimeout(timer)
    this.notice?.abort()
    this.isHeld = false
  }

  private hold(): void {
    this.isHeld = true
    this.needsApproval ||= this.mayBeSecondFactor
    const waiting = `Waiting for ${this.host} to accept the login. If it has sent a request to your phone, approve it.`
    const text = `${this.said}\n${waiting}`.trim()
    this.onHeld(text)

    this.notice?.abort()
    const { signal } = (this.notice = new AbortController())
    void this.answering
      .notify(text, signal)
      ?.then(() => signal.aborted || this.abort.abort(loginCancelled(this.host)))
  }
}
