// What only a real window can do with files. The desktop and the packaged suite both go through it.
import { execFileSync } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import which from 'which'
import { writeEvents } from '../../bench/workloads'
import { imageEvent, png } from '../../main/testing/stores'
import { chart, isDrawn } from './screens'
import { expect } from './stepwatch'

export const CAN_TYPE = !!which.sync('xdotool', { nothrow: true })

/** Enough that it is decoded in a thread of its own. */
const STEPS = 40_000

async function drop(page, path) {
  const session = await page.context().newCDPSession(page)
  const data = { items: [], files: [path], dragOperationsMask: 1 }
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await session.send('Input.dispatchDragEvent', { type, x: 700, y: 400, data })
}

/** Types into GTK's own dialog, as a user does. */
function answerSaveDialog(path) {
  const xdotool = (...words) =>
    execFileSync('xdotool', words, { encoding: 'utf8', timeout: 20_000 })
  const [dialog] = xdotool('search', '--sync', '--onlyvisible', '--name', '^Save ').split('\n')
  xdotool('windowfocus', '--sync', dialog, 'key', 'ctrl+a', 'type', path)
  xdotool('key', 'Return')
}

export async function dropViewAndShare(stepwatch, page, browser) {
  writeEvents(stepwatch.path('dropped runs/wide'), STEPS)
  const events = stepwatch.path('dropped runs/wide/events.out.tfevents.1900000000.bench')
  appendFileSync(events, imageEvent(STEPS, 'sample', png(1, 64)))
  await expect(page.getByRole('button', { name: 'Run the demo' })).toBeVisible()
  await drop(page, stepwatch.path('dropped runs'))
  await isDrawn(chart(page, 'loss'))
  await expect.poll(async () => (await stepwatch.json('ls'))[0].step).toBe(STEPS - 1)
  const widthOfPicture = (within) =>
    within
      .locator('img')
      .first()
      .evaluate((image) => image.naturalWidth)
  await page.getByRole('tab', { name: 'Media', exact: true }).click()
  await expect.poll(() => widthOfPicture(page.getByRole('tabpanel'))).toBe(64)

  await page.getByRole('button', { name: 'Share' }).click()
  await page.getByRole('dialog').getByLabel('sample').check()
  await page.getByRole('button', { name: 'Save the page' }).click()
  answerSaveDialog(stepwatch.path('shared report.html'))
  await expect.poll(() => stepwatch.read('shared report.html')).toMatch(/<\/html>\n$/)
  const report = await browser.newPage()
  await report.goto(`file://${stepwatch.path('shared report.html')}`)
  await isDrawn(chart(report, 'loss'))
  await report.getByRole('heading', { name: 'Media' }).scrollIntoViewIfNeeded()
  await expect.poll(() => widthOfPicture(report)).toBe(64)
}
