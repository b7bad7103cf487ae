// Long work in the app shows how far it is, and a stop leaves nothing half done.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { loadSqlite } from '../../main/catalog/sqlite'
import { expect, test } from '../support/stepwatch'

const stopButton = (page) => page.getByRole('button', { name: 'Stop', exact: true })

/** Lets the first slice of an upload through, and returns the second unanswered. */
async function dropUntilSecondSlice(page) {
  let slices = 0
  let hold
  const held = new Promise((resolve) => (hold = resolve))
  await page.route('**/uploads.append', (route) =>
    ++slices === 1 ? route.continue() : hold(route),
  )
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer()
    transfer.items.add(new File(['x'.repeat(4 * 1024 ** 2)], 'big.log'))
    return transfer
  })
  await page.locator('.app').dispatchEvent('drop', { dataTransfer })
  return held
}

test('an upload that is stopped or fails is discarded', async ({ stepwatch, page }) => {
  const copies = () => readdirSync(join(stepwatch.home, 'imports'))
  await page.goto((await stepwatch.serve()).url)
  const slice = await dropUntilSecondSlice(page)
  await expect(page.locator('.drop-progress')).toContainText(/Copying big.log\s*75%/)
  await stopButton(page).click()
  await slice.continue()
  await expect(page.getByText('It was stopped, and nothing was added.')).toBeVisible()
  expect(copies()).toEqual([])

  const next = await dropUntilSecondSlice(page)
  expect(copies()).toHaveLength(1)
  await next.abort()
  await expect.poll(copies).toEqual([])
})

test('a backup that is stopped leaves no file', async ({ stepwatch, page }) => {
  await stepwatch.json('ls')
  const catalog = new (loadSqlite())(join(stepwatch.home, 'catalog.sqlite'))
  catalog.exec('CREATE TABLE ballast AS SELECT zeroblob(1e8)').close()
  await page.goto(`${(await stepwatch.serve()).url}#/settings`)
  const section = page.getByRole('region', { name: 'Backups' })
  await section.getByRole('button', { name: 'Back up now' }).click()
  await stopButton(page).click()
  await expect(section.getByRole('button', { name: 'Back up now' })).toBeVisible()
  await expect(section.getByRole('alert')).toHaveCount(0)
  const files = readdirSync(stepwatch.home, { recursive: true })
  expect(files.filter((name) => name.includes('catalog-'))).toEqual([])
})
