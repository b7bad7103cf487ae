import fc from 'fast-check'
import { expect, test } from 'vitest'
import { range, Workspace } from '../../testing/workspace'

/** Seeded and roughly normal, with a standard deviation of 1. */
function noise(seed, count) {
  const draws = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: count * 12 })
  return range(0, count - 1).map(
    (at) => draws.slice(at * 12, at * 12 + 12).reduce((sum, one) => sum + one / 10_000, 0) - 6,
  )
}

const lines = (steps, line) => steps.map((step) => `${line(step)}\n`).join('')
const evaluations = (steps, loss) => lines(steps, (step) => `step ${step} val_loss ${loss(step)}`)

async function compare(logs, options = {}) {
  const workspace = new Workspace()
  const runs = []
  for (const [name, text] of Object.entries(logs))
    runs.push((await workspace.add(workspace.write(`${name}.log`, text))).id)
  const comparison = await workspace.ask('runs.compare', { runs, ...options })
  return { ...comparison, scores: (id) => comparison.metrics.find((one) => one.id === id).scores }
}

test('a longer run does not win by its length', async () => {
  const { verdict, winner, scores, metrics } = await compare({
    long: `lr = 0.001\nbatch_size = 8\n${evaluations(range(100, 2000, 100), (step) => 5 - step / 1000)}`,
    short: `learning_rate = 0.002\nbatch_size = 8\n${evaluations(range(100, 1000, 100), (step) => 5 - step / 800)}`,
  })
  expect(verdict).toBe(
    "At step 1,000, the furthest both have reached, short has the lower eval loss: 3.75 against 4. It has not reached long's best, at step 2,000. 1 of 2 settings differs.",
  )
  expect([winner, metrics[0].bests[0]]).toEqual([1, { value: 3, x: 2000, n: 1, spread: null }])
  expect(scores('eval_loss')).toMatchObject([
    { value: 4, method: 'printed' },
    { value: 3.75, change: -0.0625, standing: 'better' },
  ])
})

test("it says how much sooner the winner reached the other's best", async () => {
  const { verdict } = await compare({
    slow: evaluations(range(100, 1000, 100), (step) => 5 - step / 1000),
    fast: evaluations(range(100, 1000, 100), (step) => 5 - step / 400),
  })
  expect(verdict).toContain("It reached slow's best at step 400, with 60% fewer steps.")
})

test('between two evaluations the value is interpolated', async () => {
  const { at, scores } = await compare({
    a: evaluations([100, 300], (step) => 4 - step / 100),
    b: evaluations([100, 200], () => 3),
  })
  expect([at, scores('eval_loss')[0]]).toMatchObject([200, { value: 2, method: 'interpolated' }])
})

test('noise alone seldom makes a winner, and a true gap does', async () => {
  const curve = (seed, shift) => {
    const errors = noise(seed, 1001)
    return lines(
      range(1, 1000),
      (step) => `step ${step} loss ${(3 - step / 1000 + shift + errors[step] / 10).toFixed(4)}`,
    )
  }
  const winners = { alike: [], apart: [] }
  for (const seed of range(1, 20)) {
    winners.alike.push((await compare({ a: curve(seed, 0), b: curve(seed + 100, 0) })).winner)
    winners.apart.push((await compare({ a: curve(seed, 0), b: curve(seed + 100, -0.2) })).winner)
  }
  expect(winners.alike.filter((winner) => winner !== null).length).toBeLessThanOrEqual(3)
  expect(winners.apart).toEqual(winners.apart.map(() => 1))
}, 30_000)

test('seeds group into a mean with its spread', async () => {
  const run = (lr, seed, loss) =>
    `lr = ${lr}\nseed = ${seed}\noutput_dir = out/${lr}-${seed}\n${evaluations([10, 20], () => loss)}`
  const logs = Object.fromEntries([
    ...[2, 3, 7].map((loss, seed) => [`low-seed${seed}`, run(0.1, seed, loss)]),
    ...[3, 5, 7].map((loss, seed) => [`high-seed${seed}`, run(0.2, seed, loss)]),
  ])
  const { contenders, scores, winner, verdict } = await compare(logs)
  expect(contenders.map(({ name }) => name)).toEqual(['low', 'high'])
  expect(scores('eval_loss')).toMatchObject([
    { value: 4, spread: Math.sqrt(7), n: 3 },
    { value: 5, spread: 2, n: 3, standing: 'withinNoise' },
  ])
  expect([winner, verdict]).toEqual([null, expect.stringContaining('within the noise')])
  expect((await compare(logs, { groupsSeeds: false })).contenders).toHaveLength(6)
})

