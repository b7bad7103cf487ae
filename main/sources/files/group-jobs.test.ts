import { expect, test } from 'vitest'
import { csv, events, lossOf, printed } from '../../testing/jobs'
import { Workspace } from '../../testing/workspace'

const EVENTS = 'events.out.tfevents.1.a.1.0'

async function groupsOf(files) {
  const workspace = new Workspace()
  for (const [name, contents] of Object.entries(files)) workspace.write(`root/${name}`, contents)
  const root = workspace.path('root')
  const runs = await workspace.addAll(root)
  return runs
    .map((run) =>
      run.files.map((path) => path.slice(root.length + 1).replace(`/${EVENTS}`, '')).sort(),
    )
    .sort()
}

test('each log goes to the folder that has its values', async () => {
  expect(
    await groupsOf({
      'logs/job-1.out': printed(1, 9, lossOf(2)),
      'logs/job-2.out': printed(1, 9),
      [`tb/a/${EVENTS}`]: events(1, 9),
      [`tb/b/${EVENTS}`]: events(1, 9, lossOf(2)),
      'tables/b/metrics.csv': csv(1, 9, lossOf(2)),
    }),
  ).toEqual([
    ['logs/job-1.out', 'tables/b/metrics.csv', 'tb/b'],
    ['logs/job-2.out', 'tb/a'],
  ])
})

test.each([
  ['only start alike', printed(1, 9, (step) => lossOf(step === 1 ? 1 : 1.01)(step))],
  ['share too few digits', 'step 1 loss 0.6\nstep 2 loss 0.5\nstep 3 loss 0.5\n'],
  ['share only a schedule', printed(1, 9).replaceAll('loss', 'loss 9 lr')],
])('files that %s stay apart', async (name, log) => {
  const tag = name.includes('schedule') ? 'lr' : 'loss'
  expect(
    await groupsOf({ 'a.log': log, [`x/y/${EVENTS}`]: events(1, 9, lossOf(1), tag) }),
  ).toHaveLength(2)
})

test('a log that fits two folders alike goes to neither', async () => {
  const files = {
    'a.log': printed(1, 9),
    [`x/1/${EVENTS}`]: events(1, 9),
    [`x/2/${EVENTS}`]: events(1, 9),
  }
  expect(await groupsOf(files)).toHaveLength(3)
})

test('a log that saves to a folder with other values is not its log', async () => {
  const log = `${printed(1, 9, lossOf(2))}Saved checkpoint to x/1/best.pt\n`
  expect(await groupsOf({ 'a.log': log, [`x/1/${EVENTS}`]: events(1, 9) })).toHaveLength(2)
})
