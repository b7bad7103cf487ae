import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { exported } from '../../testing/exporting'
import { events } from '../../testing/jobs'
import { range, read, Workspace } from '../../testing/workspace'

const TABLE = `step,train/loss,val_loss,odd key
1,8,,1
2,4,,1
3,2,5,1
5,1,,1
6,,3,
7,3,,1
9,,2,
`

async function withRun(table = TABLE, workspace = new Workspace(), name = 'run') {
  workspace.write(`${name}/config.json`, '{"batch_size": 4, "optim": {"beta": 0.5}, "act": "relu"}')
  workspace.write(`${name}/metrics.csv`, table)
  const run = await workspace.add(workspace.path(name))
  const define = (own, formula) =>
    workspace.ask('layouts.change', {
      project: run.project ?? '',
      change: { kind: 'saveExpression', expression: { name: own, formula } },
    })
  const check = (formula, own) =>
    workspace.ask('expressions.check', { run: run.id, formula, name: own })
  return { workspace, run, define, check }
}

test('formulas give the values that are worked out by hand', async () => {
  const { run } = await withRun()
  const expected = {
    // Halfway between 1 and 3, the loss at step 6 is 2. Step 9 lies past its end.
    'val_loss - train/loss': [3, 3, 6, 1],
    'train/loss-val_loss': [3, -3, 6, -1],
    'loss / eval_loss': [3, 0.4, 6, 2 / 3],
    'train/loss/2': [1, 4, 2, 2, 3, 1, 5, 0.5, 7, 1.5],
    'diff(train/loss)': [2, -4, 3, -2, 5, -1, 7, 2],
    'cumsum("odd key") * batch_size': [1, 4, 2, 8, 3, 12, 5, 16, 7, 20],
    'odd key * 2': [1, 2, 2, 2, 3, 2, 5, 2, 7, 2],
    'rolling(loss, 2)': [1, 8, 2, 6, 3, 3, 5, 1.5, 7, 2],
    'min(loss)': [1, 8, 2, 4, 3, 2, 5, 1, 7, 1],
    'max(val_loss, 2.5, 0)': [3, 5, 6, 3, 9, 2.5],
    '-val_loss^2': [3, -25, 6, -9, 9, -4],
    '(-val_loss)^2': [3, 25, 6, 9, 9, 4],
    '2 ** -val_loss * 1e1': [3, 0.3125, 6, 1.25, 9, 2.5],
    'abs(log2(val_loss * 0 + beta)) * step': [3, 3, 6, 6, 9, 9],
    'log(val_loss - 3) * 0': [3, 0, 6, 'NaN', 9, 'NaN'],
    'exp(val_loss)': [3, Math.exp(5), 6, Math.exp(3), 9, Math.exp(2)],
  }
  const found = Object.keys(expected).map((formula) => [formula, run.points(formula).flat()])
  expect(Object.fromEntries(found)).toEqual(expected)
})

test('a mistake is pointed at, with what was meant', async () => {
  const { check, run } = await withRun()
  const mistakes = {
    'val_los - 1': ['val_los', 'Did you mean "val_loss"?'],
    '2 * trian/loss': ['trian/loss', 'Did you mean "train/loss"?'],
    'epx(loss)': ['epx', 'no function "epx"'],
    'rolling(loss)': ['rolling', 'rolling(series, 100)'],
    'loss * act': ['act', 'not a number'],
    'loss val_loss': ['val_loss', 'operator'],
    'loss; 1': [';', 'no meaning'],
    '"loss': ['"', 'not closed'],
    '1 + 1': ['1 + 1', 'at least one series'],
    'exp(loss': ['', 'Expected )'],
    'constructor(loss)': ['constructor', 'no function'],
  }
  for (const [formula, [marked, text]] of Object.entries(mistakes)) {
    const problem = check(formula)
    expect([formula.slice(problem.from, problem.to), problem.text]).toEqual([
      marked,
      expect.stringContaining(text),
    ])
  }
  expect(() => run.points('loss - val_los')).toThrow('\n  loss - val_los\n         ^^^^^^^')
})

test('any text is a result or a mistake, and never a crash', async () => {
  const { check } = await withRun()
  const pieces = fc.constantFrom(
    ...'loss val_loss step min rolling diff _ $0 ( ) , - ^ * / . 2 1e " [ ] this true'.split(' '),
    ' ',
  )
  const property = fc.property(fc.array(pieces, { maxLength: 9 }), (all) => {
    const problem = check(all.join(''))
    return problem === null || problem.to >= problem.from
  })
  expect(fc.check(property, { seed: 1, numRuns: 3000 }).counterexample).toBeNull()
})

test('a rolling mean is over all points, and forgets a NaN and a spike', async () => {
  const valueAt = (step) => (step === 700 ? 'nan' : step === 900 ? 1e30 : step % 2)
  const run = await read(
    `step,loss\n${range(1, 3000)
      .map((step) => `${step},${valueAt(step)}\n`)
      .join('')}`,
    'metrics.csv',
  )
  const means = new Map(run.points('rolling(loss, 10)'))
  expect([699, 700, 709, 710, 910, 3000].map((step) => means.get(step))).toEqual([
    0.5,
    'NaN',
    'NaN',
    0.5,
    0.5,
    0.5,
  ])
})

