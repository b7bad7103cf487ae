// `stepwatch alerts`.
import { text } from 'node:stream/consumers'
import { WEBHOOK_WORDS, type WebhookInfo, type WebhookKind } from '@shared/alerts'
import { formatAgo } from '@shared/display'
import { withMonitor } from './client'
import { colors, print, printJson, table, warn } from './terminal'

interface JsonOption {
  json?: boolean
}

const NONE = 'There is no webhook. Add one with: stepwatch alerts add URL'

const nameOf = ({ id, kind, origin }: WebhookInfo) => `${id} (${WEBHOOK_WORDS[kind]}, ${origin})`

export async function addWebhook(
  address: string,
  { json, kind }: JsonOption & { kind?: WebhookKind },
): Promise<number> {
  const url = address === '-' ? await text(process.stdin) : address
  return withMonitor(async (ask) => {
    const added = await ask('webhooks.add', { url, kind })
    if (json) printJson(added)
    else print(`Added ${nameOf(added)}. Alerts are sent while the app or "stepwatch serve" runs.`)
    return 0
  })
}

export function listWebhooks({ json }: JsonOption): Promise<number> {
  return withMonitor(async (ask) => {
    const webhooks = await ask('webhooks.list', {})
    const rows = webhooks.map(({ id, kind, origin, isFromEnvironment, lastFailure }) => [
      id,
      kind,
      origin + (isFromEnvironment ? ' (STEPWATCH_WEBHOOK)' : ''),
      lastFailure ? `${formatAgo(lastFailure.at, Date.now())}: ${lastFailure.text}` : '',
    ])
    if (json) printJson(webhooks)
    else if (rows.length === 0) print(NONE)
    else print(table([['ID', 'KIND', 'ORIGIN', 'LAST FAILURE'].map(colors.dim), ...rows]))
    return 0
  })
}

export function testWebhooks(only: string | undefined, { json }: JsonOption): Promise<number> {
  return withMonitor(async (ask) => {
    const ids = only ? [only] : (await ask('webhooks.list', {})).map(({ id }) => id)
    if (ids.length === 0) throw new Error(NONE)
    const tested = await Promise.all(ids.map(async (id) => ask('webhooks.test', { id })))
    for (const webhook of tested) {
      if (webhook.lastFailure) warn(`${nameOf(webhook)}: ${webhook.lastFailure.text}`)
      else if (!json) print(`Sent a test to ${nameOf(webhook)}.`)
    }
    if (json) printJson(tested)
    return tested.some(({ lastFailure }) => lastFailure) ? 1 : 0
  })
}

export function removeWebhook(id: string, { json }: JsonOption): Promise<number> {
  return withMonitor(async (ask) => {
    await ask('webhooks.remove', { id })
    if (json) printJson({ removed: [id] })
    else print(`Removed ${id}.`)
    return 0
  })
}
