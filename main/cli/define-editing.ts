// The commands that change runs, and how their logs are read.
import { Argument, Option, type Command } from 'commander'
import { CORRECTED_USES } from '@shared/reading'
import { factOption, RUN, subcommand, whereOption, type Finish } from './defining'
import { factKeys, numberPlace, repeated, roles, wholeNumber } from './options'

export function defineEditCommands(program: Command, finish: Finish): void {
  const commands = () => import('./edit-commands')
  const command = (name: string, description: string) => subcommand(program, name, description)

  command('edit', 'rename, tag or archive runs, and state their facts')
    .argument('[run...]', RUN)
    .addOption(whereOption())
    .option('--name <name>', 'a new name, for one run')
    .option('--tag <tag>', 'add a tag; may be repeated', repeated)
    .option('--untag <tag>', 'take a tag off; may be repeated', repeated)
    .option('--notes <text>', 'replace the notes')
    .option('--project <name>', "move to this project; '' for the one that its folder gives")
    .option('--archive', 'leave out of lists, unless they ask for is:archived')
    .option('--no-archive', 'list again')
    .addOption(factOption())
    .option('--unfact <key>', 'take back a fact that you stated; may be repeated', factKeys)
    .option(
      '--role <key=role>',
      'say what a series is, as in nll=eval_loss; may be repeated',
      roles,
    )
    .option('--hide <key>', 'do not chart this series; may be repeated', repeated)
    .option('--show <key>', 'chart this series; may be repeated', repeated)
    .action(async (runs, options) => finish(await (await commands()).editCommand(runs, options)))

  command('join', 'make runs the attempts of one, in the order in which they trained')
    .argument('<run...>', RUN)
    .action(async (runs, options) => finish(await (await commands()).joinCommand(runs, options)))

  command('split', 'make an attempt a run of its own')
    .argument('<run>', RUN)
    .argument('[attempt]', 'counted from 1', wholeNumber(1), 1)
    .action(async (run, attempt, options) =>
      finish(await (await commands()).splitCommand(run, attempt, options)),
    )

  command('restore', 'take runs out of the Trash, or list it')
    .argument('[deleted...]', RUN)
    .action(async (runs, options) => finish(await (await commands()).restoreCommand(runs, options)))
}

export function defineReadingCommands(program: Command, finish: Finish): void {
  const commands = () => import('./reading-commands')
  const NUMBER = 'as "corrections show" lists it, such as 1x9fk2:0'
  const rereading = () => new Option('--run <run>', `read this run again without it: ${RUN}`)

  const corrections = program
    .command('corrections')
    .description('say what a number in a log is: a metric, the step or nothing')
  subcommand(corrections, 'show', "list the numbers of a run's logs, and what each is taken for")
    .argument('<run>', RUN)
    .action(async (run, options) => finish(await (await commands()).explainRun(run, options)))

  subcommand(corrections, 'add', 'correct a number, and read the run again')
    .argument('<run>', RUN)
    .argument('<number>', NUMBER, numberPlace)
    .addArgument(new Argument('<use>', 'what it is').choices(CORRECTED_USES))
    .option('--name <key>', "the metric's key")
    .action(async (run, place, use, options) =>
      finish(await (await commands()).addCorrection(run, place, use, options)),
    )

  subcommand(corrections, 'ls', 'list the corrections').action(async (options) =>
    finish(await (await commands()).listCorrections(options)),
  )

  subcommand(corrections, 'rm', 'remove a correction')
    .argument('<number>', NUMBER, numberPlace)
    .addOption(rereading())
    .action(async (place, options) =>
      finish(await (await commands()).removeCorrection(place, options)),
    )

  const patterns = program
    .command('patterns')
    .description('read a number from the lines that fit a pattern')
  subcommand(patterns, 'add', 'save a pattern, and read the run again')
    .argument('<run>', RUN)
    .argument('<key>', "the series' name")
    .argument('<pattern>', 'a piece of a line, with {value} for the number and {} for any other')
    .action(async (run, key, pattern, options) =>
      finish(await (await commands()).addPattern(run, key, pattern, options)),
    )

  subcommand(patterns, 'ls', 'list the patterns').action(async (options) =>
    finish(await (await commands()).listPatterns(options)),
  )

  subcommand(patterns, 'rm', 'remove a pattern')
    .argument('<key>')
    .addOption(rereading())
    .action(async (key, options) => finish(await (await commands()).removePattern(key, options)))
}

export function defineExpressionCommands(program: Command, finish: Finish): void {
  const commands = () => import('./expression-commands')
  const expressions = program
    .command('expressions')
    .description("name formulas for all runs of a run's project")
  const command = (name: string, description: string) =>
    subcommand(expressions, name, description).argument('<run>', RUN)

  command('add', 'name a formula')
    .argument('<name>')
    .argument('<formula>')
    .action(async (run, name, formula, options) =>
      finish(await (await commands()).addExpression(run, name, formula, options)),
    )

  command('ls', 'list the named formulas').action(async (run, options) =>
    finish(await (await commands()).listExpressions(run, options)),
  )

  command('rm', 'remove a named formula')
    .argument('<name>')
    .action(async (run, name, options) =>
      finish(await (await commands()).removeExpression(run, name, options)),
    )
}
