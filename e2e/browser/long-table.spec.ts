// A long table comes with its first rows alone, and with all ids only when the user goes further.
import { expect, stepLines, test } from '../support/stepwatch'
import { addAndDelete } from '../support/sweep'

const logOf = (n) => `depth = ${n % 2}\n${stepLines(1, 3, () => 1 + n / 1000)}`

test('a selection and the focus reach the right runs, however late the ids come', async ({
  stepwatch,
  page,
}) => {
  const logs = Array.from({ length: 130 }, (_, n) => [`gpt-${n}`, logOf(n)])
  await addAndDelete(stepwatch, Object.fromEntries(logs))
  const { url } = await stepwatch.serve()
  const sent = []
  let idsMayCome = Promise.resolve()
  await page.route('**/api/runs.table', async (route) => {
    if (route.request().postDataJSON().listsIds) await idsMayCome
    const response = await route.fetch()
    const { groups } = (await response.json()).reply
    sent.push(...groups.map(({ rows, ids = [] }) => rows.length + ids.length))
    await route.fulfill({ response })
  })
  // Each load begins with the plain view, whatever was saved by then.
  await page.route('**/api/preferences.get', (route) =>
    route.fulfill({ json: { ok: true, reply: null } }),
  )
  const grid = page.getByRole('grid')
  const filter = page.getByLabel('Filter runs')
  const firstName = page.locator('.run-name').first()
  const selected = page.getByRole('toolbar', { name: 'Selected runs' })
  const focused = page.locator('.grid-row.active')
  const sort = () => page.getByRole('button', { name: 'Train loss', exact: true }).click()

  /** Opens the table anew, and returns how to let the ids come. */
  async function withoutIds() {
    await page.reload()
    await expect(firstName).toBeVisible()
    let release
    idsMayCome = new Promise((resolve) => (release = resolve))
    return release
  }

  await page.goto(`${url}#/runs`)
  await sort()
  await expect(firstName).toHaveText('gpt-0')
  expect(Math.max(...sent)).toBe(60)

  await test.step('the focus stays with a run whose row came late', async () => {
    await grid.press('End')
    await expect(focused).toContainText('1.129')
    await sort()
    await expect(focused).toHaveCount(0)
    await grid.press('ArrowDown')
    await expect(focused).toContainText('gpt-128')
  })

  await test.step('no action reaches only some of the selected', async () => {
    const release = await withoutIds()
    await grid.press('Control+a')
    await grid.press('Delete')
    release()
    await expect(selected).toContainText('130 selected')
    await filter.fill('depth=1')
    await expect(selected).toContainText('65 selected')
    await filter.fill('')
    await expect(selected).toContainText('130 selected')
    expect(await stepwatch.json('ls')).toHaveLength(130)
    await grid.press('Escape')
  })

  await test.step('Escape drops a choice that waits', async () => {
    const release = await withoutIds()
    for (const key of ['Control+a', 'Escape', 'End', 'Space']) await grid.press(key)
    release()
    await expect(selected).toHaveText(/^1 selected/)
  })

  await test.step('a half-typed filter leaves the table in use', async () => {
    const release = await withoutIds()
    await filter.fill('state:faild')
    await expect(page.getByRole('alert')).toBeVisible()
    await grid.press('Control+a')
    release()
    await expect(selected).toContainText('130 selected')
  })

  await test.step('a folded group is selected whole', async () => {
    await grid.press('Escape')
    await filter.fill('')
    await page.getByLabel('Group by').selectOption('setting:depth')
    await page.locator('.grid-group').first().click()
    await expect(page.locator('.grid-group strong')).toHaveText(['0', '1'])
    await grid.press('Space')
    await expect(selected).toContainText('65 selected')
  })
  await page.unrouteAll({ behavior: 'ignoreErrors' })
})
