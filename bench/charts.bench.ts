import { statSync } from 'node:fs'
import { chart, isDrawn } from '../e2e/support/screens'
import { expect, test } from '../e2e/support/stepwatch'
import { scalar } from '../main/testing/event-files'
import { median, repeated, report, round, SCALE } from './measure'
import { lossAt, writeEvents } from './workloads'

const SERIES = 5000
const STEPS = 100

const letters = (number) =>
  [...number.toString(26)].map((digit) => String.fromCharCode(97 + parseInt(digit, 26))).join('')
const KEYS = {
  'in 25 families': (at) => `${letters(at % 25)}/layers.${Math.floor(at / 25)}.norm`,
  'all unrelated': (at) => `${letters(at % 25)}/q${letters(at)}`,
}

/** Runs in the page: from the choice of a run until the frame after its first chart has a canvas. */
async function timeOpening(id) {
  const start = performance.now()
  location.hash = `#/run/${id}`
  while (!document.querySelector('.charts-tab canvas')) await new Promise(requestAnimationFrame)
  await new Promise(requestAnimationFrame)
  return (performance.now() - start) / 1000
}

/** Runs in the page: 1,200 pixels a second for five seconds, turning at the ends. */
async function timeScrolling() {
  const panel = document.querySelector('[role=tabpanel]')
  const start = performance.now()
  let [frames, way, last] = [0, 1.2, start]
  for (; last - start < 5000; frames++) {
    const now = await new Promise(requestAnimationFrame)
    const before = panel.scrollTop
    panel.scrollTop += way * Math.max(1, now - last)
    if (panel.scrollTop === before) way = -way
    last = now
  }
  return frames / 5
}

for (const [kind, keyOf] of Object.entries(KEYS))
  test(`Wide: 5,000 series, ${kind}`, async ({ stepwatch, page }) => {
    for (let step = 0; step < STEPS; step++) {
      const values = Array.from({ length: SERIES * SCALE }, (_, at) =>
        scalar(step, at === 0 ? 'loss' : keyOf(at), lossAt(step, at)),
      )
      stepwatch.write('wide/events.out.tfevents.1', Buffer.concat(values), { flag: 'a' })
    }
    const [{ id }] = await stepwatch.json('add', 'wide')
    const { url } = await stepwatch.serve()
    const times = await repeated(3, async () => {
      await page.goto('about:blank')
      await page.goto(`${url}#/settings`)
      await expect(page.getByRole('heading', { name: 'Settings' })).toBeVisible()
      return page.evaluate(timeOpening, id)
    })
    report(
      `5,000 series, ${kind}: open`,
      `${round(median(times))} s; first ${round(times[0])} s`,
      '1 s',
      median(times) < 1,
    )
    const frames = await page.evaluate(timeScrolling)
    report(`5,000 series, ${kind}: scroll`, `${round(frames)} frames a second`, '50', frames >= 50)
  })

/** Runs in the page: from typing a formula until the frame after the preview shows its last value. */
async function timeFormula(formula) {
  const shown = () => document.querySelector('.preview .legend-value')?.textContent
  const [before, start] = [shown(), performance.now()]
  const input = document.querySelector('[aria-label="Metric 1"]')
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(input, formula)
  input.dispatchEvent(new Event('input', { bubbles: true }))
  while (!shown() || shown() === before) await new Promise(requestAnimationFrame)
  await new Promise(requestAnimationFrame)
  return performance.now() - start
}

test('Expression: over a million points', async ({ stepwatch, page }) => {
  writeEvents(stepwatch.path('long'), 1_000_000 * SCALE)
  await stepwatch.json('add', 'long')
  await page.goto((await stepwatch.serve()).url)
  await isDrawn(chart(page, 'loss'))
  await page.getByRole('button', { name: 'Add a chart' }).click()
  await page.getByLabel('Metric 1').fill('loss')
  await expect(page.locator('.preview .legend-value')).toBeVisible()
  const [first, ...later] = await repeated(8, (turn) =>
    page.evaluate(timeFormula, `exp(loss) + ${turn}`),
  )
  report(
    'An expression of 1M points, drawn',
    `${round(median(later))} ms; ${round(first)} ms where its series must be read first`,
    '100 ms',
    median(later) < 100,
  )
})

test('Report: ten runs of a million points', async ({ stepwatch }) => {
  for (let run = 0; run < 10; run++)
    writeEvents(stepwatch.path(`runs/${run}`), 100_000 * SCALE, run)
  const ids = (await stepwatch.json('add', 'runs')).map(({ id }) => id)
  const { path } = await stepwatch.json('export', ...ids, '--format', 'html', '-o', 'report.html')
  const megabytes = statSync(path).size / 1e6
  report('Report of ten runs of 1M points', `${round(megabytes)} MB`, '5 MB', megabytes < 5)
})
