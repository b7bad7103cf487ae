import { join } from 'node:path'
import { expect, test } from 'vitest'
import { range, Workspace } from '../../testing/workspace'

const steps = (from, to, stride = 10) =>
  range(from, to, stride)
    .map((step) => `step ${step} loss ${1 / (step + from + 1)}\n`)
    .join('')

const epochs = (from, to) =>
  range(from, to)
    .map((epoch) => `epoch ${epoch}/20 loss=${from / epoch} val_loss=${(2 * from) / epoch}\n`)
    .join('')

async function marksAt(workspace, path, axis) {
  const { id, series } = await workspace.add(path)
  const curves = [{ run: id, key: series[0].key }]
  return workspace.ask('series.curves', { curves, axis, range: null, columns: 50 })[0].restarts
}

function marksOf(log, axis = 'step') {
  const workspace = new Workspace()
  return marksAt(workspace, workspace.write('a.log', log), axis)
}

test("the Trainer's event files show its resume from checkpoint-100", async () => {
  const folder = join(import.meta.dirname, '../../testing/fixtures/trainer-resume')
  expect(await marksAt(new Workspace(), folder, 'step')).toEqual([
    { x: 100, label: 'resumed at 100' },
  ])
})

test.for([
  ['names it', `${steps(10, 130)}Resuming from out/checkpoint-100\n${steps(110, 200)}`, 100],
  ['names none', steps(10, 130) + steps(110, 200), 100],
  ['has one point since', steps(10, 130) + steps(110, 110), 100],
  [
    'names one between its points',
    `${steps(10, 130)}Resuming from step 105\n${steps(110, 200)}`,
    105,
  ],
  [
    'names an unrelated one',
    `${steps(10, 130)}Resuming from checkpoint_3\n${steps(110, 200)}`,
    100,
  ],
  ['counts from zero', steps(0, 130) + steps(100, 200), 100],
  ['logs the first step out of turn', steps(10, 130) + steps(101, 101) + steps(110, 200), 100],
])("a resume is marked at its checkpoint's step, in a log that %s", async ([, log, step]) => {
  expect(await marksOf(log)).toEqual([{ x: step, label: `resumed at ${step}` }])
})

test('a mark has no number where no logging interval shows', async () => {
  const log = `${steps(85, 85)}Resuming from last.ckpt\n${steps(150, 150)}`
  expect(await marksOf(log)).toEqual([{ x: 150, label: 'resumed' }])
})

test('a log of epochs is marked at the last epoch that was kept', async () => {
  const marks = await marksOf(epochs(1, 9) + epochs(6, 20), 'epoch')
  expect(marks).toEqual([{ x: 5, label: 'resumed at 5' }])
})
