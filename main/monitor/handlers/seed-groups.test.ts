import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Workspace } from '../../testing/workspace'

const FIXTURES = join(import.meta.dirname, '../../testing/fixtures/compare')
const csv = (losses) => `step,val_loss\n${losses.map((loss, at) => `${at + 1},${loss}\n`).join('')}`
const LOG = 'step 1 val_loss 2\nstep 2 val_loss 1\n'

async function open(workspace, paths) {
  const runs = []
  for (const path of paths) runs.push(...(await workspace.addAll(path)).map(({ id }) => id))
  const compare = (options = {}) => workspace.ask('runs.compare', { runs, ...options })
  return { workspace, runs, compare }
}

/** Each key is a log, or a folder that gets this config beside its metrics. */
function sweep(entries, losses = (_index) => [2, 1]) {
  const workspace = new Workspace()
  const paths = Object.entries(entries).map(([name, settings], index) => {
    if (name.endsWith('.log')) return workspace.write(name, `${settings}\n${LOG}`)
    workspace.write(`${name}/config.json`, JSON.stringify(settings))
    workspace.write(`${name}/metrics.csv`, csv(losses(index)))
    return workspace.path(name)
  })
  return open(workspace, paths)
}

const twoByThree = (entry) =>
  Object.fromEntries(
    ['adam', 'sgd'].flatMap((optimizer) => [0, 1, 2].map((seed) => entry(optimizer, seed))),
  )
const membersOf = ({ contenders }) => contenders.map(({ runs }) => runs.map(({ id }) => id))
const near = (value) => expect.closeTo(value, 3)

test.each([
  [
    'Lightning',
    (optimizer, seed) => [
      `${optimizer}/lightning_logs/version_${seed}`,
      { seed_everything: seed, model: { optimizer } },
    ],
    ['model.optimizer=adam', 'model.optimizer=sgd'],
  ],
  [
    'Ultralytics',
    (optimizer, seed) => {
      const name = `y${optimizer}${seed}`
      return [name, { name, optimizer, seed, save_dir: `runs/detect/${name}` }]
    },
    ['yadam', 'ysgd'],
  ],
  [
    'a path to save to',
    (optimizer, seed) => [
      `${optimizer}_seed${seed}.log`,
      `Namespace(optimizer='${optimizer}', seed=${seed}, save='ckpt/${optimizer}_${seed}.pt')`,
    ],
    ['adam', 'sgd'],
  ],
  [
    'a GPU for each seed',
    (optimizer, seed) => [
      `${optimizer}${seed}`,
      { optimizer, seed, device: `cuda:${seed}`, gpu: seed },
    ],
    ['adam', 'sgd'],
  ],
  [
    'names that begin with the seed',
    (optimizer, seed) => [`s${seed}-${optimizer}`, { optimizer, seed }],
    ['adam', 'sgd'],
  ],
  [
    'a seed in the name only',
    (optimizer, seed) => [`${optimizer}-seed${seed}.log`, ''],
    ['adam', 'sgd'],
  ],
])(
  'a sweep with %s is two groups of three, in any order and by any names',
  async (_, entry, names) => {
    const { workspace, runs, compare } = await sweep(twoByThree(entry))
    const groups = [runs.slice(0, 3), runs.slice(3)]
    const comparison = await compare()
    expect(membersOf(comparison)).toEqual(groups)
    expect(comparison.contenders.map(({ name }) => name)).toEqual(names)
    expect(comparison.whyNotGrouped).toBeNull()

    const shuffled = [4, 2, 3, 0, 5, 1].map((index) => runs[index])
    expect(membersOf(await compare({ runs: shuffled }))).toEqual(groups.toReversed())
    for (const name of ['best one', 'other-seed7']) {
      await workspace.ask('runs.label', { changes: [{ run: runs[1], name }] })
      expect(membersOf(await compare())).toEqual(groups)
    }
  },
)

