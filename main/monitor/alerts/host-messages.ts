// The messages that a host sends by itself. They are worded here, and its script fills in the blanks.
import { ALERT_KINDS, titleOfNews, type Alert, type AlertKind, type News } from '@shared/alerts'
import { BLANK } from '../../hosts/alerts/scripts'
import type { Webhook } from './webhook-file'
import { selfContainedBody } from './webhook-post'
import { safeName } from './wording'

const KINDS = ALERT_KINDS.filter((kind) => kind !== 'unknown' && kind !== 'ended')
const TEXT = `${BLANK}.text`
/** The script puts a number in the place of such a text and its quotes. */
const numberBlank = (field: string) => `${BLANK}.${field}` as unknown as number

function filesOf(webhooks: Webhook[], alerts: Record<string, Alert>): Record<string, string> {
  return Object.fromEntries(
    webhooks.flatMap((webhook) => [
      [`${webhook.id}.url`, `${webhook.url.href}\n`],
      ...Object.entries(alerts).map(([kind, alert]) => [
        `${webhook.id}.${kind}`,
        selfContainedBody(webhook, alert),
      ]),
    ]),
  )
}

const BLANK_ALERT = { id: 0, at: numberBlank('at'), run: null, isDigest: false, news: [] }

/** A job has no run yet when it is submitted, so its `id` is empty. A kind that is muted gets no file. */
export function filesForRun(
  webhooks: Webhook[],
  { id, name, host }: { id: string; name: string; host: string },
  muted: AlertKind[],
): Record<string, string> {
  const alerts = KINDS.filter((kind) => !muted.includes(kind)).map((kind): [string, Alert] => {
    const step = numberBlank('step')
    const news: News[] = [{ run: id, name: safeName(name), host, kind, step, text: TEXT }]
    const title = titleOfNews(news, false)
    return [kind, { ...BLANK_ALERT, title, body: TEXT, run: id || null, news }]
  })
  return filesOf(webhooks, Object.fromEntries(alerts))
}

export function filesForTest(webhooks: Webhook[], host: string): Record<string, string> {
  const body = 'It will tell you here when a run ends, or goes silent.'
  return filesOf(webhooks, { test: { ...BLANK_ALERT, title: `A test from ${host}`, body } })
}
