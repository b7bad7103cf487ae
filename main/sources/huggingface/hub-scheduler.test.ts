import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest'
import { HubServer, TOKEN } from '../../../e2e/support/hub-server'
import { homeAt } from '../../hosts/local/home'
import { endpointOf, findToken } from './account'
import { limitMsOf } from './hub-client'
import { HubScheduler } from './hub-scheduler'

let hub, folder
beforeEach(async () => {
  hub = await new HubServer().start()
  folder = mkdtempSync(join(tmpdir(), 'stepwatch-hub-'))
})
afterEach(async () => {
  await hub.stop()
  rmSync(folder, { recursive: true })
})

const scheduler = (env = {}) => new HubScheduler(homeAt(folder), { ...hub.env(folder), ...env })
const states = (jobs) => Object.fromEntries(jobs.map(({ id, state }) => [id, state]))

function write(name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true })
  writeFileSync(join(folder, name), text)
}

async function otherServer() {
  const other = await new HubServer().start()
  onTestFinished(() => other.stop())
  return other
}

test('the token is found in the order of the Hub tools', () => {
  write('cache/huggingface/token', ' cached\r\n')
  write('home/token', 'at-home')
  write('named', 'named')
  let env = { BASE: folder }
  for (const [name, value, token] of [
    ['XDG_CACHE_HOME', '$BASE/cache', 'cached'],
    ['HF_HOME', '${BASE}/home', 'at-home'],
    ['HF_TOKEN_PATH', join(folder, 'named'), 'named'],
    ['HF_TOKEN', ' \n', 'named'],
    ['HUGGING_FACE_HUB_TOKEN', 'older', 'older'],
    ['HF_TOKEN', 'newer\n', 'newer'],
  ]) {
    env = { ...env, [name]: value }
    expect(findToken(env)).toBe(token)
  }
  expect(() => findToken({ HF_TOKEN: 'sec ret' })).toThrow(/^(?!.*sec ret).*characters/)
})

test('the endpoint is an HTTP address without its last slash', () => {
  expect(endpointOf({ HF_ENDPOINT: `${hub.url}/mirror/` })).toBe(`${hub.url}/mirror`)
  expect(() => endpointOf({ HF_ENDPOINT: 'mirror:80' })).toThrow('HF_ENDPOINT')
})

test('the token file is read again after a 401', async () => {
  const job = hub.add()
  write('token', 'expired')
  const { push } = hub.requests
  hub.requests.push = (request) => {
    write('token', TOKEN)
    return push.call(hub.requests, request)
  }
  const jobs = await scheduler({ HF_TOKEN: undefined }).ask([], [])
  expect(states(jobs)).toEqual({ [job.id]: 'RUNNING' })
  expect(hub.requests[0].authorization).toBe('Bearer expired')
})

test('neither a redirect nor a Link takes the token to another origin', async () => {
  const other = await otherServer()
  Object.assign(hub, { pageSize: 1, linkOrigin: other.url })
  hub.add()
  hub.add()
  expect(await scheduler().ask([], [])).toHaveLength(2)
  expect(other.requests).toEqual([])

  hub.fail(/jobs/, 307, { headers: { location: `${other.url}/api/jobs/tester` } })
  await expect(scheduler().ask([], [])).rejects.toThrow('401')
  expect(other.requests).toEqual([{ method: 'GET', url: '/api/jobs/tester' }])
})

test('old pages are read once, and live jobs on them are still seen', async () => {
  const [ending, lasting, vanishing] = [hub.add(), hub.add(), hub.add()]
  for (let count = 0; count < 200; count++) hub.add({ stage: 'COMPLETED' })
  const known = await scheduler().ask([], [])
  expect(known).toHaveLength(203)

  hub.requests.length = 0
  await scheduler().ask(known, [])
  expect(hub.requests).toHaveLength(2)

  ending.enter('ERROR')
  hub.jobs.splice(hub.jobs.indexOf(vanishing), 1)
  expect(states(await scheduler().ask(known, []))).toEqual({
    [ending.id]: 'ERROR',
    [lasting.id]: 'RUNNING',
    [vanishing.id]: 'UNKNOWN',
  })
})

test('HF_NAMESPACE spares whoami, and only named jobs of other namespaces are taken', async () => {
  const own = hub.add({ namespace: 'lab' })
  const [named] = [hub.add({ namespace: 'other' }), hub.add({ namespace: 'other' })]
  const jobs = await scheduler({ HF_NAMESPACE: 'lab' }).ask([], [named.id, '../whoami-v2'])
  expect(jobs.map(({ id }) => id)).toEqual([own.id, named.id])
  expect(hub.count(/whoami/)).toBe(0)
})

test('the jobs of another endpoint are left alone', async () => {
  hub.add()
  const known = await scheduler().ask([], [])
  expect(await scheduler({ HF_ENDPOINT: (await otherServer()).url }).ask(known, [])).toEqual([])
})

test('a passing 500 and a short 429 are waited out, but a failed list is not an empty one', async () => {
  hub.add()
  hub.fail(/tester/, 500, { times: 1 })
  hub.fail(/tester/, 429, { times: 1, headers: { 'retry-after': '1' } })
  const known = await scheduler().ask([], [])
  expect(known).toHaveLength(1)
  hub.fail(/tester/, 403)
  await expect(scheduler().ask(known, [])).rejects.toThrow('403')
})

test.each([
  [{ ratelimit: '"api";r=0;t=55', 'retry-after': '3' }, 56_000],
  [{ 'retry-after': '30' }, 30_000],
  [{}, 60_000],
])('a 429 with %j lasts %d ms', (headers, ms) => {
  expect(limitMsOf(new Headers(headers))).toBe(ms)
})
