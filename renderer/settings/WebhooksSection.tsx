import { useState } from 'react'
import { WEBHOOK_KINDS, WEBHOOK_WORDS, type WebhookInfo, type WebhookKind } from '@shared/alerts'
import { formatAgo } from '@shared/display'
import { request } from '../api/bridge'
import { invalidate, useRequest } from '../api/queries'
import { FormError } from '../ui/FormError'
import { useAction, useNow } from '../ui/hooks'
import { toast, toastError } from '../ui/Toasts'
import { RemoveButton } from './RemoveButton'
import { Section } from './Section'

/** A failure may come at any time, and from any process. */
const REFRESH_MS = 5000

const refresh = () => invalidate('webhooks.list')

function WebhookRow({ webhook }: { webhook: WebhookInfo }) {
  const { id, kind, origin, isFromEnvironment, lastFailure } = webhook
  const now = useNow()
  const test = useAction(async () => {
    const tested = await request('webhooks.test', { id })
    if (!tested.lastFailure) toast(`The test reached ${origin}.`)
    await refresh()
  })
  const setKind = (chosen: WebhookKind) =>
    request('webhooks.change', { id, kind: chosen }).then(refresh, toastError)

  return (
    <li>
      <div className="row">
        <span className="grow clip name">
          {origin}
          {isFromEnvironment && <span className="muted"> from STEPWATCH_WEBHOOK</span>}
        </span>
        <select
          aria-label={`Kind of ${origin}`}
          value={kind}
          disabled={isFromEnvironment}
          onChange={(event) => setKind(event.target.value as WebhookKind)}
        >
          {WEBHOOK_KINDS.map((one) => (
            <option key={one} value={one}>
              {WEBHOOK_WORDS[one]}
            </option>
          ))}
        </select>
        <button className="button" disabled={test.isBusy} onClick={() => test.run()}>
          Send a test
        </button>
        {!isFromEnvironment && (
          <RemoveButton
            subject={origin}
            onConfirm={() => request('webhooks.remove', { id }).then(refresh)}
          >
            Alerts will no longer go there, and its URL is forgotten.
          </RemoveButton>
        )}
      </div>
      {lastFailure && (
        <p className="bad">
          Failed {formatAgo(lastFailure.at, now)}. {lastFailure.text}
        </p>
      )}
      <FormError error={test.error} />
    </li>
  )
}

export function WebhooksSection() {
  const [url, setUrl] = useState('')
  const { data: webhooks, error } = useRequest('webhooks.list', {}, { refetchInterval: REFRESH_MS })
  const add = useAction(async () => {
    await request('webhooks.add', { url })
    setUrl('')
    await refresh()
  })

  return (
    <Section
      title="Webhooks"
      about="Send alerts to Slack, Discord, ntfy or your own server. A URL is a secret, so only its origin is shown."
    >
      <ul className="settings-list">
        {webhooks?.map((webhook) => (
          <WebhookRow key={webhook.id} webhook={webhook} />
        ))}
      </ul>
      <form className="row" onSubmit={add.run}>
        <input
          className="field grow"
          aria-label="Webhook URL"
          placeholder="https://hooks.slack.com/services/…"
          autoComplete="off"
          spellCheck={false}
          required
          value={url}
          onChange={(event) => setUrl(event.target.value)}
        />
        <button className="button" disabled={add.isBusy}>
          Add webhook
        </button>
      </form>
      <FormError error={add.error ?? error} />
    </Section>
  )
}
