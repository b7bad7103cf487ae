// Checks what a user asks of a run's start and of its retries.
import { UsageError } from '@shared/errors'
import type { Dependency, ScheduleRequest } from '@shared/schedule'
import { splitWords } from '@shared/typed-words'

export interface ScheduleOptions {
  after: Dependency[]
  gpus?: number
  retries?: number
  /** As typed. */
  resumeWith?: string
  setup?: string
}

/** After `sh -c LINE`, the first added word becomes the script's name, and the line sees none unasked. */
function forCommand(command: string[], words: string[]): string[] {
  const [program = '', flag, line = ''] = command
  const isShellLine = command.length === 3 && /(^|\/)\w*sh$/.test(program) && /^-\w*c$/.test(flag!)
  if (!isShellLine || words.length === 0 || /\$\{?0/.test(line)) return words
  if (/\$\{?[@*1-9]|\$argv/.test(line))
    return program.endsWith('fish') ? words : [program, ...words]
  throw new UsageError(
    'The command is a line for a shell, so write "$@" in it where the arguments to resume with belong.',
  )
}

/** Undefined for a command that starts at once, and once. */
export function scheduleOf(
  command: string[],
  { after, gpus = 0, retries = 0, resumeWith = '', setup = '' }: ScheduleOptions,
): ScheduleRequest | undefined {
  const words = forCommand(command, splitWords(resumeWith))
  if (words.length > 0 && retries === 0)
    throw new UsageError('Arguments to resume with need retries, as with --retry 3.')
  if (gpus > 0 && [...command, setup].some((text) => /\bCUDA_VISIBLE_DEVICES=[\dG]/.test(text)))
    throw new UsageError(
      'The queue chooses the GPUs, so leave CUDA_VISIBLE_DEVICES out of the command and its set-up.',
    )
  if (after.length + gpus + retries === 0) return undefined
  return { after, gpus, retries, resumeWith: words }
}
