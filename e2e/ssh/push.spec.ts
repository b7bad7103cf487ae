import { apiOf } from '../support/api'
import { BANNER, test, TRANSPORTS } from '../support/ssh-server'
import { expect } from '../support/stepwatch'

/** It runs out before the wait for a push is shown. */
const SHORT_TIMEOUT = 'ConnectTimeout 3'

async function hostInApp(stepwatch) {
  const ask = apiOf((await stepwatch.serve()).url)
  return async () => (await ask('hosts.list')).hosts[1]
}

for (const transport of TRANSPORTS) {
  const ADD = ['hosts', 'add', 'box', '--transport', transport]

  test(`a jump host's push is waited for, and no other is sent unasked, on ${transport}`, async ({
    stepwatch,
    box,
  }) => {
    await box.startWithPush(`${SHORT_TIMEOUT}\nProxyJump gateway`)
    const adding = stepwatch.start(ADD)
    await adding.prints('Waiting for box')
    box.approvePushes()
    const { status, stderr } = await adding.ended
    expect(status, stderr).toBe(0)
    expect(stderr.split('\n\n')[0]).toBe(BANNER)

    await expect.poll(await hostInApp(stepwatch)).toMatchObject({
      state: 'needsLogin',
      problem: expect.stringContaining('only when you ask'),
    })
    // One for the jump host, and one for the host.
    expect(box.pushes).toBe(2)
  })

  test(`a push that nobody approves is sent once, on ${transport}`, async ({ stepwatch, box }) => {
    await box.startWithPush(SHORT_TIMEOUT)
    box.approvePushes()
    expect((await stepwatch.run(ADD)).status).toBe(0)
    box.holdPushes()
    const host = await hostInApp(stepwatch)
    await expect
      .poll(host)
      .toMatchObject({ state: 'connecting', problem: expect.stringContaining(BANNER) })
    box.wire.cut({ silently: false })
    await expect.poll(host).toMatchObject({ state: 'needsLogin' })
    expect(box.pushes).toBe(2)
  })
}

test('the app shows what a login waits for, and can cancel it', async ({
  stepwatch,
  box,
  page,
}) => {
  await box.startWithPush()
  await page.goto((await stepwatch.serve()).url)
  await page.getByRole('button', { name: /^Hosts/ }).click()
  await page.getByRole('button', { name: 'Add host' }).click()
  await page.getByRole('button', { name: 'box', exact: true }).click()
  await page.getByRole('button', { name: 'Connect' }).click()
  const notice = page.getByRole('dialog', { name: 'Log in to box' })
  await expect(notice).toContainText(BANNER)
  await notice.getByRole('button', { name: 'Cancel' }).click()
  await expect(page.getByRole('alert')).toContainText('cancelled')

  await page.getByRole('button', { name: 'Connect' }).click()
  await expect(notice).toBeVisible()
  box.approvePushes()
  await expect(page.getByRole('region', { name: 'box' })).toContainText('Online')
  await expect(page.getByRole('dialog')).toHaveCount(0)
  box.wire.cut({ silently: false })
  await expect(page.getByRole('region', { name: 'box' })).toContainText('only when you ask')
  expect(box.pushes).toBe(2)
})
