import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import type { Alert, WebhookInfo } from '@shared/alerts'
import type { Handlers } from '@shared/contract'
import { UsageError } from '@shared/errors'
import type { Catalog } from '../../catalog/catalog'
import type { Home } from '../../hosts/local/home'
import { backoffMs } from '../../model/backoff'
import { maskData } from '../../model/secrets/masking'
import { readWebhooks, webhookAt, writeWebhooks, type Webhook } from './webhook-file'
import { post } from './webhook-post'

/** The last pause is long enough for a network to come back after a sleep. */
const TIMING = { timeoutMs: 10_000, backoff: { firstMs: 2000, factor: 5, longestMs: 45_000 } }
const RETRIES = 3
const LONGEST_PAUSE_MS = 120_000

const TEST_ALERT = {
  id: 0,
  title: 'A test from Stepwatch',
  body: 'Alerts about your runs will arrive here.',
  run: null,
  isDigest: false,
  news: [],
}

const failureKey = (id: string) => `webhook failure ${id}`

function fromEnvironment(): Webhook[] {
  const address = process.env.STEPWATCH_WEBHOOK
  return address ? [webhookAt(address, undefined, 'STEPWATCH_WEBHOOK')] : []
}

/** The user's webhooks, and the sending of alerts to them. */
export class Webhooks {
  private readonly path: string
  private readonly closing = new AbortController()

  readonly handlers: Pick<Handlers, Extract<keyof Handlers, `webhooks.${string}`>> = {
    'webhooks.list': () => this.all().map((webhook) => this.describe(webhook)),

    'webhooks.add': ({ url, kind }) => {
      const added = webhookAt(url, kind)
      this.change((saved) => [...saved.filter(({ id }) => id !== added.id), added])
      return this.describe(added)
    },

    'webhooks.change': ({ id, kind }) => {
      this.requireSaved(id)
      this.change((saved) => saved.map((one) => (one.id === id ? { ...one, kind } : one)))
      return null
    },

    'webhooks.remove': ({ id }) => {
      this.requireSaved(id)
      this.change((saved) => saved.filter((one) => one.id !== id))
      this.catalog.preferences.set(failureKey(id), null)
      return null
    },

    'webhooks.test': async ({ id }) => {
      const webhook = this.find(id)
      await this.deliver(webhook, { ...TEST_ALERT, at: Date.now() }, 0)
      return this.describe(webhook)
    },
  }

  constructor(
    private readonly catalog: Catalog,
    home: Home,
    private readonly warn: (text: string) => void,
    private readonly timing = TIMING,
  ) {
    this.path = join(home.folder, 'webhooks.json')
  }

  /** Sends the alert to each webhook, unless another process has claimed that delivery. */
  async send(alert: Alert): Promise<void> {
    const sendTo = async (webhook: Webhook) => {
      if (!this.catalog.alerts.claimDelivery(alert.id, webhook.id)) return
      const failure = await this.deliver(webhook, alert, RETRIES)
      if (failure) this.warn(`An alert did not reach ${webhook.url.origin}. ${failure}`)
    }
    // The file and STEPWATCH_WEBHOOK are read separately, so that an error in one does not block
    // the other.
    const sources = [() => readWebhooks(this.path), fromEnvironment]
    await Promise.all(sources.map(async (read) => Promise.all(read().map(sendTo))))
  }

  close(): void {
    this.closing.abort()
  }

  /** Returns why it failed, or null. */
  private async deliver(webhook: Webhook, alert: Alert, retries: number): Promise<string | null> {
    const { signal } = this.closing
    for (let attempt = 0; !signal.aborted; attempt++) {
      const failure = await post(webhook, maskData(alert), this.timing.timeoutMs)
      if (signal.aborted) break
      const kept = failure && { at: Date.now(), text: failure.text }
      this.catalog.preferences.set(failureKey(webhook.id), kept)
      if (!failure?.mayPass || attempt === retries) return failure?.text ?? null
      const pauseMs = backoffMs(this.timing.backoff, attempt)
      const askedMs = Math.min(failure.retryAfterMs ?? 0, LONGEST_PAUSE_MS)
      await pause(Math.max(pauseMs, askedMs), null, { signal }).catch(() => {})
    }
    return null
  }

  private all(): Webhook[] {
    const saved = readWebhooks(this.path)
    return [...saved, ...fromEnvironment().filter(({ id }) => !saved.some((one) => one.id === id))]
  }

  private find(id: string): Webhook {
    const webhook = this.all().find((one) => one.id === id)
    // The id is not repeated, since a user may have given the URL in its place.
    if (!webhook) throw new UsageError('No webhook has that id. "stepwatch alerts ls" lists them.')
    return webhook
  }

  private isSaved(id: string): boolean {
    return readWebhooks(this.path).some((one) => one.id === id)
  }

  private requireSaved(id: string): void {
    if (!this.isSaved(id) && this.find(id))
      throw new UsageError('That webhook comes from STEPWATCH_WEBHOOK. Change or unset it there.')
  }

  /** The catalog's lock keeps two processes from losing each other's change. */
  private change(edit: (saved: Webhook[]) => Webhook[]): void {
    this.catalog.database.write(() => writeWebhooks(this.path, edit(readWebhooks(this.path))))
  }

  private describe({ id, kind, url }: Webhook): WebhookInfo {
    return {
      id,
      kind,
      origin: url.origin,
      isFromEnvironment: !this.isSaved(id),
      lastFailure: this.catalog.preferences.get(failureKey(id)) as WebhookInfo['lastFailure'],
    }
  }
}
