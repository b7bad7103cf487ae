import { createServer } from 'node:net'
import { apiOf } from '../support/api'
import { connectBox, freePort, test, TRANSPORTS } from '../support/ssh-server'
import { expect, stepLines } from '../support/stepwatch'

test('on a slow link, a backlog holds up no live run and shows no half line', async ({
  stepwatch,
  box,
}) => {
  await connectBox(stepwatch, box, 'builtin')
  box.wire.bytesPerSecond = 300_000
  box.write('live.log', stepLines(1, 1))
  const line = (_, index) => `step ${index + 1} loss 0.${'5'.repeat(12)}\n`
  box.write('big.log', Array.from({ length: 300_000 }, line).join(''))
  const following = stepwatch.start(['add', 'box:big.log', 'box:live.log', '--follow'])
  // Any earlier, and `ls` might be the one to take up the backlog.
  await expect.poll(() => box.wire.bytesToClient).toBeGreaterThan(200_000)
  await expect
    .poll(async () => (await stepwatch.json('ls')).filter(({ step }) => step))
    .toHaveLength(2)

  const ask = apiOf((await stepwatch.serve()).url)
  const live = async () => (await ask('runs.get', { run: 'live' })).step
  for (const step of [2, 3, 4]) {
    box.write('live.log', stepLines(step, step), { flag: 'a' })
    await expect.poll(live, { timeout: 4000, intervals: [100] }).toBe(step)
    const { points } = await ask('series.points', { run: 'big', key: 'loss' })
    expect(points.at(-1)).toEqual([points.length, 0.555555555555])
  }
  expect((await ask('runs.get', { run: 'big' })).importing).toBeLessThan(1)
  following.child.kill('SIGINT')
  expect((await following.ended).status).toBe(0)
})

test('a host that hangs holds up neither local lines nor new local runs', async ({
  stepwatch,
  box,
}) => {
  await connectBox(stepwatch, box, 'builtin')
  box.write('far/first/far.log', stepLines(1, 5))
  stepwatch.write('near/first/a.log', stepLines(1, 5))
  const ask = apiOf((await stepwatch.serve()).url)
  const steps = async () => (await ask('runs.list')).runs.map(({ step }) => step).sort()
  for (const source of ['box:far', stepwatch.path('near')]) await ask('runs.add', { source })
  await expect.poll(steps).toEqual([5, 5])

  box.wire.hangs = true
  box.wire.cut({ silently: true })
  let hasAnswered = false
  const noteAnswer = () => (hasAnswered = true)
  ask('folders.list', { host: 'box', path: 'far' }).then(noteAnswer, noteAnswer)
  stepwatch.write('near/first/a.log', stepLines(6, 6), { flag: 'a' })
  stepwatch.write('near/second/b.log', stepLines(1, 7))
  await expect.poll(steps).toEqual([5, 6, 7])
  expect(hasAnswered).toBe(false)
})

for (const transport of TRANSPORTS) {
  test(`--timeout holds when the host hangs, on ${transport}`, async ({ stepwatch, box }) => {
    await connectBox(stepwatch, box, transport)
    box.write('a.log', stepLines(1, 5))
    const follow = ['add', 'box:a.log', '--follow', '--timeout', '3', '--json']
    const start = performance.now()
    const connected = stepwatch.start(follow)
    await expect.poll(() => stepwatch.json('ls')).toMatchObject([{ step: 5 }])
    box.wire.hangs = true
    box.wire.cut({ silently: true })
    expect(await stepwatch.run(follow)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('does not answer'),
    })
    expect(JSON.parse((await connected.ended).stdout)).toMatchObject([{ step: 5 }])
    expect(performance.now() - start).toBeLessThan(14_000)

    box.write('a.log', stepLines(6, 6), { flag: 'a' })
    box.wire.hangs = false
    await expect.poll(async () => (await stepwatch.json('show', 'a')).step).toBe(6)
  })
}

test('an open app heeds hosts test, add and rm', async ({ stepwatch, box }) => {
  await connectBox(stepwatch, box, 'builtin')
  const ask = apiOf((await stepwatch.serve()).url)
  const host = async () => (await ask('hosts.list')).hosts[1]
  await expect.poll(host).toMatchObject({ via: 'builtin' })

  const { connections } = box.wire
  box.wire.hangs = true
  box.wire.cut({ silently: false })
  await expect.poll(() => box.wire.connections).toBeGreaterThan(connections)
  box.wire.hangs = false
  await stepwatch.json('hosts test', 'box')
  await expect.poll(host, { timeout: 8000 }).toMatchObject({ state: 'online' })

  await stepwatch.json('hosts add', 'box', '--transport', 'system')
  await expect.poll(host).toMatchObject({ via: 'system' })

  await stepwatch.json('hosts rm', 'box')
  const listing = () => ask('folders.list', { host: 'box' }).catch(({ message }) => message)
  await expect.poll(listing).toContain('not a saved host')
})

test('a destination may hold a port, and a key file must exist', async ({ stepwatch, box }) => {
  await box.start()
  box.configure('Port 1')
  expect(await stepwatch.json('hosts add', 'gpu', `researcher@box:${box.port}`)).toMatchObject({
    state: 'online',
    destination: 'researcher@box',
    port: box.port,
  })
  expect(await stepwatch.run(['hosts', 'add', 'box', '--identity', 'no-key'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('There is no key file'),
  })
})

test('a failed add leaves a saved host as it was', async ({ stepwatch, box }) => {
  await connectBox(stepwatch, box, 'builtin')
  const wrongPort = await freePort()
  expect(await stepwatch.run(['hosts', 'add', `box:${wrongPort}`])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/refused the connection.*left as it was/),
  })

  const ask = apiOf((await stepwatch.serve()).url)
  const { localPort } = await ask('tunnels.open', { host: 'box', port: box.port })
  const { connections } = box.wire
  for (const name of [`box:${wrongPort}`, `nobody@box:${box.port}`, `gateway:${wrongPort}`])
    expect((await ask('hosts.add', { name, onlyIfReached: true })).state).not.toBe('online')
  await ask('hosts.add', { name: 'box', destination: 'nobody@box' })
  expect((await ask('hosts.list')).hosts.slice(1)).toMatchObject([
    {
      destination: 'box',
      port: null,
      transport: 'builtin',
      state: 'online',
      tunnels: [{ localPort }],
    },
  ])
  expect((await stepwatch.json('hosts ls'))[1].problem).toBeNull()
  expect(box.wire.connections).toBe(connections + 2)
})

test('the same tunnel opens once', async ({ stepwatch, box }) => {
  await connectBox(stepwatch, box, 'builtin')
  const first = await stepwatch.serve()
  let ask = apiOf(first.url)
  const open = async (more = {}) =>
    (await ask('tunnels.open', { host: 'box', port: box.port, ...more })).localPort
  const listed = async () => (await ask('hosts.list')).hosts[1].tunnels.map((one) => one.localPort)
  const [port, ...again] = await Promise.all([open(), open(), open({ node: 'localhost' })])
  expect([...again, await open({ localPort: port })]).toEqual([port, port, port])
  expect(await listed()).toEqual([port])

  // Another program has taken its port by the next start.
  first.child.kill()
  await first.ended
  const squatter = createServer().listen(port, '127.0.0.1').unref()
  ask = apiOf((await stepwatch.serve()).url)
  const moved = await open()
  squatter.close()
  expect(await listed()).toEqual([moved])
  const localPort = await freePort()
  expect(await open({ localPort })).toBe(localPort)
})
