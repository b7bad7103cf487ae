import { setTimeout as pause } from 'node:timers/promises'
import { chart, isDrawn } from '../e2e/support/screens'
import { connectBox, test } from '../e2e/support/ssh-server'
import { expect, stepLines } from '../e2e/support/stepwatch'
import { median, repeated, report, round, SCALE } from './measure'
import { logLine, lossAt } from './workloads'

/** From the write of a line until the frame after its value is in the chart's legend. */
async function reportLatency(page, work, targetSeconds, append) {
  await isDrawn(chart(page, 'loss'))
  const delays = await repeated(15, async (turn) => {
    await pause(300 + ((turn * 618) % 1000))
    const shown = page.evaluate(
      async (text) => {
        while (document.querySelector('.legend-value').textContent !== text)
          await new Promise(requestAnimationFrame)
        await new Promise(requestAnimationFrame)
        return Date.now()
      },
      `${turn + 2}`,
    )
    const written = Date.now()
    append(`step ${101 + turn} loss ${turn + 2}\n`)
    return ((await shown) - written) / 1000
  })
  const figure = `${round(median(delays))} s; slowest of 15 ${round(Math.max(...delays))} s`
  report(work, figure, `${targetSeconds} s`, median(delays) <= targetSeconds)
}

test('a new line in a local log', async ({ stepwatch, page }) => {
  await stepwatch.run(['add', stepwatch.write('live.log', stepLines(1, 100))])
  await page.goto((await stepwatch.serve()).url)
  await reportLatency(page, 'A new line, until it is on the chart', 0.25, (line) =>
    stepwatch.write('live.log', line, { flag: 'a' }),
  )
})

test('a new line over SSH', async ({ stepwatch, box, page }) => {
  test.skip(!process.env.STEPWATCH_TEST_SSH_LIBRARIES)
  await connectBox(stepwatch, box, 'builtin')
  box.write('live.log', stepLines(1, 100))
  await stepwatch.run(['add', 'box:live.log'])
  await page.goto((await stepwatch.serve()).url)
  await reportLatency(page, 'The same over SSH, on loopback', 0.3, (line) =>
    box.write('live.log', line, { flag: 'a' }),
  )
})

/** Runs in the page: from an action until the frame after the table's first row has changed. */
async function timeTable({ click, filter }) {
  const first = () =>
    ['.run-name', '.run-count'].map((part) => document.querySelector(part)?.textContent).join()
  const [before, start] = [first(), performance.now()]
  if (click)
    [...document.querySelectorAll('button')]
      .find((one) => one.textContent.startsWith(click))
      .click()
  else {
    const input = document.querySelector('[aria-label="Filter runs"]')
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(input, filter)
    input.dispatchEvent(new Event('input', { bubbles: true }))
  }
  while (first() === before || !document.querySelector('.run-name'))
    await new Promise(requestAnimationFrame)
  await new Promise(requestAnimationFrame)
  return performance.now() - start
}

test('a table of 10,000 runs', async ({ stepwatch, page }) => {
  const count = 10_000 * SCALE
  for (let run = 0; run < count; run++) {
    const settings = Array.from(
      { length: 20 },
      (_, index) => `option_${index} = ${index < 3 ? run % (index + 5) : index}\n`,
    )
    const lines = Array.from({ length: 20 }, (_, step) => logLine(step + 1, (run * 7919) % count))
    stepwatch.write(
      `runs/${run % 100}/sweep-${run}.log`,
      [...settings, ...lines, 'Training complete\n'].join(''),
    )
  }
  await stepwatch.run(['add', 'runs'])
  const { url } = await stepwatch.serve()
  const start = performance.now()
  await page.goto(url)
  await isDrawn(chart(page, 'loss'))
  const appSeconds = (performance.now() - start) / 1000
  await pause(3000)

  const open = await page.evaluate(timeTable, { click: 'All runs' })
  const sorts = await repeated(2, () => page.evaluate(timeTable, { click: 'Train loss' }))
  const filters = await repeated(4, (turn) =>
    page.evaluate(timeTable, { filter: `option_0=${turn} option_1<4 state:succeeded` }),
  )
  const [sort, filter] = [median(sorts), median(filters)]
  const figure = `${[open, sort, filter].map(Math.round).join(', ')} ms; the app itself opens in ${round(appSeconds)} s`
  report(
    '10,000 runs: open, sort, filter the table',
    figure,
    '100 ms',
    Math.max(open, sort, filter) <= 100,
  )
})

/** Runs in the page: makes one move of the gesture in each frame, and counts the frames a second. */
async function framesPerSecond(gesture) {
  const area = document.querySelector('.pointer')
  const { left, top, width, height } = area.getBoundingClientRect()
  const start = performance.now()
  let frames = 0
  for (; performance.now() - start < 3000; frames++) {
    const swing = Math.sin(frames / 10)
    const place = {
      bubbles: true,
      cancelable: true,
      clientX: left + width * (0.5 + swing / 5),
      clientY: top + height / 2,
    }
    area.dispatchEvent(
      gesture === 'zoom'
        ? new WheelEvent('wheel', { ...place, ctrlKey: true, deltaY: swing > 0 ? -6 : 6 })
        : new PointerEvent('pointermove', { ...place, pointerId: 1, shiftKey: gesture === 'pan' }),
    )
    await new Promise(requestAnimationFrame)
  }
  return (frames * 1000) / (performance.now() - start)
}

test('9 charts of 20 runs', async ({ stepwatch, page }) => {
  // Numbered names would be one family, and so one chart.
  const header = 'step loss energy force stress drift margin spread overlap entropy'.split(' ')
  const files = Array.from({ length: 20 }, (_, run) => {
    const row = (step) =>
      header.map((_name, column) =>
        column === 0 ? step : lossAt(step + column, run * 20).toFixed(4),
      )
    const rows = Array.from({ length: 1000 }, (_none, step) => row(step + 1))
    return stepwatch.write(`sweep-${run}.csv`, [header, ...rows, ''].join('\n'))
  })
  const ids = (await stepwatch.json('add', ...files)).map(({ id }) => id)
  await page.setViewportSize({ width: 1440, height: 2000 })
  await page.goto(`${(await stepwatch.serve()).url}#/compare/${ids.join(',')}`)
  await expect(page.locator('.pointer')).toHaveCount(9)
  await page.locator('.pointer').first().hover()
  await pause(1000)

  const hover = await page.evaluate(framesPerSecond, 'hover')
  const zoom = await page.evaluate(framesPerSecond, 'zoom')
  await page.keyboard.down('Shift')
  await page.mouse.down()
  const pan = await page.evaluate(framesPerSecond, 'pan')
  const figure = `${[pan, zoom, hover].map(Math.round).join(', ')} frames a second`
  report('Pan, zoom, hover with 9 charts × 20 runs', figure, '30', Math.min(pan, zoom, hover) >= 30)
})
