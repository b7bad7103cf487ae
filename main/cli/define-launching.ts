// The commands that start runs, and order those that wait.
import { Option, type Command } from 'commander'
import { UsageError } from '@shared/errors'
import { MAX_RETRIES } from '@shared/schedule'
import { fitLabels } from '../model/labels'
import { factOption, HOST, projectOption, RUN, subcommand, type Finish } from './defining'
import { conditions, repeated, wholeNumber } from './options'
import { warn } from './terminal'

const MAX_GPUS = 1024

const queue = () => import('./queue-commands')
const submitting = () => import('./submit-command')

function withLabelOptions(command: Command): Command {
  return command
    .option('--name <name>', "the run's name")
    .option('--tag <tag>', 'tag the run; may be repeated', repeated)
    .addOption(projectOption())
    .addOption(factOption())
    .option('--resume <run>', `continue this run as its next attempt: ${RUN}`)
    .option('--after <run>', 'start only when this run has succeeded; may be repeated', repeated)
    .option('--no-code', 'do not record the diff, the packages and the variables')
}

export function defineRunCommand(program: Command, finish: Finish): void {
  withLabelOptions(subcommand(program, 'run', 'run a training command and record it'))
    .usage('[options] -- COMMAND...')
    .argument('[command...]', "with --resume, it may be left out for the run's own")
    .option(
      '--watch <path>',
      'a file or folder that it writes metrics to; may be repeated',
      repeated,
    )
    .addOption(new Option('--host <host>', `run it over SSH, on ${HOST}`).conflicts('capture'))
    .option('--cwd <folder>', 'the folder to run in')
    .option(
      '--setup <line>',
      'with --host, a line for your shell to run first, such as "conda activate x"',
    )
    .option('--detach', 'return at once, and leave the command running')
    .addOption(
      new Option(
        '--no-capture',
        "leave the command's output alone, and record only its status",
      ).conflicts('detach'),
    )
    .option(
      '--gpus <count>',
      "wait in the host's queue for so many free GPUs",
      wholeNumber(0, MAX_GPUS),
    )
    .option(
      '--retry <count>',
      'start it again up to so many times if it fails',
      wholeNumber(0, MAX_RETRIES),
    )
    .option('--resume-with <arguments>', "add these on a retry, such as '--resume {checkpoint}'")
    .option(
      '--stop-on <rule>',
      "stop it on nan, stall=30m or 'loss>10'; may be repeated",
      conditions,
    )
    .passThroughOptions()
    .action(async (typed, flags) => {
      const { command: words, options } =
        flags.resume === undefined
          ? { command: typed, options: flags }
          : await (await import('./wrapping/resume')).resumeOf(typed, flags)
      if (words.length === 0) throw new UsageError("missing required argument 'command'")
      const isRemote = options.host !== undefined && options.host !== 'local'
      if (options.setup && !isRemote) throw new UsageError('--setup needs --host.')
      const run = isRemote
        ? (await import('./wrapping/remote-run-command')).runRemotely
        : (await import('./wrapping/run-command')).runCommand
      const { labels, warnings } = fitLabels({ ...options, tags: options.tag })
      for (const warning of warnings) warn(warning)
      const { name, project, tags: tag } = labels
      finish(await run(words, { ...options, name, project, tag }))
    })
}

export function defineQueueCommands(program: Command, finish: Finish): void {
  const group = program
    .command('queue')
    .description('list the runs that wait, and reorder those that wait for GPUs')
  group
    .command('ls', { isDefault: true })
    .description('list the runs that wait, and what for')
    .option('--json', 'print JSON')
    .allowExcessArguments(false)
    .action(async (options) => finish(await (await queue()).listQueue(options)))

  subcommand(group, 'move', "give a run another place in its host's queue for GPUs")
    .argument('<run>', RUN)
    .argument('<place>', '1 is the front', wholeNumber(1))
    .action(async (run, place, options) =>
      finish(await (await queue()).moveRun(run, place, options)),
    )

  program
    .command('outcome <run>', { hidden: true })
    .action(async (run) => finish(await (await queue()).printOutcome(run)))
}

export function defineSubmitCommands(program: Command, finish: Finish): void {
  withLabelOptions(
    subcommand(program, 'submit', 'submit a batch script to Slurm, and follow its job'),
  )
    .usage('[options] HOST SCRIPT [-- SBATCH-OPTION...]')
    .argument('<host>', `"local", or a login host: ${HOST}`)
    .argument('<script>', 'its path on that host')
    .argument('[sbatch-option...]', 'after --')
    .option('--cwd <folder>', 'the folder to submit from (default: this one, or your home there)')
    .option('--arg <word>', 'an argument for the script; may be repeated', repeated)
    .action(async (host, script, words, options) =>
      finish(await (await submitting()).submitCommand(host, script, words, options)),
    )

  subcommand(program, 'resubmit', 'submit a job again, as the next attempt of its run')
    .usage('[options] RUN [-- SBATCH-OPTION...]')
    .argument('<run>', RUN)
    .argument('[sbatch-option...]', 'after --; they overrule those that it had')
    .action(async (run, words, options) =>
      finish(await (await submitting()).resubmitCommand(run, words, options)),
    )
}
