import { expect, test } from 'vitest'
import { read } from '../../monitor/testing/workspace'
import {
  bytesOf,
  crcOf,
  double,
  event,
  integer,
  metadata,
  nested,
  scalar,
  summary,
} from '../testing/event-files'

const readEvents = (...records) => read(Buffer.concat(records), 'events.out.tfevents.1.host')
const loss = (step, value = step) => scalar(step, 'loss', value)
const steps = (run) => run.points('loss').map(([step]) => step)

function flipped(record, at) {
  const copy = Buffer.from(record)
  copy[at] ^= 0xff
  return copy
}

test('checksums match the published vectors', () => {
  expect(crcOf(Buffer.from([0x18, 0, 0, 0, 0, 0, 0, 0]))).toBe(0x224b7fa3)
  expect(crcOf(Buffer.from('123456789'))).toBe(0xc78ab0e5)
})

test('a scalar is a simple value, a tensor of raw bytes or a tensor with a typed list', async () => {
  const tensor = (type, field, bytes) => nested(8, integer(1, type), nested(field, bytes))
  const run = await readEvents(
    loss(1, 0.5),
    summary(2, 'loss', tensor(1, 4, bytesOf(Float32Array, 0.25)), metadata('scalars')),
    summary(3, 'loss', tensor(1, 5, bytesOf(Float32Array, 0.125))),
    summary(4, 'loss', tensor(2, 6, bytesOf(Float64Array, 0.1))),
    summary(5, 'loss', tensor(3, 7, [7])),
  )
  expect(run.points('loss')).toEqual([
    [1, 0.5],
    [2, 0.25],
    [3, 0.125],
    [4, 0.1],
    [5, 7],
  ])
})

test('hyperparameters become settings', async () => {
  const entry = (name, value) => nested(1, nested(1, name), nested(2, value))
  const start = nested(
    3,
    entry('lr', double(2, 0.01)),
    entry('optimizer', nested(3, 'adam')),
    entry('amp', integer(4, 1)),
  )
  const run = await readEvents(
    summary(0, '_hparams_/session_start_info', metadata('hparams', start)),
    loss(1),
  )
  expect(run.settings).toEqual({ lr: 0.01, optimizer: 'adam', amp: true })
  expect(run.keys).toEqual(['loss'])
})

test.each([
  ['payload', 20],
  ['length', 1],
])('a record with a corrupt %s is skipped and reported', async (_part, at) => {
  const run = await readEvents(loss(1), flipped(loss(2), at), loss(3))
  expect(steps(run)).toEqual([1, 3])
  expect(run.warnings.join()).toContain('Skipped 1 corrupt record')
})

test('a short last record is an unfinished write, not damage', async () => {
  const run = await readEvents(loss(1), loss(2).subarray(0, -3))
  expect(steps(run)).toEqual([1])
  expect(run.warnings).toEqual([])
})

test('images and histograms are reported as skipped', async () => {
  const image = (step) => summary(step, 'samples', nested(4, integer(1, 8)))
  const run = await readEvents(loss(1), image(1), image(2), summary(2, 'weights', nested(5)))
  expect(run.keys).toEqual(['loss'])
  expect(run.warnings.join()).toContain('skipped 2 images and 1 histogram')
})

test('a step that goes back replaces the points from there on', async () => {
  const run = await readEvents(loss(1), loss(2), loss(3), loss(4), loss(3, 30))
  expect(run.attempts).toBe(2)
  expect(run.points('loss')).toEqual([
    [1, 1],
    [2, 2],
    [3, 30],
  ])
})

test('a session that starts at step 0 restarts nothing, and a later one does', async () => {
  const start = (step) => event(step, nested(7, integer(1, 1)))
  expect((await readEvents(start(0), loss(1), loss(2))).attempts).toBe(1)
  expect((await readEvents(start(0), loss(1), loss(2), start(3), loss(3))).attempts).toBe(2)
})

test('a runtime that is logged with every loss is a curve, and ends nothing', async () => {
  const runtime = (step) => scalar(step, 'train/train_runtime', step * 10)
  const going = await readEvents(loss(1), runtime(1), loss(2), runtime(2))
  expect(going.ending).toBe('unknown')
  expect(going.points('train/train_runtime')).toHaveLength(2)

  const ended = await readEvents(loss(1), runtime(1), scalar(1, 'train/total_flos', 8))
  expect(ended).toMatchObject({ ending: 'completed', keys: ['loss'] })
  expect(ended.results).toEqual({ train_runtime: 10, total_flos: 8 })
})
