// One attempt to hand an alert to a webhook.
import { unescape } from 'node:querystring'
import type { Alert, WebhookKind } from '@shared/alerts'
import { codeOf } from '@shared/errors'
import { fetchByProxy, ProxyError } from '../../hosts/proxy'
import type { Webhook } from './webhook-file'

const DISCORD_LENGTH = 2000
const DISCORD_NO_EMBEDS = 4

export interface Failure {
  text: string
  mayPass: boolean
  retryAfterMs?: number
}

const REASONS: Record<string, string> = {
  ECONNREFUSED: 'The connection was refused.',
  ENOTFOUND: 'Its host name was not found.',
  EAI_AGAIN: 'Its host name could not be looked up.',
}

/** A zero-width space keeps `@everyone` from being a mention, whoever reads the message. */
const withoutMentions = (text: string) => text.replaceAll('@', '@\u200b')

const forSlack = (text: string) =>
  withoutMentions(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')

const forDiscord = (text: string) => withoutMentions(text).replace(/[\\*_~`|<>[\]#]/g, '\\$&')

const BODIES: Record<WebhookKind, (alert: Alert) => string | object> = {
  slack: ({ title, body }) => ({
    text: forSlack(`${title}\n${body}`),
    mrkdwn: false,
    unfurl_links: false,
  }),
  discord: ({ title, body }) => ({
    content: `**${forDiscord(title)}**\n${forDiscord(body)}`.slice(0, DISCORD_LENGTH),
    allowed_mentions: { parse: [] },
    flags: DISCORD_NO_EMBEDS,
  }),
  ntfy: ({ body }) => body,
  json: (alert) => alert,
}

/** For a host's script, which sends no title in the query. */
export function selfContainedBody({ kind }: Webhook, alert: Alert): string {
  if (kind === 'ntfy') return `${alert.title}\n${alert.body}`
  return JSON.stringify(BODIES[kind](alert))
}

function requestFor(webhook: Webhook, alert: Alert) {
  const url = new URL(webhook.url)
  const body = BODIES[webhook.kind](alert)
  const isText = typeof body === 'string'
  const headers: Record<string, string> = {
    'content-type': isText ? 'text/plain; charset=utf-8' : 'application/json',
  }
  if (url.username || url.password) {
    const login = unescape(`${url.username}:${url.password}`)
    headers.authorization = `Basic ${Buffer.from(login).toString('base64')}`
    url.username = ''
    url.password = ''
  }
  // In the query, and not in a header, any text is safe.
  if (webhook.kind === 'ntfy') url.searchParams.set('title', alert.title)
  return { url, headers, body: isText ? body : JSON.stringify(body) }
}

/** Neither a reply nor a library's error is quoted, since both may repeat the URL. */
export async function post(
  webhook: Webhook,
  alert: Alert,
  timeoutMs: number,
): Promise<Failure | null> {
  const { url, headers, body } = requestFor(webhook, alert)
  const signal = AbortSignal.timeout(timeoutMs)
  try {
    const response = await fetchByProxy(url, {
      method: 'POST',
      headers,
      body,
      signal,
      redirect: 'manual',
    })
    response.body?.cancel().catch(() => {})
    if (response.ok) return null
    const { status } = response
    return {
      text: `It answered with status ${status}.`,
      mayPass: status >= 500 || status === 408 || status === 429,
      retryAfterMs: Number(response.headers.get('retry-after')) * 1000 || undefined,
    }
  } catch (error) {
    if (signal.aborted) return { text: 'It did not answer in time.', mayPass: true }
    if (error instanceof ProxyError)
      return { text: `It could not be reached: ${error.message}.`, mayPass: true }
    const code = codeOf((error as Error).cause) ?? ''
    return {
      text: REASONS[code] ?? `It could not be reached${code && ` (${code})`}.`,
      mayPass: true,
    }
  }
}
