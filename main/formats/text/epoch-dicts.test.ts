import { expect, test } from 'vitest'
import { range, read } from '../../testing/workspace'

const frame = (done) => `\r 50%|#| ${done}/141 [00:01<00:01, 1.00it/s]`
const WIPE = `\r${' '.repeat(40)}\r`

const training = range(10, 140, 10)
  .map((step) => {
    const dict = `{'loss': ${step}, 'learning_rate': 0.1, 'epoch': ${(step / 47).toFixed(2)}}\n`
    return frame(step - 3) + WIPE + dict + frame(step)
  })
  .join('')
const EVALUATION = "{'eval_loss': 0.5, 'eval_runtime': 1.0, 'epoch': 3.0}\n"
const SUMMARY = "{'train_runtime': 9.0, 'train_loss': 1.5, 'epoch': 3.0}\n"

test.each([
  ['the evaluation', `\n${EVALUATION}${WIPE}${frame(141)}${WIPE}${SUMMARY}`],
  ['the evaluation and the summary', `\n${EVALUATION}${SUMMARY}${WIPE}${frame(141)}`],
  ['the wipe and both dicts', `${WIPE}${EVALUATION}${SUMMARY}${frame(141)}`],
])('with a pipe each, %s may overtake the last frame of the bar', async (_what, end) => {
  const run = await read(`${frame(0)}${training}${end}\n`)
  expect(run.points('eval_loss')).toEqual([[141, 0.5]])
  expect(run.points('loss')).toEqual(range(10, 140, 10).map((step) => [step, step]))
})

test('a log that gives each frame a line and drops the wipes has the same steps', async () => {
  const line = (done, speed) => ` 50%|#| ${done}/141 [00:01<00:01, ${speed}.00it/s]\n`
  const lines = range(10, 140, 10).map((step) => {
    const dict = `{'loss': ${step}, 'epoch': ${(step / 47).toFixed(2)}}\n`
    return line(step - 3, step) + dict + line(step, step)
  })
  const run = await read(lines.join(''))
  expect(run.points('loss')).toEqual(range(10, 140, 10).map((step) => [step, step]))
})
