// The commands that manage rules, hosts, alerts and the catalog.
import { resolve } from 'node:path'
import { Option, type Command } from 'commander'
import { WEBHOOK_KINDS } from '@shared/alerts'
import { ROLLING_BACKUPS } from '@shared/catalog-trouble'
import { HOST, RUN, subcommand, type Finish } from './defining'
import { duration, number, wholeNumber } from './options'

export function defineRuleCommands(program: Command, finish: Finish): void {
  const commands = () => import('./rules-commands')
  const rules = program
    .command('rules')
    .description('add, list and remove rules that raise findings or stop runs')
  const command = (name: string, description: string) => subcommand(rules, name, description)

  command('add', 'raise a finding when a metric passes a limit, or stop a run')
    .argument('[metric]', "a key, a role such as grad_norm, or keys such as 'grad_norm/*'")
    .addOption(
      new Option('--above <value>', 'the upper limit').argParser(number).conflicts('below'),
    )
    .option('--below <value>', 'the lower limit', number)
    .option('--for <points>', 'only after so many points in a row', wholeNumber(1))
    .addOption(
      new Option('--nan', 'a loss that is not finite').conflicts([
        'above',
        'below',
        'for',
        'stall',
      ]),
    )
    .addOption(
      new Option('--stall <time>', 'no output for so long, such as 30m')
        .argParser(duration)
        .conflicts(['above', 'below', 'for']),
    )
    .option('--stop', 'stop the run')
    .option('--run <run>', `only in this run: ${RUN}`)
    .action(async (metric, options) => finish(await (await commands()).addRule(metric, options)))

  command('ls', 'list the rules')
    .option('--run <run>', 'only those that apply to this run')
    .action(async (options) => finish(await (await commands()).listRules(options)))

  command('rm', 'remove a rule')
    .argument('<id>', 'its number in the list', wholeNumber(1))
    .action(async (id, options) => finish(await (await commands()).removeRule(id, options)))
}

export function defineHostCommands(program: Command, finish: Finish): void {
  const commands = () => import('./host-commands')
  const hosts = program.command('hosts').description('save, list, test and remove remote hosts')

  subcommand(hosts, 'add', 'save a host, and connect to it')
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

  subcommand(hosts, 'ls', 'list saved hosts, without connecting').action(async (options) =>
    finish(await (await commands()).listHosts(options)),
  )

  subcommand(hosts, 'test', 'connect to a host')
    .argument('<host>', HOST)
    .action(async (host, options) => finish(await (await commands()).testHost(host, options)))

  subcommand(hosts, 'find', 'list your training processes on a host, and the files that they write')
    .argument('<host>', HOST)
    .action(async (host, options) => finish(await (await commands()).findOnHost(host, options)))

  subcommand(hosts, 'rm', 'forget a host; its runs stay')
    .argument('<host>')
    .action(async (host, options) => finish(await (await commands()).removeHost(host, options)))

  subcommand(program, 'jobs', 'list your Slurm or Hugging Face jobs, and watch them from now on')
    .argument('<scheduler>', `"hf", "local", or a login host: ${HOST}`)
    .argument('[tracking]', 'a YAML file whose "jobs:" name a batch by job_id, task and seed')
    .option('--watch', 'keep the list up to date')
    .option('--summary', 'only the counts by state')
    .action(async (scheduler, tracking, options) =>
      finish(await (await import('./jobs-command')).jobsCommand(scheduler, tracking, options)),
    )

  subcommand(program, 'tunnel', "forward a host's port to this machine, until Ctrl-C")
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

export function defineAlertCommands(program: Command, finish: Finish): void {
  const commands = () => import('./alert-commands')
  const alerts = program
    .command('alerts')
    .description('manage where alerts go, and list those that were told')
  const command = (name: string, description: string) => subcommand(alerts, name, description)

  command('add', 'send alerts to a webhook')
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

  command('allow', "give a host the webhooks' URLs with each run, to send alerts by itself")
    .argument('<host>', HOST)
    .option('--silence <time>', 'tell of no output after so long (default: 30m)', duration)
    .action(async (host, options) => finish(await (await commands()).allowHost(host, options)))

  command('deny', "take the webhooks' URLs back from a host")
    .argument('<host>')
    .action(async (host, options) => finish(await (await commands()).denyHost(host, options)))

  command('log', 'list what was told, and where it has arrived')
    .option('-n, --count <count>', 'how many of the newest', wholeNumber(0), 20)
    .action(async (options) => finish(await (await commands()).listAlerts(options)))
}

export function defineCatalogCommands(program: Command, finish: Finish): void {
  const commands = () => import('./catalog-commands')
  const catalog = program.command('catalog').description('check, back up and replace the catalog')
  const command = (name: string, description: string) => subcommand(catalog, name, description)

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
