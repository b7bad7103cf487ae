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
