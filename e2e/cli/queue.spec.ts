import { readdirSync } from 'node:fs'
import { CARDS, withGpus } from '../support/gpus'
import { CRASHING_TRAINER, curveUpTo, RETRYING } from '../support/resuming'
import { BIN, expect, isRunning, test as base, untilFile } from '../support/stepwatch'
import { stepwatchOnTerminal } from '../support/terminal'

const test = withGpus(base)

/** It notes its GPUs in the file `starts`, and ends at the file `end-NAME`. */
const queue = (stepwatch, name, ...options) =>
  stepwatch.json(
    'run',
    '--detach',
    '--name',
    name,
    ...options,
    '--',
    'sh',
    '-c',
    `echo ${name} $CUDA_VISIBLE_DEVICES $CUDA_DEVICE_ORDER >>starts; ${untilFile(`end-${name}`)}`,
  )

test('runs take free GPUs in their order, which can be changed', async ({ stepwatch, gpus }) => {
  gpus.install(CARDS.idle, CARDS.idle, CARDS.idle, CARDS.mig)
  gpus.set('apps', 'GPU-0f, 1, /home/other/python\n')
  const refusal = await stepwatch.run(['run', '--gpus', '4', '--', 'true'])
  expect(refusal).toMatchObject({ status: 2, stderr: expect.stringContaining('it has 3') })

  await queue(stepwatch, 'first', '--gpus', '1')
  const wide = await queue(stepwatch, 'wide', '--gpus', '2', '--fact', 'price_per_gpu_hour=3600')
  const narrow = await queue(stepwatch, 'narrow', '--gpus', '1')
  await queue(stepwatch, 'dropped', '--gpus', '1')
  expect([wide, narrow]).toMatchObject([
    { state: 'queued', queuePlace: 1, phase: { text: 'Waiting for 2 free GPUs; 1 so far' } },
    { queuePlace: 2, startedAt: null, phase: { text: 'Waiting for 1 free GPU, behind 1 run' } },
  ])
  expect(wide.efficiency.cost).toBe(null)
  expect(await stepwatch.json('cancel', 'dropped')).toMatchObject({
    state: 'cancelled',
    exitStatus: null,
    elapsedSeconds: null,
  })

  const starts = () => stepwatch.read('starts').replaceAll(' PCI_BUS_ID', '.')
  await stepwatch.json('queue move', 'narrow', '1')
  await expect.poll(starts).toBe('first 1.\nnarrow 2.\n')
  // The command may write before its wrapper has noted it.
  await expect.poll(() => stepwatch.processes(narrow).child).not.toBe(null)
  // A dead holder frees its GPU, and so does the other user.
  const { wrapper, child } = stepwatch.processes(narrow)
  for (const { pid } of [wrapper, child]) process.kill(pid, 'SIGKILL')
  gpus.set('apps', '')
  const freedAt = Date.now()
  await expect.poll(starts).toBe('first 1.\nnarrow 2.\nwide 0,2.\n')

  stepwatch.write('end-wide', '')
  const { startedAt, endedAt, efficiency } = await stepwatch.json('wait', 'wide')
  expect(startedAt).toBeGreaterThan(freedAt)
  // At a dollar a second for each of two GPUs.
  expect(efficiency.cost).toBeCloseTo((2 * (endedAt - startedAt)) / 1000)
})

test('a run starts after another has truly succeeded, or says why it never will', async ({
  stepwatch,
}) => {
  await queue(stepwatch, 'prepare')
  const diverging =
    'echo step 1 loss 1 >>log; cp log metrics.log; echo step 2 loss nan >>metrics.log'
  await stepwatch.json(
    'run',
    '--detach',
    '--name',
    'train',
    '--after',
    'prepare',
    '--watch',
    'metrics.log',
    '--',
    'sh',
    '-c',
    diverging,
  )
  expect(await queue(stepwatch, 'score', '--after', 'train')).toMatchObject({
    state: 'queued',
    phase: { text: 'Waiting for train to succeed' },
  })
  const waiting = stepwatchOnTerminal(stepwatch, ['run', '--after', 'train', '--', 'true'])
  await waiting.shows('Waiting for train to succeed.')
  waiting.terminal.write('\x03')
  await waiting.ended

  stepwatch.write('end-prepare', '')
  await stepwatch.run(['wait', 'score'])
  expect((await stepwatch.json('ls')).map(({ state, cause }) => [state, cause])).toEqual([
    ['cancelled', 'Stopped on request'],
    ['cancelled', 'Not started, since train failed'],
    ['failed', 'The last loss at step 2 is NaN'],
    ['succeeded', null],
  ])
  expect(await stepwatch.run(['run', '--after', 'train', '--', 'touch', 'ran'])).toMatchObject({
    status: 1,
    stderr: 'stepwatch: Not started, since train failed.\n',
  })
  expect(readdirSync(stepwatch.folder)).not.toContain('ran')
})

test('a failed command goes on from its checkpoint, and its pause is not billed', async ({
  stepwatch,
}) => {
  stepwatch.write('train.sh', CRASHING_TRAINER)
  const facts = ['--fact', 'gpus=1', '--fact', 'price_per_gpu_hour=3600']
  const result = await stepwatch.run(['run', ...RETRYING, ...facts, '--', 'sh', 'train.sh'])
  const notes = [
    'Attempt 1 exited with status 1 at step 25.',
    'Pausing for 2s before attempt 2 of 4.',
    `Attempt 2 resumed from ${stepwatch.path('my out/ckpt_20.pt')}.`,
  ]
  expect(result).toMatchObject({
    status: 0,
    stderr: notes.map((note) => `stepwatch: ${note}\n`).join(''),
  })
  const run = await stepwatch.json('show', 'last')
  expect(run).toMatchObject({
    state: 'succeeded',
    attempts: 2,
    attemptList: [{ lastStep: 25 }, { firstStep: 21, lastStep: 40 }],
  })
  expect(await stepwatch.points(run.id, 'loss')).toEqual(curveUpTo(40))
  expect(run.elapsedSeconds - run.efficiency.cost).toBeGreaterThan(2)
})

test('a retry spares a run that the failed attempt has launched', async ({ stepwatch }) => {
  const inner = `"$0" "$1" run --detach --name inner -- sh -c '${untilFile('never')}'`
  const outer = `[ -e tried ] || { touch tried; ${inner}; exit 1; }`
  await stepwatch.run(['run', '--retry', '1', '--', 'sh', '-c', outer, process.execPath, BIN])
  expect((await stepwatch.json('ls')).map(({ state }) => state)).toEqual(['running', 'succeeded'])
})

test('retries end without progress, and after a cancel', async ({ stepwatch }) => {
  const stuck = `sleep 600 >/dev/null 2>&1 & echo $! >>leftovers; echo step 7 loss 1; exit 3`
  const [{ status }, cancelled] = await Promise.all([
    stepwatch.run(['run', '--name', 'stuck', '--retry', '5', '--', 'sh', '-c', stuck]),
    stepwatch.detach(`trap 'exit 1' TERM; echo ready; ${untilFile('never')}`, '--retry', '5'),
  ])
  const [first, second] = stepwatch.read('leftovers').trim().split('\n').map(Number)
  process.kill(second)
  expect([status, isRunning(first)]).toEqual([3, false])
  expect(await stepwatch.json('show', 'stuck')).toMatchObject({
    state: 'failed',
    attempts: 2,
    retryNotes: { 2: 'It was not tried again, since it got no further than the one before.' },
  })
  expect(await stepwatch.json('cancel', cancelled.id)).toMatchObject({
    state: 'cancelled',
    attempts: 1,
  })
})
