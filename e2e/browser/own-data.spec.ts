// What the user typed, arranged or deleted is not lost to a slip, a reload or a second window.
import { expect, stepLines, test, untilFile } from '../support/stepwatch'
import { addAndDelete, sweepOf } from '../support/sweep'

const names = (page) => page.locator('.run-name')
const button = (page, name) => page.getByRole('button', { name, exact: true })

async function openTable(stepwatch, page, count) {
  await addAndDelete(stepwatch, sweepOf(count))
  const url = `${(await stepwatch.serve()).url}#/runs`
  await page.goto(url)
  await expect(names(page)).toHaveCount(count)
  return url
}

test('an edit stays with its run, and outlasts Escape', async ({ stepwatch, page }) => {
  await openTable(stepwatch, page, 2)
  await page.keyboard.press('e')
  await page.getByLabel('Name', { exact: true }).fill('renamed')
  await page.getByLabel('Notes').fill('typed with care')
  await stepwatch.json('add', stepwatch.write('newcomer.log', stepLines(1, 5)))
  await expect(names(page)).toHaveText(['newcomer', 'gpt-1', 'gpt-0'])
  for (let press = 0; press < 3; press++) await page.keyboard.press('Escape')
  await button(page, 'Keep editing').click()

  await page.getByLabel('Tags').fill('x'.repeat(201))
  await button(page, 'Save').click()
  await expect(page.getByRole('alert')).toHaveText(
    'Each of the tags can have at most 200 characters.',
  )
  await page.getByLabel('Tags').fill('')
  await button(page, 'Save').click()
  await expect(names(page)).toHaveText(['newcomer', 'renamed', 'gpt-0'])
  expect((await stepwatch.json('ls')).map(({ notes }) => notes)).toEqual([
    '',
    'typed with care',
    '',
  ])
})

test('a held key and a double click count once, and the Trash outlasts a reload', async ({
  stepwatch,
  page,
}) => {
  await openTable(stepwatch, page, 4)
  await page.keyboard.down('Delete')
  await expect(names(page)).toHaveText(['gpt-2', 'gpt-1', 'gpt-0'])
  await page.keyboard.down('Delete')
  await page.keyboard.up('Delete')
  await page.keyboard.press('End')
  await page.keyboard.press('Delete')
  await expect(page.getByText('Moved gpt-0 to the Trash.')).toBeVisible()
  await expect(names(page)).toHaveText(['gpt-2', 'gpt-1'])

  await button(page, 'Undo').dblclick({ delay: 100 })
  await expect(names(page)).toHaveText(['gpt-2', 'gpt-1', 'gpt-0'])
  await button(page, 'Redo').click()
  await expect(names(page)).toHaveText(['gpt-2', 'gpt-1'])

  await page.reload()
  await button(page, 'Trash').click()
  await expect(page.locator('.trash li')).toHaveText([/gpt-0.*30 days left/, /gpt-3/])
  await button(page.getByRole('listitem', { name: 'gpt-3' }), 'Restore').click()
  await expect(page.locator('.trash li')).toHaveCount(1)
  await button(page, 'Empty the Trash…').click()
  await button(page, 'Remove for good').click()
  await expect(page.getByText('The Trash is empty')).toBeVisible()
  expect((await stepwatch.json('ls')).map(({ name }) => name)).toEqual(['gpt-3', 'gpt-2', 'gpt-1'])
})

test("two windows keep each other's views", async ({ stepwatch, page, context }) => {
  const url = await openTable(stepwatch, page, 2)
  const second = await context.newPage()
  await second.goto(url)
  await expect(names(second)).toHaveCount(2)
  for (const [window, name] of [
    [page, 'gpt-0'],
    [second, 'gpt-1'],
  ]) {
    await window.getByLabel('Filter runs').fill(name)
    await button(window, 'Views').click()
    await window.getByLabel('Name of the view').fill(`only ${name}`)
    await button(window, 'Save view').click()
    await expect(window.getByRole('dialog')).toHaveCount(0)
  }
  await button(page, 'Views').click()
  await expect(page.locator('.saved-views .name')).toHaveText(['only gpt-0', 'only gpt-1'])
})

test('Add run keeps its draft and the stated facts, and starts paths at home', async ({
  stepwatch,
  page,
}) => {
  stepwatch.env.HOME = stepwatch.path('me')
  stepwatch.write('me/work/old.log', stepLines(1, 5))
  await stepwatch.run(['run', '--fact', 'gpus=8', '--', 'true'])
  await page.goto((await stepwatch.serve()).url)
  await button(page, 'Run again').click()
  await page.getByRole('textbox', { name: 'Command' }).fill(untilFile('never'))
  await page.getByLabel('Folder', { exact: true }).fill('work ')
  await page.getByRole('tab', { name: 'Open a log or folder' }).click()
  await page.getByRole('tab', { name: 'Start a command' }).click()
  await button(page, 'Start').click()
  await expect(button(page, 'Stop')).toBeVisible()
  expect(await stepwatch.json('show', 'last')).toMatchObject({
    launch: { cwd: stepwatch.path('me/work') },
    facts: { gpus: { value: 8, source: 'user' } },
  })

  await page.keyboard.press('Control+k')
  await page.keyboard.type('stop the')
  await page.keyboard.press('Enter')
  await button(page, 'Stop run').click()
  await expect(page.locator('.run-header .badge')).toHaveText('Cancelled')
  await expect(page.getByRole('dialog')).toHaveCount(0)

  await page.keyboard.press('Control+o')
  await page.getByLabel('Path').fill('work/old.log ')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('old')
})
