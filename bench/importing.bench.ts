import { execFileSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { apiOf } from '../e2e/support/api'
import { chart } from '../e2e/support/screens'
import { expect, test } from '../e2e/support/stepwatch'
import { unpackCurves } from '../shared/packed-curves'
import { smooth } from '../shared/smoothing'
import { importAfresh, reportMemory, TURNS } from './importing'
import { median, milliseconds, quantile, repeated, report, round, SCALE, until } from './measure'
import { besidePeer, tensorBoardSeconds } from './tensorboard'
import { SPIKE, spikeStep, TAGS, writeEvents, writeLog } from './workloads'

async function peerSeconds(stepwatch, folder, runs, lastStep) {
  const figures = await repeated(TURNS, () => tensorBoardSeconds(stepwatch, folder, runs, lastStep))
  return figures[0] === null ? null : median(figures)
}

function reportDisk(stepwatch, name, points, most) {
  const bytes = statSync(join(stepwatch.home, 'catalog.sqlite')).size / points
  report(`${name}: disk per point`, `${round(bytes)} bytes`, `${most} bytes`, bytes <= most)
}

async function startServer(stepwatch) {
  const server = stepwatch.start(['serve'])
  await until(() => server.output.stdout.includes('token='), 1)
  return { ...server, url: server.output.stdout.trim() }
}

test('A: one event file of 10 metrics × 1M steps', async ({ stepwatch }) => {
  const steps = 1_000_000 * SCALE
  writeEvents(stepwatch.path('tenth'), steps / 10)
  writeEvents(stepwatch.path('a'), steps)
  const tenth = await importAfresh(stepwatch, 'tenth', 1)
  const peer = await peerSeconds(stepwatch, 'a', 1, steps - 1)
  const whole = await importAfresh(stepwatch, 'a')
  const { id, series } = await stepwatch.json('show', 'last')
  expect(series.map(({ count }) => count)).toEqual(TAGS.map(() => steps))
  report('A: first import', ...besidePeer(whole.seconds, peer, 0.5))
  reportDisk(stepwatch, 'A', steps * TAGS.length, 7)
  reportMemory('A', whole, tenth)

  const curve = async (ask, range) =>
    unpackCurves(
      await ask('series.packedCurves', {
        curves: [{ run: id, key: 'loss' }],
        axis: 'step',
        range,
        columns: 1000,
      }),
    )[0].traces[0]
  const starts = await repeated(5, async () => {
    let server
    const took = await milliseconds(async () =>
      curve(apiOf((server = await startServer(stepwatch)).url), null),
    )
    server.child.kill()
    await server.ended
    return took / 1000
  })
  report(
    "A: start again, until the chart's data is served",
    ...besidePeer(median(starts), peer, 0.15),
  )

  const ask = apiOf((await startServer(stepwatch)).url)
  async function timeZoom(share) {
    const range = [spikeStep(steps) * (1 - share), spikeStep(steps) * (1 - share) + steps * share]
    let trace
    const times = await repeated(9, () =>
      milliseconds(async () => (trace = await curve(ask, range))),
    )
    expect(Math.max(...trace.y)).toBe(SPIKE)
    const smoothing = await milliseconds(() => smooth(trace.means, steps * share, 0.6))
    return { first: times[0], plain: median(times), smoothed: median(times) + smoothing }
  }
  const shares = [1, 0.7, 0.5, 0.3, 0.2, 0.16, 0.1, 0.03, 0.01, 0.001, 0.0001]
  const sweep = () => repeated(shares.length, (turn) => timeZoom(shares[turn]))
  const slowest = (zooms, kind) => Math.max(...zooms.map((zoom) => zoom[kind]))
  // The first sweep finds the server's code not yet compiled, and no chunk unpacked.
  const [cold, warm] = [await sweep(), await sweep()]
  const [plain, smoothed] = [slowest(cold, 'plain'), slowest(cold, 'smoothed')]
  report(
    'A: one chart at its slowest zoom, after a start',
    `${round(plain)} ms`,
    '8 ms',
    plain <= 8,
  )
  const again = slowest(warm, 'plain')
  report('A: the same, once in use', `${round(again)} ms`, '8 ms', again <= 8)
  const firstVisit = slowest(cold.slice(1), 'first')
  report('A: the first request at a new zoom', `${round(firstVisit)} ms`, '8 ms', firstVisit <= 8)
  report('A: the same with smoothing', `${round(smoothed)} ms`, '50 ms', smoothed <= 50)
})

test('B: 500 runs of 10 metrics × 1,000 steps', async ({ stepwatch, page }) => {
  const runs = 500 * SCALE
  for (let run = 0; run < runs; run++)
    writeEvents(stepwatch.path(`b/part-${run % 10}/sweep-${run}`), 1000, run)
  const tenth = await importAfresh(stepwatch, 'b/part-0', 1)
  const peer = await peerSeconds(stepwatch, 'b', runs, 999)
  const whole = await importAfresh(stepwatch, 'b')
  report('B: first import', ...besidePeer(whole.seconds, peer, 0.8))
  reportDisk(stepwatch, 'B', runs * 1000 * TAGS.length, 14)
  reportMemory('B', whole, tenth)

  await page.goto(`${(await startServer(stepwatch)).url}#/runs`)
  await expect(page.locator('.run-count')).toHaveText(`${runs} runs`)
  const draws = await repeated(5, async () => {
    await page.getByRole('tab', { name: 'Table' }).click()
    const took = await page.evaluate(async () => {
      const start = performance.now()
      ;[...document.querySelectorAll('[role=tab]')]
        .find((tab) => tab.textContent === 'Chart')
        .click()
      while (!(document.querySelector('canvas')?.width > 400))
        await new Promise(requestAnimationFrame)
      await new Promise(requestAnimationFrame)
      return performance.now() - start
    })
    await expect(chart(page, 'Train loss')).toBeVisible()
    return took / 1000
  })
  const figure = `${round(draws[0])} s; later ${round(median(draws.slice(1)))} s`
  report('B: one metric of all runs, drawn in the browser', figure, '0.3 s', draws[0] <= 0.3)
})

test('B, ten times over: 5,000 runs', async ({ stepwatch }) => {
  for (let run = 0; run < 500 * SCALE; run++)
    writeEvents(stepwatch.path(`b/0/sweep-${run}`), 1000, run)
  for (let copy = 1; copy < 10; copy++)
    execFileSync('cp', ['-al', 'b/0', `b/${copy}`], { cwd: stepwatch.folder })
  const tenth = await importAfresh(stepwatch, 'b/0', 1)
  reportMemory('5,000 runs', await importAfresh(stepwatch, 'b', 1), tenth)
})

test('charts during the import of 1 GB', async ({ stepwatch }) => {
  writeEvents(stepwatch.path('done'), 100_000)
  const [{ id }] = await stepwatch.json('add', 'done')
  writeLog(stepwatch.path('big.log'), 1e9 * SCALE)
  const ask = apiOf((await startServer(stepwatch)).url)
  const chartOf = (run) => () =>
    ask('series.curves', {
      curves: [{ run, key: 'loss' }],
      axis: 'step',
      range: null,
      columns: 1000,
    })
  await chartOf(id)()

  const [big] = await ask('runs.add', { source: stepwatch.path('big.log') })
  const times = { 'another run': [], 'the run itself': [] }
  while ((await ask('runs.list')).runs.some(({ importing }) => importing !== null)) {
    times['another run'].push(await milliseconds(chartOf(id)))
    times['the run itself'].push(await milliseconds(chartOf(big.id)))
    await pause(100)
  }
  for (const [name, all] of Object.entries(times)) {
    const slow = quantile(all, 0.95)
    const figure = `${round(slow)} ms; slowest of ${all.length} ${round(quantile(all, 1))} ms`
    report(`Log: a chart of ${name} during the import, 95th percentile`, figure, '50 ms', slow < 50)
  }
})

test('a text log of 1 GB', async ({ stepwatch }) => {
  const bytes = 1e9 * SCALE
  writeLog(stepwatch.path('tenth.log'), bytes / 10)
  const lines = writeLog(stepwatch.path('whole.log'), bytes)
  const tenth = await importAfresh(stepwatch, 'tenth.log', 1)
  const whole = await importAfresh(stepwatch, 'whole.log', 1)
  const { logs, series } = await stepwatch.json('show', 'last')
  expect(series.map(({ count }) => count)).toEqual([lines, lines, lines, lines])
  const speed = bytes / 1e6 / whole.seconds
  report('Log: import', `${round(speed)} MB/s`, '40 MB/s', speed >= 40)
  reportMemory('Log', whole, tenth)

  const ask = apiOf((await startServer(stepwatch)).url)
  await ask('runs.list')
  const pages = await repeated(50, (turn) =>
    milliseconds(() =>
      ask('logs.page', {
        log: logs[0].id,
        from: Math.floor(((turn * 0.618) % 1) * lines),
        count: 350,
      }),
    ),
  )
  const slowest = quantile(pages, 1)
  report(
    'Log: a page, slowest of 50 offsets',
    `${round(slowest)} ms; median ${round(median(pages))} ms`,
    '50 ms',
    slowest <= 50,
  )
})
