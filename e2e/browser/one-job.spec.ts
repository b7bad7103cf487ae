import AxeBuilder from '@axe-core/playwright'
import { copyJob, csv } from '../../main/testing/jobs'
import { repositoryWith } from '../support/jobs'
import { runState } from '../support/screens'
import { expect, test } from '../support/stepwatch'

const tab = (page, name) => page.getByRole('tab', { name, exact: true })
const isAccessible = async (page) =>
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([])

test('checkpoints are copied in a click, files are taken out, and projects narrow the lists', async ({
  stepwatch,
  page,
  context,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write'])
  await stepwatch.json('add', copyJob(stepwatch, 'hydra-multirun', 'sweep'))
  const [run] = await stepwatch.json('add', copyJob(stepwatch, 'lightning-all-loggers', 'digits'))
  await page.goto((await stepwatch.serve()).url)

  await tab(page, 'Checkpoints').click()
  const best = page.getByRole('row', { name: /Best/ })
  await expect(best).toContainText('0.1979')
  await isAccessible(page)
  await best.getByRole('button').click()
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
    run.checkpoints.find((one) => one.best).path,
  )

  await tab(page, 'Files').click()
  await isAccessible(page)
  await page.getByRole('button', { name: /Remove .*metrics.csv/ }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click()
  await expect(page.getByRole('row', { name: /metrics.csv/ })).toHaveCount(0)
  // The row may go before the dialog does, behind which nothing can be typed.
  await expect(page.getByRole('dialog')).toHaveCount(0)
  await page
    .getByLabel('A file or folder of this run')
    .fill(stepwatch.write('more.csv', csv(1, 3).replace('loss', 'bleu')))
  await page.keyboard.press('Enter')
  await expect(page.getByRole('row', { name: /more.csv/ })).toContainText('3 points of bleu')

  await page.getByRole('combobox', { name: 'Project' }).selectOption('sweep')
  await expect(page.locator('.run-link')).toHaveCount(4)
  await expect(page.locator('.run-link', { hasText: 'lr=0.02 seed=1' })).toHaveCount(1)
  await page.getByRole('button', { name: /All runs/ }).click()
  await expect(page.locator('.run-count')).toHaveText('4 runs in sweep')
})

test('a failed run shows its diff, and resumes from the app with a warning about its code', async ({
  stepwatch,
  page,
}) => {
  repositoryWith(stepwatch, { 'train.sh': 'echo step 1 loss 3\n' })
  stepwatch.write('train.sh', 'echo step 1 loss 3; echo step 2 loss 2; exit 9 # <b>bold</b>\n')
  await stepwatch.run(['run', '--', 'sh', 'train.sh'])
  stepwatch.write('train.sh', 'echo step 3 loss 1\n')
  await page.goto((await stepwatch.serve()).url)
  await tab(page, 'Code').click()
  await expect(page.locator('.diff .added')).toContainText('<b>bold</b>')
  await isAccessible(page)

  await page.getByRole('button', { name: 'Resume' }).click()
  const dialog = page.getByRole('dialog')
  await expect(dialog.getByRole('alert')).toHaveText(
    'The code has changed since this run: train.sh.',
  )
  await dialog.getByRole('button', { name: 'Resume' }).click()
  await expect(runState(page)).toHaveText('Succeeded')
  await expect(page.locator('.run-origin')).toContainText('attempt 2')
  await expect(page.locator('.run-link')).toHaveCount(1)
})
