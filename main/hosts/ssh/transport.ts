import type { Duplex } from 'node:stream'
import type { Question } from '@shared/hosts'
import { HostUnreachable } from '../host'
import type { Hop } from './ssh-config'

/** One logged-in connection. It gives two things: byte streams to a remote `sh`, and forwarded ports. */
export interface Transport {
  readonly kind: 'builtin' | 'system'
  /** False where each shell would be a login of its own. */
  readonly sharesLogin: boolean
  openShell(): Promise<Duplex>
  forward(host: string, port: number): Promise<Duplex>
  close(): void
}

/** Any login shell can run this, and the scripts then travel on stdin, out of its reach. */
export const SHELL_COMMAND = 'exec sh'

/** The user's side of a login. A transport reports its progress here, and ends when `signal` says so. */
export interface Login {
  /** Null if there is nobody to ask, or the user declined. A host key is accepted with any text. */
  ask(question: Omit<Question, 'id' | 'host' | 'canRemember'>): Promise<string | null>
  /** Called when connecting to a hop starts. All earlier hops are logged in. */
  connecting(hop: Hop): void
  /** Authentication has begun, or has moved on to this method. */
  authenticating(method?: string): void
  /** The server's banner, or other words that need no answer. */
  say(text: string): void
  /** Nothing is left to wait for. */
  end(): void
  readonly signal: AbortSignal
}

/** Trying again would not help, and may lock the account, so only the user may do it. */
export class LoginRefused extends HostUnreachable {}

/** The login was left unfinished, so nothing says that the answers given were wrong. */
export class LoginAbandoned extends LoginRefused {}

export class ConnectTimeout extends HostUnreachable {}

const CONNECT_TIMEOUT_SECONDS = 20

export const connectTimeoutSeconds = (hop: Hop): number =>
  Number(hop.option('connecttimeout')) || CONNECT_TIMEOUT_SECONDS
