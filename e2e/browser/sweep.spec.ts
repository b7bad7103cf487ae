import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import AxeBuilder from '@axe-core/playwright'
import { events } from '../../main/testing/jobs'
import { imageEvent, png } from '../../main/testing/stores'
import { chart, isDrawn, xTicks, zoom } from '../support/screens'
import { expect, test } from '../support/stepwatch'
import { downloaded, writeSweep } from '../support/sweeps'

const tab = (page, name) => page.getByRole('tab', { name, exact: true })
const button = (page, name) => page.getByRole('button', { name, exact: true })

test('a sweep says what matters, its brushes filter the table, and groups show their mean', async ({
  stepwatch,
  page,
}) => {
  await stepwatch.json('add', writeSweep(stepwatch))
  await page.goto(`${(await stepwatch.serve()).url}#/runs`)
  await tab(page, 'Scatter').click()
  await expect(page.getByLabel('Setting')).toHaveValue('setting:width')
  await tab(page, 'Sweep').click()
  await expect(page.getByRole('status').first()).toHaveText(
    'width matters: it moves the best eval loss by 1, 100 times the noise between seeds, and is best at 64. act is within the noise.',
  )
  await expect(chart(page, 'Heat map of two settings').getByRole('row').last()).toHaveText(
    'relu2.011.01',
  )
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([])

  const { x, y, height } = await page.getByLabel('Brush on width').boundingBox()
  await page.mouse.move(x + 18, y + height / 2)
  await page.mouse.down()
  await page.mouse.move(x + 18, y - 5, { steps: 2 })
  await page.mouse.up()
  await expect(page.locator('.run-name')).toHaveText(Array(6).fill(/-64-/))
  await page.getByLabel('Brush on act').press('ArrowUp')
  await tab(page, 'Table').click()
  await expect(page.locator('.run-name')).toHaveText(Array(3).fill(/relu-64-/))
  await page.getByLabel('Group by').selectOption('setting:width')
  await expect(page.locator('.grid-group')).toContainText('1.01 ± 0.01 (n=3)')
  await button(page, 'Brushed: 3 of 12. Clear').click()
  await expect(page.locator('.run-name')).toHaveCount(12)
})

test('the screen and the command give one table of the runs at their best', async ({
  stepwatch,
  page,
}) => {
  const runs = await stepwatch.json('add', writeSweep(stepwatch))
  const ids = runs.filter(({ name }) => name.includes('relu')).map(({ id }) => id)
  await page.goto(`${(await stepwatch.serve()).url}#/compare/${ids}`)
  await button(page, 'Judge at each best').click()
  await expect(chart(page, 'Metrics').getByRole('row', { name: /Test accuracy/ })).toContainText(
    /0\.32.*0\.64/,
  )
  await button(page, 'Copy as…').click()
  await tab(page, 'LaTeX').click()
  await expect(page.getByRole('dialog')).toContainText('toprule')
  const saved = await downloaded(page, stepwatch, () => button(page, 'Save').click())
  const { stdout } = await stepwatch.run(['compare', ...ids, '--by', 'best', '--format', 'latex'])
  expect(readFileSync(saved, 'utf8')).toBe(stdout)
  expect(stdout).toContain(String.raw`{\boldmath$1.010 \pm 0.010$}`)
})

test('a report opens alone, loads nothing, masks secrets and keeps text as text', async ({
  stepwatch,
  page,
  browser,
}) => {
  const markup = '</script><img src="http://127.0.0.1:9/probe" onerror="document.title=1">'
  const secret = `hf_${'a1B2'.repeat(9)}`
  const spiked = (step) => (step === 12_345 ? 77 : 1 / (step + 1))
  stepwatch.write(
    'long/events.out.tfevents.1',
    Buffer.concat([
      events(0, 20_000, spiked),
      imageEvent(5, 'sample', png(1)),
      imageEvent(5, 'private', png(2)),
    ]),
  )
  stepwatch.write(
    'crash.log',
    `step 1 loss 2\nstep 2 loss 1\nTraceback (most recent call last):\nValueError: ${markup} ${secret}\n`,
  )
  const ids = (await stepwatch.json('add', 'long', 'crash.log')).map(({ id }) => id)
  await page.goto(`${(await stepwatch.serve()).url}#/compare/${ids}`)
  await button(page, 'Share').click()
  await page.getByLabel('sample').check()
  const path = await downloaded(page, stepwatch, () => button(page, 'Save the page').click())

  const alone = await (await browser.newContext({ offline: true })).newPage()
  const trouble = []
  alone.on('request', (request) => /^(http|ws)/.test(request.url()) && trouble.push(request.url()))
  alone.on('pageerror', (error) => trouble.push(error.message))
  await alone.goto(`file://${path}`)
  await expect(alone.getByRole('status').first()).toContainText('At step 2')
  await expect(chart(alone, 'About crash').locator('pre')).toContainText(
    `ValueError: ${markup} [redacted]`,
  )
  await expect(alone.getByText(/^Reduced, in 1 curve: loss/)).toBeVisible()
  await expect(alone.getByLabel('Media to compare').getByRole('option')).toHaveText(['sample'])
  const loss = chart(alone, 'Train loss')
  await isDrawn(loss)
  await zoom(alone, loss, 0.5, 0.7)
  await expect.poll(async () => (await xTicks(loss))[0]).toBeGreaterThan(9000)
  await chart(alone, 'long').scrollIntoViewIfNeeded()
  await expect(chart(alone, 'long').locator('img')).toHaveJSProperty('naturalWidth', 8)
  expect([trouble, await alone.title()]).toEqual([[], '2 runs compared'])

  const packed = /octet-stream">([^<]*)/.exec(readFileSync(path, 'utf8'))[1]
  const data = String(gunzipSync(Buffer.from(packed, 'base64')))
  expect([
    data.includes('a1B2a1B2'),
    JSON.parse(data).curves.some(({ traces }) => traces[0].y.includes(77)),
  ]).toEqual([false, true])
})

test('a private key that begins before the last lines is masked in them', async ({
  stepwatch,
  page,
}) => {
  const body = `${'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC'.repeat(2)}\n`.repeat(25)
  const key = `-----BEGIN PRIVATE KEY-----\n${body}-----END PRIVATE KEY-----\n`
  await stepwatch.json('add', stepwatch.write('key.log', `step 1 loss 2\n${key}step 2 loss 1\n`))
  await stepwatch.json('export', 'last', '--format', 'html', '-o', 'key.html')
  await page.goto(`file://${stepwatch.path('key.html')}`)
  await expect(page.locator('pre')).toContainText('step 2 loss 1')
  await expect(page.locator('pre')).not.toContainText('MIIE')
})

test('the command reports one run, and refuses media that it lacks', async ({
  stepwatch,
  page,
}) => {
  await stepwatch.json('add', writeSweep(stepwatch))
  await stepwatch.json('export', 'relu-64-0', '--format', 'html', '-o', 'one.html')
  await page.goto(`file://${stepwatch.path('one.html')}`)
  await expect(page.locator('.tiles')).toContainText('best 1 at 2')
  await expect(chart(page, 'Settings')).toContainText('width64')
  await isDrawn(chart(page, 'val_loss'))
  expect(await stepwatch.run(['export', 'last', '--format', 'html', '--media', 'x'])).toMatchObject(
    {
      status: 2,
      stderr: expect.stringContaining('no media "x"'),
    },
  )
})
