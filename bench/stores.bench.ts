import { execFileSync } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import { chart } from '../e2e/support/screens'
import { expect, test } from '../e2e/support/stepwatch'
import { imageEvent, png, wandbFramer, wandbRecords, writeMlflowRun } from '../main/testing/stores'
import { importAfresh, reportMemory } from './importing'
import { milliseconds, report, round, SCALE } from './measure'
import { lossAt } from './workloads'

const PYTHON = process.env.STEPWATCH_BENCH_WANDB_PYTHON
/** As `wandb sync` goes through a file. */
const SCAN = `import sys
from wandb.proto.wandb_internal_pb2 import Record
from wandb.sdk.internal.datastore import DataStore
store = DataStore()
store.open_for_scan(sys.argv[1])
while (data := store.scan_data()) is not None: Record().ParseFromString(data)`

function writeInBatches(path, count, bytesOf) {
  for (let from = 0; from < count; from += 1000)
    appendFileSync(
      path,
      Buffer.concat(
        Array.from({ length: Math.min(1000, count - from) }, (_, at) => bytesOf(from + at)),
      ),
    )
  return path
}

/** Each row is followed by a summary that repeats it, as in W&B's own files. */
function writeWandb(stepwatch, name, rows) {
  const frame = wandbFramer()
  return writeInBatches(stepwatch.write(`${name}/run-a.wandb`, ''), rows, (step) => {
    const values = {
      'train/loss': lossAt(step),
      lr: 3e-4 / (1 + step / 1e5),
      grad_norm: lossAt(step, 1),
    }
    const repeated = { ...values, _step: step, _timestamp: 1_700_000_000 + step, _runtime: step }
    return Buffer.concat([
      frame(wandbRecords.row(step, values)),
      frame(wandbRecords.summary(repeated, 2)),
    ])
  })
}

function writeMlflow(stepwatch, name, runs) {
  for (let run = 0; run < runs; run++) {
    const lines = Array.from(
      { length: 100 },
      (_, step) => `${1_700_000_000_000 + step} ${lossAt(step, run)} ${step}\n`,
    ).join('')
    const files = [
      ...['loss', 'val/loss', 'val/acc'].map((key) => [`metrics/${key}`, lines]),
      ...Array.from({ length: 10 }, (_, at) => [`params/setting_${at}`, `${run % (at + 2)}`]),
      ['tags/mlflow.runName', `run-${run}`],
      ['tags/mlflow.user', 'lab'],
    ]
    writeMlflowRun(
      stepwatch.path(`${name}/1`),
      run.toString(16).padStart(32, '0'),
      Object.fromEntries(files),
      { endedAt: 1_700_000_001_000 },
    )
  }
}

const writePictures = (stepwatch, name, count) =>
  writeInBatches(stepwatch.write(`${name}/events.out.tfevents.1`, ''), count, (step) =>
    imageEvent(step, 'sample', png(step, 256)),
  )

test('W&B: a file of 1M rows', async ({ stepwatch }) => {
  const rows = 1_000_000 * SCALE
  const path = writeWandb(stepwatch, 'one', rows)
  const one = await importAfresh(stepwatch, 'one')
  expect((await stepwatch.json('show', 'last')).series.map(({ count }) => count)).toEqual([
    rows,
    rows,
    rows,
  ])
  const peer = PYTHON && (await milliseconds(() => execFileSync(PYTHON, ['-c', SCAN, path]))) / 1000
  const beside = peer
    ? `${round(peer / one.seconds)} × as fast as its reader's ${round(peer)} s`
    : 'wandb is not installed'
  report(
    'W&B: import',
    `${round(one.seconds)} s; ${beside}`,
    '3 ×',
    peer ? peer >= 3 * one.seconds : undefined,
  )
  writeWandb(stepwatch, 'ten', 10 * rows)
  reportMemory('W&B, ten times the rows', await importAfresh(stepwatch, 'ten', 1), one)
})

test('MLflow: 1,000 runs', async ({ stepwatch }) => {
  writeMlflow(stepwatch, 'one', 1000 * SCALE)
  const one = await importAfresh(stepwatch, 'one')
  expect(await stepwatch.json('ls')).toHaveLength(1000 * SCALE)
  report('MLflow: import', `${round(one.seconds)} s`, '10 s', one.seconds < 10)
  writeMlflow(stepwatch, 'ten', 10_000 * SCALE)
  reportMemory('MLflow, ten times the runs', await importAfresh(stepwatch, 'ten', 1), one)
})

test('Pictures: stepping through 2,000', async ({ stepwatch, page }) => {
  const count = 2000 * SCALE
  writePictures(stepwatch, 'ten', 10 * count)
  const ten = await importAfresh(stepwatch, 'ten', 1)
  writePictures(stepwatch, 'one', count)
  reportMemory('Pictures, ten times as many', ten, await importAfresh(stepwatch, 'one', 1))

  await page.goto((await stepwatch.serve()).url)
  await page.getByRole('tab', { name: 'Media' }).click()
  await expect(chart(page, 'sample').getByRole('button')).toBeVisible()
  // Each step waits until its own picture is decoded and a frame has passed.
  const seconds = await page.evaluate(async (steps) => {
    const [slider, image] = ['.step-slider input', '.pictures img'].map((part) =>
      document.querySelector(part),
    )
    const start = performance.now()
    for (let step = 0; step < steps; step++) {
      const loaded = new Promise((resolve) =>
        image.addEventListener('load', resolve, { once: true }),
      )
      Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(slider, step)
      slider.dispatchEvent(new Event('input', { bubbles: true }))
      await loaded
      await new Promise(requestAnimationFrame)
    }
    return (performance.now() - start) / 1000
  }, count)
  report('Pictures: stepping', `${round(count / seconds)} a second`, '30', count / seconds >= 30)
})
