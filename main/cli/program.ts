// The command line. Each command loads its own code, so that a short one starts fast.
import { Argument, Command, CommanderError, Option } from 'commander'
import { COMPARED_BY, TABLE_FORMATS } from '@shared/comparison'
import { codeOf, messageOf, UsageError } from '@shared/errors'
import { EXPORT_FORMATS } from '@shared/export'
import { version } from '../../package.json'
import {
  defineEditCommands,
  defineExpressionCommands,
  defineReadingCommands,
} from './define-editing'
import { defineQueueCommands, defineRunCommand, defineSubmitCommands } from './define-launching'
import {
  defineAlertCommands,
  defineCatalogCommands,
  defineHostCommands,
  defineRuleCommands,
} from './define-managing'
import { factOption, projectOption, RUN, subcommand, whereOption, type Finish } from './defining'
import { examplesOf } from './examples'
import { axis, filters, names, number, repeated, seconds, wholeNumber } from './options'
import { meantBy } from './suggestions'
import { warn } from './terminal'

/** The other clients. They live above the CLI, so they are handed in. */
export interface Clients {
  openApp(): Promise<number>
  serve(options: { port: number; json?: boolean }): Promise<number>
  serveAgent(options: { allowChanges?: boolean }): Promise<number>
}

const queries = () => import('./query-commands')
const controls = () => import('./control-commands')
const additions = () => import('./add-command')

