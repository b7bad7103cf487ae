import { expect, test } from 'vitest'
import { stepLines, Workspace } from '../../testing/workspace'

async function sweep() {
  const workspace = new Workspace()
  const add = (name, settings, last, end = '') =>
    workspace.add(
      workspace.write(
        `${name}.log`,
        `${settings}\nbatch_size = 8\n${stepLines(1, 5)}step 4 val_loss 3\nstep 5 val_loss ${last}\n${end}`,
      ),
    )
  await add('small', 'lr = 0.0001\noptimizer = adamw', 3.5)
  await add('middle', 'learning_rate = 0.0005\noptimizer = sgd', 2.5)
  await add('large', 'lr = 0.01\noptimizer = adamw', 'nan', 'RuntimeError: CUDA out of memory.\n')
  await add('old', 'lr = 0.01', 1)
  workspace.ask('runs.label', {
    changes: [
      { run: 'small', tags: ['sweep', 'a b'] },
      { run: 'middle', tags: ['sweep'], notes: 'Looks promising' },
      { run: 'old', archived: true },
    ],
  })
  const table = (options) => workspace.ask('runs.table', { columns: ['name'], ...options })
  const names = async (options) =>
    (await table(options)).groups[0].rows.map(({ cells }) => cells[0])
  return { workspace, table, names }
}

test('filters pick runs by words, fields, settings and metrics', async () => {
  const { names } = await sweep()
  const expected = {
    '': ['large', 'middle', 'small'],
    'state:failed host:local': ['large'],
    'lr<1e-3': ['middle', 'small'],
    'lr < 1e-3 eval_loss<3.3 tag:sweep': ['middle'],
    'learning_rate=5e-4,1e-2': ['large', 'middle'],
    'best.eval_loss<=3 val_loss>=3.5': ['small'],
    'optimizer!=sgd -ending:cuda_oom': ['small'],
    'tag:"a b"': ['small'],
    PROMISING: ['middle'],
    '"out of memory"': ['large'],
    'is:archived': ['old'],
    'step>=5 !tag:sweep': ['large'],
  }
  for (const [filter, runs] of Object.entries(expected))
    expect(await names({ filter }), filter).toEqual(runs)
})

test('a wrong filter says what and where', async () => {
  const { table } = await sweep()
  const expected = {
    'tag:x state:faild': ['faild', 'Did you mean "failed"?'],
    'batch_sise>3': ['batch_sise', 'Did you mean "batch_size"?'],
    'lr<abc': ['abc', 'not a number'],
    'lr<<3': ['<', 'A value must follow'],
    '<3': ['<', 'A name must come'],
    'name:"half': ['"half', 'not closed'],
    'constructor=1': ['constructor', 'No run has'],
  }
  for (const [filter, [part, text]] of Object.entries(expected)) {
    const { problem } = await table({ filter })
    expect([filter.slice(problem.from, problem.to), problem.text]).toEqual([
      part,
      expect.stringContaining(text),
    ])
  }
})

test('it shows the settings that vary, sorts NaN last, groups, and follows changes', async () => {
  const { workspace, table, names } = await sweep()
  const { columns } = await table({ columns: undefined })
  expect(columns.filter((column) => column.startsWith('setting'))).toEqual([
    'setting:lr',
    'setting:optimizer',
  ])
  const sort = { column: 'last:eval_loss', isDescending: true }
  expect(await names({ sort })).toEqual(['small', 'middle', 'large'])
  const { groups } = await table({ groupBy: 'tags' })
  expect(groups.map(({ label, rows }) => [label, rows.length])).toEqual([
    ['a b', 1],
    ['sweep', 2],
    ['None', 1],
  ])
  await workspace.add(
    workspace.write(
      'small.log',
      `${workspace.logText(await workspace.run('small'))}step 6 val_loss 1\n`,
    ),
  )
  expect(await names({ sort })).toEqual(['middle', 'small', 'large'])
})

test('logs are searched across runs, and a step leads to its row and back', async () => {
  const { workspace } = await sweep()
  const runs = workspace.ask('runs.list').runs.map(({ id }) => id)
  const { matches } = workspace.ask('logs.searchRuns', { runs, text: 'SGD' })
  expect(matches).toMatchObject([{ count: 1, lines: [{ row: 1, text: 'optimizer = sgd' }] }])

  const { id } = await workspace.add(workspace.write('long.log', `hello\n${stepLines(1, 9000)}`))
  const { log, row } = workspace.ask('logs.rowOfStep', { run: id, step: 7000 })
  expect([row, workspace.ask('logs.stepOfRow', { run: id, log, row })]).toEqual([7000, 7000])
})

test('accuracies are filtered as shares, however they were printed', async () => {
  const { workspace, names } = await sweep()
  for (const [name, value] of Object.entries({ poor: '4%', fair: '0.7', good: '78.5' }))
    await workspace.add(
      workspace.write(`${name}.log`, `step 1 val_acc ${value}\nstep 2 val_acc ${value}\n`),
    )
  const sort = { column: 'best:accuracy', isDescending: true }
  expect(await names({ filter: 'accuracy>55%', sort })).toEqual(['good', 'fair'])
})

test('only the first rows are sent, and the ids of each group that lacks some', async () => {
  const { table } = await sweep()
  const layout = { sort: { column: 'name', isDescending: false }, groupBy: 'tags' }
  const [first, second, third] = (await table(layout)).groups
  const idsOf = ({ rows }) => rows.map(({ id }) => id)
  expect(second.rows.map(({ cells }) => cells)).toEqual([['middle'], ['small']])
  expect((await table({ ...layout, firstRows: 2 })).groups).toEqual([
    first,
    { ...second, rows: second.rows.slice(0, 1), ids: idsOf(second) },
    { ...third, rows: [], ids: idsOf(third) },
  ])
})

test('beyond filledRows, rows come without their cells', async () => {
  const { names } = await sweep()
  expect(await names({ filledRows: 1 })).toEqual(['large', undefined, undefined])
})
