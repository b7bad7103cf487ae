import { describe, expect, test } from 'vitest'
import { read, stepLines } from '../../testing/workspace'
import { ENDING_RULES, HARMLESS_SAMPLES } from './ending-rules'
import { findEndingRule } from './signals'

const TRAINING = stepLines(1, 3)
const after = (...lines) => read(`${TRAINING}${lines.join('\n')}\n`)
const traceback = (exception, prefix = '') =>
  ['Traceback (most recent call last):', '  File "train.py", line 9', '    step()', exception]
    .map((line) => prefix + line)
    .join('\n')

const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.'
const WATCHDOG = '[E ProcessGroupNCCL.cpp:1] [Rank 1] Watchdog caught collective operation timeout'
const CHILD_FAILED = 'torch.distributed.elastic.multiprocessing.errors.ChildFailedError:'
const CANCELLED = 'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2030-01-01T00:00:00'

describe('rules', () => {
  const samples = ENDING_RULES.flatMap((rule) => rule.samples.map((line) => ({ line, rule })))

  test.each(samples)('$line', async ({ line, rule }) => {
    expect(findEndingRule(line)).toBe(rule)
    expect((await after(line)).ending).toBe(rule.ending)
  })

  test.each(HARMLESS_SAMPLES)('no ending: %s', async (line) => {
    expect(findEndingRule(line)).toBeUndefined()
    expect((await after(line)).ending).toBe('unknown')
  })
})

describe('the first cause stands', () => {
  test.each([
    [
      'cuda_oom',
      traceback(OOM, '[rank1]: '),
      WATCHDOG,
      traceback(CHILD_FAILED),
      `${CANCELLED} ***`,
    ],
    ['cuda_oom', WATCHDOG, traceback(OOM)],
    [
      'cuda_oom',
      traceback('RuntimeError: bad step'),
      'The above exception was the direct cause of the following exception:',
      traceback(OOM),
    ],
    [
      'cuda_oom',
      traceback(OOM),
      'During handling of the above exception, another exception occurred:',
      traceback('KeyError: 1'),
    ],
    [
      'nccl',
      WATCHDOG,
      "terminate called after throwing an instance of 'c10::DistBackendError'",
      traceback(CHILD_FAILED),
    ],
    [
      'nccl',
      WATCHDOG,
      "terminate called after throwing an instance of 'std::runtime_error'",
      'Fatal Python error: Aborted',
    ],
    ['time_limit', `${CANCELLED} DUE TO TIME LIMIT ***`, traceback('RuntimeError: worker died')],
    [
      'time_limit',
      traceback('RuntimeError: DataLoader worker (pid 4) is killed by signal: Terminated.'),
      `${CANCELLED} DUE TO TIME LIMIT ***`,
    ],
    ['cancelled', `${CANCELLED} ***`, traceback('RuntimeError: worker died')],
    ['cancelled', 'job.sh: line 4:  812 Terminated    python train.py', `${CANCELLED} ***`],
    [
      'host_oom',
      'job.sh: line 4:  812 Killed    python train.py',
      'slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch.',
    ],
    [
      'host_oom',
      traceback('RuntimeError: DataLoader worker (pid(s) 4) exited unexpectedly'),
      'slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch.',
    ],
    [
      'killed',
      traceback('RuntimeError: DataLoader worker (pid 4) is killed by signal: Killed.'),
      traceback('RuntimeError: DataLoader worker (pid(s) 4) exited unexpectedly'),
    ],
    ['exception', traceback('KeyError: 1'), 'Training completed successfully'],
    ['exception', traceback('hydra.errors.InstantiationException: no such model')],
    ['exception', traceback('StopIteration')],
    [
      'exception',
      '  + Exception Group Traceback (most recent call last):',
      '  | ExceptionGroup: 2 tasks failed',
    ],
    [
      'exception',
      '╭─── Traceback (most recent call last) ───╮',
      '│ train.py:9 in main │',
      '╰───╯',
      'KeyError: 1',
    ],
    ['exception', '2030-01-02 10:00:01,100 - ERROR - Training failed: no frames'],
  ])('%s (case %#)', async (ending, ...lines) => {
    expect((await after(...lines)).ending).toBe(ending)
  })

  test('the cause is the exception, not the launcher', async () => {
    const run = await after(traceback('ValueError: no frames'), traceback(CHILD_FAILED))
    expect(run.cause).toBe('ValueError: no frames')
  })
})

