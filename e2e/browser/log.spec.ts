import { chart, isDrawn } from '../support/screens'
import { expect, stepLines, test } from '../support/stepwatch'

async function openLog(stepwatch, page, log) {
  await stepwatch.run(['add', stepwatch.write('run.log', log)])
  await page.goto((await stepwatch.serve()).url)
  await page.getByRole('tab', { name: 'Log' }).click()
  return page.getByRole('log')
}

test('the log keeps colours, collapses redraws, and shows markup as text', async ({
  stepwatch,
  page,
}) => {
  const log = await openLog(
    stepwatch,
    page,
    '\x1b[31mred\x1b[0m plain\n\r 10%|#  | 1/10\r100%|###| 10/10\n<img src=x onerror=alert(1)>\n',
  )
  await expect(log.locator('.log-text')).toHaveText([
    'red plain',
    '100%|###| 10/10',
    '<img src=x onerror=alert(1)>',
  ])
  await expect(log.getByText('red', { exact: true })).toHaveCSS('color', 'rgb(194, 50, 15)')
  await expect(log.locator('img')).toHaveCount(0)
})

test('a match far along its line is scrolled into view', async ({ stepwatch, page }) => {
  const log = await openLog(stepwatch, page, `${'wide '.repeat(200)}NEEDLE\n${stepLines(1, 500)}`)
  await page.getByRole('searchbox').fill('needle')
  await page.keyboard.press('Enter')
  await expect(log.locator('mark')).toBeInViewport({ ratio: 1 })
})

test('a long log follows its end until the user scrolls, and can be searched', async ({
  stepwatch,
  page,
}) => {
  const log = await openLog(
    stepwatch,
    page,
    stepLines(1, 60_000, (step) => (step % 25_000 === 0 ? '1 NEEDLE' : 1)),
  )
  await expect(log).toContainText('step 60000 ')
  expect(await log.locator('.log-row').count()).toBeLessThan(60)
  stepwatch.write('run.log', stepLines(60_001, 60_200), { flag: 'a' })
  await expect(log).toContainText('step 60200 ')

  await log.hover()
  await page.mouse.wheel(0, -5000)
  await expect(page.getByRole('button', { name: 'Follow' })).toHaveAttribute(
    'aria-pressed',
    'false',
  )
  await expect(log).toContainText('step 59925 ')
  stepwatch.write('run.log', stepLines(60_201, 60_400), { flag: 'a' })
  await expect(page.locator('.run-position')).toContainText('60,400')
  await expect(log).toContainText('step 59925 ')

  await page.getByLabel('Search the log').fill('needle')
  await expect(log.locator('[aria-current]')).toContainText('step 25000 ')
  await expect(page.getByText('1 of 2', { exact: true })).toBeVisible()
  await page.getByLabel('Search the log').press('Enter')
  await expect(log.locator('[aria-current]')).toContainText('step 50000 ')
  await expect(log.locator('mark')).toHaveText('NEEDLE')
  await page.getByRole('button', { name: 'Follow' }).click()
  await expect(log).toContainText('step 60400 ')
})

test('a missed number is taught by selecting it, for this run and the next', async ({
  stepwatch,
  page,
}) => {
  const lines = (count) =>
    stepLines(
      1,
      count,
      (step) => `1\nthe probe of ${step * 3} scans came back at ${step / 100} this time`,
    )
  const log = await openLog(stepwatch, page, lines(9))
  await log.getByText('came back at 0.07').evaluate((row) => {
    const start = row.textContent.indexOf('0.07')
    getSelection().setBaseAndExtent(row.firstChild, start, row.firstChild, start + 4)
  })
  await expect(page.getByRole('button', { name: 'Follow' })).toHaveAttribute(
    'aria-pressed',
    'false',
  )
  await page.getByRole('group', { name: 'Take 0.07 for' }).getByText('Metric').click()

  await page.getByRole('button', { name: 'How it was read' }).click()
  const panel = page.getByRole('complementary', { name: 'How the log was read' })
  await expect(panel.getByRole('button', { name: /the probe of 3 scans/ })).toContainText('9 ×')
  await expect(panel).toContainText('Metric: your correction')
  await panel.getByLabel(/^Name of/).fill('probe')
  await page.keyboard.press('Enter')
  await expect(panel.getByLabel('Name of probe')).toBeVisible()
  await page.getByRole('tab', { name: 'Charts' }).click()
  await isDrawn(chart(page, 'probe'))
  expect((await stepwatch.points('run', 'probe')).at(-1)).toEqual([9, 0.09])

  await stepwatch.run(['add', stepwatch.write('next.log', lines(2))])
  expect(await stepwatch.points('next', 'probe')).toEqual([
    [1, 0.01],
    [2, 0.02],
  ])
})

test('a pattern is added beside the log', async ({ stepwatch, page }) => {
  await openLog(
    stepwatch,
    page,
    stepLines(1, 4, (step) => `1\n${'very '.repeat(step)}odd at ${step}`),
  )
  await page.getByRole('button', { name: 'How it was read' }).click()
  await page.getByRole('button', { name: 'Add a pattern…' }).click()
  await page.getByLabel('Name').fill('odd')
  await page.getByRole('textbox', { name: 'Pattern' }).fill('odd at {value}')
  await expect(page.getByRole('dialog')).toContainText('4 lines')
  await page.getByRole('button', { name: 'Add series' }).click()
  await isDrawn(chart(page, 'odd'))
})

test('eight tabs all stay live, and a resize does not stop them following', async ({
  stepwatch,
  page,
  context,
}) => {
  await openLog(stepwatch, page, stepLines(1, 500))
  for (let count = 1; count < 8; count++) await (await context.newPage()).goto(page.url())
  const last = context.pages().at(-1)
  await expect(last.getByRole('log')).toContainText('step 500 ')
  await page.close()
  await last.setViewportSize({ width: 1000, height: 600 })
  stepwatch.write('run.log', stepLines(501, 700), { flag: 'a' })
  await expect(last.getByRole('log')).toContainText('step 700 ')
})
