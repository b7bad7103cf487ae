import { expect, test } from 'vitest'
import { Workspace } from '../../testing/workspace'

/** The gap between its two losses is 1, then `gap`, then 2. */
const RUNS = {
  a: { lr: 0.1, host: 'cloud', best: 3, gap: 0.5 },
  b: { lr: 0.01, host: 'cloud', best: 1, gap: 0.25 },
  c: { lr: 0.1, host: 'lab', best: 2, gap: 1.5 },
}

async function sweep() {
  const workspace = new Workspace()
  for (const [name, { best, gap, ...settings }] of Object.entries(RUNS)) {
    workspace.write(`${name}/config.json`, JSON.stringify(settings))
    workspace.write(
      `${name}/metrics.csv`,
      `step,loss,val_loss\n1,8,9\n2,${best - gap},${best}\n3,3,5\n`,
    )
    await workspace.add(workspace.path(name))
  }
  const select = (request) => workspace.ask('runs.select', request)
  const cells = async (request) => (await select(request)).rows.map((row) => row.cells)
  return { workspace, select, cells }
}

test('a column is a field, a setting, a statistic of a metric, or of a formula', async () => {
  const { cells } = await sweep()
  const columns = [
    'host',
    'setting.host',
    'lr',
    'val_loss',
    'best.val_loss',
    'best:eval_loss',
    'max.loss',
  ]
  const formulas = ['val_loss - loss', 'min.(val_loss - loss)', 'loss * lr']
  expect(await cells({ filter: 'name=b', columns: [...columns, ...formulas] })).toEqual([
    ['local', 'cloud', 0.01, 5, 1, 1, 8, 2, 0.25, 0.03],
  ])
})

test('the order takes several columns, and a page keeps the total', async () => {
  const { select } = await sweep()
  const page = await select({ sort: ['-lr', 'best.val_loss'], offset: 1, limit: 2 })
  expect([page.total, page.rows.map(({ name }) => name)]).toEqual([3, ['a', 'b']])
})

test('unasked, the columns are those of the filter and the order', async () => {
  const { select } = await sweep()
  const filter = 'host:local lr>0.05 "min.(val_loss - loss)"<1'
  const { columns, rows } = await select({ filter, sort: ['-loss'] })
  expect(columns.map(({ name }) => name)).toEqual(['lr', 'min.(val_loss - loss)', 'loss'])
  expect(rows).toMatchObject([{ name: 'a', cells: [0.1, 0.5, 3] }])
})

test('a star stands for every setting or metric', async () => {
  const { columns } = await (await sweep()).select({ columns: ['setting.*', 'last.*'] })
  expect(columns.map(({ name }) => name).sort()).toEqual([
    'last.eval_loss',
    'last.train_loss',
    'setting.host',
    'setting.lr',
  ])
})

test('a name that could be misread is refused, and one that is not what it seems is noted', async () => {
  const { select } = await sweep()
  const complaintOf = (name) => select({ columns: [name] }).catch(({ message }) => message)
  expect(
    await Promise.all(
      ['val_los', 'stat', 'setting.lrr', 'min.val_loss - loss', 'abs(los)'].map(complaintOf),
    ),
  ).toEqual([
    expect.stringContaining('Did you mean "val_loss"?'),
    expect.stringContaining('Did you mean "state"?'),
    'No run has a setting "lrr". Did you mean "lr"?',
    'Put a formula in parentheses: min.(val_loss - loss)',
    expect.stringContaining('Did you mean "loss"?'),
  ])
  const { notes } = await select({ columns: ['best.val_loss', 'best.(val_loss - loss)'] })
  expect(notes).toEqual([expect.stringContaining('best.(val_loss - loss) is the last value')])
})

test('a test number that stands in for a validation one is marked', async () => {
  const { workspace, select } = await sweep()
  await workspace.add(workspace.write('d.csv', 'step,loss,test_loss\n1,2,0.5\n2,1,0.25\n'))
  const { rows } = await select({ sort: ['best.eval_loss'], limit: 2 })
  expect(rows.map(({ name, testColumns }) => [name, testColumns])).toEqual([
    ['d', ['best.eval_loss']],
    ['b', undefined],
  ])
})

test.each(['name:a,', 'name:""', '""', 'id:,a'])(
  'the empty value in %s does not match every run',
  async (filter) => {
    const { problem, rows } = await (await sweep()).select({ filter })
    expect([problem?.text, rows]).toEqual([expect.stringMatching(/empty|missing/), []])
  },
)

test('an infinite value passes a limit, and a formula says that it takes other units', async () => {
  const { workspace, select } = await sweep()
  await workspace.add(workspace.write('d.csv', 'step,loss,val_acc\n1,2,50\n2,inf,70\n'))
  const { rows, notes } = await select({
    filter: 'max.loss>100 loss>100',
    columns: ['val_acc', '1 - val_acc'],
  })
  expect(rows).toMatchObject([{ name: 'd', cells: [0.7, -69] }])
  expect(notes).toEqual([expect.stringContaining('some have val_acc in %')])
})
