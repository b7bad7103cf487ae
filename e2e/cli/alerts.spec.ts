import { SECRET } from '../../main/testing/webhook-server'
import { apiOf } from '../support/api'
import { expect, test as base, untilFile } from '../support/stepwatch'
import { stepwatchOnTerminal } from '../support/terminal'
import { withWebhook } from '../support/webhook'

const test = withWebhook(base)

/** Returns once the server has told what it missed, so that what follows is fresh news. */
async function serveAfterCrash(stepwatch, webhook) {
  await stepwatch.run(['run', '--name', 'early', '--', 'sh', '-c', 'exit 3'])
  await stepwatch.json('ls')
  const server = await stepwatch.serve()
  await expect.poll(webhook.titles).toEqual(['While Stepwatch was away: early failed'])
  return server
}

test('webhooks are added, tested and removed, and never printed', async ({
  stepwatch,
  webhook,
}) => {
  const added = await stepwatch.run(['alerts', 'add', '-'], { input: `${webhook.url}\n` })
  const [{ id, ...listed }] = await stepwatch.json('alerts ls')
  expect(listed).toMatchObject({ kind: 'json', origin: webhook.origin })
  expect(await stepwatch.run(['alerts', 'test'])).toMatchObject({ status: 0 })
  expect(webhook.titles()).toEqual(['A test from Stepwatch'])

  webhook.close()
  const outputs = [added]
  for (const words of [['test', id], ['ls'], ['rm', webhook.url], ['add', SECRET], ['rm', id]])
    outputs.push(await stepwatch.run(['alerts', ...words]))
  expect(outputs.map(({ status }) => status)).toEqual([0, 1, 0, 2, 2, 0])
  expect(outputs[2].stdout).toContain('The connection was refused.')
  expect(JSON.stringify(outputs)).not.toContain(SECRET)
  expect(await stepwatch.json('alerts ls')).toEqual([])
})

test('the digest leaves out a run that ended on a terminal', async ({ stepwatch, webhook }) => {
  stepwatch.env.STEPWATCH_WEBHOOK = webhook.url
  const words = ['run', '--name', 'seen', '--', 'sh', '-c', 'exit 3']
  expect(await stepwatchOnTerminal(stepwatch, words).ended).toBe(3)
  await serveAfterCrash(stepwatch, webhook)
})

test('two servers send a digest and an end once, and no stop', async ({ stepwatch, webhook }) => {
  stepwatch.env.STEPWATCH_WEBHOOK = webhook.url
  await serveAfterCrash(stepwatch, webhook)
  const api = apiOf((await stepwatch.serve()).url)
  const stopped = await stepwatch.detach(`echo ready; ${untilFile('never')}`)
  await stepwatch.json('cancel', stopped.id)
  await api('runs.start', { command: ['true'], name: 'quick' })
  await expect.poll(() => webhook.titles().slice(1)).toEqual(['quick finished'])
})

const steps = (list, loss) => `for i in ${list}; do echo "step $i loss ${loss}"; done`
const WITH_NAN = [steps('1 2 3 4', '2.$i'), steps('5 6 7', 'nan'), 'echo ready'].join('; ')

test('with no app, one watcher tells of all runs, is replaced if it is killed, and then ends', async ({
  stepwatch,
  webhook,
}) => {
  await stepwatch.json('alerts add', webhook.url)
  expect(stepwatch.watcher()).toBe(null)
  // Each of these returns only when nothing holds its pipes.
  const run = await stepwatch.detach(`${WITH_NAN}; ${untilFile('end')}`, '--name', 'gpt')
  const crash = `echo ready; ${untilFile('end')}; echo 'ValueError: bad batch'; exit 1`
  await stepwatch.detach(crash, '--name', 'vit')
  await expect.poll(webhook.titles).toEqual(['gpt met trouble'])
  expect(JSON.parse(webhook.requests[0].body)).toMatchObject({
    run: run.id,
    body: expect.stringContaining('NaN'),
    news: [{ kind: 'finding', step: 5 }],
  })

  process.kill(stepwatch.watcher(), 'SIGKILL')
  stepwatch.write('end', '')
  await expect.poll(() => webhook.titles().slice(1)).toEqual(['2 runs failed'])
  expect(webhook.requests[1].body).toContain('ValueError: bad batch')
  await expect.poll(() => stepwatch.watcher()).toBe(null)
  expect(await stepwatch.json('alerts log')).toMatchObject([
    { title: '2 runs failed', deliveries: [{ state: 'sent', origin: webhook.origin }] },
    { title: 'gpt met trouble' },
  ])
})

test('an alert that did not arrive is sent by the next Stepwatch', async ({
  stepwatch,
  webhook,
}) => {
  webhook.isDown = true
  await stepwatch.json('alerts add', webhook.url)
  await stepwatch.run(['run', '--name', 'gpt', '--', 'sh', '-c', 'exit 3'])
  await expect.poll(() => webhook.refused).toBeGreaterThan(0)
  const log = async () => (await stepwatch.json('alerts log'))[0].deliveries[0]
  await expect
    .poll(log)
    .toMatchObject({ state: 'waiting', failure: 'It answered with status 503.' })
  expect(await stepwatch.run(['catalog', 'backup'])).toMatchObject({ status: 0 })
  process.kill(stepwatch.watcher(), 'SIGTERM')
  await expect.poll(() => stepwatch.watcher()).toBe(null)

  webhook.isDown = false
  await stepwatch.json('ls')
  await expect.poll(webhook.titles).toEqual(['gpt failed'])
  await expect.poll(() => stepwatch.watcher()).toBe(null)
})

test('rules stop runs with no app, and the endings name them', async ({ stepwatch }) => {
  await stepwatch.json('rules add', '--nan', '--stop')
  const forEver = untilFile('never')
  const runs = await Promise.all([
    stepwatch.detach(`${WITH_NAN}; ${forEver}`),
    stepwatch.detach(`${steps('1 2 3 4', '$i.5')}; echo ready; ${forEver}`, '--stop-on', 'loss>4'),
    stepwatch.detach(`echo ready; ${forEver}`, '--stop-on', 'stall=2s', '--retry', '2'),
  ])
  const ends = []
  for (const { id } of runs) ends.push(await stepwatch.json('wait', id))
  expect(ends.map(({ state, attempts, cause }) => [state, attempts, cause])).toEqual([
    ['cancelled', 1, 'Stopped by rule 1: a loss that is not finite'],
    ['cancelled', 1, expect.stringMatching(/^Stopped by rule [23]: loss above 4$/)],
    ['cancelled', 1, expect.stringMatching(/^Stopped by rule [23]: no output for 2s$/)],
  ])
  await expect.poll(() => stepwatch.watcher()).toBe(null)
})
