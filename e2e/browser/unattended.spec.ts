import { CARDS, withGpus } from '../support/gpus'
import { runState } from '../support/screens'
import { expect, test as base, untilFile } from '../support/stepwatch'
import { withWebhook } from '../support/webhook'

const test = withWebhook(withGpus(base))

test('runs are queued, reordered, cancelled and stopped by a rule, and Alerts lists what was told', async ({
  stepwatch,
  gpus,
  webhook,
  page,
}) => {
  gpus.install(CARDS.h100)
  await stepwatch.json('alerts add', webhook.url)
  await page.goto((await stepwatch.serve()).url)
  const dialog = page.getByRole('dialog')
  for (const name of ['first', 'second']) {
    await page.getByRole('button', { name: 'Add run' }).first().click()
    await dialog.getByLabel('Command').fill(`echo step 1 loss nan; ${untilFile('never')}`)
    await dialog.getByLabel('Folder').fill(stepwatch.folder)
    await dialog.getByLabel('Name', { exact: true }).fill(name)
    await dialog.getByText('Queue, retries and stops').click()
    await dialog.getByLabel('Wait for free GPUs').fill('1')
    await dialog.getByRole('button', { name: 'Queue' }).click()
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(name)
    await expect(runState(page)).toHaveText('Queued')
  }
  await expect(page.locator('.run-position')).toContainText('Waiting for 1 free GPU, behind 1 run')
  await page.getByRole('button', { name: /^Rules/ }).click()
  await dialog.getByLabel('When').selectOption('nan')
  await dialog.getByRole('button', { name: 'Add rule' }).click()
  await expect(dialog.getByRole('listitem')).toContainText('stop on a loss that is not finite')
  await page.keyboard.press('Escape')

  await page.getByRole('button', { name: 'See the queue' }).click()
  const rows = page.getByRole('list', { name: 'Queue' }).getByRole('listitem')
  await page.getByRole('button', { name: 'Move second up' }).click()
  await expect(rows).toHaveText([/^1second/, /^2first/])
  await page.getByRole('button', { name: 'Cancel first' }).click()
  await dialog.getByRole('button', { name: 'Cancel run' }).click()
  await expect(rows).toHaveCount(1)

  gpus.install(CARDS.idle)
  await page.getByRole('button', { name: 'Alerts', exact: true }).click()
  const told = page.getByRole('list', { name: 'Alerts' })
  await expect(told).toContainText('Stopped by rule 1: a loss that is not finite')
  await expect(told).toContainText(`Sent to ${webhook.origin}`)
  await told.getByRole('button', { name: 'second' }).first().click()
  await expect(runState(page)).toHaveText('Cancelled')
})
