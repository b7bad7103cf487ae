// Which series stands for a run: validation before test, in any spelling and in one unit.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { roleLabel } from '@shared/role-label'
import { Workspace } from '../../testing/workspace'

async function open(tables) {
  const workspace = new Workspace()
  const runs = []
  for (const [name, text] of Object.entries(tables))
    runs.push((await workspace.add(workspace.write(`${name}.csv`, text))).id)
  const rows = async (request) => (await workspace.ask('runs.table', request)).groups[0].rows
  return {
    workspace,
    runs,
    rows: (request) => rows({ runs, ...request }),
    matching: async (filter) => (await rows({ filter })).map(({ id }) => runs.indexOf(id)).sort(),
    compare: () => workspace.ask('runs.compare', { runs }),
  }
}

test('of two runs that log both, the better on validation wins', async () => {
  const workspace = new Workspace()
  const trial = (name) =>
    workspace.add(join(import.meta.dirname, '../../testing/fixtures/compare/val-and-test', name))
  const trials = [await trial('trial17'), await trial('trial11')]
  const runs = trials.map(({ id }) => id)
  expect((await workspace.ask('runs.compare', { runs })).verdict).toContain(
    'trial11 has the lower eval loss: 0.3714 against 0.4156.',
  )
  const { groups } = await workspace.ask('runs.table', {
    filter: 'eval_loss<0.4',
    columns: ['last:eval_loss'],
  })
  expect(groups[0].rows).toEqual([{ id: runs[1], cells: [expect.closeTo(0.3714, 4)] }])
  expect(trials[0].headline.map(({ key }) => key)).toEqual(['Loss/train', 'Loss/val'])
})

test('validation leads even where test and training are denser', async () => {
  const { rows } = await open({
    a: 'step,accuracy,test_acc,test_loss,val_accuracy,val_nll\n1,0.9,0.8,1,,\n2,0.9,0.8,1,0.7,2\n3,0.9,0.8,1,0.7,2\n',
  })
  expect(await rows({ columns: ['best:accuracy', 'best:eval_loss'] })).toMatchObject([
    { cells: [0.7, 2] },
  ])
})

test('a test number stands in where there is no validation one, and is called test', async () => {
  const { workspace, runs, rows, matching, compare } = await open({
    both: 'step,val_loss,test_loss\n1,3,5\n2,2,4\n',
    only: 'step,test_loss\n1,4\n2,3\n',
  })
  expect((await rows({ columns: ['last:eval_loss'] })).find(({ id }) => id === runs[1])).toEqual({
    id: runs[1],
    cells: [3],
    testColumns: ['last:eval_loss'],
  })
  expect((await workspace.run(runs[1])).headline.map(roleLabel)).toEqual(['Test loss'])
  expect([await matching('eval_loss<9'), await matching('val_loss<9')]).toEqual([[0, 1], [0]])
  const { verdict, metrics } = await compare()
  expect(verdict).toContain('only has the lower test_loss: 3 against 4.')
  expect(metrics.map(({ scores }) => scores.map(({ value }) => value))).toEqual([
    [2, 3],
    [4, 3],
  ])
})

test('runs that share no split are compared across splits, and the verdict says so', async () => {
  const { compare } = await open({
    a: 'step,val_loss\n1,3\n2,2\n',
    b: 'step,test_loss\n1,4\n2,3\n',
  })
  expect((await compare()).verdict).toContain('For b it is the test number')
})

test('validation accuracy decides before a test loss', async () => {
  const { compare } = await open({
    a: 'step,test_loss,val_acc\n1,2,0.5\n2,1,0.6\n',
    b: 'step,test_loss,val_acc\n1,3,0.5\n2,2,0.8\n',
  })
  expect(await compare()).toMatchObject({ metric: 'accuracy', winner: 1 })
})

test('a filter finds a metric in any spelling', async () => {
  const { matching } = await open({
    a: 'step,val_loss,val_f1\n1,0.9,0.1\n2,0.5,0.7\n',
    b: 'step,val/loss,eval/f1\n1,0.9,0.1\n2,0.4,0.8\n',
    c: 'step,Loss/valid,test_f1\n1,0.9,0.1\n2,0.6,0.9\n',
  })
  expect(await matching('val_loss<0.55')).toEqual([0, 1])
  expect(await matching('best.val/loss>0.45')).toEqual([0, 2])
  expect(await matching('val_f1>0.5')).toEqual([0, 1])
})

test.each([
  ['val_acc', 'accuracy'],
  ['val_f1', 'val_f1'],
])('the chart of all runs draws %s as shares', async (key, charted) => {
  const { runs, rows } = await open({
    percent: `epoch,${key}\n1,71\n2,80\n`,
    share: `epoch,${key}\n1,0.81\n2,0.9\n`,
  })
  const lines = new Map((await rows({ charted })).map(({ id, line }) => [id, line]))
  expect(runs.map((id) => lines.get(id))).toEqual([
    { key, factor: 0.01, isTest: false },
    { key, factor: 1, isTest: false },
  ])
})
