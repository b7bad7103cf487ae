import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { Catalog } from '../../main/catalog/catalog'
import { expect, stepLines, test } from '../support/stepwatch'

function client(address) {
  const { port, searchParams } = new URL(address)
  const authorization = `Bearer ${searchParams.get('token')}`
  const send = (path, { body, ...headers } = {}) =>
    new Promise((resolve, reject) => {
      const options = {
        host: '127.0.0.1',
        port,
        path,
        method: body ? 'POST' : 'GET',
        headers: { authorization, ...headers },
      }
      request(options, async (response) =>
        resolve({
          status: response.statusCode,
          headers: response.headers,
          body: await text(response),
        }),
      )
        .on('error', reject)
        .end(body)
    })
  return {
    port,
    send,
    ask: async (name, payload) =>
      JSON.parse((await send(`/api/${name}`, { body: JSON.stringify(payload) })).body),
  }
}

test('the server answers only its own page, with the token', async ({ stepwatch }) => {
  const { url } = await stepwatch.serve()
  const { port, send } = client(url)
  const status = async (path, headers) => (await send(path, headers)).status
  const list = (headers) => status('/api/runs.list', { body: '{}', ...headers })

  expect(new URL(url).hostname).toBe('127.0.0.1')
  expect(await list({ origin: `http://127.0.0.1:${port}` })).toBe(200)
  expect(await list({ authorization: 'Bearer wrong' })).toBe(401)
  expect(await list({ host: `rebound.example:${port}` })).toBe(403)
  expect(await list({ origin: 'http://elsewhere.example' })).toBe(403)
  expect(await list({ origin: 'http://127.0.0.1:1' })).toBe(403)
  expect([
    await status('/'),
    await status('/events', { authorization: '' }),
    await status('/assets/..%2f..%2fmain/worker.js'),
  ]).toEqual([401, 401, 404])
  expect((await send(`/${new URL(url).search}`)).headers['content-security-policy']).toContain(
    "default-src 'none'",
  )
})

test('every payload is checked against the contract', async ({ stepwatch }) => {
  const { ask, send } = client((await stepwatch.serve()).url)
  expect(await ask('runs.start', { command: 5 })).toEqual({
    ok: false,
    error: expect.stringContaining('not valid'),
  })
  expect(await ask('constructor', {})).toEqual({ ok: false, error: 'There is no such request.' })
  expect((await send('/api/runs.list', { body: '{' })).status).toBe(400)
})

test('a chart is served while the thread that writes is held up', async ({ stepwatch }) => {
  const [{ id }] = await stepwatch.json('add', stepwatch.write('a.log', stepLines(1, 2)))
  const { ask } = client((await stepwatch.serve()).url)
  await ask('settings.get', {})
  const catalog = Catalog.open(join(stepwatch.home, 'catalog.sqlite'))
  catalog.database.connection.exec('BEGIN IMMEDIATE')
  const renaming = ask('runs.label', { changes: [{ run: id, name: 'new' }] })
  for (let turn = 0; turn < 20; turn++)
    expect((await ask('series.points', { run: id, key: 'loss' })).reply.points).toHaveLength(2)
  catalog.close()
  expect(await renaming).toMatchObject({ ok: true })
  expect((await ask('runs.get', { run: id })).reply.name).toBe('new')
})

test('an open server keeps following what another process added', async ({ stepwatch }) => {
  const { ask } = client((await stepwatch.serve()).url)
  const steps = async () =>
    (await ask('runs.list', {})).reply.runs.map(({ name, step }) => `${name} ${step}`).sort()
  stepwatch.write('sweep/a.log', stepLines(1, 2))
  await stepwatch.run(['add', 'sweep'])
  stepwatch.write('sweep/a.log', stepLines(3, 4), { flag: 'a' })
  stepwatch.write('sweep/deeper/b.log', stepLines(1, 7))
  await expect.poll(steps).toEqual(['a 4', 'b 7'])
})

test('a follower that was killed is replaced at once', async ({ stepwatch }) => {
  const server = await stepwatch.serve()
  const { ask } = client(server.url)
  await ask('runs.add', { source: stepwatch.write('a.log', '') })
  stepwatch.write('a.log', stepLines(1, 2))
  await expect.poll(async () => (await ask('runs.list', {})).reply.runs[0].step).toBe(2)
  server.child.kill('SIGKILL')
  await server.ended
  stepwatch.write('a.log', stepLines(3, 5), { flag: 'a' })
  expect((await stepwatch.json('ls'))[0].step).toBe(5)
})
