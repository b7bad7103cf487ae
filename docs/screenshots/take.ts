// `npm run screenshots` trains the example network several times, and pictures the screens that show it.
import { copyFileSync } from 'node:fs'
import { join } from 'node:path'
import { chart, isDrawn, shownStep } from '../../e2e/support/screens'
import { expect, ROOT, test } from '../../e2e/support/stepwatch'

const SWEEP = ['0.003', '0.02', '0.3'].flatMap((lr) => [1, 2, 3].map((seed) => ({ lr, seed })))

test('the screens of the manual', async ({ stepwatch, page }) => {
  copyFileSync(join(ROOT, 'examples/demo.cjs'), stepwatch.path('train.cjs'))
  const training = (...flags) => ['--', 'node', 'train.cjs', ...flags]
  const sweep = []
  for (const { lr, seed } of SWEEP) {
    const name = `spirals-lr${lr}-seed${seed}`
    const flags = ['--lr', lr, '--seed', `${seed}`, '--step-ms', '1']
    await stepwatch.run(['run', '--name', name, '--tag', 'sweep', ...training(...flags)])
    sweep.push((await stepwatch.json('show', name)).id)
  }
  await stepwatch.run(['run', '--name', 'spirals-typo', ...training('--hidden', '1e10')])
  const flags = ['--hidden', '96', '--step-ms', '30']
  const live = await stepwatch.json(
    'run',
    '--detach',
    '--name',
    'spirals-wide',
    ...training(...flags),
  )
  const { url } = await stepwatch.serve()

  async function take(name, colorScheme) {
    await page.emulateMedia({ colorScheme })
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme)
    await page.screenshot({ path: join(__dirname, `${name}.png`), animations: 'disabled' })
  }

  await page.goto(`${url}#/run/${live.id}`)
  await expect.poll(() => shownStep(page)).toBeGreaterThan(700)
  await take('run', 'light')

  await page.goto(`${url}#/compare/${sweep.slice(0, 6).join(',')}`)
  await isDrawn(chart(page, 'Train loss'))
  await take('compare', 'dark')

  await page.goto(`${url}#/runs`)
  await expect(page.locator('.run-grid polyline').nth(SWEEP.length)).toBeVisible()
  await take('all-runs', 'light')

  await page.getByLabel('Filter runs').fill('tag:sweep')
  await page.getByRole('tab', { name: 'Sweep' }).click()
  await expect(page.getByLabel('Brush on lr')).toBeVisible()
  await expect(page.locator('.run-count')).toHaveText(`${SWEEP.length} runs`)
  await expect(page.getByText(/^lr matters/)).toBeVisible()
  await take('sweep', 'light')
})
