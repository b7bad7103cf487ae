import { join } from 'node:path'
import AxeBuilder from '@axe-core/playwright'
import { damageTable, makeNewer } from '../../main/testing/damage'
import { chart, isDrawn, shownStep } from '../support/screens'
import { expect, stepLines, test } from '../support/stepwatch'

const heading = (page, name) => page.getByRole('heading', { name })

test.beforeEach(({ stepwatch }) =>
  stepwatch.json('add', stepwatch.write('a.log', stepLines(1, 50))),
)

test('damage that shows while browsing leads to the backup', async ({ stepwatch, page }) => {
  await stepwatch.json('catalog backup')
  damageTable(join(stepwatch.home, 'catalog.sqlite'), 'marks')
  await page.goto((await stepwatch.serve()).url)
  await isDrawn(chart(page, 'loss'))
  stepwatch.write('a.log', stepLines(51, 60), { flag: 'a' })
  await expect(heading(page, 'The catalog is damaged')).toBeVisible()
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([])

  await page.getByRole('button', { name: 'View runs' }).click()
  await expect.poll(() => shownStep(page)).toBe(50)
  await page.getByRole('button', { name: 'Replace it…' }).click()
  await page.getByRole('button', { name: 'Restore backup' }).click()
  await expect.poll(() => shownStep(page)).toBe(60)
})

test('a backup is made on request, and an older one can be chosen', async ({ stepwatch, page }) => {
  const older = await stepwatch.json('catalog backup', '--rolling')
  await stepwatch.json('add', stepwatch.write('later.log', stepLines(1, 5)))
  const server = await stepwatch.serve()
  await page.goto(`${server.url}#/settings`)
  await page.getByRole('button', { name: 'Back up now' }).click()
  const rows = page.getByRole('region', { name: 'Backups' }).getByRole('listitem')
  await expect(rows).toHaveText([/kept until/, /daily/])
  server.child.kill()
  await server.ended

  damageTable((await stepwatch.json('catalog backups'))[0].path, 'series')
  damageTable(join(stepwatch.home, 'catalog.sqlite'), 'marks')
  await stepwatch.run(['catalog', 'check'])
  await page.goto((await stepwatch.serve()).url)
  await page.getByRole('button', { name: 'Restore backup' }).click()
  await expect(page.getByRole('alert')).toContainText('is damaged')
  await page.getByLabel('Backup').selectOption(older.path)
  await page.getByRole('button', { name: 'Restore backup' }).click()
  await page.getByText('1 run did not come back').click()
  await expect(page.getByText(stepwatch.path('later.log'))).toBeVisible()
})

test('a newer catalog asks for an update, or makes way', async ({ stepwatch, page }) => {
  makeNewer(join(stepwatch.home, 'catalog.sqlite'))
  const server = await stepwatch.serve()
  await server.prints('a newer Stepwatch wrote it')
  await page.goto(server.url)
  await expect(heading(page, 'Update Stepwatch')).toBeVisible()
  await page.getByRole('button', { name: 'Start afresh' }).click()
  await expect(page.getByRole('button', { name: 'Run the demo' })).toBeVisible()
})

test('a screen that fails to draw says so, and comes back', async ({ stepwatch, page }) => {
  await page.route('**/api/runs.get', (route) => route.fulfill({ json: { ok: true, reply: {} } }))
  await page.goto((await stepwatch.serve()).url)
  await expect(heading(page, 'This screen could not be drawn')).toBeVisible()
  await page.unrouteAll()
  await isDrawn(chart(page, 'loss'))
})
