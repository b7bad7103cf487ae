import AxeBuilder from '@axe-core/playwright'
import { chart, isDrawn, xTicks } from '../support/screens'
import { expect, test } from '../support/stepwatch'

const SPIKES = [300, 700, 1100, 1500]
const LOG = Array.from({ length: 2000 }, (_, index) => {
  const loss = 2 + 200 / (index + 50) + (SPIKES.includes(index + 1) ? 4 : 0)
  return `step ${index + 1} loss ${loss.toFixed(3)}\n`
}).join('')

test('findings lead to the charts and the log, and rules add to them', async ({
  stepwatch,
  page,
}) => {
  await stepwatch.json('add', stepwatch.write('train.log', LOG))
  await page.goto((await stepwatch.serve()).url)
  const findings = page.getByRole('region', { name: 'Findings' })
  await expect(findings.getByRole('listitem')).toHaveCount(2)
  await findings.getByRole('button', { name: 'Show all 4 findings' }).click()
  await isDrawn(chart(page, 'loss'))

  const spike = findings.getByRole('listitem').filter({ hasText: 'at step 700' })
  await spike.getByRole('button', { name: 'Zoom charts' }).click()
  await expect.poll(async () => Math.max(...(await xTicks(chart(page, 'loss'))))).toBeLessThan(801)
  await spike.getByRole('button', { name: 'Show in log' }).click()
  await expect(page.getByText(/^step 700 loss/)).toBeInViewport()

  await page.getByRole('button', { name: 'Rules' }).click()
  const dialog = page.getByRole('dialog')
  await dialog.getByLabel('Metric or role').fill('los')
  await expect(dialog).toContainText('Matches no series so far. Similar: loss.')
  await dialog.getByLabel('Metric or role').fill('loss')
  await expect(dialog).toContainText('Matches loss.')
  await dialog.getByLabel('Goes').selectOption('below')
  await dialog.getByLabel('Limit').fill('low')
  await dialog.getByRole('button', { name: 'Add rule' }).click()
  await expect(dialog).toContainText('must be a number')
  await dialog.getByLabel('Limit').fill('2.2')
  await dialog.getByRole('button', { name: 'Add rule' }).click()
  await expect(findings).toContainText('loss below 2.2')
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([])
  await dialog.getByRole('button', { name: /Remove the rule/ }).click()
  await expect(findings).not.toContainText('Your rule')
})

test('replaced steps can be seen and hovered, and each value has its own step', async ({
  stepwatch,
  page,
}) => {
  const lines = (from, to, loss) =>
    Array.from({ length: to - from + 1 }, (_, index) => from + index)
      .map((step) => {
        const evaluation = step % 100 === 0 ? `step ${step} val_loss 2.5\n` : ''
        return `step ${step} loss ${loss(step)} advantage ${(step % 7) - 4}\n${evaluation}`
      })
      .join('')
  const log = lines(1, 400, (step) => (step < 300 ? 2 : 90)) + lines(201, 500, () => 2.1)
  await stepwatch.json('add', stepwatch.write('train.log', log))
  await page.goto((await stepwatch.serve()).url)
  const loss = chart(page, 'Loss')
  await isDrawn(loss)
  const highestTick = async () =>
    Math.max(...(await loss.locator('.recharts-wrapper text').allTextContents()).map(Number))
  expect(await highestTick()).toBeLessThan(3)

  await page.getByRole('button', { name: 'Zoom charts' }).click()
  await expect(page.getByRole('button', { name: 'Replaced' })).toHaveAttribute(
    'aria-pressed',
    'true',
  )
  await expect.poll(highestTick).toBeGreaterThan(50)
  const plot = loss.locator('.pointer')
  await plot.hover({ position: { x: (await plot.boundingBox()).width * 0.8, y: 10 } })
  await expect(loss.locator('.legend-x .row')).toHaveText([
    'train2.1at step 315',
    'train (replaced)90at step 315',
    'eval2.5at step 300',
    'eval (replaced)2.5at step 300',
  ])

  await page.getByRole('button', { name: 'Log y' }).click()
  await expect(chart(page, 'advantage')).toContainText('Linear')
  await expect(loss).not.toContainText('Linear')
})

test('the digest is a line that opens a list', async ({ stepwatch, page }) => {
  for (const name of ['first', 'second'])
    await stepwatch.run(['run', '--name', name, '--', process.execPath, '-e', 'process.exit(3)'])
  await page.goto((await stepwatch.serve()).url)
  await expect(page.locator('.toasts .grow')).toHaveText('While Stepwatch was away: 2 runs failed')
  await page.locator('.toasts').getByRole('button', { name: 'Show' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'first' }).click()
  await expect(page.locator('.run-header')).toContainText('first')
})

test('the command line keeps rules, and shows findings', async ({ stepwatch }) => {
  await stepwatch.json('add', stepwatch.write('train.log', LOG))
  const rule = await stepwatch.json('rules add', 'train_loss', '--below', '2.2', '--for', '3')
  expect(await stepwatch.json('rules ls')).toEqual([rule])
  expect((await stepwatch.run(['rules', 'ls'])).stdout).toContain('Matches loss.')
  const { stdout } = await stepwatch.run(['show', 'last'])
  expect(stdout).toMatch(/Loss spike +loss leapt .* at step 300/)
  expect(stdout).toMatch(/Your rule .*train_loss below 2.2 for 3 points in a row/)

  expect((await stepwatch.run(['rules', 'add', 'loss'])).stderr).toContain('--above or --below')
  expect((await stepwatch.run(['rules', 'rm', '9'])).stderr).toContain('There is no rule 9')
  await stepwatch.json('rules rm', String(rule.id))
  expect(await stepwatch.json('rules ls')).toEqual([])
})
