import { apiOf } from '../support/api'
import { chart, isDrawn } from '../support/screens'
import { expect, stepLines, test } from '../support/stepwatch'
import { addAndDelete, sweepOf } from '../support/sweep'

const names = (page) => page.locator('.run-name')
const button = (page, name) => page.getByRole('button', { name, exact: true })

async function openTable(stepwatch, page, logs) {
  await addAndDelete(stepwatch, logs)
  const { url } = await stepwatch.serve()
  await page.goto(`${url}#/runs`)
  await expect(page.getByRole('grid')).toBeVisible()
  return url
}

test('200 runs are filtered, sorted and grouped with their sources gone, as ls does', async ({
  stepwatch,
  page,
}) => {
  const url = await openTable(stepwatch, page, sweepOf(200))
  await expect(page.locator('.run-count')).toHaveText('200 runs')
  expect(await names(page).count()).toBeLessThan(40)
  await expect(page.getByRole('columnheader', { name: 'batch_size' })).toBeVisible()
  await expect(page.getByRole('columnheader', { name: 'warmup' })).toHaveCount(0)
  await expect(page.locator('.run-grid polyline').first()).toHaveAttribute('points', /\d \d/)

  // The cells of rows this far down come only when they are in view.
  await button(page, 'Best eval loss').click()
  await expect(names(page).first()).toHaveText('gpt-0')
  await page.locator('.run-grid').evaluate((grid) => (grid.scrollTop = grid.scrollHeight))
  await expect(page.getByRole('row', { name: /gpt-199/ })).toContainText('3.199')
  await page.getByLabel('Select gpt-197', { exact: true }).click({ modifiers: ['Shift'] })
  await expect(button(page, '198 selected')).toBeVisible()
  await page.keyboard.press('Control+a')
  await button(page, '200 selected').click()
  await page.locator('.run-grid').evaluate((grid) => (grid.scrollTop = 0))

  const filter = 'state:failed lr<1e-3 eval_loss<3.06'
  await page.getByLabel('Filter runs').fill(filter)
  await expect(names(page)).toHaveText(['gpt-0', 'gpt-25', 'gpt-50'])
  expect((await stepwatch.json('ls', filter)).map(({ name }) => name).sort()).toEqual([
    'gpt-0',
    'gpt-25',
    'gpt-50',
  ])

  await page.getByLabel('Filter runs').fill('lr<1e-3 state:faild')
  await expect(page.getByRole('alert').locator('mark')).toHaveText('faild')
  expect(await stepwatch.run(['ls', 'lr<fast'])).toMatchObject({
    status: 2,
    stderr: 'stepwatch: "fast" is not a number.\n  lr<fast\n     ^^^^\n',
  })

  await page.getByLabel('Filter runs').fill('state:failed')
  await page.getByLabel('Group by').selectOption('setting:batch_size')
  await button(page, 'Columns').click()
  await page.getByRole('checkbox', { name: 'warmup' }).check()
  await button(page, 'Done').click()
  await button(page, 'Views').click()
  await page.getByLabel('Name of the view').fill('Failures')
  await button(page, 'Save view').click()
  await expect
    .poll(async () => (await apiOf(url)('preferences.get', { key: 'table' }))?.views)
    .toHaveLength(1)

  await page.goto(`${(await stepwatch.serve()).url}#/runs`)
  await expect(page.locator('.grid-group strong')).toHaveText(['8', '16', '32'])
  await expect(page.getByRole('columnheader', { name: 'warmup' })).toBeAttached()

  await page.getByRole('tab', { name: 'Chart' }).click()
  await isDrawn(chart(page, 'Train loss'))
  await page.getByRole('tab', { name: 'Scatter' }).click()
  await page.getByLabel('Setting', { exact: true }).selectOption('setting:lr')
  await expect(
    page.getByRole('button', { name: /^gpt-25: lr 1e-4 · Best eval loss 3.025/ }),
  ).toBeVisible()

  await page.getByRole('tab', { name: 'Search logs' }).click()
  await page.getByLabel('Filter runs').fill('')
  await expect(page.locator('.run-count')).toHaveText('200 runs')
  await page.getByLabel('Text to find').fill('out of MEMORY')
  await page.keyboard.press('Enter')
  await expect(page.getByText('8 lines in 8 runs; all 200 searched')).toBeVisible()
  await page.locator('.log-matches button').first().click()
  await expect(page.locator('.log-row[aria-current]')).toContainText('out of memory')
})

test('with the keys alone, runs are selected, tagged, archived, deleted and brought back', async ({
  stepwatch,
  page,
}) => {
  await openTable(stepwatch, page, sweepOf(4))
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key)
  }
  const listed = async (filter) =>
    (await stepwatch.json('ls', filter)).map(({ name }) => name).sort()

  await press('/', 'Enter', 'ArrowDown', 'Shift+ArrowDown', 'e')
  await page.keyboard.type('keep, <b>')
  await press('Enter')
  await expect(page.getByRole('gridcell', { name: 'keep, <b>' })).toHaveCount(2)
  await expect(page.getByRole('dialog')).toHaveCount(0)
  expect(await listed('tag:keep')).toEqual(['gpt-1', 'gpt-2'])

  await press('a')
  await expect(names(page)).toHaveText(['gpt-3', 'gpt-0'])
  expect(await listed('is:archived')).toEqual(['gpt-1', 'gpt-2'])
  await press('Control+z')
  await expect(names(page)).toHaveCount(4)
  await press('Delete')
  await expect(names(page)).toHaveText(['gpt-3', 'gpt-0'])
  await button(page, 'Undo').click()
  await expect(names(page)).toHaveText(['gpt-3', 'gpt-2', 'gpt-1', 'gpt-0'])

  await press('Control+k')
  await page.keyboard.type('gpt-2')
  await press('Enter')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('gpt-2')
  await press('Alt+ArrowLeft')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('All runs')
  await press('?')
  await expect(page.getByRole('dialog')).toContainText('Join as attempts')
})

test('two runs are joined as attempts, and split again', async ({ stepwatch, page }) => {
  await openTable(stepwatch, page, { first: stepLines(1, 60), resumed: stepLines(51, 90) })
  await page.getByLabel('Select all').check()
  await button(page, 'Join').click()
  await expect(names(page)).toHaveText(['resumed'])
  expect(await stepwatch.points('resumed', 'loss')).toHaveLength(90)

  await names(page).click()
  await page.getByRole('tab', { name: 'Config' }).click()
  await button(page, 'Split off attempt 1').click()
  await expect(page.getByRole('region', { name: 'Attempts' })).toHaveCount(0)
  expect(await stepwatch.points('first', 'loss')).toHaveLength(60)
})
