import { SECRET, webhookServer } from '../../main/testing/webhook-server'
import { apiOf } from '../support/api'
import { expect, test as base, untilFile } from '../support/stepwatch'
import { stepwatchOnTerminal } from '../support/terminal'

const test = base.extend({
  webhook: async ({}, use) => {
    const server = await webhookServer()
    await use(server)
    server.close()
  },
})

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

test('a NaN in a live run reaches a webhook', async ({ stepwatch, webhook }) => {
  await stepwatch.json('alerts add', webhook.url)
  await serveAfterCrash(stepwatch, webhook)
  const steps = (list, loss) => `for i in ${list}; do echo "step $i loss ${loss}"; done`
  const script = [steps('1 2 3 4', '2.$i'), steps('5 6 7', 'nan'), 'echo ready', untilFile('end')]
  const run = await stepwatch.detach(script.join('; '), '--name', 'gpt')
  await expect.poll(() => webhook.titles().slice(1)).toEqual(['gpt met trouble'])
  expect(JSON.parse(webhook.requests[1].body)).toMatchObject({
    run: run.id,
    body: expect.stringContaining('NaN'),
    news: [{ kind: 'finding', step: 5 }],
  })
})