describe('a traceback', () => {
  const UNCAUGHT =
    'Traceback (most recent call last):\n  File "a.py", line 9, in <module>\nKeyError: 1'

  test.each(['Diverged', 'diverged: at last', 'a.<locals>.Boom: 7 layers'])(
    'closes on %s',
    async (line) => {
      expect(await after(traceback(line))).toMatchObject({ ending: 'exception', cause: line })
    },
  )

  test('may have its message on the next line', async () => {
    expect((await after(traceback('ValueError:'), 'no frames')).cause).toBe('ValueError: no frames')
    expect((await after(traceback('RuntimeError: '), 'CUDA out of memory.')).ending).toBe(
      'cuda_oom',
    )
  })

  test("outlasts another rank's line in its midst", async () => {
    const [head, ...rest] = traceback('Diverged: at last').split('\n')
    expect((await after(head, 'rank 1 is waiting', ...rest)).cause).toBe('Diverged: at last')
  })

  test('that shows a tensor of NaN is about NaN', async () => {
    const run = await after(traceback('ValueError: found invalid values:'), 'tensor([[nan, nan]])')
    expect(run.ending).toBe('nan')
  })

  test('is outlived by more steps than a buffer holds, or by later ones', async () => {
    expect((await after(UNCAUGHT, stepLines(4, 100))).ending).toBe('exception')
    expect((await after(UNCAUGHT, stepLines(4, 1000))).ending).toBe('unknown')
    const stamped = (step) => `2025-01-02 10:0${step}:00 step ${step} loss 1\n`
    expect((await read(`${stamped(1)}${UNCAUGHT}\n${stamped(2)}${stamped(3)}`)).ending).toBe(
      'unknown',
    )
  })

  test('of a later launch in the same file is the one that counts', async () => {
    const run = await after(traceback(OOM), 'setting up\n'.repeat(60), traceback('KeyError: 1'))
    expect(run.cause).toBe('KeyError: 1')
  })

  test.each([
    ['cancelled', 'RuntimeError: DataLoader worker (pid 4) is killed by signal: Terminated.'],
    ['killed', 'failed (exitcode: -9) local_rank: 1'],
  ])('after a SIGTERM may end as %s', async (ending, line) => {
    expect((await after('[rank: 0] Received SIGTERM: 15', line)).ending).toBe(ending)
  })
})

describe('errors that end nothing', () => {
  test('a traceback before a restart that goes on', async () => {
    const run = await after(
      traceback(OOM),
      stepLines(2, 6, (step) => step),
      'Training complete',
    )
    expect(run).toMatchObject({ ending: 'completed', attempts: 2 })
  })

  test('a logged error that is no exception', async () => {
    expect((await after("ERROR: pip's dependency resolver found conflicts")).ending).toBe('unknown')
  })

  test('an error that training outlives', async () => {
    expect((await after('OSError: bad image', stepLines(4, 6))).ending).toBe('unknown')
  })

  test.each([
    ['Exception ignored in: <function Pool.__del__ at 0x1>', traceback('OSError: closed')],
    [
      'Exception ignored in atexit callback: <function f>',
      traceback('OSError: a'),
      'During handling of the above exception, another exception occurred:',
      traceback('OSError: b'),
    ],
    ['--- Logging error ---', traceback('UnicodeEncodeError: no emoji')],
    [
      'Traceback (most recent call last):',
      '  File "multiprocessing/util.py", line 3, in _run_finalizers',
      "OSError: [Errno 16] Device or resource busy: '.nfs0001'",
    ],
  ])('%s', async (...lines) => {
    expect((await after('Training complete', ...lines)).ending).toBe('completed')
  })
})

describe('completion', () => {
  test.each([
    'Done!',
    'Finished Training',
    'Entraînement terminé',
    '训练完成',
    'Training took 0:41:01',
    'Process finished with exit code 0',
    'Training finished in 41 s',
    '✅ Training successfully completed',
    'Early stopping at epoch 7',
    'Early stopped at epoch 7',
    'Stopping early: no gain in 5 epochs',
    'No improvement in 5 epochs, stopping training',
    'Total training time: 0:41:01',
    'done training in 41.1 seconds',
    'Saved final weights to adapters/final.safetensors',
    'wandb: Waiting for W&B process to finish... (success).',
  ])('%s', async (line) => {
    expect((await after(line)).ending).toBe('completed')
  })

  test.each([
    'Training complete for epoch 3',
    'Epoch 3 training done',
    'Finished training epoch 3',
    'EarlyStopping counter: 2 out of 5',
    'Early stopping counter: 2/5',
    'Early stopping patience: 5',
    'Saving model\nDone',
  ])('not %s', async (line) => {
    expect((await after(line)).ending).toBe('unknown')
  })

  test('a setting before training is no completion', async () => {
    expect((await read('Early stopping after 5 epochs without a gain\n')).ending).toBe('unknown')
  })

  test('a NaN that the trainer logs as a loss of 0 is no success', async () => {
    const endingOf = async (norm) =>
      (await after(`step 4 loss 0 grad_norm ${norm}`, 'Training complete')).ending
    expect([await endingOf('nan'), await endingOf('0.1')]).toEqual(['nan', 'completed'])
  })

  test('a loss that ends as NaN is no success', async () => {
    expect((await after('step 4 loss nan', 'Training complete')).ending).toBe('nan')
  })
})
