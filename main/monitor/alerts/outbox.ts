// Sends alerts to webhooks, and keeps trying with those that did not arrive.
import type { Alert, News } from '@shared/alerts'
import { formatDuration } from '@shared/display'
import type { Catalog } from '../../catalog/catalog'
import type { Turn } from '../../catalog/deliveries'
import { backoffMs } from '../../model/backoff'
import type { Webhook } from './webhook-file'
import type { Webhooks } from './webhooks'
import { composeAlert } from './wording'

const BACKOFF = { firstMs: 2000, factor: 3, longestMs: 300_000 }
/** A process that has not finished a try by then has died. */
const HOLD_MS = 30_000
const KEPT_MS = 7 * 86_400_000
const LATE_MS = 300_000
/** A network often needs a few tries after a sleep, which is not worth a warning. */
const QUIET_TRIES = 3

const toldAt = ({ toldByHost = [] }: News, { id }: Webhook) =>
  toldByHost.find(({ webhook }) => webhook === id)?.at

/** Without what the runs' hosts have told this webhook. One that comes late says so. */
function messageFor(webhook: Webhook, alert: Alert, now: number): Alert {
  const untold = alert.news.filter((news) => toldAt(news, webhook) === undefined)
  const news = untold.map(({ toldByHost: _told, ...rest }) => rest)
  const message = { ...composeAlert(news, alert.isDigest, alert.at), id: alert.id }
  const lateMs = now - alert.at
  const apology = `\nThis could not be sent for ${formatDuration(lateMs / 1000)}.`
  return lateMs > LATE_MS ? { ...message, body: message.body + apology } : message
}

export class Outbox {
  private readonly busy = new Set<string>()

  constructor(
    private readonly catalog: Catalog,
    private readonly webhooks: Webhooks,
    private readonly warn: (text: string) => void,
  ) {}

  add({ id, news }: Alert): void {
    for (const webhook of this.webhooks.usable(this.warn)) {
      const times = news.map((one) => toldAt(one, webhook) ?? NaN)
      this.catalog.deliveries.add(id, webhook.id, webhook.url.origin, Math.max(...times) || null)
    }
  }

  /** Sends what is due. A webhook that hangs delays only its own alerts. */
  async send(now: () => number = Date.now): Promise<void> {
    const waiting = new Set(this.catalog.deliveries.waiting().map(({ webhook }) => webhook))
    if (waiting.size === 0) return
    const free = this.webhooks.usable().filter(({ id }) => waiting.has(id) && !this.busy.has(id))
    await Promise.all(free.map((webhook) => this.sendAll(webhook, now)))
  }

  private async sendAll(webhook: Webhook, now: () => number): Promise<void> {
    const take = () => this.catalog.deliveries.take(webhook.id, now(), HOLD_MS, BACKOFF.longestMs)
    this.busy.add(webhook.id)
    try {
      for (let turn = take(); turn; turn = take()) await this.sendOne(webhook, turn, now)
    } finally {
      this.busy.delete(webhook.id)
    }
  }

  private async sendOne(webhook: Webhook, turn: Turn, now: () => number): Promise<void> {
    const { deliveries } = this.catalog
    const failure = await this.webhooks.post(webhook, messageFor(webhook, turn.alert, now()))
    const isKept = failure?.mayPass && now() - turn.alert.at < KEPT_MS
    if (isKept) {
      const pauseMs = Math.max(backoffMs(BACKOFF, turn.tries), failure.retryAfterMs ?? 0)
      deliveries.putOff(turn, now() + Math.min(pauseMs, BACKOFF.longestMs), failure.text)
    } else deliveries.finish(turn, now(), failure?.text ?? null)
    if (!failure || (isKept && turn.tries !== QUIET_TRIES)) return
    const outlook = isKept ? ' It is kept, and will be sent later.' : ''
    this.warn(`An alert did not reach ${webhook.url.origin}. ${failure.text}${outlook}`)
  }
}
