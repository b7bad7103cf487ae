import { expect, test } from 'vitest'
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
} from '../../testing/event-files'
import { read } from '../../testing/workspace'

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

const raw = (Type, value) => nested(4, bytesOf(Type, value))
const MINUS_THREE = [0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01]

test.each([
  ['uint8', 4, raw(Uint8Array, 200), 200],
  ['int8', 6, raw(Int8Array, -3), -3],
  ['listed int8', 6, nested(7, MINUS_THREE), -3],
  ['int16', 5, raw(Int16Array, -300), -300],
  ['uint16', 17, raw(Uint16Array, 60_000), 60_000],
  ['uint32', 22, raw(Uint32Array, 4e9), 4e9],
  ['listed uint32', 22, integer(16, 4e9), 4e9],
  ['uint64', 23, raw(BigUint64Array, 2n ** 63n), 2 ** 63],
  ['listed uint64', 23, nested(17, [7]), 7],
  ['listed uint64 past 2^63', 23, nested(17, MINUS_THREE), 2 ** 64],
  ['half', 19, raw(Uint16Array, 0xc100), -2.5],
  ['listed half', 19, integer(13, 0x7c00), 'Infinity'],
  ['bfloat16', 14, integer(13, 0x3fc0), 1.5],
  ['float8_e5m2', 24, raw(Uint8Array, 0x7b), 57_344],
  ['float8_e4m3fn', 25, nested(18, [0x7e]), 448],
  ['float8_e4m3fn that is no number', 25, nested(18, [0x7f]), 'NaN'],
  ['float whose zero is left out', 1, nested(2), 0],
])('a tensor of one %s is a point', async (_name, type, content, value) => {
  const run = await readEvents(summary(1, 'tokens', nested(8, integer(1, type), content)))
  expect([run.points('tokens'), run.warnings]).toEqual([[[1, value]], []])
})

test('tensors that are not one real number are counted', async () => {
  const tensor = (...fields) => summary(1, 'other', nested(8, ...fields))
  const run = await readEvents(
    loss(1),
    tensor(integer(1, 3), nested(7, [1, 2])),
    tensor(integer(1, 3), nested(2, nested(2, integer(1, 5))), nested(7, [1])),
    tensor(integer(1, 8), raw(Float64Array, 1)),
    summary(1, 'notes', nested(8, integer(1, 7), nested(8, 'hello')), metadata('text')),
  )
  expect(run.keys).toEqual(['loss'])
  expect(run.warnings.join()).toContain('Skipped 3 other tensors')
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
