import { readFileSync } from 'node:fs'
import AxeBuilder from '@axe-core/playwright'
import { chart, isDrawn, skyline, xTicks } from '../support/screens'
import { expect, test } from '../support/stepwatch'
import { downloaded, writeWideRun } from '../support/sweeps'

const button = (page, name) => page.getByRole('button', { name, exact: true })
const ownTitles = (page) => page.locator('.chart-slot h2')
const violations = async (page) => (await new AxeBuilder({ page }).analyze()).violations

async function open(stepwatch, page) {
  const [{ id }] = await stepwatch.json('add', writeWideRun(stepwatch, 'first'), '--project', 'lm')
  const { url } = await stepwatch.serve()
  await page.goto(url)
  return { id, url }
}

async function addChart(page, metric, fill = async () => {}) {
  await button(page, 'Add a chart').click()
  await page.getByLabel('Metric 1').fill(metric)
  await fill()
  await button(page, 'Save').click()
  await expect(page.getByRole('dialog')).toBeHidden()
}

test('layers fold into one chart that names the outlier, and no tile shows one for all', async ({
  stepwatch,
  page,
}) => {
  await open(stepwatch, page)
  const family = chart(page, 'grad_norm/layers.*')
  await expect(family).toContainText('40 series. layers.17 ends at 100.')
  await expect(page.locator('.chart h2')).toHaveText(['Loss', 'grad_norm/layers.*', 'lr'])
  await expect(page.locator('.tiles')).toContainText('Median of 40 grad_norm/layers.*')
  const map = family.getByRole('img')
  const { width, height } = await map.boundingBox()
  await map.hover({ position: { x: width - 1, y: (height * 17.5) / 40 } })
  await expect(family).toContainText('layers.17: 100.2')
  expect(await violations(page)).toEqual([])
  await button(family, 'Show grad_norm/layers.* as lines').click()
  await isDrawn(family)

  // Smoothing would turn the learning rate's drop into a slope.
  await isDrawn(chart(page, 'lr'))
  const tops = (await skyline(chart(page, 'lr'))).filter((top) => top !== null)
  expect(tops.filter((top) => top > 0.2 && top < 0.7).length).toBeLessThan(12)
})

test('an edited chart has its own axes, and is there for a new run and in Compare', async ({
  stepwatch,
  page,
}) => {
  const { id, url } = await open(stepwatch, page)
  await addChart(page, 'exp(val_los)', async () => {
    await expect(page.getByRole('alert').locator('mark')).toHaveText('val_los')
    await expect(page.getByRole('alert')).toContainText('Did you mean "val_loss"?')
    await page.getByLabel('Metric 1').fill('exp(loss)')
    await page.getByLabel('Title').fill('Perplexity')
    await page.getByLabel('X scale').selectOption('Logarithmic')
    await page.getByLabel('X range from').fill('10')
    await isDrawn(chart(page, 'Perplexity'))
    expect(await violations(page)).toEqual([])
  })
  // exp(1 + 20 / 109), and for the second run exp(2 + 40 / 109).
  await expect(chart(page, 'Perplexity')).toContainText('3.266')
  expect((await xTicks(chart(page, 'Perplexity')))[0]).toBeGreaterThanOrEqual(10)

  const [second] = await stepwatch.json(
    'add',
    writeWideRun(stepwatch, 'second', 2),
    '--project',
    'lm',
  )
  await page.goto(`${url}#/run/${second.id}`)
  await expect(chart(page, 'Perplexity')).toContainText('10.67')
  await page.goto(`${url}#/compare/${id},${second.id}`)
  await expect(chart(page, 'Perplexity')).toContainText(/3\.266.*10\.67/)
  await expect(page.locator('.compare-charts .chart')).toHaveCount(4)
})

test('two windows keep each other’s charts, which are ordered and resized by keys and by dragging', async ({
  stepwatch,
  page,
  context,
}) => {
  await open(stepwatch, page)
  const other = await context.newPage()
  await other.goto((await stepwatch.serve()).url)
  await addChart(other, 'lr', () => addChart(page, '/layers\\.[12]$/'))
  for (const one of [page, other])
    await expect(ownTitles(one)).toHaveText(['/layers\\.[12]$/', 'lr'])

  await page.bringToFront()
  const slot = page.locator('.chart-slot', { has: button(page, 'Move lr') })
  await button(page, 'Move lr').press('ArrowLeft')
  await expect(ownTitles(other).first()).toHaveText('lr')
  await page.keyboard.press('Shift+ArrowRight')
  await expect(slot).toHaveClass(/wide-2/)
  await button(page, 'Move lr').dragTo(page.locator('.chart-slot').last())
  await expect(ownTitles(page).last()).toHaveText('lr')

  const { x, y, width, height } = await slot.boundingBox()
  await page.mouse.move(x + width - 6, y + height - 6)
  await page.mouse.down()
  await page.mouse.move(x + width / 2, y + height, { steps: 2 })
  await page.mouse.up()
  await expect(other.locator('.chart-slot').last()).toHaveClass(/wide-1/)
})

test('a layout with its expression goes through a file, and a wrong file changes nothing', async ({
  stepwatch,
  page,
}) => {
  await open(stepwatch, page)
  await addChart(page, 'grad_norm/*.3*')
  const dialog = button(page, 'Sections and expressions')
  await dialog.click()
  await page.getByLabel('Name of the expression').fill('gap')
  await page.getByLabel('Formula').fill('val_loss - loss')
  await button(page, 'Add').click()
  await expect(chart(page, 'gap')).toContainText('0.5')
  const saved = await downloaded(page, stepwatch, () =>
    button(page.getByRole('dialog'), 'Export').click(),
  )
  await button(page, 'Clear').click()
  await expect(chart(page, 'gap')).toBeHidden()

  await dialog.click()
  await page.getByLabel('Layout file').setInputFiles(stepwatch.write('other.json', '{"lr": 1}'))
  await expect(page.getByRole('dialog')).toContainText('other.json is not a Stepwatch layout')
  const fromWindows = `\uFEFF${readFileSync(saved, 'utf8').replaceAll('\n', '\r\n')}`
  await page.getByLabel('Layout file').setInputFiles(stepwatch.write('windows.json', fromWindows))
  await expect(chart(page, 'grad_norm/*.3*')).toContainText('11 series')
  expect((await stepwatch.points('last', 'gap'))[0]).toEqual([0, 0.5])
})

test('a figure has the labels, range and width that were chosen, as SVG, PNG and PDF', async ({
  stepwatch,
  page,
}) => {
  await open(stepwatch, page)
  await isDrawn(chart(page, 'Loss'))
  await button(page, 'Save Loss as an image').click()
  await page.getByLabel('Width').selectOption('One column (3.25 in)')
  await page.getByLabel('Legend for eval').fill('Held <out>')
  await page.getByLabel('Y range to').fill('8')
  const save = async (format) =>
    readFileSync(await downloaded(page, stepwatch, () => button(page, `Save ${format}`).click()))
  expect(String(await save('SVG'))).toMatch(/width="234pt".*>8<.*Held &lt;out&gt;/s)
  expect((await save('PNG')).readUInt32BE(16)).toBe(3.25 * 600)
  expect((await save('PDF')).toString('latin1')).toMatch(/^%PDF.*MediaBox \[0 0 234\./s)
  await page.getByLabel('Title').fill('損失')
  await button(page, 'Save PDF').click()
  await expect(page.getByRole('dialog')).toContainText('has no "損"')
})
