// The folder from which a host sends alerts about one run or job. docs/data.md describes its files.
import { randomBytes } from 'node:crypto'
import { readSmallFile, type Host } from '../host'
import type { HostAlerts } from '../run-folder'
import { ALERT_SCRIPT } from './scripts'

export const ALERT_SCRIPT_FILE = 'alerts.sh'

const TOLD = 'told'
const BY_STEPWATCH = 'stepwatch\n'
/** A try takes less, so the script that began one this long ago has died. */
const SENDING_MS = 120_000
const TEST_TIMEOUT_MS = 120_000

const FAILURES: Record<string, string> = {
  'no-program': 'it has neither curl nor GNU wget',
  unreachable: 'it has no way out to the webhook',
  refused: 'the webhook refused its message',
}

export const alertFiles = ({ files }: Pick<HostAlerts, 'files'>): Record<string, string> => ({
  ...files,
  [ALERT_SCRIPT_FILE]: ALERT_SCRIPT,
  [`${TOLD}/.keep`]: '',
})

/** Has the host send each webhook its test message. Returns why one failed, or null. */
export async function testWayOut(host: Host, files: HostAlerts['files']): Promise<string | null> {
  const { join } = host.paths
  const folder = join(await host.dataFolder(), `alert-test-${randomBytes(4).toString('hex')}`)
  await host.writeFolder(folder, alertFiles({ files }))
  const { stdout } = await host.execute({
    name: 'sh',
    words: [join(folder, ALERT_SCRIPT_FILE), folder, 'sw_test_webhooks'],
    env: {},
    unsetPrefixes: [],
    timeoutMs: TEST_TIMEOUT_MS,
  })
  const failure = stdout
    .trim()
    .split('\n')
    .find((result) => result !== 'sent')
  return failure === undefined ? null : (FAILURES[failure] ?? 'its script failed')
}

/** A message that the host has sent. */
export interface HostMessage {
  event: string
  webhook: string
  at: number
  kind: string
  text: string
}

export class AlertFolder {
  constructor(
    private readonly host: Host,
    private readonly folder: string,
  ) {}

  /** The ids of the webhooks that the host was given. */
  async webhooks(): Promise<string[]> {
    const names = (await this.host.list(this.folder)).map(({ name }) => name)
    return [...new Set(names.flatMap((name) => /^([\da-f]{8})\./.exec(name)?.[1] ?? []))]
  }

  /**
   * Keeps the host from telling the events that it has not told yet, and returns what it has told
   * of those that begin with `prefix`. Null while it is sending one.
   */
  async takeOver(events: string[], prefix: string): Promise<HostMessage[] | null> {
    const { host } = this
    const webhooks = await this.webhooks()
    const wanted = events.flatMap((event) => webhooks.map((webhook) => `${event}.${webhook}`))
    await Promise.all(wanted.map((name) => host.create(this.path(TOLD, name), BY_STEPWATCH)))
    const listed = (await host.list(this.path(TOLD)))
      .map(({ name }) => name)
      .filter((name) => name.startsWith(prefix) && !name.startsWith('.'))

    const messages: HostMessage[] = []
    for (const name of new Set([...wanted, ...listed])) {
      const text = await readSmallFile(host, this.path(TOLD, name))
      const [, at, kind, words] = /^sent (\d+) (\w+) (.*)\n/.exec(text ?? '') ?? []
      const [, event, webhook] = /^(.*)\.(\w+)$/.exec(name)!
      if (at)
        messages.push({
          event: event!,
          webhook: webhook!,
          at: Number(at),
          kind: kind!,
          text: words!,
        })
      else if (text !== BY_STEPWATCH && wanted.includes(name) && (await this.isSending(name)))
        return null
    }
    return messages
  }

  /** Why its last try failed: null if it did not, and undefined if it has made none. */
  async failure(): Promise<string | null | undefined> {
    const result = (await readSmallFile(this.host, this.path('result')))?.trim()
    return result ? (FAILURES[result] ?? null) : undefined
  }

  /** Takes URLs back. The script may have read one already, so it is also told not to use it. */
  async revoke(webhooks?: string[]): Promise<void> {
    for (const webhook of webhooks ?? (await this.webhooks())) {
      await this.host.remove(this.path(`${webhook}.url`))
      await this.host.write(this.path(`${webhook}.revoked`), '')
    }
  }

  /** A file that is gone was given up by the host just now, and can be taken next time. */
  private async isSending(name: string): Promise<boolean> {
    const info = await this.host.stat(this.path(TOLD, name))
    return !info || Date.now() - info.modifiedAt < SENDING_MS
  }

  private path(...names: string[]): string {
    return this.host.paths.join(this.folder, ...names)
  }
}
