// A webhook's URL is a credential. It lies in a file of its own, and no message quotes it.
import { createHash } from 'node:crypto'
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { WEBHOOK_KINDS, type WebhookKind } from '@shared/alerts'
import { codeOf, UsageError } from '@shared/errors'

export interface Webhook {
  id: string
  url: URL
  kind: WebhookKind
}

function guessKind({ hostname, pathname }: URL): WebhookKind {
  if (/(^|\.)slack(-gov)?\.com$/.test(hostname)) return 'slack'
  if (/(^|\.)discord(app)?\.com$/.test(hostname))
    return pathname.endsWith('/slack') ? 'slack' : 'discord'
  return /(^|\.)ntfy\./.test(hostname) ? 'ntfy' : 'json'
}

/** `subject` names the address in an error. */
export function webhookAt(address: string, kind?: WebhookKind, subject = 'A webhook'): Webhook {
  let url: URL | undefined
  try {
    url = new URL(address.trim())
  } catch {
    // The parser's own error holds the address.
  }
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:')
    throw new UsageError(`${subject} must be a URL that starts with https:// or http://.`)
  const id = createHash('sha256').update(url.href).digest('hex').slice(0, 8)
  return { id, url, kind: kind && WEBHOOK_KINDS.includes(kind) ? kind : guessKind(url) }
}

export function readWebhooks(path: string): Webhook[] {
  try {
    const saved: { url: string; kind: WebhookKind }[] = JSON.parse(readFileSync(path, 'utf8'))
    return saved.map(({ url, kind }) => webhookAt(url, kind))
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return []
  }
  // Without a cause, since a syntax error quotes the file.
  throw new Error(`${path} cannot be read as a list of webhooks. Mend it, or remove it.`)
}

/** Without webhooks there is no file, which tells a wrapper that no watcher is needed. */
export function writeWebhooks(path: string, webhooks: Webhook[]): void {
  if (webhooks.length === 0) return rmSync(path, { force: true })
  const draft = `${path}.${process.pid}`
  const saved = webhooks.map(({ url, kind }) => ({ url: url.href, kind }))
  writeFileSync(draft, `${JSON.stringify(saved, null, 2)}\n`, { mode: 0o600 })
  renameSync(draft, path)
}