function defineCommands(program: Command, clients: Clients, finish: Finish): void {
  const command = (name: string, description: string) => subcommand(program, name, description)
  const byOption = () =>
    new Option(
      '--by <place>',
      'compare at a common step, or each run at its best on validation',
    ).choices(COMPARED_BY)

  command('add', 'record logs, metric files or folders of runs')
    .argument(
      '<source...>',
      'a file, a folder or a glob; HOST:PATH; slurm:HOST[/JOB]; hf:[NAMESPACE/]JOB; - for standard input',
    )
    .option('--follow', 'keep reading until the runs end; in a folder of runs, wait for more')
    .option('--timeout <seconds>', 'stop following after this long', seconds)
    .option('--regroup', 'make one run of those in the catalog that turn out to be one job')
    .addOption(projectOption())
    .addOption(factOption())
    .action(async (sources, options) =>
      finish(await (await additions()).addCommand(sources, options)),
    )

  command('inspect', 'show what would be read from a path, and store nothing')
    .argument('<path>')
    .option('--explain', 'list each kind of line, what its numbers were taken for, and why')
    .addOption(factOption())
    .action(async (path, options) =>
      finish(await (await additions()).inspectCommand(path, options)),
    )

  command('ls', 'list runs')
    .argument(
      '[filter...]',
      "words and expressions, such as gpt2 state:failed 'lr<1e-3'; !tag:old negates",
    )
    .option('--columns <columns>', "such as lr,best.val_loss,'val_loss - loss',setting.*", names)
    .option('--sort <columns>', 'the lowest first, or with a minus the highest', names)
    .option('--limit <count>', 'only the first so many', wholeNumber(1))
    .addOption(new Option('--format <format>', 'a table to hand over').choices(['csv', 'markdown']))
    .option('--watch', 'keep the list up to date')
    .action(async (filter, options) =>
      finish(await (await import('./ls-command')).lsCommand(filter, options)),
    )

  command('show', 'show one run')
    .argument('<run>', RUN)
    .option('--fields <fields>', 'only these, such as state,settings.lr,series.loss.min', names)
    .option('--watch', 'draw its curves and its last lines, until it ends')
    .action(async (run, options) =>
      finish(await (await import('./show-command')).showCommand(run, options)),
    )

  command('series', "print a metric's points")
    .argument('<run>', RUN)
    .argument(
      '<key>',
      `a key or a role, as "show" lists them, or an expression such as 'val_loss - loss'`,
    )
    .option('--x <axis>', 'step, epoch, time, tokens, flops, point, or another key', axis)
    .option('--points <count>', 'reduce to at most this many, keeping spikes', wholeNumber(1))
    .action(async (run, key, options) =>
      finish(await (await queries()).seriesCommand(run, key, options)),
    )

  command('media', "list or save a run's images, histograms, text, tables and audio")
    .argument('<run>', RUN)
    .argument('[key]', 'only those logged under this key')
    .option('-o, --output <folder>', 'write them to this folder, named by key and step')
    .option(
      '--budget <MiB>',
      'change how much of them the catalog keeps for this run',
      wholeNumber(0),
    )
    .action(async (run, key, options) =>
      finish(await (await import('./media-command')).mediaCommand(run, key, options)),
    )

  command('logs', "print the end of a run's log")
    .argument('<run>', RUN)
    .option('-n, --lines <count>', 'how many lines', wholeNumber(0), 50)
    .option('-f, --follow', 'keep printing until the run ends')
    .action(async (run, options) => finish(await (await queries()).logsCommand(run, options)))

  command('search', 'find text in the logs of all runs, in any case')
    .argument('<text>')
    .argument('[run...]', `only in these: ${RUN}`)
    .addOption(whereOption())
    .option('-n, --lines <count>', 'how many lines to print for each run', wholeNumber(0), 5)
    .action(async (text, runs, options) =>
      finish(await (await import('./search-command')).searchCommand(text, runs, options)),
    )

  command('compare', 'say which run is ahead, what differs, and whether the gap is noise')
    .argument('[run...]', `${RUN}; the first is the baseline`)
    .addOption(whereOption())
    .option('--metric <key>', 'the key or role that the verdict is about')
    .option('--x <axis>', 'step, epoch, time, tokens, flops, point, or another key', axis)
    .option('--at <x>', 'where to compare (default: the furthest that all have reached)', number)
    .addOption(byOption())
    .addOption(
      new Option('--format <format>', 'print only the table, to hand over').choices(TABLE_FORMATS),
    )
    .option('--lower <key>', 'lower is better for this metric; may be repeated', repeated)
    .option('--higher <key>', 'higher is better for this metric; may be repeated', repeated)
    .option(
      '--group <name=runs>',
      'group these runs by hand, as in adam=a1,a2,a3; may be repeated',
      repeated,
    )
    .option('--seeds', 'group runs that differ only in seed, even if that leaves one group')
    .option('--no-seeds', 'keep seeds apart')
    .action(async (runs, options) =>
      finish(await (await import('./compare-command')).compareCommand(runs, options)),
    )

  command(
    'export',
    'write runs as CSV, JSON lines, Parquet, a summary, a passport, a patch of their code, a web page, or a bundle that "add" opens',
  )
    .argument('[run...]', RUN)
    .addOption(whereOption())
    .option('--system', 'add the samples of CPU, memory and GPUs')
    .addOption(new Option('--format <format>', 'what to write (required)').choices(EXPORT_FORMATS))
    .option('-o, --output <path>', 'the file to write (default: standard output)')
    .option('--media <key>', 'media for the web page to show; may be repeated', repeated)
    .option('--metric <key>', 'the key or role that its verdict is about')
    .addOption(byOption())
    .action(async (runs, options) => {
      // Commander's own check would come before its suggestion for a misspelt --format.
      if (!options.format) throw new UsageError(`Choose a --format: ${EXPORT_FORMATS.join(', ')}.`)
      finish(await (await import('./export-command')).exportCommand(runs, options))
    })

  command('wait', 'wait for runs to end; exits with 0 if all succeeded, 1 if not, 124 on time-out')
    .argument('[run...]', RUN)
    .addOption(whereOption())
    .option(
      '--until <filter>',
      "wait only until this holds, such as 'step>=1000'; 1 if it never does",
      filters,
    )
    .option('--timeout <seconds>', 'give up after this long', seconds)
    .action(async (runs, options) => finish(await (await controls()).waitCommand(runs, options)))

  command('cancel', 'ask runs to stop, and kill them if they do not')
    .argument('[run...]', RUN)
    .addOption(whereOption())
    .option('-y, --yes', 'with --where, do not ask first')
    .option('--timeout <seconds>', 'how long to wait before the kill (default: 120)', seconds)
    .action(async (runs, options) => finish(await (await controls()).cancelCommand(runs, options)))

  command('rm', 'remove runs from the catalog for good; their source files stay')
    .argument('[run...]', RUN)
    .addOption(whereOption())
    .option('-y, --yes', 'with --where, do not ask first')
    .option('--trash', 'move them to the Trash instead, from which "restore" takes them')
    .action(async (runs, options) => finish(await (await controls()).rmCommand(runs, options)))

  command('serve', 'serve the app to a browser on this machine')
    .option(
      '--port <port>',
      'the port to listen on (default: any free one)',
      wholeNumber(0, 65_535),
    )
    .action(async ({ port = 0, json }) => finish(await clients.serve({ port, json })))

  program
    .command('mcp')
    .description('answer a coding agent over standard input and output')
    .option('--allow-changes', 'also let it edit and cancel runs')
    .action(async (options) => finish(await clients.serveAgent(options)))

  program
    .command('completion')
    .description("print the script that completes commands and runs' names in a shell")
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .action(async (shell) => {
      process.stdout.write((await import('./completion/scripts')).COMPLETION_SCRIPTS[shell]!)
    })

  program
    .command('__complete [word...]', { hidden: true })
    .action(async (words) =>
      finish(await (await import('./completion/candidates')).completeCommand(program, words)),
    )

  program
    .command('record <folder>', { hidden: true })
    .action(async (folder) => finish(await (await additions()).recordCommand(folder)))
}

