// The command line. Each command loads its own code, so that a short one starts fast.
import { resolve } from 'node:path'
import { Command, CommanderError, Option } from 'commander'
import { WEBHOOK_KINDS } from '@shared/alerts'
import { ROLLING_BACKUPS } from '@shared/catalog-trouble'
import { COMPARED_BY, TABLE_FORMATS } from '@shared/comparison'
import { codeOf, messageOf, UsageError } from '@shared/errors'
import { EXPORT_FORMATS } from '@shared/export'
import { version } from '../../package.json'
import { examplesOf } from './examples'
import { axis, fact, number, repeated, seconds, wholeNumber } from './options'
import { meantBy } from './suggestions'
import { warn } from './terminal'

/** The two ways to show the screens. They live above the CLI, so they are handed in. */
export interface Screens {
  openApp(): Promise<number>
  serve(options: { port: number; json?: boolean }): Promise<number>
}

const RUN = 'an id, a unique prefix, a name, or "last"'
const HOST = 'a saved host, an alias of your SSH config, or user@host'

const queries = () => import('./query-commands')
const controls = () => import('./control-commands')
const additions = () => import('./add-command')

function defineCommands(
  program: Command,
  screens: Screens,
  finish: (status: number) => void,
): void {
  const command = (signature: string, description: string) =>
    program.command(signature).description(description).option('--json', 'print JSON')
  const byOption = () =>
    new Option(
      '--by <place>',
      'compare at a common step, or each run at its best on validation',
    ).choices(COMPARED_BY)

  const factOption = () =>
    new Option(
      '--fact <key=value>',
      'state a fact, such as params=124M; may be repeated',
    ).argParser(fact)

  const projectOption = () =>
    new Option('--project <name>', "its project (default: its repository's or its folder's name)")

  command('run', 'run a training command and record it')
    .usage('[options] -- COMMAND...')
    .argument('[command...]', "with --resume, it may be left out for the run's own")
    .option('--name <name>', "the run's name")
    .option('--tag <tag>', 'tag the run; may be repeated', repeated)
    .addOption(projectOption())
    .option('--resume <run>', `continue this run as its next attempt: ${RUN}`)
    .option(
      '--watch <path>',
      'a file or folder that it writes metrics to; may be repeated',
      repeated,
    )
    .option('--no-code', 'do not record the diff, the packages and the variables')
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
    .addOption(factOption())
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
      finish(await run(words, options))
    })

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
    .option('--watch', 'keep the list up to date')
    .action(async (filter, options) => finish(await (await queries()).lsCommand(filter, options)))

  command('show', 'show one run')
    .argument('<run>', RUN)
    .action(async (run, options) => finish(await (await queries()).showCommand(run, options)))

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

  command('compare', 'say which run is ahead, what differs, and whether the gap is noise')
    .argument('[run...]', `${RUN}; the first is the baseline`)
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
    'write runs as CSV, JSON lines, a summary, a passport, a patch of their code, a web page, or a bundle that "add" opens',
  )
    .argument('<run...>', RUN)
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

  command('wait', 'wait for a run to end; exits with 0 if it succeeded, 1 if not, 124 on time-out')
    .argument('<run>', RUN)
    .option('--timeout <seconds>', 'give up after this long', seconds)
    .action(async (run, options) => finish(await (await controls()).waitCommand(run, options)))

  command('cancel', 'ask a run to stop, and kill it if it does not')
    .argument('<run>', RUN)
    .option('--timeout <seconds>', 'how long to wait before the kill (default: 120)', seconds)
    .action(async (run, options) => finish(await (await controls()).cancelCommand(run, options)))

  command('rm', 'remove runs from the catalog; their source files stay')
    .argument('<run...>', RUN)
    .action(async (runs, options) => finish(await (await controls()).rmCommand(runs, options)))

  command('serve', 'serve the app to a browser on this machine')
    .option(
      '--port <port>',
      'the port to listen on (default: any free one)',
      wholeNumber(0, 65_535),
    )
    .action(async ({ port = 0, json }) => finish(await screens.serve({ port, json })))

  program
    .command('record <folder>', { hidden: true })
    .action(async (folder) => finish(await (await additions()).recordCommand(folder)))
}

function defineRuleCommands(program: Command, finish: (status: number) => void): void {
  const commands = () => import('./rules-commands')
  const rules = program.command('rules').description('add, list and remove threshold rules')
  const command = (name: string, description: string) =>
    rules.command(name).description(description).option('--json', 'print JSON')

  command('add', 'raise a finding when a metric passes a limit')
    .argument('<metric>', "a key, a role such as grad_norm, or keys such as 'grad_norm/*'")
    .addOption(
      new Option('--above <value>', 'the upper limit').argParser(number).conflicts('below'),
    )
    .option('--below <value>', 'the lower limit', number)
    .option('--for <points>', 'only after so many points in a row', wholeNumber(1))
    .option('--run <run>', `only in this run: ${RUN}`)
    .action(async (metric, options) => finish(await (await commands()).addRule(metric, options)))

  command('ls', 'list the rules')
    .option('--run <run>', 'only those that apply to this run')
    .action(async (options) => finish(await (await commands()).listRules(options)))

  command('rm', 'remove a rule')
    .argument('<id>', 'its number in the list', wholeNumber(1))
    .action(async (id, options) => finish(await (await commands()).removeRule(id, options)))
}

