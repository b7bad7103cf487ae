import { rmSync, utimesSync } from 'node:fs'
import { basename } from 'node:path'
import { expect, test, vi } from 'vitest'
import { exported } from '../testing/exporting'
import { beginJob, csv, events } from '../testing/jobs'
import { read, Workspace } from '../testing/workspace'

const brief = ({ checkpoints }) =>
  checkpoints.map(({ path, step, epoch, metric, best, latest }) =>
    [basename(path), step ?? `epoch ${epoch}`, metric?.value, best && 'best', latest && 'latest']
      .filter(Boolean)
      .join(' '),
  )

const steps = (line) =>
  [
    [100, 0.9],
    [200, 0.5],
    [300, 0.7],
  ]
    .map(([step, loss]) => `step ${step} train_loss ${loss / 2} val_loss ${loss}\n${line(step)}\n`)
    .join('')

test.each([
  [
    'the step of its name',
    (step) => `Saving model checkpoint to out/checkpoint-${step}`,
    (step) => `checkpoint-${step}`,
  ],
  [
    'the step before its line',
    (step) => `[INFO] saved out/m${step / 100}.pt.`,
    (step) => `m${step / 100}.pt`,
  ],
  [
    'the spaces in its path',
    (step) => `Saving checkpoint to /My Drive/run 1 step_${step}.pt`,
    (step) => `run 1 step_${step}.pt`,
  ],
  [
    'no words after its path',
    (step) => `Saved model to out/m${step}.pt and best.txt`,
    (step) => `m${step}.pt`,
  ],
  [
    'its parts as itself',
    (step) => `Model weights saved in out/checkpoint-${step}/model.safetensors`,
    (step) => `checkpoint-${step}`,
  ],
])('a printed checkpoint takes %s', async (_how, line, nameOf) => {
  expect(brief(await read(steps(line)))).toEqual([
    `${nameOf(100)} 100 0.9`,
    `${nameOf(200)} 200 0.5 best`,
    `${nameOf(300)} 300 0.7 latest`,
  ])
})

test.each([
  'Loading checkpoint from out/base.pt',
  'Deleting older checkpoint [out/checkpoint-5] due to args.save_total_limit',
  'Checkpoints will be saved to out/weights',
  'Saving predictions to out/predictions.pt',
  'Saved plot to out/loss.png',
])('"%s" names no checkpoint', async (line) => {
  expect((await read(steps(() => line))).checkpoints).toEqual([])
})

test("a file that is written over counts at its last save, by Keras's own metric", async () => {
  const log = [0.5, 0.8, 0.7]
    .map(
      (accuracy, at) =>
        `Epoch ${at + 1}/3 loss: 0.${9 - at} val_loss: 0.${9 - at} val_accuracy: ${accuracy}\n${at < 2 ? `Epoch ${at + 1}: val_accuracy improved from 0 to ${accuracy}, saving model to m.keras\n` : ''}`,
    )
    .join('')
  expect(brief(await read(log))).toEqual(['m.keras epoch 2 0.8 best latest'])
})

test('sizes come from the disk, without opening the weights, and outlast the files', async () => {
  const workspace = new Workspace()
  workspace.write('out/metrics.csv', 'step,val_loss\n10,0.5\n20,0.7\n')
  workspace.write('out/checkpoints/step_10/model.safetensors', 'x'.repeat(100))
  workspace.write('out/checkpoints/step_10/shards/optimizer.pt', 'x'.repeat(20))
  workspace.write('out/checkpoints/step_15.pt', 'x'.repeat(7))
  const opened = vi.spyOn(workspace.monitor.parts.hosts.local, 'read')
  const { id, checkpoints } = await workspace.add(workspace.path('out'))
  expect(checkpoints).toMatchObject([
    { step: 10, bytes: 120, exists: true, metric: { key: 'val_loss', value: 0.5 }, best: true },
    { step: 15, bytes: 7, metric: null, latest: true },
  ])
  expect(opened.mock.calls.filter(([path]) => path.includes('checkpoints'))).toEqual([])

  rmSync(workspace.path('out/checkpoints/step_15.pt'))
  await workspace.ask('runs.checkCheckpoints', { run: id })
  const run = await workspace.run(id)
  expect(run.checkpoints).toMatchObject([{ latest: true }, { bytes: 7, exists: false }])
  const other = new Workspace()
  const copy = await other.add(other.write('bundle', await exported(workspace, [run], 'bundle')))
  expect([copy.project, copy.checkpoints]).toMatchObject([
    run.project,
    [{ bytes: 120, exists: null }, { bytes: 7 }],
  ])
})

test("Lightning's names give epochs, which its event file turns into steps", async () => {
  const workspace = new Workspace()
  const epochs = events(0, 29, (step) => Math.floor(step / 10), 'epoch')
  const losses = [9, 19, 29].map((step) =>
    events(step, step, () => (step === 19 ? 0.25 : 0.5), 'val_loss'),
  )
  workspace.write('v/events.out.tfevents.1.a.1.0', Buffer.concat([epochs, ...losses]))
  for (const epoch of [1, 2]) workspace.write(`v/checkpoints/epoch=0${epoch}.ckpt`, 'x')
  expect(brief(await workspace.add(workspace.path('v')))).toEqual([
    'epoch=01.ckpt 19 0.25 best',
    'epoch=02.ckpt 29 0.5 latest',
  ])
})

test.each([
  ['is alone there', false, ['step_200.pt 200 0.5 best latest']],
  ['has company', true, []],
])(
  'a job that %s, and the checkpoints/ of its working folder',
  async (_how, hasCompany, expected) => {
    const workspace = new Workspace()
    const job = beginJob(workspace, 'job', { startedAt: Date.now() - 1000 })
    workspace.write('work/checkpoints/step_200.pt', 'x')
    if (hasCompany) await beginJob(workspace, 'other', { startedAt: Date.now() - 1000 }).end()
    expect(brief(await job.end(steps(() => '')))).toEqual(expected)
  },
)

test('a checkpoint whose files a later job wrote over is gone', async () => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job', { open: ['out/metrics.csv'] })
  workspace.write('work/out/metrics.csv', csv(1, 9))
  const weights = workspace.write('work/out/checkpoint-9/model.safetensors', 'x')
  const { id, checkpoints } = await job.end()
  expect(checkpoints).toMatchObject([{ exists: true }])
  utimesSync(weights, new Date(), new Date(Date.now() + 1000))
  await workspace.ask('runs.checkCheckpoints', { run: id })
  expect((await workspace.run(id)).checkpoints).toMatchObject([{ exists: false }])
})

test('a line that lands in the padding of a Rich frame is read', async () => {
  const frame = `Epoch 0/2 ━━━━━━━━━━ 10/10 0:00:01 • 0:00:00 9.50it/s${' '.repeat(24)}`
  const line =
    "Epoch 0, global step 10: 'val_loss' reached 0.5 (best 0.5), saving model to 'a/b.ckpt' as top 1"
  expect(brief(await read(`${frame}${line}\n`))).toEqual(['b.ckpt 10 best latest'])
})
