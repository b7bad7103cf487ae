// `stepwatch run --resume`: takes from the earlier run whatever the user has not said anew.
import { UsageError } from '@shared/errors'
import { LOCAL, REDACTED } from '@shared/model'
import { withMonitor } from '../client'
import { warn } from '../terminal'
import type { RunOptions } from './run-command'

export function resumeOf(
  typed: string[],
  flags: RunOptions,
): Promise<{ command: string[]; options: RunOptions }> {
  return withMonitor(async (ask) => {
    await ask('runs.checkResume', { run: flags.resume! })
    const { id, name, host, launch } = await ask('runs.get', { run: flags.resume! })
    if (typed.length === 0 && !launch)
      throw new UsageError(`Stepwatch did not start ${name}, so give the command after --.`)
    const options: RunOptions = { name, host, ...flags, resume: id }
    // Here, a command that is typed runs where it is typed.
    const isAsBefore = options.host === host && (typed.length === 0 || host !== LOCAL)
    if (launch && isAsBefore) {
      options.cwd ??= launch.cwd
      options.setup ??= launch.setup
    }
    // Without its claim, it would take GPUs that the queue gives to others.
    if (options.host === host) options.gpus ??= launch?.schedule?.gpus
    const command = typed.length > 0 ? typed : launch!.command
    if (typed.length === 0) options.env = launch!.env
    if (
      [...command, options.setup ?? '', ...Object.values(options.env ?? {})].some((text) =>
        text.includes(REDACTED),
      )
    )
      throw new UsageError(
        `Secrets are not stored. Give the command${options.setup ? ' and the set-up line' : ''} again.`,
      )
    const change = await ask('runs.codeChange', { run: id })
    if (change) warn(change)
    return { command, options }
  })
}
