import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { SECRET, webhookServer } from '../../testing/webhook-server'
import { Workspace } from '../../testing/workspace'
import { webhookAt } from './webhook-file'
import { Webhooks } from './webhooks'
import { composeAlert, newsOfEnd } from './wording'

const TOKEN = `hf_${'aB3'.repeat(12)}`
const NEWS = newsOfEnd({
  summary: {
    id: 'r',
    name: '@everyone <!channel>\r\nX-Evil: 1',
    state: 'failed',
    cause: `401 for ${TOKEN} [here](x)`,
    step: null,
    epoch: null,
  },
  observation: {},
})

async function setUp(kind, statuses = []) {
  const workspace = new Workspace()
  const server = await webhookServer(statuses)
  onTestFinished(server.close)
  const { catalog } = workspace.monitor
  const warnings = []
  const timing = { timeoutMs: 1000, backoff: { firstMs: 1, longestMs: 1 } }
  const webhooks = new Webhooks(catalog, workspace.home, (text) => warnings.push(text), timing)
  workspace.ask('webhooks.add', { url: server.url, kind })
  const { id } = await workspace.add(workspace.write('a.log', 'step 1 loss 1\n'))
  catalog.alerts.claim(id, 'end', NEWS, false, 0)
  catalog.alerts.raise(false, (news) => composeAlert(news, false, 0))
  const send = () => webhooks.send(catalog.alerts.after(0)[0])
  return { workspace, server, warnings, send }
}

test.each([
  ['https://hooks.slack.com/services/a', 'slack'],
  ['https://discord.com/api/webhooks/1/a', 'discord'],
  ['https://ntfy.sh/topic', 'ntfy'],
  ['https://notslack.com/slack.com', 'json'],
])('%s is of kind %s', (url, kind) => expect(webhookAt(url).kind).toBe(kind))

test.each(['slack', 'discord', 'ntfy', 'json'])(
  '%s gets text, once, and no token',
  async (kind) => {
    const { server, send } = await setUp(kind)
    await Promise.all([send(), send()])
    const [{ url, headers, body }, ...more] = server.requests
    expect(more).toEqual([])
    expect(body).toContain('401 for')
    expect(url + body).not.toContain(TOKEN)
    expect(headers).not.toHaveProperty('x-evil')
    if (kind === 'slack' || kind === 'discord') expect(body).not.toMatch(/@everyone|<!channel>/)
    if (kind === 'ntfy')
      expect(new URL(url, server.origin).searchParams.get('title')).toMatch(/X-Evil: 1 failed$/)
  },
)

test('a time-out and a server error are tried again', async () => {
  const { workspace, server, warnings, send } = await setUp('json', [null, 503])
  await send()
  expect(server.requests).toHaveLength(3)
  expect(warnings).toEqual([])
  expect(workspace.ask('webhooks.list')).toMatchObject([{ lastFailure: null }])
})

test('a refusal is final, and the URL shows nowhere but in its own file', async () => {
  const { workspace, server, warnings, send } = await setUp('json', [404])
  await send()
  const listed = workspace.ask('webhooks.list')
  expect(listed).toMatchObject([{ lastFailure: { text: 'It answered with status 404.' } }])
  expect(warnings).toEqual([expect.stringContaining(server.origin)])
  const { catalog, folder } = workspace.home
  const stored = [catalog, `${catalog}-wal`].map((path) => readFileSync(path, 'latin1'))
  expect(JSON.stringify([listed, warnings, stored]).includes(SECRET)).toBe(false)

  const file = join(folder, 'webhooks.json')
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600)
  writeFileSync(file, server.url)
  expect(() => workspace.ask('webhooks.add', { url: server.url })).toThrow(
    /list of webhooks\. Mend/,
  )
  expect(readFileSync(file, 'utf8')).toBe(server.url)
})
