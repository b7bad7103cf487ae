import { SECRET, webhookServer } from '../../main/testing/webhook-server'
import { apiOf } from '../support/api'
import { runState } from '../support/screens'
import { expect, stepLines, test } from '../support/stepwatch'

test('settings are changed, and kept', async ({ stepwatch, page }) => {
  stepwatch.write('runs/a/train.log', `${stepLines(1, 5)}Dice after 3 scans is 0.5\n`)
  const [run] = await stepwatch.json('add', 'runs')
  const { url } = await stepwatch.serve()
  const api = apiOf(url)
  const pattern = { name: 'overlap', template: 'scans is {value}' }
  await api('patterns.add', { run: run.id, pattern })
  await page.goto(url)
  await page.getByRole('button', { name: 'Settings' }).click()

  await page.getByRole('button', { name: 'Dark' }).click()
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(15, 17, 21)')
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark')
  await page.getByLabel('A run finishes').uncheck()
  for (const typed of ['-1', '2.50']) {
    await page.getByLabel('per GPU-hour').fill(typed)
    await page.keyboard.press('Enter')
    await expect(page.getByText('Write a number')).toHaveCount(typed === '-1' ? 1 : 0)
  }
  await expect
    .poll(() => api('settings.get'))
    .toMatchObject({ theme: 'dark', mutedAlerts: ['succeeded'], price: 2.5 })
  expect(await (await page.reload()).text()).toContain('<html data-theme="dark"')

  const webhook = await webhookServer([500])
  try {
    await page.getByLabel('Webhook URL').fill(webhook.url)
    await page.keyboard.press('Enter')
    await page.getByLabel('Kind of').selectOption('Slack')
    await page.getByRole('button', { name: 'Send a test' }).click()
    await expect(page.getByText('It answered with status 500.')).toBeVisible()
    await page.getByRole('button', { name: 'Send a test' }).click()
    await expect(page.getByText('It answered with status 500.')).toBeHidden()
    expect(JSON.parse(webhook.requests[1].body).text).toContain('A test from Stepwatch')
    expect(await page.content()).not.toContain(SECRET)
  } finally {
    webhook.close()
  }

  for (const verb of ['Remove overlap', 'Stop watching']) {
    await page.getByRole('button', { name: verb }).click()
    await page.locator('dialog .danger').click()
    await expect(page.locator('dialog')).toHaveCount(0)
  }
  await expect(page.getByText('None yet.')).toHaveCount(3)
  expect([await api('patterns.list'), await api('folders.watched')]).toEqual([[], []])
})

test("a run's end is a toast that opens it, and a notification", async ({ stepwatch, page }) => {
  await page.addInitScript(() => {
    // A browser without a screen shows no notifications.
    window.Notification = class extends EventTarget {
      static permission = 'granted'
      constructor(title) {
        super()
        window.notified = title
      }
    }
  })
  await page.goto(`${(await stepwatch.serve()).url}#/settings`)
  await expect(page.getByRole('region', { name: 'Catalog' })).toContainText(stepwatch.home)
  await stepwatch.run(['run', '--name', '<b>gpt</b>', '--', 'sh', '-c', 'exit 3'])
  await expect(page.locator('.toasts')).toContainText('<b>gpt</b> failed')
  expect(await page.evaluate(() => window.notified)).toContain('<b>gpt</b> failed')
  await page.getByRole('button', { name: 'Open', exact: true }).click()
  await expect(runState(page)).toHaveText('Failed')
})
