import { expect, test } from 'vitest'
import { range } from '../../testing/workspace'
import { sweepOf } from './sweep'

function randomOf(seed) {
  let state = seed * 7919 + 1
  const uniform = () => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) + 0.5) / 2 ** 32
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform())
  return { uniform, normal }
}

const grid = (choices) =>
  Object.entries(choices).reduce(
    (all, [name, values]) =>
      all.flatMap((one) => values.map((value) => ({ ...one, [name]: value }))),
    [{}],
  )

function analyse(all, lossOf, stateOf = (_settings) => 'succeeded') {
  const runs = all.map((settings, at) => {
    const loss = lossOf(settings)
    return {
      summary: { id: String(at), state: stateOf(settings), tags: [], source: { path: '' } },
      profile: {
        settings: { ...settings, output_dir: `out/${at}`, note: `run ${at}` },
        results: {},
        metrics: [['val_loss', 'eval_loss', loss, loss, loss, 'eval', null]],
      },
    }
  })
  return sweepOf(runs, 'last:eval_loss', {})
}

const GRID = grid({
  lr: [1e-4, 1e-3, 1e-2],
  width: [32, 64],
  act: ['relu', 'gelu'],
  seed: [1, 2, 3],
})
const mattering = ({ effects }) =>
  effects.filter(({ standing }) => standing === 'matters').map(({ settings }) => settings.join())
const drawn = ({ uniform }, count) =>
  range(1, count).map(() => ({
    lr: 10 ** (-5 + 4 * uniform()),
    dropout: uniform() / 2,
    wd: 10 ** (-3 * uniform()),
  }))

test('effects and noise are those that are worked out by hand', () => {
  // The two seeds lie 0.02 apart, so their deviation is 0.02 / √2.
  const sweep = analyse(
    grid({ lr: [0.1, 0.2, 0.3], width: [32, 64], seed: [0, 1] }),
    ({ lr, width, seed }) => ({ 0.1: 3, 0.2: 2, 0.3: 2.5 })[lr] - width / 320 + seed / 50,
  )
  expect(sweep).toMatchObject({
    answer:
      'lr matters most: it moves the last eval loss by 1, 71 times the noise between seeds, and is best at 0.2. width matters too.',
    cautions: [],
    noise: { deviation: expect.closeTo(0.02 / Math.SQRT2, 9), isOfSeeds: true },
    effects: [
      { settings: ['lr'], effect: expect.closeTo(1, 9), edge: null },
      { settings: ['width'], effect: expect.closeTo(0.1, 9), best: 64 },
    ],
  })
})

test('a planted effect is found, in a grid and in a random search', () => {
  const found = range(1, 100).map((seed) => {
    const random = randomOf(seed)
    const lossOf = ({ lr }) => 2 + 0.05 * (Math.log10(lr) + 3) ** 2 + 0.02 * random.normal()
    return [analyse(GRID, lossOf), analyse(drawn(random, 30), lossOf)].every(
      (sweep) => mattering(sweep)[0] === 'lr',
    )
  })
  expect(found.filter(Boolean).length).toBeGreaterThanOrEqual(98)
})

test.each([
  ['grid', () => GRID],
  ['random search', (random) => drawn(random, 20)],
])('a %s without any effect is rarely said to have one', (_kind, settingsOf) => {
  const alarms = range(1, 300).filter((seed) => {
    const random = randomOf(seed)
    return mattering(analyse(settingsOf(random), () => 2 + 0.1 * random.normal())).length > 0
  })
  expect(alarms.length).toBeLessThanOrEqual(24)
})

test.each([
  ['a plateau', [0, 100, 200, 400, 800, 1600, 3200, 6400], (value) => (value === 0 ? 3 : 2), 1],
  [
    'a sharp best',
    [0, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1],
    (value) => (value === 1e-2 ? 1.5 : 2),
    0.5,
  ],
])('%s among many repeated values is measured as it is', (_shape, wd, lossOf, effect) => {
  const sweep = analyse(grid({ wd, seed: [0, 1, 2] }), (one) => lossOf(one.wd) + one.seed / 100)
  expect(sweep.effects).toMatchObject([{ standing: 'matters', effect: expect.closeTo(effect, 9) }])
})

test('one setting at a time around a tuned baseline is not ranked by straight lines', () => {
  const baseline = { lr: 2, wd: 2, bs: 2, drop: 2 }
  const all = [
    baseline,
    ...Object.keys(baseline).flatMap((id) => [1, 3].map((value) => ({ ...baseline, [id]: value }))),
  ]
  expect(analyse(all, ({ lr }) => 2 + Math.abs(lr - 2)).answer).toMatch(/^Too few runs to tell/)
})

