import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { SECRET, webhookServer } from '../../testing/webhook-server'
import { Workspace } from '../../testing/workspace'
import { Outbox } from './outbox'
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
  const webhooks = new Webhooks(catalog, workspace.home, {}, 300)
  const newOutbox = () => new Outbox(catalog, webhooks, (text) => warnings.push(text))
  workspace.ask('webhooks.add', { url: server.url, kind })
  const { id } = await workspace.add(workspace.write('a.log', 'step 1 loss 1\n'))
  function raise(...all) {
    for (const news of all) catalog.alerts.claim(id, `${Math.random()}`, news, false, 0)
    newOutbox().add(catalog.alerts.raise(false, (news) => composeAlert(news, false, 0)))
  }
  raise(NEWS)
  /** Each time as another process, so many seconds after the alert. */
  const send = (seconds = 0) => newOutbox().send(() => seconds * 1000)
  const states = () => workspace.ask('alerts.list').map(({ deliveries }) => deliveries[0].state)
  return { workspace, server, warnings, raise, send, states }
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

test('what did not arrive is kept, and is sent later in its order', async () => {
  const { workspace, server, warnings, raise, send, states } = await setUp('json', [null, 503])
  raise({ ...NEWS, name: 'second' })
  for (const seconds of [0, 1, 2, 7]) await send(seconds)
  expect([server.requests.length, states()]).toEqual([2, ['waiting', 'waiting']])

  await send(8 * 3600)
  expect(server.titles().slice(2)).toEqual([`${NEWS.name} failed`, 'second failed'])
  expect(JSON.parse(server.requests[3].body).body).toMatch(/could not be sent for 8h 00m\.$/)
  expect([warnings, states()]).toEqual([[], ['sent', 'sent']])
  expect(workspace.ask('webhooks.list')).toMatchObject([{ lastFailure: null }])
})

test('an alert is given up after a week, or when its webhook is removed', async () => {
  const { workspace, raise, send, states } = await setUp('json', [503])
  await send(8 * 86_400)
  raise(NEWS)
  await workspace.ask('webhooks.remove', workspace.ask('webhooks.list')[0])
  expect(states()).toEqual(['failed', 'failed'])
})

test("a webhook does not hear again what a run's host has told it", async () => {
  const { workspace, server, raise, send, states } = await setUp('json')
  const told = { ...NEWS, toldByHost: [{ webhook: workspace.ask('webhooks.list')[0].id, at: 5 }] }
  raise(told)
  raise(told, { ...NEWS, run: 'other', name: 'other' })
  await send()
  expect(server.titles().slice(1)).toEqual(['other failed'])
  expect(states()).toEqual(['sent', 'toldByHost', 'sent'])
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
