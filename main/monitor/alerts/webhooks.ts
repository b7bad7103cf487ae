import type { Alert, WebhookInfo } from '@shared/alerts'
import type { Handlers } from '@shared/contract'
import { messageOf, UsageError } from '@shared/errors'
import type { Catalog } from '../../catalog/catalog'
import type { Home } from '../../hosts/local/home'
import { maskData } from '../../model/secrets/masking'
import { readWebhooks, webhookAt, writeWebhooks, type Webhook } from './webhook-file'
import { post, type Failure } from './webhook-post'

const TIMEOUT_MS = 10_000
const MAX_WEBHOOKS = 100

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

interface WebhookListener {
  onAdd(): void
  onRemove(id: string): Promise<void>
}

/** The user's webhooks. */
export class Webhooks {
  private readonly path: string

  readonly handlers: Pick<Handlers, Extract<keyof Handlers, `webhooks.${string}`>> = {
    'webhooks.list': () => this.all().map((webhook) => this.describe(webhook)),

    'webhooks.add': ({ url, kind }) => {
      const added = webhookAt(url, kind)
      this.change((saved) => {
        const others = saved.filter(({ id }) => id !== added.id)
        if (others.length === saved.length && saved.length >= MAX_WEBHOOKS)
          throw new UsageError(`There can be at most ${MAX_WEBHOOKS} webhooks. Remove one first.`)
        return [...others, added]
      })
      this.listener.onAdd()
      return this.describe(added)
    },

    'webhooks.change': ({ id, kind }) => {
      this.requireSaved(id)
      this.change((saved) => saved.map((one) => (one.id === id ? { ...one, kind } : one)))
      return null
    },

    'webhooks.remove': async ({ id }) => {
      this.requireSaved(id)
      this.change((saved) => saved.filter((one) => one.id !== id))
      this.catalog.preferences.set(failureKey(id), null)
      this.catalog.deliveries.giveUp('The webhook was removed.', id)
      await this.listener.onRemove(id)
      return null
    },

    'webhooks.test': async ({ id }) => {
      const webhook = this.find(id)
      const failure = await this.post(webhook, { ...TEST_ALERT, at: Date.now() })
      if (!failure) this.catalog.deliveries.hurry()
      return this.describe(webhook)
    },
  }

  constructor(
    private readonly catalog: Catalog,
    home: Home,
    private readonly listener: WebhookListener,
    private readonly timeoutMs = TIMEOUT_MS,
  ) {
    this.path = home.webhooks
  }

  /** The file and STEPWATCH_WEBHOOK are read apart, so that an error in one does not block the other. */
  usable(warn: (text: string) => void = () => {}): Webhook[] {
    const all = [() => readWebhooks(this.path), fromEnvironment].flatMap((read) => {
      try {
        return read()
      } catch (error) {
        warn(messageOf(error))
        return []
      }
    })
    return all.filter(({ id }, at) => all.findIndex((one) => one.id === id) === at)
  }

  /** Tries once, and notes how that went. */
  async post(webhook: Webhook, alert: Alert): Promise<Failure | null> {
    const failure = await post(webhook, maskData(alert), this.timeoutMs)
    const kept = failure && { at: Date.now(), text: failure.text }
    this.catalog.preferences.set(failureKey(webhook.id), kept)
    return failure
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
