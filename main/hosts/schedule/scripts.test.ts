import { spawnSync } from 'node:child_process'
import { utimesSync } from 'node:fs'
import { dirname } from 'node:path'
import { describe, expect, test } from 'vitest'
import { scheduleOf } from '../../model/schedule-request'
import { Workspace } from '../../testing/workspace'
import { scheduleFiles } from './schedule'
import { SCHEDULE_SCRIPT } from './scripts'

const CRASH = 'Traceback (most recent call last):\n  File "t.py", line 1\nValueError: bad\n'
const bar = (title, done, total, rest = '') =>
  `\r${title} 50%|█████     | ${done}/${total} [00:10<00:10,  2.00it/s${rest}]`

function call(workspace, words, input = '') {
  const script = workspace.write('schedule.sh', SCHEDULE_SCRIPT)
  const all = [script, workspace.path('runs/own'), String(process.pid), ...words]
  const { status, stdout } = spawnSync('sh', all, {
    cwd: workspace.folder,
    input,
    encoding: 'utf8',
  })
  return status === 0 ? stdout : 'in doubt'
}

describe.skipIf(process.platform === 'win32')('on a host', () => {
  test.each([
    ['iter 9: loss 4.1, time 30ms\nstep 1,250: train loss 3.2, val loss 3.3\n', '- 1250 fine'],
    ['\x1b[32mStep: 200\x1b[0m | Loss (Avg): 6.81 | 0.35 s/step 3\n', '- 200 fine'],
    ['step 5 loss 1\neval step 90/100 loss 2\nSaving step 99\n', '- 5 fine'],
    ['step 750 loss 1\nstep:4K loss:0.6\n', '- - fine'],
    ['loss 1.5 step 0.35s\n', '- - fine'],
    ['STEP: 9/10 -- GLOBAL_STEP: 57\n', '- 57 fine'],
    ['Epoch(train) [10][100/109] loss: 0.5\nEpoch(val) [10][28/28] acc: 0.7\n', '10 100 fine'],
    [bar('Epoch 3:', 14, 20, ', loss=0.3') + bar('Validation:', 2, 20), '3 14 fine'],
    ['Epoch 2/9\n\b\b\r12/42 ━━━━ 1s 20ms/step - loss: 0.4', '2 12 fine'],
    [
      `${bar('Loading shards:', 2, 2)}${bar('', 250, 500)}\n{'loss': 1.4, 'epoch': 0.52}${bar('', 8, 8)}${bar('', 260, 500)}${CRASH}`,
      '0.52 260 crash',
    ],
    [bar('', 60, 60) + bar('', 4, 60), '- - fine'],
    [`step 1 loss 1\n${CRASH}step 2 loss 1\n`, '- 2 fine'],
    ['step 1 loss nan\nstep 2 loss 1 val_loss nan aux_loss nan\n', '- 2 fine'],
    ['step 1 loss 1\nstep 2 loss: NaN\nloss information\n', '- 2 nan'],
    ['step 6 loss 2\nstep 7: kl loss: nan, total loss: 2.0\n', '- 7 fine'],
    ['step 6 loss 2\nstep 7: kl loss: 0.1, total loss: nan\n', '- 7 nan'],
    ['Starting at epoch 0, previous loss: inf\nmin loss = inf\nepoch 0 loss inf\n', '0 - fine'],
    ['step 6 loss 2\nSkipped a batch: loss=nan\n', '- 6 fine'],
    ['step 1 loss nan\n', '- 1 nan'],
    ['Epoch 1, batch 399/50000, loss 1\n', '1 399 fine'],
    ['Train Epoch: 0 [399/500 (10%)] Loss: 1\n', '0 399 fine'],
    ['| epoch 0 | 399/ 500 batches | loss 1\n', '0 399 fine'],
    ['Epoch [3/10], loss 1\n', '3 - fine'],
    ['steps=398 loss=1\nit 399 loss 1\n', '- 399 fine'],
    [bar('', 50, 50) + bar('', 200, 900, ', loss=1') + bar('', 8, 8), '- 200 fine'],
    [`step 5 loss 1\nException ignored in: <function __del__>\n${CRASH}`, '- 5 fine'],
    [`step 5 loss 1\nException ignored in: <function __del__>\n${CRASH}${CRASH}`, '- 5 crash'],
  ])('the progress of %j is %s', (log, progress) => {
    expect(call(new Workspace(), ['sw_read_progress'], log)).toBe(`${progress}\n`)
  })

  /** `files` are written in their order after the run's start, but for those whose names begin with `old`. */
  function checkpointOf(
    files,
    { command = ['train'], log = '', neighbour = undefined, above = false } = {},
  ) {
    const workspace = new Workspace()
    const write = (name, text, time) => utimesSync(workspace.write(name, text), time, time)
    const schedule = scheduleOf(command, { after: [], retries: 1 })
    write('runs/own/started', '', 100)
    write('runs/own/output.log', log, 100)
    write('runs/own/places', scheduleFiles(schedule, { command }).places, 100)
    if (neighbour) {
      write('runs/other/places', scheduleFiles(schedule, { command: neighbour }).places, 100)
      write(
        'runs/other/activity',
        `cwd ${above ? dirname(workspace.folder) : workspace.folder}\n`,
        100,
      )
      write('runs/other/samples.jsonl', '', 200)
    }
    for (const [at, name] of files.entries())
      write(name, name.includes('cut') ? 'x' : 'weights', name.startsWith('old') ? 50 : 101 + at)
    return call(workspace, ['sw_find_checkpoint']).replace(`${workspace.folder}/`, '')
  }

  test.each([
    [['old/last.pt'], ''],
    [['out/last.pt', 'out/best.pt', 'out/optimizer.pt', 'out/notes.txt'], 'out/last.pt'],
    [['out/best.pt'], 'out/best.pt'],
    [['model200.pt', 'ema_0.9_200.pt', 'opt200.pt'], 'model200.pt'],
    [['last.pt', 'val_outputs.pt', 'grid.pt'], 'last.pt'],
    [['a b/step1.ckpt', 'a b/step2.ckpt', 'a b/step3-cut.ckpt'], 'a b/step2.ckpt'],
    [
      ['out/checkpoint-9/model.safetensors', 'out/tmp-checkpoint-12/model.safetensors'],
      'out/checkpoint-9',
    ],
    [
      [
        'o/checkpoint-9/a.safetensors',
        'o/checkpoint-9/optimizer.pt',
        'o/checkpoint-12/a.safetensors',
      ],
      'o/checkpoint-9',
    ],
  ])('alone in its folder, of %j a run resumes from "%s"', (files, found) => {
    expect(checkpointOf(files)).toBe(found)
  })

  test("beside another run, it never takes that one's checkpoint", () => {
    const files = ['out/a/last.pt', 'out/b/last.pt']
    const beside = (command, neighbour, log = '') =>
      checkpointOf(files, { command, neighbour, log })
    expect(beside(['train', '--out=out/a'], ['train', '--out=out/b'])).toBe('out/a/last.pt')
    expect(beside(['train', '--out', 'out'], ['train', '--out', 'out'])).toBe('in doubt')
    expect(beside(['train', '--out', 'out'], ['train', '--out', 'out/b'])).toBe('in doubt')
    expect(beside(['train', '.'], ['train'])).toBe('in doubt')
    expect(beside(['train', '--out=./out/'], ['train', 'out/../out'])).toBe('in doubt')
    expect(beside(['train', '--name', 'a'], ['train', '--name', 'b'])).toBe('out/a/last.pt')
    expect(beside(['train', '--out', 'new'], ['train', '--out', 'out'])).toBe('')
    const log = "Saved to 'out/a/last.pt'.\nLoading checkpoint out/b/last.pt\n"
    expect(beside(['train'], ['train'], log)).toBe('out/a/last.pt')
    const settings = "Namespace(teacher_ckpt='out/b/last.pt', save_every=5)\n"
    expect(beside(['train', '--out=out/a'], ['train'], settings)).toBe('out/a/last.pt')
  })

  test('a best model that the log names yields to a checkpoint that was saved in silence', () => {
    const log = 'Saved new best model to best.pt\n'
    expect(checkpointOf(['best.pt', 'last.pt'], { log })).toBe('last.pt')
    expect(checkpointOf(['best.pt', 'last.pt'], { log, neighbour: ['train'] })).toBe('best.pt')
  })

  test('a run that works in a folder above may have written here', () => {
    expect(checkpointOf(['b/last.pt'], { neighbour: ['train'], above: true })).toBe('in doubt')
  })

  test('within one epoch, and with no step, nothing tells whether it got further', () => {
    const workspace = new Workspace()
    const script = workspace.write('schedule.sh', SCHEDULE_SCRIPT)
    const statusOf = (...places) =>
      spawnSync('sh', [script, '', '1', 'sw_is_further', ...places]).status
    expect([
      statusOf('1', '-', '1', '-'),
      statusOf('1', '5', '1', '5'),
      statusOf('2', '-', '1', '-'),
    ]).toEqual([2, 1, 0])
  })
})

