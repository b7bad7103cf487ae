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

test.each(['step', 'round'])('a second stage that counts each %s becomes the run', async (word) => {
  const stage = range(1, 20).map(
    (count) => `${word} ${count} | reward 0.${count + 100}\naccuracy=0.${count + 200}\n`,
  )
  const run = await read(training(() => null) + stage.join(''))
  expect(run).toMatchObject({ step: 20, attempts: 1 })
  for (const key of ['reward', 'accuracy'])
    expect(run.points(key).map(([step]) => step)).toEqual(range(1, 20))
})

test.each(['step', 'round'])('the first %s of a second stage ends the first', async (word) => {
  const first = range(1, 40).map((step) => `step ${step}/40 | loss ${1 / step}\n`)
  const run = await read(`${first.join('')}${word} 5/100 | reward 0.5\n`)
  expect(run).toMatchObject({ step: 5, totalSteps: 100 })
  expect(run.state).not.toBe('succeeded')
})

test("a resume's first line keeps its step, though it has no loss", async () => {
  const before = training((step) => step % 50 === 0 && [`accuracy=0.${step + 1}`])
  const run = await read(`${before}step 200 | accuracy 0.777\nstep 201 | loss 0.5\n`)
  expect(run.points('accuracy').at(-1)).toEqual([200, 0.777])
})

test('a restart is still one, whichever line comes first', async () => {
  const once = training((step) => step % 50 === 0 && [`round ${step / 50} | reward 0.${step + 1}`])
  expect((await read(`${once}round 1 | reward 0.5\n${once}`)).attempts).toBe(2)
  expect((await read(once + once)).attempts).toBe(2)
})
