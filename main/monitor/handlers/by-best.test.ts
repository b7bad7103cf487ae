import { expect, test } from 'vitest'
import { Workspace } from '../../testing/workspace'

/** Each run has a validation loss and a test accuracy at steps 100, 200 and 300. */
async function open(entries) {
  const workspace = new Workspace()
  const runs = []
  for (const [name, { val, test: tested, ...settings }] of Object.entries(entries)) {
    const rows = val.map((loss, at) => `${100 * (at + 1)},${loss},${tested[at] ?? ''}\n`)
    workspace.write(`${name}/metrics.csv`, `step,val_loss,test_acc\n${rows.join('')}`)
    workspace.write(`${name}/config.json`, JSON.stringify(settings))
    for (const step of [200, 300])
      workspace.write(`${name}/checkpoint-${step}/model.safetensors`, 'x')
    runs.push((await workspace.add(workspace.path(name))).id)
  }
  return {
    workspace,
    runs,
    compare: (options) => workspace.ask('runs.compare', { runs, by: 'best', ...options }),
    table: (format) => workspace.ask('runs.compareTable', { runs, by: 'best', format }),
  }
}

const valuesOf = ({ metrics }, key) =>
  metrics.find(({ series }) => series[0].key === key).scores.map((score) => score?.value ?? null)

const SEEDS = {
  a1: { lr: 1, seed: 1, val: [3, 1, 2], test: [0.1, 0.5, 0.9] },
  a2: { lr: 1, seed: 2, val: [3, 2, 1.2], test: [0.1, 0.9, 0.7] },
  b1: { lr: 2, seed: 1, val: [2, 4, 4], test: [0.8, 0.1, 0.1] },
  b2: { lr: 2, seed: 2, val: [2.2, 4, 4], test: [0.8, 0.1, 0.1] },
}