test('recipes that differ inside a list are not seeds of each other', async () => {
  const { compare } = await open(new Workspace(), [join(FIXTURES, 'recipes-as-seeds')])
  const { metrics } = await compare()
  expect(metrics[0].scores).toMatchObject([
    { value: near(0.708), n: 3 },
    { value: near(0.411), n: 3 },
  ])
})

test('a seed that became NaN is left out, and does not hold the others back', async () => {
  const { compare } = await open(new Workspace(), [join(FIXTURES, 'nan-seed')])
  const { at, verdict, metrics } = await compare()
  expect([at, metrics[0].scores]).toMatchObject([
    1000,
    [
      { value: near(0.5174), n: 2 },
      { value: near(0.621), n: 3 },
    ],
  ])
  expect(verdict).toContain("at step 400, and is left out of its group's mean")

  const curves = [
    [4, 'nan'],
    [4, 3, 2],
    [4, 3, 1],
  ]
  const stopped = await sweep(
    { a: { seed: 0, lr: 1 }, b: { seed: 1, lr: 1 }, c: { seed: 2, lr: 1 } },
    (run) => curves[run],
  )
  expect((await stopped.compare({ groupsSeeds: true })).metrics[0]).toMatchObject({
    at: 3,
    scores: [{ value: 1.5, n: 2 }],
  })
})

test("a group's best is the mean of its runs' bests", async () => {
  const curves = [
    [1, 5, 5],
    [5, 2, 5],
    [5, 5, 3],
  ]
  const { compare } = await sweep(
    { a: { seed: 0, lr: 1 }, b: { seed: 1, lr: 1 }, c: { seed: 2, lr: 1 } },
    (run) => curves[run],
  )
  expect((await compare({ groupsSeeds: true })).metrics[0].bests).toEqual([
    { value: 2, spread: 1, n: 3, x: 2 },
  ])
})

test.each([
  [{ a: { lr: 1 }, b: { lr: 1 }, c: { lr: 1 } }, 'no seed is recorded'],
  [{ a: { lr: 1, seed: 0 }, b: { lr: 2, seed: 1 } }, 'a and b differ in lr'],
  [{ 'a/x': { lr: 1, seed: 0 }, 'b/x': { lr: 2, seed: 1 } }, '2 runs named x differ in lr'],
  [{ a: { gpu: 'A100', seed: 0 }, b: { gpu: 'H100', seed: 1 } }, 'a and b differ in gpu'],
  [{ a: { model: 'b0', seed: 0 }, b: { model: 'b1', seed: 1 } }, 'a and b differ in model'],
  [{ a: { lr: 1, seed: 7 }, b: { lr: 1, seed: 7 }, c: { lr: 1, seed: 7 } }, 'all have seed 7'],
  [{ a: { lr: 1, seed: 0 }, b: { lr: 1, seed: 1 } }, 'all are seeds of one recipe'],
])('%j stay apart, since %s', async (entries, reason) => {
  const { contenders, whyNotGrouped } = await (await sweep(entries)).compare()
  expect(contenders).toHaveLength(Object.keys(entries).length)
  expect(whyNotGrouped).toContain(reason)
})

test('groups made by hand outrank seeds, and a run is in one only', async () => {
  const { runs, compare } = await sweep(
    twoByThree((optimizer, seed) => [`${optimizer}${seed}`, { optimizer, seed }]),
    (run) => [9, run],
  )
  const mine = { name: 'mine', runs: ['sgd0', 'adam0'] }
  const comparison = await compare({ groups: [mine] })
  expect(membersOf(comparison)).toEqual([[runs[0], runs[3]], runs.slice(1, 3), runs.slice(4)])
  expect(comparison.metrics[0].scores.map(({ value }) => value)).toEqual([1.5, 1.5, 4.5])
  await expect(compare({ groups: [mine, { name: 'yours', runs: ['sgd0'] }] })).rejects.toThrow(
    'sgd0 is in both "mine" and "yours".',
  )
})
