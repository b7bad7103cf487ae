// Runs a command and writes its run folder. It opens no catalog and parses no output, so nothing that
// goes wrong in the monitor can reach the trainer.
import { callersDescriptors } from '../descriptors'
import { runAttempt, type Attempt, type WrapOptions, type WrappedRun } from './attempt'
import type { CommandEnd } from './command'
import { reserveExitFile } from './exit-file'
import { Scheduling } from './scheduling'

export type { WrappedRun }

/** Without a first attempt, the result stands for a command that never ran. */
async function attemptUntilDone(
  job: WrappedRun,
  options: WrapOptions,
  descriptors: number[],
): Promise<Attempt> {
  const { folder, schedule } = job
  if (!schedule || folder === null) return runAttempt(job, options, descriptors)
  const scheduling = new Scheduling({ ...job, folder, schedule }, options)
  let next = await scheduling.first()
  let last: Attempt | undefined
  let lostBytes = 0
  for (let number = 1; next; number++) {
    await last?.handOver()
    last = await runAttempt(next, options, descriptors, number)
    lostBytes += last.lostBytes
    next = await scheduling.after(last)
  }
  const { interruption } = scheduling
  if (last) return { ...last, lostBytes, outcome: interruption ?? last.outcome }
  const outcome = interruption ?? { status: 1, signal: null, problem: null }
  return { outcome, time: Date.now(), lostBytes, handOver: async () => {} }
}

export async function wrap(job: WrappedRun, options: WrapOptions): Promise<CommandEnd> {
  const descriptors = options.mode === 'detached' ? [] : callersDescriptors()
  const writeExit = job.folder === null ? undefined : reserveExitFile(job.folder)
  let hasStarted = false
  const onStart = () => {
    if (!hasStarted) options.onStart()
    hasStarted = true
  }
  const last = await attemptUntilDone(job, { ...options, onStart }, descriptors)
  const { outcome, time, lostBytes } = last
  writeExit?.({ ...outcome, time, lostBytes })
  await last.handOver()
  onStart()
  return outcome
}