test('different trainers are matched by role, in the same units', async () => {
  const { scores, metrics } = await compare({
    a: lines(range(1, 5), (step) => `iter ${step}: loss 2.0, time 500ms, acc 0.5`),
    b: lines(range(1, 5), (step) => `step ${step} | lm_loss 1.5 | step_time 0.25s | accuracy 75%`),
  })
  expect(metrics.map(({ id }) => id)).toEqual(['accuracy', 'train_loss', 'step_time'])
  expect(scores('step_time')).toMatchObject([{ value: 500 }, { value: 250, standing: 'better' }])
  expect(scores('accuracy')).toMatchObject([{ value: 0.5 }, { value: 0.75, standing: 'better' }])
})

test('a run that became NaN loses, and the better way can be turned round', async () => {
  const logs = {
    broken: evaluations(range(1, 9), (step) => (step < 8 ? 1 : 'nan')),
    fine: evaluations(range(1, 9), () => 2),
  }
  expect((await compare(logs)).verdict).toMatch(
    /fine has the lower eval loss: 2 against NaN.*broken became NaN or infinite at step 8/,
  )
  expect((await compare(logs, { at: 5 })).winner).toBe(0)
  expect((await compare(logs, { at: 5, directions: { eval_loss: 'higher' } })).winner).toBe(1)
})

test("a smooth curve's bend is not noise, but a long way between two points is doubt", async () => {
  const decay = (rate) =>
    evaluations(range(1, 10), (step) => (5 * Math.exp(-rate * step)).toFixed(4))
  expect((await compare({ flat: decay(0.28), fast: decay(0.38) })).winner).toBe(1)
  const { winner, verdict } = await compare({
    sparse: evaluations([0, 1000], (step) => (step ? 2 : 10)),
    short: evaluations([250, 500], () => 3),
  })
  expect([winner, verdict]).toEqual([null, expect.stringContaining('6 (interpolated)')])
})

test('runs with no step in common keep their bests, and a missing setting does not differ', async () => {
  const { verdict, metrics } = await compare({
    early: `lr = 1\n${evaluations([10, 20], () => 3)}`,
    late: `lr = 1\nwarmup = 5\n${evaluations([50, 60], () => 2)}`,
  })
  expect(verdict).toBe(
    'At step 20, early has eval loss 3. late has no value there; it goes from step 50 to step 60. They agree in 1 setting; 1 is not recorded for all.',
  )
  expect(metrics[0].bests).toMatchObject([
    { value: 3, x: 10 },
    { value: 2, x: 50 },
  ])
})

test.each([
  ['halving', [2, 1.2, 0.8, 0.6, 0.5]],
  ['inverse', [3, 1.5, 1, 0.75, 0.6, 0.5]],
  ['S-shaped', [2.3, 2.25, 2.05, 1.55, 0.95, 0.62, 0.52, 0.5]],
  ['U-shaped', [2, 1.1, 0.65, 0.47, 0.44, 0.5]],
])('the bend of a short %s curve hides no gap', async (_, losses) => {
  const curve = (shift) =>
    evaluations(range(1, losses.length), (step) => (losses[step - 1] + shift).toFixed(2))
  expect((await compare({ a: curve(0), b: curve(0.1) })).winner).toBe(0)
})

test('runs with no settings are not said to agree', async () => {
  const log = evaluations([10, 20], () => 1)
  const { verdict, aboutSettings } = await compare({ a: log, b: log })
  expect(verdict).not.toContain('setting')
  expect(aboutSettings).toBe('No settings are recorded.')
  expect((await compare({ a: `lr = 1\n${log}`, b: log })).aboutSettings).toBe(
    'No setting is recorded for all of them.',
  )
})
