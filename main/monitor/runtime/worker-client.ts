import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import type { Outcome, PushedEvent } from '@shared/contract'
import { messageOf } from '@shared/errors'
import type { Home } from '../../hosts/local/home'
import { SCRIPTS } from '../../hosts/local/installation'
import type { Keychain } from '../../hosts/ssh/answers'

/** An `Outcome` as JSON, which crosses threads and processes several times faster than objects. A reply of bytes stands alone. */
export interface WorkerReply {
  ok: boolean
  body: string | Uint8Array<ArrayBuffer>
}

export type ToWorker =
  | { id: number; name: unknown; payload: unknown }
  | { keychainCall: number; secret: string | null }
  | 'close'
export type FromWorker = ({ id: number } & WorkerReply) | { event: PushedEvent } | KeychainCall
/** Only Electron's main thread can reach the keychain. With a secret or null it sets, and without it gets. */
type KeychainCall = { keychainCall: number; name: string; secret?: string | null }

export interface WorkerData {
  role: 'monitor' | 'queries'
  home: Home
  hasKeychain: boolean
}

interface WorkerOptions extends Omit<WorkerData, 'hasKeychain'> {
  keychain?: Keychain
  onEvent(event: PushedEvent): void
  onExit?(): void
}

export const failure = (error: string): WorkerReply => ({
  ok: false,
  body: JSON.stringify({ ok: false, error } satisfies Outcome),
})

/** The near end of one worker thread, which a request starts if it is not running. */
export class WorkerClient {
  private worker: Worker | null = null
  private readonly pending = new Map<number, (reply: WorkerReply) => void>()
  private lastId = 0

  constructor(private readonly options: WorkerOptions) {}

  start(): Worker {
    const { role, home, keychain, onEvent } = this.options
    const workerData: WorkerData = { role, home, hasKeychain: !!keychain }
    this.worker ??= new Worker(SCRIPTS.worker, { workerData })
      .on('message', (message: FromWorker) => this.receive(message))
      .on('error', (error) => {
        const text = `The monitor failed and is starting again: ${messageOf(error)}`
        onEvent({ type: 'warning', text })
      })
      .on('exit', () => this.noteExit())
    return this.worker
  }

  request(name: unknown, payload: unknown): Promise<WorkerReply> {
    const id = ++this.lastId
    return new Promise((resolve) => {
      this.pending.set(id, resolve)
      this.start().postMessage({ id, name, payload } satisfies ToWorker)
    })
  }

  /** Returns once the thread has closed its catalog and ended. */
  async stop(): Promise<void> {
    const { worker } = this
    worker?.postMessage('close' satisfies ToWorker)
    if (worker) await once(worker, 'exit').catch(() => {})
  }

  private receive(message: FromWorker): void {
    if ('event' in message) return this.options.onEvent(message.event)
    if ('keychainCall' in message) return void this.callKeychain(message)
    this.pending.get(message.id)?.(message)
    this.pending.delete(message.id)
  }

  private async callKeychain({ keychainCall, name, secret }: KeychainCall): Promise<void> {
    const keychain = this.options.keychain!
    const call = secret === undefined ? keychain.get(name) : keychain.set(name, secret)
    const answer = (await call.catch(() => null)) ?? null
    this.worker?.postMessage({ keychainCall, secret: answer } satisfies ToWorker)
  }

  private noteExit(): void {
    this.worker = null
    for (const id of this.pending.keys())
      this.receive({ id, ...failure('The monitor stopped before it could answer.') })
    this.options.onExit?.()
  }
}
