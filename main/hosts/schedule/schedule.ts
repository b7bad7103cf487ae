// What both launchers do for a run with a schedule: count the GPUs, and prepare its files.
import { plural } from '@shared/display'
import { UsageError } from '@shared/errors'
import { CHECKPOINT_FIELD, type ScheduleRequest } from '@shared/schedule'
import { NOT_FOUND_STATUS, type ProgramResult } from '../host'
import { RUN_FILES, type Manifest } from '../run-folder'
import { SCHEDULE_SCRIPT } from './scripts'

/** A driver that takes longer is waited for in the queue, where the run says so. */
export const COUNT_GPUS_MS = 15_000

export const needsCheckpoint = ({ resumeWith }: ScheduleRequest): boolean =>
  resumeWith.some((word) => word.includes(CHECKPOINT_FIELD))

/** `listing` is what `LIST_GPUS_SCRIPT` gave on the host. */
export function requireGpus(
  wanted: number,
  host: string,
  { status, stdout }: Pick<ProgramResult, 'status' | 'stdout'>,
): void {
  const count = stdout.split('\n').filter(Boolean).length
  if (count >= wanted) return
  const reason =
    status === NOT_FOUND_STATUS
      ? 'nvidia-smi is not on its PATH. On a Slurm cluster, use "stepwatch submit"'
      : status === 0
        ? `it has ${count}, not counting any with MIG on or outside CUDA_VISIBLE_DEVICES`
        : `nvidia-smi fails there, with status ${status}`
  throw new UsageError(`${host} cannot give ${plural(wanted, 'GPU')}: ${reason}.`)
}

const asLines = (lines: string[]) =>
  lines.flatMap((line) => (line.includes('\n') ? [] : `${line}\n`)).join('')

/** By name. `places` holds whatever may be the folder of its checkpoints. */
export function scheduleFiles(
  { after }: ScheduleRequest,
  { command, watch = [] }: Manifest,
): Record<string, string> {
  const words = command.slice(1).flatMap((word) => [word, ...word.split(/[\s="']+/)])
  const places = [...watch, ...words].filter((word) => /^[^-]/.test(word) && word !== '/')
  return {
    [RUN_FILES.scheduleScript]: SCHEDULE_SCRIPT,
    [RUN_FILES.after]: asLines(
      after.map(({ id, outcome, folder }) => `${id} ${outcome ?? '-'} ${folder ?? ''}`),
    ),
    [RUN_FILES.places]: asLines([...new Set(places)]),
  }
}
