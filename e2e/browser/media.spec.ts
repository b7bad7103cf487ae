import { readdirSync, readFileSync } from 'node:fs'
import AxeBuilder from '@axe-core/playwright'
import { events } from '../../main/testing/jobs'
import { copyStore, imageEvent, png, textEvent } from '../../main/testing/stores'
import { chart, isDrawn } from '../support/screens'
import { expect, test } from '../support/stepwatch'

const tab = (page, name) => page.getByRole('tab', { name, exact: true })
const MARKUP = '<img src="/probe" onerror="document.title=1"><script>document.title=1</script>'

function writeRun(stepwatch, name, seed) {
  const media = [0, 50, 100].flatMap((step) => [
    imageEvent(step, 'sample', png(seed + step)),
    textEvent(step, 'completion', `answer ${step} ${MARKUP}`),
  ])
  return stepwatch.write(`${name}/events.out.tfevents.1`, Buffer.concat([events(0, 100), ...media]))
}

test('a click on the loss moves the media, text stays text, and runs share one slider', async ({
  stepwatch,
  page,
}) => {
  const [first, second] = [writeRun(stepwatch, 'first', 1), writeRun(stepwatch, 'second', 2)]
  const ids = (await stepwatch.json('add', second, first)).map(({ id }) => id)
  const { url } = await stepwatch.serve()
  const probes = []
  page.on('request', (request) => request.url().includes('probe') && probes.push(request.url()))
  await page.goto(url)
  await isDrawn(chart(page, 'loss'))
  const plot = chart(page, 'loss').locator('.pointer')
  const { width, height } = await plot.boundingBox()
  await plot.click({ position: { x: width * 0.6, y: height / 2 } })
  await expect(chart(page, 'sample')).toContainText('step 50')
  await expect(chart(page, 'completion')).toContainText(`answer 50 ${MARKUP}`)

  await page.getByRole('button', { name: 'Enlarge picture 1 of sample' }).click()
  await page.getByRole('button', { name: '16×' }).click()
  await expect(page.getByRole('dialog').getByRole('img')).toHaveJSProperty('width', 8 * 16)
  await page.keyboard.press('ArrowLeft')
  await expect(page.getByRole('dialog')).toContainText('Step 0 · 8 × 8')
  await page.keyboard.press('Escape')

  await page.getByLabel('All steps').check()
  await page.getByLabel('Search completion').fill('answer 100')
  await expect(chart(page, 'completion')).toContainText('1 of 3 rows')
  expect([await page.title(), probes]).toEqual([expect.not.stringMatching(/^1$/), []])

  await page.goto(`${url}#/compare/${ids.join()}`)
  await tab(page, 'Media').click()
  await expect(page.locator('.media-card')).toContainText(['step 100', 'step 100'])
  await page.getByRole('slider', { name: 'Step' }).press('ArrowLeft')
  await expect(page.locator('.media-card')).toContainText(['step 50', 'step 50'])
})

test('the welcome screen offers a store, whose tables sort and whose sounds play', async ({
  stepwatch,
  page,
}) => {
  const folder = copyStore(stepwatch, 'wandb', 'project')
  stepwatch.env.HOME = stepwatch.folder
  await page.goto((await stepwatch.serve()).url)
  await page.getByRole('button', { name: `Open ${folder}/wandb` }).click()
  await tab(page, 'Media').click()
  await expect(chart(page, 'gallery').getByRole('img')).toHaveCount(2)
  await chart(page, 'beep').scrollIntoViewIfNeeded()
  await expect(chart(page, 'beep').locator('audio')).toHaveJSProperty('duration', 0.01)
  await chart(page, 'weights')
    .locator('.heat')
    .hover({ position: { x: 5, y: 50 } })
  await expect(chart(page, 'weights').getByRole('img', { name: 'weights at step 3' })).toBeVisible()
  await chart(page, 'preds').scrollIntoViewIfNeeded()
  await chart(page, 'preds').getByRole('button', { name: 'score' }).click()
  await expect(chart(page, 'preds').locator('tbody tr')).toContainText(['dog', 'cat'])
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([])
})

test('`media` lists and saves them, under names that stay in the folder', async ({ stepwatch }) => {
  const logged = [1, 2].map((seed) => imageEvent(7, '../../val/x', png(seed)))
  await stepwatch.json('add', stepwatch.write('run/events.out.tfevents.1', Buffer.concat(logged)))
  expect(await stepwatch.json('media', 'last')).toMatchObject([
    { key: '../../val/x', kind: 'image', count: 2 },
  ])
  await stepwatch.json('media', 'last', '-o', 'out')
  expect(readdirSync(stepwatch.path('out/_val_x'))).toEqual([
    'step-000007-2.png',
    'step-000007.png',
  ])
  expect(readFileSync(stepwatch.path('out/_val_x/step-000007-2.png'))).toEqual(png(2))
  expect(await stepwatch.run(['media', 'last', 'other'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('It has: ../../val/x.'),
  })
})
