import { readFileSync } from 'node:fs'
import { chart, isDrawn, xTicks, zoom } from '../support/screens'
import { expect, test } from '../support/stepwatch'
import { addAndDelete, trainingLog } from '../support/sweep'

async function compare(stepwatch, page, logs) {
  const ids = await addAndDelete(stepwatch, logs)
  const inOrder = Object.keys(logs).map((name) => ids[name])
  await page.goto(`${(await stepwatch.serve()).url}#/compare/${inOrder.join(',')}`)
  return inOrder
}

const TWO_RUNS = {
  slow: trainingLog({ settings: { lr: 0.0003, warmup: 100 }, last: 3.4, steps: 800 }),
  fast: trainingLog({ settings: { lr: 0.0006, warmup: 100 }, last: 3 }),
}

test('two runs are compared where both have been, on the screen and in the terminal', async ({
  stepwatch,
  page,
}) => {
  const ids = await compare(stepwatch, page, TWO_RUNS)
  const verdict = page.locator('.verdict')
  await expect(verdict).toContainText(
    'At step 400, the furthest both have reached, fast has the lower eval loss: 3 against 3.42.',
  )
  await expect(verdict).toContainText("It reached slow's best at step 160, with 80% fewer steps.")
  await expect(page.getByRole('row', { name: /^lr/ })).toHaveText('lr3e-46e-4')
  await expect(page.getByRole('row', { name: /Eval loss/ })).toContainText('3.423−12%')
  const { stdout } = await stepwatch.run(['compare', ...ids])
  expect(stdout.split('\n')[0]).toBe(await verdict.innerText())
  expect(stdout).toMatch(/^lr +3e-4 +6e-4$/m)

  await isDrawn(chart(page, 'Eval loss'))
  await page.getByRole('button', { name: /^Eval loss: lower is better/ }).click()
  await expect(verdict).toContainText('slow has the higher eval loss')
  expect((await stepwatch.json('compare', ...ids)).winner).toBe(0)
  await expect(page.getByText('Eval loss: higher is now better, for all runs.')).toBeVisible()
  await page.getByRole('button', { name: 'Undo' }).click()
  await expect(verdict).toContainText('fast has the lower eval loss')
  expect((await stepwatch.json('compare', ...ids)).winner).toBe(1)

  await page.getByRole('tab', { name: 'Side by side' }).click()
  const panes = chart(page, 'Eval loss').locator('.pane')
  await zoom(page, panes.first(), 0.1, 0.3)
  await expect.poll(async () => Math.max(...(await xTicks(panes.last())))).toBeLessThan(300)
  const heights = (pane) => pane.locator('.recharts-yAxis-tick-labels text').allTextContents()
  await expect(async () =>
    expect(await heights(panes.first())).toEqual(await heights(panes.last())),
  ).toPass()

  await page.getByRole('tab', { name: 'Difference' }).click()
  await expect(chart(page, "Eval loss minus the baseline's").locator('.legend')).toContainText(
    '-0.42',
  )

  await page.getByRole('tab', { name: 'Logs' }).click()
  const log = (name) => page.getByRole('region', { name: `Log of ${name}` })
  await page.getByLabel('Step', { exact: true }).fill('250')
  for (const name of ['slow', 'fast'])
    await expect(log(name).locator('[aria-current]')).toContainText('step 250/')
  await log('slow').getByRole('log').hover()
  await page.mouse.wheel(0, -19 * 41)
  await expect(log('fast').locator('[aria-current]')).toContainText('step 210/')
})

test('three seeds are one mean with its spread', async ({ stepwatch, page }) => {
  const seeds = (name, lr, losses) =>
    losses.map((last, seed) => [
      `${name}-seed${seed}`,
      trainingLog({ settings: { lr, seed }, last }),
    ])
  await compare(
    stepwatch,
    page,
    Object.fromEntries([
      ...seeds('base', 0.001, [3.1, 3.2, 3.6]),
      ...seeds('tuned', 0.002, [2, 2.1, 2.2]),
    ]),
  )
  // (3.1 + 3.2 + 3.6) / 3 = 3.3, and the root of (0.04 + 0.01 + 0.09) / 2 is 0.26.
  await expect(page.getByRole('row', { name: /Eval loss/ })).toContainText(
    '3.3 ± 0.26 (n=3)2.1 ± 0.1 (n=3)',
  )
  await expect(chart(page, 'Eval loss').locator('.legend')).toHaveText('3.32.1')
  await page.getByRole('button', { name: 'Group seeds' }).click()
  await expect(page.locator('.chip')).toHaveCount(6)
})

test('runs are grouped by hand, and the tables fit the window', async ({ stepwatch, page }) => {
  await page.setViewportSize({ width: 1280, height: 800 })
  const names = ['adam-first', 'adam-second', 'sgd-first', 'sgd-second']
  const logs = [3, 3.2, 2, 2.4].map((last, at) => [
    names[at],
    trainingLog({ settings: { lr: at < 2 ? 0.001 : 0.1 }, last }),
  ])
  await compare(stepwatch, page, Object.fromEntries(logs))
  const overflow = () =>
    page
      .getByRole('region', { name: 'Metrics' })
      .evaluate((box) => box.scrollWidth - box.clientWidth)
  await expect(page.getByText('Not grouped as seeds: no seed is recorded.')).toBeVisible()
  expect(await overflow()).toBe(0)

  await page.getByRole('button', { name: 'Group by hand' }).click()
  for (const name of names) await page.getByRole('dialog').getByLabel(name).fill(name.split('-')[0])
  await page.getByRole('button', { name: 'Save', exact: true }).click()
  await expect(page.getByRole('row', { name: /Eval loss/ })).toContainText(
    '3.1 ± 0.14 (n=2)2.2 ± 0.28 (n=2)',
  )
  expect(await overflow()).toBe(0)
  const groups = ['--group', `adam=${names.slice(0, 2)}`, '--group', `sgd=${names.slice(2)}`]
  const { verdict } = await stepwatch.json('compare', ...groups)
  await expect(page.locator('.verdict')).toHaveText(verdict)

  await page.getByRole('button', { name: 'Undo' }).click()
  await expect(page.locator('.chip')).toHaveCount(4)
})

test('a chart is saved as SVG and as PNG', async ({ stepwatch, page }) => {
  await compare(stepwatch, page, { ...TWO_RUNS, '<i>&': TWO_RUNS.fast })
  await isDrawn(chart(page, 'Train loss'))
  await page.getByRole('button', { name: 'Save Train loss as an image' }).click()
  const saved = async (name) => {
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name }).click(),
    ])
    return readFileSync(await download.path())
  }
  expect((await saved('Save SVG')).toString()).toMatch(
    /^<svg .*>Step<.*>Train loss<.*>slow<.*>&lt;i&gt;&amp;</,
  )
  const png = await saved('Save PNG')
  expect([png.toString('latin1', 1, 4), png.readUInt32BE(16)]).toEqual(['PNG', 3300])
  expect(png.length).toBeGreaterThan(50_000)
})
