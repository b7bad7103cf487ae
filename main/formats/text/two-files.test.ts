import { expect, test } from 'vitest'
import { Workspace } from '../../testing/workspace'

const frame = (done, total) => `\r 50%|#| ${done}/${total} [00:01<00:01, 1.00it/s]`
const WIPE = `\r${' '.repeat(40)}\r`

test("a job's dicts get their steps from the training bar in its other file", async () => {
  const workspace = new Workspace()
  const training = [10, 20].map((step) => frame(step, 20) + WIPE + frame(step, 20)).join('')
  const closingEvaluation = frame(0, 7) + frame(7, 7)
  workspace.write('job/job.err', `${frame(0, 20)}${training}\n${closingEvaluation}\n`)
  workspace.write(
    'job/job.out',
    [
      "{'loss': 2.0, 'learning_rate': 0.1, 'epoch': 0.5}",
      "{'loss': 1.0, 'learning_rate': 0.0, 'epoch': 1.0}",
      "{'train_runtime': 2.0, 'train_loss': 1.5, 'epoch': 1.0}\n",
    ].join('\n'),
  )
  const run = await workspace.add(workspace.path('job'))
  expect(run.points('loss')).toEqual([
    [10, 2],
    [20, 1],
  ])
})