function defineHostCommands(program: Command, finish: (status: number) => void): void {
  const commands = () => import('./host-commands')
  const hosts = program.command('hosts').description('save, list, test and remove remote hosts')
  const command = (parent: Command, name: string, description: string) =>
    parent.command(name).description(description).option('--json', 'print JSON')

  command(hosts, 'add', 'save a host, and connect to it')
    .argument('<name>', 'an alias of your SSH config, user@host, or a name for the destination')
    .argument('[destination]', 'an alias or user@host')
    .option('--port <port>', 'its SSH port', wholeNumber(1, 65_535))
    .option('--identity <file>', 'a private key to log in with', (path) => resolve(path))
    .addOption(
      new Option('--transport <kind>', "Stepwatch's own SSH, or the system's ssh")
        .choices(['auto', 'builtin', 'system'])
        .default('auto'),
    )
    .action(async (name, destination, options) =>
      finish(await (await commands()).addHost(name, destination, options)),
    )

  command(hosts, 'ls', 'list saved hosts, without connecting').action(async (options) =>
    finish(await (await commands()).listHosts(options)),
  )

  command(hosts, 'test', 'connect to a host')
    .argument('<host>', HOST)
    .action(async (host, options) => finish(await (await commands()).testHost(host, options)))

  command(hosts, 'find', 'list your training processes on a host, and the files that they write')
    .argument('<host>', HOST)
    .action(async (host, options) => finish(await (await commands()).findOnHost(host, options)))

  command(hosts, 'rm', 'forget a host; its runs stay')
    .argument('<host>')
    .action(async (host, options) => finish(await (await commands()).removeHost(host, options)))

  command(program, 'jobs', 'list your Slurm or Hugging Face jobs, and watch them from now on')
    .argument('<scheduler>', `"hf", "local", or a login host: ${HOST}`)
    .argument('[tracking]', 'a YAML file whose "jobs:" name a batch by job_id, task and seed')
    .option('--watch', 'keep the list up to date')
    .option('--summary', 'only the counts by state')
    .action(async (scheduler, tracking, options) =>
      finish(await (await import('./jobs-command')).jobsCommand(scheduler, tracking, options)),
    )

  command(program, 'tunnel', "forward a host's port to this machine, until Ctrl-C")
    .argument('<host>', HOST)
    .argument('<port>', 'a port, or NODE:PORT for a node behind the host')
    .option(
      '--local <port>',
      'the port here (default: the same, if it is free)',
      wholeNumber(1, 65_535),
    )
    .action(async (host, port, options) =>
      finish(await (await commands()).tunnelCommand(host, port, options)),
    )
}

function defineAlertCommands(program: Command, finish: (status: number) => void): void {
  const commands = () => import('./alert-commands')
  const alerts = program.command('alerts').description('manage the webhooks that alerts go to')
  const command = (name: string, description: string) =>
    alerts.command(name).description(description).option('--json', 'print JSON')

  command('add', 'send alerts to a webhook, while the app or "serve" runs')
    .argument('<url>', "its URL, or - to read it from standard input and spare the shell's history")
    .addOption(
      new Option('--kind <kind>', 'its kind, if the URL does not show it').choices(WEBHOOK_KINDS),
    )
    .action(async (url, options) => finish(await (await commands()).addWebhook(url, options)))

  command('ls', 'list webhooks, each with its last failure').action(async (options) =>
    finish(await (await commands()).listWebhooks(options)),
  )

  command('test', 'send a test message')
    .argument('[id]', 'one webhook (default: all)')
    .action(async (id, options) => finish(await (await commands()).testWebhooks(id, options)))

  command('rm', 'forget a webhook')
    .argument('<id>')
    .action(async (id, options) => finish(await (await commands()).removeWebhook(id, options)))
}

function complaintOf(text: string, program: Command, words: string[]): string {
  const complaint = text.replace(/^error: /, '').trimEnd()
  const meant = complaint.startsWith('unknown command') && meantBy(program, words)
  return meant ? `${complaint.split('\n')[0]}\n(Did you mean ${meant}?)` : complaint
}

function defineCatalogCommands(program: Command, finish: (status: number) => void): void {
  const commands = () => import('./catalog-commands')
  const catalog = program.command('catalog').description('check, back up and replace the catalog')
  const command = (name: string, description: string) =>
    catalog.command(name).description(description).option('--json', 'print JSON')

  command('check', 'read the whole catalog, and fail if it is damaged').action(async (options) =>
    finish(await (await commands()).checkCatalog(options)),
  )

  command('backup', 'copy the catalog to its folder of backups')
    .option('--rolling', `count it among the rolling backups, of which ${ROLLING_BACKUPS} are kept`)
    .action(async (options) => finish(await (await commands()).backUpCatalog(options)))

  command('backups', 'list the backups, the newest first').action(async (options) =>
    finish(await (await commands()).listBackups(options)),
  )

  command('restore', 'set the catalog aside, and put a backup in its place')
    .argument('[file]', 'a backup (default: the last)')
    .action(async (file, options) => finish(await (await commands()).restoreCatalog(file, options)))

  command('reset', 'set the catalog aside, and start a new one').action(async (options) =>
    finish(await (await commands()).resetCatalog(options)),
  )
}

/** Returns the exit status. */
export async function runCli(words: string[], screens: Screens): Promise<number> {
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
  defineCommands(program, screens, (result) => (status = result))
  defineRuleCommands(program, (result) => (status = result))
  defineHostCommands(program, (result) => (status = result))
  defineAlertCommands(program, (result) => (status = result))
  defineCatalogCommands(program, (result) => (status = result))

  try {
    if (words.length === 0) return await screens.openApp()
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
