import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import type { Outcome, Payload, PushedEvent, Replies, RequestName } from '@shared/contract'
import { messageOf } from '@shared/errors'
import type { Home } from '../../hosts/local/home'
import { SCRIPTS } from '../../hosts/local/installation'
import type { Keychain } from '../../hosts/ssh/answers'

export type ToWorker =
  | { id: number; name: unknown; payload: unknown }
  | { keychainCall: number; secret: string | null }
  | 'close'
export type FromWorker = { id: number; json: string } | { event: PushedEvent } | KeychainCall
/** Only Electron's main thread can reach the keychain. With a secret or null it sets, and without it gets. */
type KeychainCall = { keychainCall: number; name: string; secret?: string | null }

export interface WorkerData {
  home: Home
  hasKeychain: boolean
}

const RESTART_MS = 1000

export const failure = (error: string): string =>
  JSON.stringify({ ok: false, error } satisfies Outcome)

/** A monitor in a thread of its own, so that an import never freezes a window. It restarts if it crashes. */
export class MonitorThread {
  private worker: Worker | null = null
  private readonly listeners = new Set<(event: PushedEvent) => void>()
  private readonly pending = new Map<number, (json: string) => void>()
  private lastId = 0
  private isClosed = false

  constructor(
    private readonly home: Home,
    private readonly keychain?: Keychain,
  ) {
    this.start()
  }

  /** Gives an `Outcome` as JSON, which crosses threads and processes several times faster than objects. */
  request(name: unknown, payload: unknown): Promise<string> {
    if (this.isClosed) return Promise.resolve(failure('Stepwatch is closing.'))
    const id = ++this.lastId
    return new Promise((resolve) => {
      this.pending.set(id, resolve)
      this.start().postMessage({ id, name, payload } satisfies ToWorker)
    })
  }

  /** For the app's own needs. Null if the request failed, which a page reports when it asks. */
  async ask<Name extends RequestName>(
    name: Name,
    payload: Payload<Name>,
  ): Promise<Replies[Name] | null> {
    const outcome: Outcome = JSON.parse(await this.request(name, payload))
    return outcome.ok ? (outcome.reply as Replies[Name]) : null
  }

  subscribe(listener: (event: PushedEvent) => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  async close(): Promise<void> {
    this.isClosed = true
    const { worker } = this
    worker?.postMessage('close' satisfies ToWorker)
    if (worker) await once(worker, 'exit').catch(() => {})
  }

  private start(): Worker {
    this.worker ??= new Worker(SCRIPTS.worker, {
      workerData: { home: this.home, hasKeychain: !!this.keychain } satisfies WorkerData,
    })
      .on('message', (message: FromWorker) => this.receive(message))
      .on('error', (error) =>
        this.receive({
          event: {
            type: 'warning',
            text: `The monitor failed and is starting again: ${messageOf(error)}`,
          },
        }),
      )
      .on('exit', () => this.recover())
    return this.worker
  }

  private receive(message: FromWorker): void {
    if ('event' in message) return this.listeners.forEach((listener) => listener(message.event))
    if ('keychainCall' in message) return void this.callKeychain(message)
    this.pending.get(message.id)?.(message.json)
    this.pending.delete(message.id)
  }

  private async callKeychain({ keychainCall, name, secret }: KeychainCall): Promise<void> {
    const call = secret === undefined ? this.keychain!.get(name) : this.keychain!.set(name, secret)
    this.worker?.postMessage({
      keychainCall,
      secret: (await call.catch(() => null)) ?? null,
    } satisfies ToWorker)
  }

  private recover(): void {
    this.worker = null
    for (const id of this.pending.keys())
      this.receive({
        id,
        json: failure('The monitor stopped before it could answer.'),
      })
    setTimeout(() => this.isClosed || this.start(), RESTART_MS).unref()
  }
}
