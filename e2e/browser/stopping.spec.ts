// Long work in the app shows how far it is, and a stop leaves nothing half done.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, isRunning, test } from '../support/stepwatch'

const stopButton = (page) => page.getByRole('button', { name: 'Stop', exact: true })

async function drop(page, name, text, times) {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer()
      transfer.items.add(new File([file.text.repeat(file.times)], file.name))
      return transfer
    },
    { name, text, times },
  )
  await page.locator('.app').dispatchEvent('drop', { dataTransfer })
}

/** Lets the first slice of an upload through, and returns the second unanswered. */
async function dropUntilSecondSlice(page) {
  let slices = 0
  let hold
  const held = new Promise((resolve) => (hold = resolve))
  await page.route('**/uploads.append', (route) =>
    ++slices === 1 ? route.continue() : hold(route),
  )
  await drop(page, 'big.log', 'x', 4 * 1024 ** 2)
  return held
}

test('an upload that is stopped, fails or is refused is discarded', async ({ stepwatch, page }) => {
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

  await page.unrouteAll()
  const refusal = page.waitForResponse('**/runs.add')
  await drop(page, 'broken.zip', 'PK\x03\x04', 8)
  await refusal
  await expect.poll(copies).toEqual([])
})

/** Keeps a backup's process at its start, so that the backup cannot end before it is stopped. */
const HOLD_BACKUP = `if (process.argv.includes('backup')) {
  require('fs').writeFileSync('backup.pid', String(process.pid))
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60000)
}`

test('stopping a backup ends its process', async ({ stepwatch, page }) => {
  stepwatch.env.NODE_OPTIONS = `--require ${JSON.stringify(stepwatch.write('hold.cjs', HOLD_BACKUP))}`
  await page.goto(`${(await stepwatch.serve()).url}#/settings`)
  const section = page.getByRole('region', { name: 'Backups' })
  await section.getByRole('button', { name: 'Back up now' }).click()
  await expect(section).toContainText(/Checking the catalog \(\d+ KiB\)/)
  await expect.poll(() => stepwatch.read('backup.pid')).not.toBe('')
  await stopButton(page).click()
  await expect(section.getByRole('button', { name: 'Back up now' })).toBeVisible()
  await expect(section.getByRole('alert')).toHaveCount(0)
  expect(isRunning(Number(stepwatch.read('backup.pid')))).toBe(false)
})
