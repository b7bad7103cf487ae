import { expect, test } from 'vitest'
import { read, stepLines, Workspace } from '../../testing/workspace'
import { labelsOf } from './labels'

const namesakes = (...all) =>
  labelsOf(
    all.map(({ path = '/home/runs/0123456789', ...settings }, at) => ({
      settings,
      run: { source: { path }, host: 'local', project: 'lab', startedAt: at, addedAt: 0 },
    })),
  )

test.each([
  [
    [
      { 'optim.lr': 0.002, width: 64, epochs: 8 },
      { 'optim.lr': 0.02, width: 32, epochs: 8 },
    ],
    ['lr=0.002 width=64', 'lr=0.02 width=32'],
  ],
  [
    [
      { seed: 1, out_dir: 'a' },
      { seed: 2, out_dir: 'b' },
    ],
    ['seed=1', 'seed=2'],
  ],
  [
    [{ lr: 1 }, { lr: 1, amp: true }],
    ['', 'amp=true'],
  ],
  [
    [
      { 'g.lr': 1, 'd.lr': 2 },
      { 'g.lr': 2, 'd.lr': 1 },
    ],
    ['d.lr=2 g.lr=1', 'd.lr=1 g.lr=2'],
  ],
  [
    [{ path: '/a/first/train.log' }, { path: '/a/second/train.log' }],
    ['first', 'second'],
  ],
  [
    [{ lr: 1 }, { lr: 1 }, { lr: 2 }],
    ['lr=1 #1', 'lr=1 #2', 'lr=2'],
  ],
])('%j are told apart as %j', (runs, labels) => {
  expect(namesakes(...runs)).toEqual(labels)
})

test('a verdict names namesakes by what differs, and a project narrows the table', async () => {
  const workspace = new Workspace()
  workspace.write('gpt/.git/HEAD', '')
  const add = (name, lr) =>
    workspace.add(workspace.write(name, `lr: ${lr}\n${stepLines(1, 20, (step) => lr / step)}`))
  const runs = [
    await add('gpt/a/fit.log', 1),
    await add('gpt/b/fit.log', 9),
    await add('vit/logs/fit.log', 5),
  ]
  expect(runs.map(({ project }) => project)).toEqual(['gpt', 'gpt', 'vit'])
  const { contenders } = await workspace.ask('runs.compare', { runs: runs.map(({ id }) => id) })
  expect(contenders.map(({ name }) => name)).toEqual(['lr=1', 'lr=9', 'lr=5'])

  await workspace.ask('runs.label', { changes: [{ run: runs[1].id, project: 'vit' }] })
  for (const wanted of [{ filter: 'project:vit' }, { project: 'vit' }])
    expect((await workspace.ask('runs.table', wanted)).groups[0].rows.map(({ id }) => id)).toEqual([
      runs[2].id,
      runs[1].id,
    ])
  await workspace.ask('runs.label', { changes: [{ run: runs[1].id, project: '' }] })
  expect((await workspace.run(runs[1].id)).project).toBe('gpt')
})

test('ranks get their mean at the steps that all have', async () => {
  const run = await read(
    '[rank0] step 1 loss 1\n[rank1] step 1 loss 2\n[rank0] step 2 loss 5\n[rank0] step 3 loss 0.5\n[rank1] step 3 loss 1.5\n',
  )
  expect(run.points('loss (mean of ranks)')).toEqual([
    [1, 1.5],
    [3, 1],
  ])
})
