import { expect, test } from 'vitest'
import { read } from '../../testing/workspace'

const ROWS = [
  { epoch: 0.5, loss: 2, step: 10 },
  { epoch: 1, loss: 1, step: 20 },
  { epoch: 1, eval_loss: 1.5, step: 20 },
]
const trainerState = (rows, steps) =>
  JSON.stringify({ global_step: 20, max_steps: steps, log_history: rows }, null, 2)

test("a checkpoint's trainer state is a run under way", async () => {
  const run = await read(trainerState(ROWS, 40), 'trainer_state.json')
  expect(run).toMatchObject({ step: 20, totalSteps: 40, ending: 'unknown' })
  expect(run.points('loss')).toEqual([
    [10, 2],
    [20, 1],
  ])
  expect(run.points('eval_loss')).toEqual([[20, 1.5]])
})

test('the closing summary gives results, not curves', async () => {
  const closing = { epoch: 1, step: 20, train_loss: 1.5, train_runtime: 9 }
  const run = await read(trainerState([...ROWS, closing], 20), 'trainer_state.json')
  expect(run).toMatchObject({ ending: 'completed', results: { train_loss: 1.5, train_runtime: 9 } })
  expect(run.keys).toEqual(['eval_loss', 'loss'])
})

test("Python's bare NaN is a value", async () => {
  const run = await read(
    trainerState(ROWS, 40).replace('"loss": 1', '"loss": NaN'),
    'trainer_state.json',
  )
  expect(run.points('loss').at(-1)).toEqual([20, 'NaN'])
})

test('a list for each metric has one value an epoch', async () => {
  const run = await read('{"loss": [2, 1], "val_loss": [3, 2.5]}', 'history.json')
  expect(run.points('val_loss')).toEqual([
    [1, 3],
    [2, 2.5],
  ])
})

test('the lists may be grouped by split', async () => {
  const run = await read('{"train": {"loss": [2, 1]}, "val": {"loss": [3, 2]}}', 'history.json')
  expect(run.keys).toEqual(['train/loss', 'val/loss'])
})

test('a document that is cut short says so', async () => {
  const run = await read(trainerState(ROWS, 40).slice(0, -20), 'trainer_state.json')
  expect(run.warnings.join()).toContain('not valid JSON')
})
