import { appendFileSync, readFileSync } from 'node:fs'
import { lossAt, writeEvents, writeLog } from '../../bench/workloads'
import { imageEvent, png } from '../../main/testing/stores'
import { expect, test } from '../support/stepwatch'

const STEPS = 40_000

test('backlogs that are decoded in other threads keep every point, picture and line', async ({
  stepwatch,
}) => {
  writeEvents(stepwatch.path('events'), STEPS)
  const events = stepwatch.path('events/events.out.tfevents.1900000000.bench')
  appendFileSync(events, imageEvent(STEPS, 'sample', png(1, 300)))
  const lines = writeLog(stepwatch.path('train.log'), 9e6)
  appendFileSync(stepwatch.path('train.log'), 'RuntimeError: CUDA out of memory.\n')
  await stepwatch.json('add', 'events', 'train.log')

  const [metric, loss, [picture], { state, step }] = await Promise.all([
    stepwatch.points('events', 'metric_9'),
    stepwatch.points('train', 'loss'),
    stepwatch.json('media', 'events', 'sample', '-o', 'saved'),
    stepwatch.json('show', 'train'),
  ])
  const isRight = ([x, y], at) => x === at && y === Math.fround(lossAt(at + 9))
  const isPrinted = ([x, y], at) => x === at + 1 && y === Number(lossAt(x).toFixed(4))
  expect([metric.filter(isRight).length, loss.filter(isPrinted).length]).toEqual([STEPS, lines])
  expect([readFileSync(picture.file).equals(png(1, 300)), state, step]).toEqual([
    true,
    'failed',
    lines,
  ])
})