test('a chart of a long expression keeps its spike, at its step', async () => {
  const workspace = new Workspace()
  const run = await workspace.add(
    workspace.write(
      'events.out.tfevents.1',
      events(0, 9999, (step) => (step === 4321 ? 9 : step % 2)),
    ),
  )
  const curves = [{ run: run.id, key: '-diff(loss)' }]
  const [{ traces }] = workspace.ask('series.curves', {
    curves,
    axis: 'step',
    range: null,
    columns: 10,
  })
  const { x, y, means } = traces[0]
  expect([x[y.indexOf(-9)], x[y.indexOf(9)], means.count.reduce((sum, one) => sum + one)]).toEqual([
    4321, 4322, 9999,
  ])
})

test('of ranks with values of their own, the mean counts', async () => {
  const lines = range(1, 9).flatMap((step) =>
    [0, 1].map((rank) => `[rank${rank}] step ${step} loss ${10 - step + rank}.5\n`),
  )
  expect((await read(lines.join(''))).points('2 * loss').at(-1)).toEqual([9, 4])
})

test('a resume counts once, and of two trainings the last', async () => {
  const printed = (steps) => steps.map((step) => `step ${step} loss ${100 - step}.5\n`).join('')
  const resumed = await read(printed([...range(1, 30), ...range(21, 40)]))
  const repeated = await read(printed([...range(1, 30), ...range(1, 20)]))
  expect([resumed, repeated].map((run) => run.points('cumsum(loss * 0 + 1)').at(-1))).toEqual([
    [40, 40],
    [20, 20],
  ])
})

describe('a named expression', () => {
  test('is a metric in the run, the table, filters, rules, Compare and exports', async () => {
    const { workspace, run, define } = await withRun()
    await workspace.ask('runs.table', {})
    define('gap', 'val_loss - loss')
    const { run: later } = await withRun(TABLE.replace('6,,3', '6,,9'), workspace, 'later')
    await workspace.ask('runs.label', { changes: [{ run: later.id, project: run.project }] })
    await workspace.ask('rules.add', { metric: 'gap', side: 'above', value: 6 })

    expect(await workspace.run(later.id)).toMatchObject({
      series: expect.arrayContaining([
        expect.objectContaining({ key: 'gap', count: 2, last: 7, minStep: 3 }),
      ]),
      findings: expect.arrayContaining([expect.objectContaining({ kind: 'threshold', step: 6 })]),
    })
    const table = await workspace.ask('runs.table', { filter: 'gap<2', columns: ['last:gap'] })
    expect([table.groups[0].rows, table.metrics]).toEqual([
      [{ id: run.id, cells: [1] }],
      expect.arrayContaining(['gap']),
    ])
    const { metrics } = await workspace.ask('runs.compare', { runs: [run.id, later.id] })
    expect(metrics.find(({ id }) => id === 'gap').scores.map(({ value }) => value)).toEqual([1, 7])
    const rows = String(await exported(workspace, [run], 'jsonl'))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
    expect(rows.filter((row) => 'gap' in row)).toMatchObject([
      { step: 3, gap: 3, val_loss: 5 },
      { step: 6, gap: 1 },
    ])

    define('gap', 'val_loss')
    expect((await workspace.ask('runs.table', { filter: 'gap=2' })).groups[0].rows).toHaveLength(2)
  })

  test('may use another, but not itself, and takes no name of a series', async () => {
    const { run, define, check } = await withRun()
    define('double', '2 * val_loss')
    define('more', 'double + 1')
    expect(run.points('more').flat()).toEqual([3, 11, 6, 7, 9, 5])
    expect(check('more', 'double').text).toContain('defined through itself')
    expect(check('loss', 'step').text).toContain('another name')
    expect(check('loss', 'val_loss').text).toContain('already')
  })

  test('may each use several before them', async () => {
    const { run, define } = await withRun()
    for (const name of ['mean1', 'mean2']) define(name, 'val_loss * 1')
    for (let at = 3; at <= 60; at++) define(`mean${at}`, `(mean${at - 1} + mean${at - 2}) / 2`)
    expect(run.points('mean60').flat()).toEqual([3, 5, 6, 3, 9, 2])
  })

  test('may be nested as deep as a layout has expressions, in any order', async () => {
    const { run, define } = await withRun()
    for (let level = 100; level > 1; level--) define(`level${level}`, `level${level - 1} + 1`)
    define('level1', 'val_loss + 1')
    expect(run.points('level100').flat()).toEqual([3, 105, 6, 103, 9, 102])
  })
})

test('a number right after a quoted name is a mistake, and no other name', async () => {
  const workspace = new Workspace()
  const { id: run } = await workspace.add(workspace.write('a.csv', 'step,loss\n1,2\n2,1\n'))
  for (const formula of ['"loss"0', '"loss"1'])
    expect(workspace.ask('expressions.check', { run, formula }).text).toMatch(/operator/)
})
