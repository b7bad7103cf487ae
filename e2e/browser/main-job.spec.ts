import { chart, isDrawn, runState, shownStep, stopRun, xTicks } from '../support/screens'
import { demoLosses, expect, stepLines, test } from '../support/stepwatch'

test('the demo is followed through a reload and a killed server, and loses no point', async ({
  stepwatch,
  page,
}) => {
  const problems = []
  page.on('pageerror', (error) => problems.push(error.message))
  page.on(
    'console',
    (message) => /Content.Security/i.test(message.text()) && problems.push(message.text()),
  )
  const grows = async () => {
    const before = Math.max(0, ...(await xTicks(chart(page, 'Loss').or(chart(page, 'loss')))))
    await expect
      .poll(async () => Math.max(...(await xTicks(chart(page, 'Loss')))))
      .toBeGreaterThan(before)
    await isDrawn(chart(page, 'Loss'))
  }

  const first = await stepwatch.serve()
  await page.goto(first.url)
  await page.getByRole('button', { name: 'Run the demo' }).click()
  await expect(runState(page)).toHaveText('Running')
  await grows()
  await page.reload()
  await expect(page.locator('.run-position')).toContainText(/epoch \d+ of 30.*left/)

  const run = await stepwatch.json('show', 'last')
  first.child.kill('SIGKILL')
  await expect(page.getByRole('alert')).toContainText('cannot be reached')
  const stepAtKill = demoLosses(stepwatch.log(run)).length
  await expect.poll(() => demoLosses(stepwatch.log(run)).length).toBeGreaterThan(stepAtKill + 5)
  await page.goto((await stepwatch.serve()).url)
  await expect.poll(() => shownStep(page)).toBeGreaterThan(stepAtKill + 5)
  await grows()

  await page.getByRole('tab', { name: 'System' }).click()
  await isDrawn(chart(page, 'Memory'))
  await stopRun(page)
  const printed = demoLosses(stepwatch.log(run))
  expect(await stepwatch.points(run.id, 'loss')).toEqual(printed)
  expect(await shownStep(page)).toBe(printed.length)
  expect(problems).toEqual([])
})

test('a command is started from the form, and its failure is explained', async ({
  stepwatch,
  page,
}) => {
  stepwatch.write(
    'my project/train.sh',
    'echo "step 1 loss $START"; echo "torch.OutOfMemoryError: CUDA out of memory."; exit 1',
  )
  await page.goto((await stepwatch.serve()).url)
  await page.getByRole('button', { name: 'Add run' }).click()
  await page.getByLabel('Command').fill('sh train.sh --batch-size 64')
  await page.getByLabel('Name', { exact: true }).fill('<b>first</b>')
  await page.getByLabel('Environment').fill('START=4.5\nHF_TOKEN=swordfish')
  await page.getByLabel('Folder').fill('/no/such/folder')
  await page.getByRole('button', { name: 'Start', exact: true }).click()
  await expect(page.getByRole('alert')).toContainText('There is no folder')
  await page.getByLabel('Folder').fill(stepwatch.path('my project'))
  await page.getByRole('button', { name: 'Start', exact: true }).click()

  await expect(page.getByRole('heading', { level: 1 })).toHaveText('<b>first</b>')
  await expect(page.getByRole('region', { name: 'Why it ended' })).toContainText(
    'CUDA out of memory',
  )
  await expect(page.locator('.tiles')).toContainText('4.5')
  await page.getByRole('tab', { name: 'Config' }).click()
  await expect(page.getByRole('region', { name: 'Settings' })).toContainText('batch-size64')
  await expect(page.getByRole('region', { name: 'Environment' })).toContainText(
    'HF_TOKEN[redacted]',
  )

  await page.getByRole('button', { name: 'Delete' }).click()
  await expect(page.getByRole('button', { name: 'Run the demo' })).toBeVisible()
})

test('a log is picked in the dialog and followed as it grows', async ({ stepwatch, page }) => {
  stepwatch.write('logs/resnet.log', stepLines(1, 10))
  await page.goto((await stepwatch.serve()).url)
  await page.getByRole('button', { name: 'Open…' }).click()
  await page.getByLabel('Path').fill(`${stepwatch.folder}/`)
  await page.getByRole('button', { name: 'logs' }).click()
  await page.getByRole('button', { name: 'resnet.log' }).click()
  await page.getByRole('button', { name: 'Open', exact: true }).click()
  await expect.poll(() => shownStep(page)).toBe(10)
  stepwatch.write('logs/resnet.log', stepLines(11, 25), { flag: 'a' })
  await expect.poll(() => shownStep(page)).toBe(25)
  await expect(runState(page)).toHaveText('Running')
})

test('a dropped log is read', async ({ stepwatch, page }) => {
  await page.goto((await stepwatch.serve()).url)
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer()
      transfer.items.add(new File([text], 'dropped.log'))
      return transfer
    },
    stepLines(1, 12),
  )
  await page.locator('.app').dispatchEvent('drop', { dataTransfer })
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('dropped')
  await expect.poll(() => shownStep(page)).toBe(12)
})

test('a link to a missing run says so, and a run removed in view gives way', async ({
  stepwatch,
  page,
}) => {
  await stepwatch.run(['add', stepwatch.write('kept.log', stepLines(1, 3))])
  const [gone] = await stepwatch.json('add', stepwatch.write('gone.log', stepLines(1, 3)))
  const { url } = await stepwatch.serve()
  await page.goto(`${url}#/run/${gone.id}`)
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('gone')
  await stepwatch.run(['rm', gone.id])
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('kept')

  await page.goto(`${url}#/run/${gone.id}`)
  await expect(page.getByText('This run is not here')).toBeVisible()
  await page.getByRole('button', { name: 'Show all runs' }).click()
  await expect(page.getByRole('grid')).toBeVisible()
})