test('the step is chosen on validation, and the test number and the checkpoint are of that step', async () => {
  const { compare } = await open({
    early: { lr: 1, val: [3, 1, 2], test: [0.1, 0.5, 0.9] },
    late: { lr: 2, val: [3, 2, 1.5], test: [0.95, 0.6, 0.7] },
  })
  for (const metric of [undefined, 'test_acc']) {
    const comparison = await compare({ metric })
    expect([valuesOf(comparison, 'val_loss'), valuesOf(comparison, 'test_acc')]).toEqual([
      [1, 1.5],
      [0.5, 0.7],
    ])
    expect(comparison.verdict).toMatch(/^At each run's best eval loss, /)
    expect(comparison.byBest.places).toMatchObject([
      { x: 200, checkpoint: { path: expect.stringMatching(/checkpoint-200$/), exists: true } },
      { x: 300, checkpoint: { path: expect.stringMatching(/checkpoint-300$/) } },
    ])
  }
})

test('a test of other weights does not stand in', async () => {
  const { compare } = await open({
    a: { lr: 1, val: [3, 1, 2], test: [0.1, null, 0.9] },
    b: { lr: 2, val: [1.5, 2, 3], test: [0.4, 0.6, 0.7] },
  })
  const comparison = await compare({ metric: 'test_acc' })
  expect([valuesOf(comparison, 'test_acc'), comparison.byBest.places[1].checkpoint]).toEqual([
    [null, 0.4],
    null,
  ])
  expect(comparison.verdict).toContain('a logged no test_acc at step 200.')
})

test('the next step has the same weights only where it has no validation of its own', async () => {
  const workspace = new Workspace()
  const tables = ['1,3,\n2,1,\n3,2,0.9\n', '99,3,\n199,1,\n200,,0.8\n299,2,\n']
  const runs = []
  for (const [at, rows] of tables.entries())
    runs.push(
      (
        await workspace.add(
          workspace.write(`${at}/metrics.csv`, `step,val_loss,test_acc\n0,9,0\n${rows}`),
        )
      ).id,
    )
  expect(valuesOf(await workspace.ask('runs.compare', { runs, by: 'best' }), 'test_acc')).toEqual([
    null,
    0.8,
  ])
})

test('an expression of a validation metric is read as printed, as that metric is', async () => {
  const noisy = (seed) => Array.from({ length: 150 }, (_, at) => 2 + Math.sin((at + seed) ** 2) / 4)
  const { workspace, runs, compare } = await open({
    a: { lr: 1, val: noisy(1), test: [] },
    b: { lr: 2, val: noisy(200), test: [] },
  })
  await workspace.ask('runs.label', { changes: runs.map((run) => ({ run, project: 'p' })) })
  const expression = { name: 'ppl', formula: 'exp(val_loss)' }
  workspace.ask('layouts.change', { project: 'p', change: { kind: 'saveExpression', expression } })
  const comparison = await compare()
  expect(valuesOf(comparison, 'ppl')).toEqual(valuesOf(comparison, 'val_loss').map(Math.exp))
})

test('one class speaks for the run neither in a verdict nor in a filter', async () => {
  const workspace = new Workspace()
  const heading = `step,loss,${['bird', 'cat', 'dog', 'fish'].map((name) => `val/acc/${name}`)}`
  const runs = []
  for (const [at, row] of ['2,0.9,0.4,0.5,0.5', '1,0.8,0.8,0.8,0.8'].entries())
    runs.push(
      (
        await workspace.add(
          workspace.write(`${at}/metrics.csv`, `${heading}\n1,3,0.1,0.1,0.1,0.1\n2,${row}\n`),
        )
      ).id,
    )
  expect(await workspace.ask('runs.compare', { runs })).toMatchObject({
    metric: 'train_loss',
    winner: 1,
  })
  const rowsOf = async (filter) => (await workspace.ask('runs.table', { filter })).groups[0].rows
  expect([await rowsOf('accuracy>0.85'), await rowsOf('val/acc/bird>0.85')]).toMatchObject([
    [],
    [{ id: runs[0] }],
  ])
})

test('the table has mean ± sd, with the best in bold', async () => {
  const { table } = await open(SEEDS)
  // 1 and 1.2 give 1.1 ± 0.1414, and 0.5 and 0.7 give 0.6 ± 0.1414.
  expect(
    (await table('markdown'))
      .split('\n')
      .slice(2, 4)
      .map((row) => row.split(' | ').slice(1)),
  ).toEqual([
    ['2', '**1.100 ± 0.141**', '0.6000 ± 0.1414 |'],
    ['2', '2.100 ± 0.141', '**0.8000 ± 0.0000** |'],
  ])
  expect(await table('latex')).toContain(
    String.raw`& 2 & {\boldmath$1.100 \pm 0.141$} & $0.6000 \pm 0.1414$ \\`,
  )
  expect((await table('csv')).split('\n')[1]).toMatch(
    /,Eval loss,,step,,1\.1,0\.14142135\d+,2,printed$/,
  )
})

test('names stay text in each format, and secrets are masked', async () => {
  const { workspace, runs, table } = await open({ a: SEEDS.a1, b: SEEDS.b1 })
  const names = [String.raw`=[x]_1 & 50% | <b> \input{β}中`, `hf_${'a1B2'.repeat(9)}`]
  await workspace.ask('runs.label', { changes: runs.map((run, at) => ({ run, name: names[at] })) })
  const [markdown, latex, csv] = await Promise.all(['markdown', 'latex', 'csv'].map(table))
  expect(markdown).toContain(String.raw`| =\[x\]\_1 \& 50% \| \<b\> \\input{β}中 |`)
  expect(latex).toContain(
    String.raw`={[}x]\_1 \& 50\% $|$ $<$b$>$ \textbackslash{}input\{$\beta$\}(U+4E2D) &`,
  )
  expect(csv).toContain(`\n'=[x]`)
  expect(markdown + latex + csv).not.toContain('a1B2a1B2')
})

test('grouped rows of the table of runs have mean, sd and n', async () => {
  const { workspace } = await open(SEEDS)
  const { groups } = await workspace.ask('runs.table', {
    groupBy: 'setting:lr',
    columns: ['state', 'best:eval_loss'],
  })
  expect(groups[0].means).toEqual([
    null,
    { value: 1.1, spread: expect.closeTo(Math.SQRT2 / 10, 9), n: 2 },
  ])
})
