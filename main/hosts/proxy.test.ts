import { once } from 'node:events'
import { createServer, request as send } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { HubServer } from '../../e2e/support/hub-server'
import { post } from '../monitor/alerts/webhook-post'
import { HubScheduler } from '../sources/huggingface/hub-scheduler'
import { webhookServer } from '../testing/webhook-server'
import { Workspace } from '../testing/workspace'
import { homeAt } from './local/home'

const ALERT = { title: 'gpt failed', body: 'Out of memory' }

/** Passes on plain requests, and refuses every tunnel. */
async function proxyServer() {
  const asked = []
  const note = ({ method, url, headers }) =>
    asked.push({ line: `${method} ${url}`, login: headers['proxy-authorization'] })
  const server = createServer((request, response) => {
    note(request)
    const { method, headers } = request
    const onward = send(request.url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
    request.pipe(onward)
  }).on('connect', (request, socket) => {
    note(request)
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { address: `127.0.0.1:${server.address().port}`, asked }
}

async function postWith(env, url) {
  for (const name of ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'])
    for (const spelling of [name, name.toUpperCase()]) vi.stubEnv(spelling, undefined)
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
  return post({ kind: 'json', url }, ALERT, 5000)
}

test.each([
  [(at) => ({ http_proxy: `http://${at}` }), 1],
  [(at) => ({ HTTP_PROXY: at }), 1],
  [(at) => ({ all_proxy: at, no_proxy: '.example.org' }), 1],
  [(at) => ({ http_proxy: at, NO_PROXY: 'example.org, 127.0.0.1' }), 0],
  [(at) => ({ http_proxy: at, no_proxy: '*' }), 0],
  [(at) => ({ https_proxy: at }), 0],
])('a webhook with %s', async (envOf, proxied) => {
  const [proxy, hook] = [await proxyServer(), await webhookServer()]
  onTestFinished(hook.close)
  expect(await postWith(envOf(proxy.address), hook.url)).toBeNull()
  expect([hook.titles(), proxy.asked.length]).toEqual([['gpt failed'], proxied])
})

test("HTTPS asks for a tunnel with the proxy's login, which no message repeats", async () => {
  const [proxy, hook] = [await proxyServer(), await webhookServer()]
  onTestFinished(hook.close)
  const url = hook.url.replace('http', 'https')
  const refused = await postWith({ https_proxy: `http://me:p%40ss@${proxy.address}` }, url)
  expect(refused.text).toBe('It could not be reached: the proxy answered with status 403.')
  expect(proxy.asked).toEqual([
    { line: `CONNECT ${new URL(url).host}`, login: `Basic ${btoa('me:p@ss')}` },
  ])
  const { text } = await postWith({ https_proxy: 'ftp://me:secret@127.0.0.1' }, url)
  expect(text).toMatch(/^(?!.*secret).*https_proxy must be an address/)
})

test('the Hub is asked through the proxy', async () => {
  const [proxy, hub] = [await proxyServer(), await new HubServer().start()]
  onTestFinished(() => hub.stop())
  const { folder } = new Workspace()
  hub.add()
  const env = { ...hub.env(folder), http_proxy: proxy.address }
  expect(await new HubScheduler(homeAt(folder), env).ask([], [])).toHaveLength(1)
  expect(proxy.asked.map(({ line }) => line)).toContain(`GET ${hub.url}/api/whoami-v2`)
})
