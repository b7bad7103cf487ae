import { expect, test } from 'vitest'
import { range, Workspace } from '../../testing/workspace'

/** The loss comes every 100 steps, and later in the training a denser series joins it. */
const training = (from, to) =>
  range(from, to, 20)
    .map((step) => {
      const loss = step % 100 === 0 ? `step ${step} loss ${100 / step}\n` : ''
      return loss + (step > 200 ? `step ${step} reward ${Math.sin(step).toFixed(3)}\n` : '')
    })
    .join('')

async function lossCount(text) {
  const workspace = new Workspace()
  const run = await workspace.add(workspace.write('train.log', text))
  return run.series.find(({ key }) => key === 'loss').count
}

test('a restart where an earlier one from zero began replaces nothing', async () => {
  expect(await lossCount(training(100, 200) + training(100, 500) + training(100, 400))).toBe(11)
})

test('a resume after a restart from zero still replaces what it repeats', async () => {
  expect(await lossCount(training(100, 200) + training(100, 500) + training(400, 600))).toBe(8)
})
