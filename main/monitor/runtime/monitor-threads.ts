import { outcomeOf } from '@shared/bridge'
import type { Outcome, Payload, PushedEvent, Replies, RequestName } from '@shared/contract'
import { isQuery, isRequest } from '@shared/requests'
import { homeAt } from '../../hosts/local/home'
import type { Keychain } from '../../hosts/ssh/answers'
import { failure, WorkerClient, type WorkerReply } from './worker-client'

export type { Keychain }

const RESTART_MS = 1000
const REPLACING: unknown[] = ['catalog.replace', 'catalog.restore'] satisfies RequestName[]

/**
 * An app's monitor, off the caller's thread. One worker reads sources and makes every change; a
 * second answers queries, so that an import holds up no screen. Either restarts if it crashes.
 */
export class MonitorThreads {
  private readonly listeners = new Set<(event: PushedEvent) => void>()
  private readonly monitor: WorkerClient
  private readonly queries: WorkerClient
  private replacements = 0
  private isClosed = false

  constructor(keychain?: Keychain) {
    const home = homeAt()
    const onEvent = (event: PushedEvent) => this.listeners.forEach((listener) => listener(event))
    const onExit = () => setTimeout(() => this.isClosed || this.monitor.start(), RESTART_MS).unref()
    this.monitor = new WorkerClient({ role: 'monitor', home, keychain, onEvent, onExit })
    this.queries = new WorkerClient({ role: 'queries', home, onEvent })
    this.monitor.start()
    this.queries.start()
  }

  /** Gives an `Outcome` as JSON, or a reply's own bytes. */
  async request(name: unknown, payload: unknown): Promise<WorkerReply['body']> {
    if (!this.isClosed && this.replacements === 0 && isRequest(name) && isQuery(name)) {
      const { ok, body } = await this.queries.request(name, payload)
      // A failed query is put to the monitor, which alone decides what a troubled catalog means.
      if (ok) return body
    }
    if (this.isClosed) return failure('Stepwatch is closing.').body
    const reply = REPLACING.includes(name)
      ? this.replaceCatalog(name, payload)
      : this.monitor.request(name, payload)
    return (await reply).body
  }

  /** For the app's own needs. Null if the request failed, which a page reports when it asks. */
  async ask<Name extends RequestName>(
    name: Name,
    payload: Payload<Name>,
  ): Promise<Replies[Name] | null> {
    const outcome: Outcome = outcomeOf(await this.request(name, payload))
    return outcome.ok ? (outcome.reply as Replies[Name]) : null
  }

  subscribe(listener: (event: PushedEvent) => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  async close(): Promise<void> {
    this.isClosed = true
    await Promise.all([this.queries.stop(), this.monitor.stop()])
  }

  /** A catalog is replaced only while nothing else has it open. */
  private async replaceCatalog(name: unknown, payload: unknown): Promise<WorkerReply> {
    this.replacements++
    await this.queries.stop()
    return this.monitor.request(name, payload).finally(() => this.replacements--)
  }
}
