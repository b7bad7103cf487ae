import { chart, isDrawn, shownStep, skyline, xTicks, zoom } from '../support/screens'
import { expect, stepLines, test } from '../support/stepwatch'

async function open(stepwatch, page, log) {
  await stepwatch.run(['add', stepwatch.write('run.log', log)])
  await page.goto((await stepwatch.serve()).url)
}

const twoMetrics = (from, to) =>
  stepLines(from, to, (step) => `${2 + Math.sin(step)} grad_norm ${step}`)

test('a one-step spike among a million points is drawn, and leads to its line', async ({
  stepwatch,
  page,
}) => {
  await open(
    stepwatch,
    page,
    stepLines(1, 1_000_000, (step) => (step === 700_001 ? 50 : 2 + (step % 10) / 100)),
  )
  const loss = chart(page, 'loss')
  await isDrawn(loss)
  const plot = await loss.locator('.pointer').boundingBox()
  const canvas = await loss.locator('canvas').boundingBox()
  const spikeColumn = plot.x - canvas.x + plot.width * 0.7
  const columnsAbove = async (height) =>
    (await skyline(loss)).flatMap((top, column) => (top !== null && top < height ? [column] : []))

  // By default the axis fits the bulk, and an arrowhead above the plot marks the spike.
  const marked = await columnsAbove(0.025)
  expect(marked.length).toBeGreaterThan(0)
  expect(Math.abs(marked[0] - spikeColumn)).toBeLessThan(5)

  await page.getByRole('button', { name: 'Outliers' }).click()
  await expect.poll(async () => (await columnsAbove(0.5)).length).toBeLessThan(5)
  expect(Math.abs((await columnsAbove(0.15))[0] - spikeColumn)).toBeLessThan(3)

  await page.mouse.click(plot.x + plot.width * 0.7 + 2, plot.y + 10)
  await expect(page.locator('.log-row[aria-current]')).toContainText('step 700001 loss 50')
})

test('cursor and zoom are shared, zoom fetches detail, and new data leaves it alone', async ({
  stepwatch,
  page,
}) => {
  await open(stepwatch, page, twoMetrics(1, 50_000))
  const [loss, norm] = [chart(page, 'loss'), chart(page, 'grad_norm')]
  await isDrawn(loss)
  for (let round = 0; round < 3; round++) {
    const before = await xTicks(loss)
    await zoom(page, loss, 0.45, 0.55)
    await expect.poll(() => xTicks(loss)).not.toEqual(before)
  }
  const ticks = await xTicks(norm)
  expect(ticks.at(-1) - ticks[0]).toBeLessThanOrEqual(50)

  // Only with every point fetched can the cursor land on this very step.
  const box = await loss.locator('.pointer').boundingBox()
  await expect(async () => {
    await page.mouse.move(box.x + box.width * 0.3, box.y + 20, { steps: 2 })
    await expect(norm.locator('.legend')).toContainText(/at step 24,99[01]/, { timeout: 500 })
  }).toPass()

  stepwatch.write('run.log', twoMetrics(50_001, 50_100), { flag: 'a' })
  await expect.poll(() => shownStep(page)).toBe(50_100)
  expect(await xTicks(norm)).toEqual(ticks)
  await page.getByRole('button', { name: 'Reset zoom' }).click()
  await expect.poll(async () => (await xTicks(norm)).at(-1)).toBeGreaterThan(30_000)
})

test('the x axis and the log scale can be changed, and are remembered', async ({
  stepwatch,
  page,
}) => {
  await open(
    stepwatch,
    page,
    stepLines(1, 100, (step) => `${10 ** (-step / 25)} tokens ${step * 1000}`),
  )
  const loss = chart(page, 'loss')
  await page.getByLabel('X axis').selectOption('series:tokens')
  const saved = page.waitForResponse((response) =>
    response.request().postData()?.includes('"isLogScale":true'),
  )
  await page.getByRole('button', { name: 'Log y' }).click()
  await saved
  await page.reload()
  await expect.poll(async () => (await xTicks(loss)).at(-1)).toBe(100_000)
  await expect(loss.locator('.recharts-yAxis-tick-labels')).toContainText('0.0010.010.1')
})

test('300 metrics are grouped, drawn only when seen, filtered, pinned and enlarged', async ({
  stepwatch,
  page,
}) => {
  // With numbers in their names they would be one family.
  const letters = (number) => String(number).replace(/\d/g, (digit) => 'qwxzjkvbgh'[digit])
  const row = (step) => ({
    step,
    loss: 1 / step,
    ...Object.fromEntries(
      Array.from({ length: 299 }, (_, index) => [
        `${letters(index % 10)}/m${letters(index)}`,
        index + 1 / step ** 2,
      ]),
    ),
  })
  await open(stepwatch, page, [1, 2, 3].map((step) => `${JSON.stringify(row(step))}\n`).join(''))
  await expect(page.getByLabel('Filter charts')).toHaveAttribute('placeholder', 'Filter 300 charts')
  await isDrawn(chart(page, 'loss'))
  expect(await page.locator('canvas').count()).toBeLessThan(20)

  const far = chart(page, 'g/mxgg')
  await expect(async () => {
    await page.locator('.chart').last().scrollIntoViewIfNeeded()
    expect(await far.count()).toBe(1)
  }).toPass({ intervals: [50] })
  await far.scrollIntoViewIfNeeded()
  await isDrawn(far)
  const { y } = await far.boundingBox()
  stepwatch.write('run.log', `${JSON.stringify(row(4))}\n`, { flag: 'a' })
  await expect.poll(() => shownStep(page)).toBe(4)
  await page.getByRole('tab', { name: 'Log' }).click()
  await page.getByRole('tab', { name: 'Charts' }).click()
  expect((await far.boundingBox()).y).toBe(y)

  await page.getByLabel('Filter charts').fill('mxgg')
  await expect(page.locator('.chart')).toHaveCount(1)
  await page.getByRole('button', { name: 'Pin g/mxgg' }).click()
  await page.getByLabel('Filter charts').fill('')
  await expect(page.locator('.chart').first()).toHaveAttribute('aria-label', 'g/mxgg')
  await page.getByRole('button', { name: 'Enlarge g/mxgg' }).click()
  await isDrawn(page.getByRole('dialog'))
})

test('a series can be given another role, and hidden', async ({ stepwatch, page }) => {
  await open(
    stepwatch,
    page,
    stepLines(1, 20, (step) => `${1 / step} payoff ${step}`),
  )
  await page.getByRole('tab', { name: 'Config' }).click()
  await page.getByLabel('Role of payoff').selectOption('reward')
  await expect(page.locator('.tiles')).toContainText('Reward20')
  await page.getByLabel('Show loss').click()
  await page.getByRole('tab', { name: 'Charts' }).click()
  await expect(page.locator('.chart')).toHaveCount(1)
})
