import { plural } from './display'

/**
 * A finding, or the state in which a run ended. `cancelled` is news only if others did it. `ended`
 * is a process that is known to be gone, with an outcome that is not known.
 */
export const ALERT_KINDS = [
  'finding',
  'failed',
  'cancelled',
  'succeeded',
  'unknown',
  'ended',
] as const
export type AlertKind = (typeof ALERT_KINDS)[number]

export const ALERT_VERBS: Record<AlertKind, string> = {
  finding: 'met trouble',
  failed: 'failed',
  cancelled: 'got cancelled',
  succeeded: 'finished',
  unknown: 'went quiet',
  ended: 'ended',
}

/** One thing that happened to one run. Its texts are single lines, with tokens masked. */
export interface News {
  run: string
  name: string
  host: string
  kind: AlertKind
  step: number | null
  text: string
  /** The webhooks that have heard it from the run's host. */
  toldByHost?: { webhook: string; at: number }[]
}

/** One message, about everything that happened together. */
export interface Alert {
  id: number
  at: number
  title: string
  body: string
  /** The run that it is about, unless there are several. */
  run: string | null
  /** It happened while no Stepwatch was awake. */
  isDigest: boolean
  news: News[]
}

/** How an alert fared with one webhook. */
export interface Delivery {
  webhook: string
  origin: string
  state: 'waiting' | 'sent' | 'toldByHost' | 'failed'
  /** When it arrived, or was given up. */
  at: number | null
  failure: string | null
}

export interface ToldAlert extends Alert {
  deliveries: Delivery[]
}

export function describeDelivery({ origin, state, failure }: Delivery, { news }: Alert): string {
  const hosts = [...new Set(news.map(({ host }) => (host === 'local' ? 'its script' : host)))]
  return {
    sent: `Sent to ${origin}`,
    toldByHost: `Sent to ${origin} by ${hosts.join(', ')}`,
    waiting: failure ? `Kept for ${origin}. ${failure}` : `Not yet sent to ${origin}`,
    failed: `Not sent to ${origin}. ${failure}`,
  }[state]
}

export const DEFAULT_SILENCE_SECONDS = 1800

/** A host that the user allows to hold the webhooks' URLs, and to send alerts by itself. */
export interface AlertingHost {
  host: string
  /** After this long without output, it tells of a silence. */
  silenceSeconds: number
  /** Why its last message did not arrive. */
  problem: string | null
}

export const describeHostProblem = ({ host, problem }: AlertingHost): string =>
  `${host} cannot send alerts: ${problem}. They will come from Stepwatch, when that is awake.`

const runsOf = (news: News[]) => new Set(news.map(({ run }) => run))

function summaryOf(news: News[]): string {
  if (runsOf(news).size === 1) {
    const { name, kind } = news.findLast((one) => one.kind !== 'finding') ?? news[0]!
    return `${name} ${ALERT_VERBS[kind]}`
  }
  return ALERT_KINDS.flatMap((kind) => {
    const count = runsOf(news.filter((one) => one.kind === kind)).size
    return count > 0 ? `${plural(count, 'run')} ${ALERT_VERBS[kind]}` : []
  }).join(', ')
}

export const titleOfNews = (news: News[], isDigest: boolean): string =>
  `${isDigest ? 'While Stepwatch was away: ' : ''}${summaryOf(news)}`

export const worstFirst = (news: News[]): News[] =>
  ['failed', 'cancelled', 'finding', 'unknown', 'ended', 'succeeded'].flatMap((kind) =>
    news.filter((one) => one.kind === kind),
  )

export const WEBHOOK_KINDS = ['slack', 'discord', 'ntfy', 'json'] as const
export type WebhookKind = (typeof WEBHOOK_KINDS)[number]

export const WEBHOOK_WORDS: Record<WebhookKind, string> = {
  slack: 'Slack',
  discord: 'Discord',
  ntfy: 'ntfy',
  json: 'JSON',
}

/** A webhook without its URL, which is a credential. */
export interface WebhookInfo {
  id: string
  kind: WebhookKind
  origin: string
  isFromEnvironment: boolean
  /** Null once a later message has arrived. */
  lastFailure: { at: number; text: string } | null
}
