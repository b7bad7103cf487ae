import { expect, test } from 'vitest'
import { range, read } from '../../testing/workspace'

/** 400 steps, with whatever `after` gives behind each. */
const training = (after, word = 'step') =>
  range(1, 400)
    .flatMap((step) => [`${word} ${step} | loss ${(1 / step).toFixed(5)}`, ...(after(step) || [])])
    .join('\n') + '\n'

test.each([
  ['step', 'round'],
  ['step', 'iteration'],
  ['global_step', 'update'],
  ['iter', 'episode'],
])('a run that counts each %s does not go back to the count of a %s', async (own, other) => {
  const run = await read(
    training((step) => step % 50 === 0 && [`${other} ${step / 50} | reward 0.${step + 1}`], own),
  )
  expect(run).toMatchObject({ step: 400, attempts: 1 })
  expect(run.points('reward').at(-1)).toEqual([8, 0.401])
})

test('a lone line with another count starts no attempt through the lines after it', async () => {
  const run = await read(
    training((step) => [
      ...(step === 300 ? ['round 60 finished, reward 1.000'] : []),
      ...(step % 5 === 0 ? [`accuracy=0.${step + 1}`] : []),
    ]),
  )
  expect(run.attempts).toBe(1)
  expect(run.points('loss')).toHaveLength(400)
  expect(run.points('accuracy')).toContainEqual([300, 0.301])
})

test('a lone count joins a metric that other lines give at the steps', async () => {
  const run = await read(
    training((step) => [
      ...(step % 5 === 0 ? [`reward=0.${step + 1}`] : []),
      ...(step === 302 ? ['round 60 finished, reward 1.000'] : []),
    ]),
  )
  expect(run.attempts).toBe(1)
  expect(run.points('reward')).toHaveLength(81)
  expect(run.points('reward')).toContainEqual([302, 1])
})

test('a second stage with a count of its own becomes the run', async () => {
  const stage = range(1, 60).map((round) => `round ${round} | reward 0.${round + 100}\n`)
  const run = await read(training(() => null) + stage.join(''))
  expect(run).toMatchObject({ step: 60, attempts: 1 })
  expect(run.points('reward')).toHaveLength(60)
})

test('a restart is still one, whichever line comes first', async () => {
  const once = training((step) => step % 50 === 0 && [`round ${step / 50} | reward 0.${step + 1}`])
  expect((await read(`${once}round 1 | reward 0.5\n${once}`)).attempts).toBe(2)
  expect((await read(once + once)).attempts).toBe(2)
})