test.each([
  [['python', 't.py'], "--from '{checkpoint}/a b'", ['--from', '{checkpoint}/a b']],
  [['bash', '-c', 'python t.py "$@" | tee log'], '--resume', ['bash', '--resume']],
  [['bash', '-c', 'python t.py | tee log'], '--resume', /write "\$@"/],
  [['python', 't.py'], '--from $OUT', /\$OUT means nothing/],
])('%j is resumed with %s', (command, resumeWith, expected) => {
  const words = () => scheduleOf(command, { after: [], retries: 1, resumeWith }).resumeWith
  if (Array.isArray(expected)) expect(words()).toEqual(expected)
  else expect(words).toThrow(expected)
})

test('a command that chooses its own GPUs cannot also queue for them', () => {
  const queued = (command, setup) => () => scheduleOf(command, { after: [], gpus: 1, setup })
  expect(queued(['env', 'CUDA_VISIBLE_DEVICES=0', 'train'])).toThrow(/The queue chooses/)
  expect(queued(['train'], 'export CUDA_VISIBLE_DEVICES=1')).toThrow(/The queue chooses/)
  expect(queued(['sh', '-c', 'echo CUDA_VISIBLE_DEVICES=$CUDA_VISIBLE_DEVICES'])).not.toThrow()
})
