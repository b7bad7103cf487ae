import { webhookServer } from '../../main/testing/webhook-server'
import { apiOf } from '../support/api'
import { connectBox, test } from '../support/ssh-server'
import { expect } from '../support/stepwatch'

test('a restore brings back a later remote run, and tells no old news again', async ({
  stepwatch,
  box,
}) => {
  const webhook = await webhookServer()
  stepwatch.env.STEPWATCH_WEBHOOK = webhook.url
  await stepwatch.json('catalog backup')
  await connectBox(stepwatch, box, 'builtin')
  await stepwatch.run(['run', '--name', 'here', '--', 'false'])
  await stepwatch.run(['run', '--name', 'there', '--host', 'box', '--', 'echo', 'step 1 loss 2'])
  expect(await stepwatch.json('catalog restore')).toMatchObject({ leftBehind: [] })

  const api = apiOf((await stepwatch.serve()).url)
  const states = async () => (await api('runs.list')).runs.map(({ state }) => state).sort()
  await expect.poll(states).toEqual(['failed', 'succeeded'])
  expect(await stepwatch.points('there', 'loss')).toEqual([[1, 2]])
  await api('runs.start', { command: ['true'], name: 'fresh' })
  await expect.poll(webhook.titles).toEqual([expect.stringMatching(/fresh finished$/)])
  webhook.close()
})