test('a setting that only one optimizer has is judged among its runs', () => {
  const { normal } = randomOf(6)
  const all = [
    ...grid({ opt: ['adam'], seed: range(1, 6) }),
    ...grid({ opt: ['sgd'], momentum: [0, 0.5, 0.9], seed: [1, 2] }),
  ]
  const withSlope = (slope) =>
    analyse(
      all,
      ({ opt, momentum = 0 }) => (opt === 'sgd' ? 3 : 2) - slope * momentum + normal() / 100,
    )
  expect([mattering(withSlope(0)), mattering(withSlope(0.5))]).toEqual([
    ['opt'],
    ['opt', 'momentum'],
  ])
  expect(withSlope(0.5).effects[1]).toMatchObject({ effect: expect.closeTo(0.45, 1), best: 0.9 })
})

test('a slow run has not diverged, and a range that ends in divergence has no edge', () => {
  const losses = { 1e-6: 0.6, 1e-5: 0.06, 1e-4: 0.055, 1e-3: 0.052, 0.01: 0.05, 0.1: 'NaN' }
  const sweep = analyse(
    grid({ lr: Object.keys(losses).map(Number), seed: [0, 1] }),
    ({ lr, seed }) => (lr === 0.1 ? 'NaN' : losses[lr] + seed / 1e4),
  )
  expect(sweep).toMatchObject({
    effects: [{ effect: expect.closeTo(0.55, 9), edge: null }],
    cautions: ['Left out: 2 runs that diverged, all with lr 0.1.'],
  })
})

test('too few runs give no ranking', () => {
  const sweep = analyse(drawn(randomOf(1), 4), ({ lr }) => 2 + lr)
  expect([sweep.effects, sweep.answer]).toEqual([
    [],
    expect.stringContaining('3 varying settings would take at least 9'),
  ])
})

test('a best value at the edge of the range is told', () => {
  const { normal } = randomOf(1)
  const { cautions } = analyse(GRID, ({ lr }) => 2 - Math.log10(lr) / 10 + normal() / 100)
  expect(cautions).toEqual([expect.stringContaining('The best lr is the highest that was tried')])
})

test('settings that change together are not told apart', () => {
  const { normal } = randomOf(2)
  const tied = analyse(
    GRID.map((one) => ({ ...one, batch: one.width * 2 })),
    ({ width }) => width / 32 + normal() / 100,
  )
  expect([mattering(tied), tied.cautions]).toEqual([
    ['width,batch'],
    [expect.stringContaining('width and batch are confounded')],
  ])

  const scaled = drawn(randomOf(3), 30).map((one) => ({ ...one, warmup: one.lr * 100 }))
  const { answer } = analyse(scaled, ({ lr }) => 9 + Math.log10(lr) + normal() / 100)
  expect(answer).toMatch(/^At least one of (lr and warmup|warmup and lr) moves/)
})

test('an interaction without a main effect is not called noise', () => {
  const { normal } = randomOf(4)
  const sweep = analyse(
    GRID,
    ({ width, act }) => 2 + Number((width === 32) === (act === 'relu')) + normal() / 100,
  )
  expect([sweep.answer, sweep.cautions]).toEqual([
    expect.stringContaining('by itself'),
    [expect.stringContaining('interact')],
  ])
})

test('runs that diverged or did not finish hide nothing, and are counted', () => {
  const { normal } = randomOf(5)
  const sweep = analyse(
    [...GRID, ...grid({ lr: [1], width: [32, 64], act: ['relu'] })],
    ({ lr, width }) => (lr < 1 ? 2 + width / 100 + normal() / 100 : width === 32 ? 'NaN' : 900),
    ({ seed, lr }) => (seed === 3 && lr === 1e-3 ? 'failed' : 'succeeded'),
  )
  expect([mattering(sweep), sweep.runs.length, sweep.cautions]).toEqual([
    ['width'],
    32,
    ['Left out: 2 runs that diverged, all with lr 1.', 'Left out: 4 runs that did not finish.'],
  ])
})

test('runs that differ in too many settings are told the limit', () => {
  const { uniform } = randomOf(1)
  const settings = () => Object.fromEntries(range(1, 21).map((at) => [`knob${at}`, uniform()]))
  expect(analyse(range(1, 30).map(settings), uniform).answer).toContain(
    '21 settings, and a sweep can have at most 20',
  )
})
