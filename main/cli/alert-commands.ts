// `stepwatch alerts`.
import { text } from 'node:stream/consumers'
import {
  describeDelivery,
  describeHostProblem,
  WEBHOOK_WORDS,
  type AlertingHost,
  type WebhookInfo,
  type WebhookKind,
} from '@shared/alerts'
import { formatAgo, formatDuration, formatMoment } from '@shared/display'
import { WITH_WARNINGS, withMonitor } from './client'
import { colors, harmless, print, printJson, table, warn } from './terminal'

interface JsonOption {
  json?: boolean
}

const NONE = 'There is no webhook. Add one with: stepwatch alerts add URL'

const nameOf = ({ id, kind, origin }: WebhookInfo) => `${id} (${WEBHOOK_WORDS[kind]}, ${origin})`

const describeHost = ({ host, silenceSeconds }: AlertingHost) =>
  `${host} tells by itself when a run ends, or is silent for ${formatDuration(silenceSeconds)}.`

export async function addWebhook(
  address: string,
  { json, kind }: JsonOption & { kind?: WebhookKind },
): Promise<number> {
  const url = address === '-' ? await text(process.stdin) : address
  return withMonitor(async (ask) => {
    const added = await ask('webhooks.add', { url, kind })
    if (json) printJson(added)
    else print(`Added ${nameOf(added)}. To try it: stepwatch alerts test`)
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
    for (const host of json ? [] : await ask('alerts.hosts', {}))
      print(host.problem ? describeHostProblem(host) : describeHost(host))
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
  }, WITH_WARNINGS)
}

export function allowHost(
  host: string,
  { json, silence }: JsonOption & { silence?: number },
): Promise<number> {
  return withMonitor(async (ask) => {
    const allowed = await ask('alerts.allowHost', { host, silenceSeconds: silence })
    if (json) printJson(allowed)
    if (allowed.problem) warn(describeHostProblem(allowed))
    else if (!json)
      print(`Its test arrived. For runs that start from now on, ${describeHost(allowed)}`)
    return allowed.problem ? 1 : 0
  }, WITH_WARNINGS)
}

export function denyHost(host: string, { json }: JsonOption): Promise<number> {
  return withMonitor(async (ask) => {
    await ask('alerts.denyHost', { host })
    if (json) printJson({ denied: [host] })
    else print(`${host} is no longer given the webhooks.`)
    return 0
  }, WITH_WARNINGS)
}

export function listAlerts({ json, count }: JsonOption & { count: number }): Promise<number> {
  return withMonitor(async (ask) => {
    const alerts = await ask('alerts.list', { limit: count })
    const entries = alerts.toReversed().map((alert) => {
      const deliveries = alert.deliveries.map((one) => colors.dim(describeDelivery(one, alert)))
      const heading = `${colors.bold(harmless(alert.title))}  ${colors.dim(formatMoment(alert.at))}`
      return [heading, ...alert.body.split('\n').map(harmless), ...deliveries].join('\n  ')
    })
    if (json) printJson(alerts)
    else print(entries.join('\n') || 'Nothing has been told yet.')
    return 0
  })
}