function complaintOf(text: string, program: Command, words: string[]): string {
  const complaint = text.replace(/^error: /, '').trimEnd()
  const meant = complaint.startsWith('unknown command') && meantBy(program, words)
  return meant ? `${complaint.split('\n')[0]}\n(Did you mean ${meant}?)` : complaint
}

/** Returns the exit status. */
export async function runCli(words: string[], clients: Clients): Promise<number> {
  // `stepwatch ls | head` closes the pipe early, which is no error. But two commands must go on,
  // since their exit status is a run's.
  const tellsOfRun = words[0] === 'run' || words[0] === 'wait'
  process.stdout.on(
    'error',
    (error) => tellsOfRun || process.exit(codeOf(error) === 'EPIPE' ? 0 : 1),
  )
  process.stderr.on('error', () => {})
  let status = 0
  const program: Command = new Command('stepwatch')
    .description('Watch machine-learning training, with no SDK in the trainer.')
    .version(version)
    .enablePositionalOptions()
    .addHelpText('afterAll', ({ command }) => examplesOf(command))
    .configureOutput({ outputError: (text) => warn(complaintOf(text, program, words)) })
    .exitOverride()
  const finish: Finish = (result) => (status = result)
  defineRunCommand(program, finish)
  defineCommands(program, clients, finish)
  defineEditCommands(program, finish)
  defineReadingCommands(program, finish)
  defineExpressionCommands(program, finish)
  defineQueueCommands(program, finish)
  defineSubmitCommands(program, finish)
  defineRuleCommands(program, finish)
  defineHostCommands(program, finish)
  defineAlertCommands(program, finish)
  defineCatalogCommands(program, finish)

  try {
    if (words.length === 0) return await clients.openApp()
    // `stepwatch --json ls` means `stepwatch ls --json`.
    const ordered =
      words[0] === '--json' && words.length > 1 ? [words[1]!, '--json', ...words.slice(2)] : words
    await program.parseAsync(ordered, { from: 'user' })
    return status
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2
    warn(messageOf(error))
    return error instanceof UsageError ? 2 : 1
  }
}
