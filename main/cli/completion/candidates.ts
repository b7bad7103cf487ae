// What the word under the cursor may become. The shells' scripts only ask, and quote the answers.
import type { Argument, Command, Option } from 'commander'
import { RUN_FIELDS } from '@shared/run-table'
import { withMonitor, type Ask } from '../client'
import { harmless, print } from '../terminal'

/** Tells the script to let the shell complete a file's name. */
const WANTS_FILES = 3
const FILE_VALUES = new Set(['source', 'path', 'file', 'folder', 'command', 'tracking', 'script'])

const OTHER_COLUMNS = ['id', 'ending', 'notes', 'path', 'step', 'epoch', 'attempts']

const runsOf = async (ask: Ask) => (await ask('runs.list', {})).runs
const tagsOf = async (ask: Ask) => (await runsOf(ask)).flatMap(({ tags }) => tags)
const projectsOf = async (ask: Ask) => (await runsOf(ask)).flatMap(({ project }) => project ?? [])

async function columnsOf(ask: Ask): Promise<string[]> {
  const { settings, metrics, results } = await ask('runs.table', { columns: [], firstRows: 0 })
  return [
    ...RUN_FIELDS,
    ...OTHER_COLUMNS,
    ...settings,
    ...metrics,
    ...metrics.map((one) => `best.${one}`),
    ...results,
  ]
}

/** By the name of an argument, or of an option's value. `run` is the one named before, if any. */
const VALUES = new Map<string, (ask: Ask, run?: string) => Promise<string[]>>([
  ['run', async (ask) => ['last', ...(await runsOf(ask)).map(({ name }) => name)]],
  ['deleted', async (ask) => (await ask('trash.list', {})).map(({ name }) => name)],
  ['host', async (ask) => (await ask('hosts.list', {})).hosts.map(({ name }) => name)],
  ['tag', tagsOf],
  ['project', projectsOf],
  ['columns', columnsOf],
  ['fields', async (ask, run) => (run ? Object.keys(await ask('runs.get', { run })) : [])],
  [
    'key',
    async (ask, run) => (run ? (await ask('runs.get', { run })).series.map(({ key }) => key) : []),
  ],
])

const valueNameOf = (option: Option) =>
  option.long === '--project' ? 'project' : /<(.*)>/.exec(option.flags)?.[1]

/** Follows the words before the cursor down to a command, and to the value that comes next. */
function placeAfter(program: Command, words: string[]) {
  let command = program
  let option: Option | undefined
  let isPastOptions = false
  const operands: string[] = []
  for (const word of words) {
    const inner = operands.length === 0 && command.commands.find((one) => one.name() === word)
    if (option) option = undefined
    else if (word === '--') isPastOptions = true
    else if (word.startsWith('-') && !isPastOptions)
      option = command.options.find((one) => one.required && [one.long, one.short].includes(word))
    else if (inner) command = inner
    else operands.push(word)
  }
  const { registeredArguments: all } = command
  const argument: Argument | undefined =
    all[operands.length] ?? (all.at(-1)?.variadic ? all.at(-1) : undefined)
  const run = all[0]?.name() === 'run' ? operands[0] : undefined
  return { command, option, argument, run, isPastOptions }
}

/** Null where a file's name is wanted. */
async function candidatesAfter(program: Command, words: string[], typed: string) {
  const { command, option, argument, run, isPastOptions } = placeAfter(program, words)
  const help = command.createHelp()
  if (!option && !isPastOptions && typed.startsWith('-'))
    return help.visibleOptions(command).flatMap(({ long }) => long ?? [])
  if (!option && command.commands.length > 0)
    return help.visibleCommands(command).map((one) => one.name())
  const choices = (option ?? argument)?.argChoices
  if (choices) return choices
  const name = (option ? valueNameOf(option) : argument?.name()) ?? ''
  if (FILE_VALUES.has(name)) return null
  const values = VALUES.get(name)
  if (!values) return []
  const found = await withMonitor((ask) => values(ask, run)).catch(() => [])
  // In a list, only the last name is still being typed.
  const before = name === 'columns' || name === 'fields' ? /^(.*,)?-?/s.exec(typed)![0] : ''
  return found.map((one) => before + one)
}

/** The last word is the one under the cursor. Prints a candidate on each line. */
export async function completeCommand(program: Command, words: string[]): Promise<number> {
  const typed = words.at(-1) ?? ''
  const [, flag, value = typed] = /^(--[\w-]+)=(.*)$/s.exec(typed) ?? []
  const found = await candidatesAfter(
    program,
    [...words.slice(0, -1), ...(flag ? [flag] : [])],
    value,
  )
  if (!found) return WANTS_FILES
  const candidates = flag ? found.map((one) => `${flag}=${one}`) : found
  const fitting = candidates.filter((one) => one.startsWith(typed) && harmless(one) === one)
  if (fitting.length > 0) print([...new Set(fitting)].join('\n'))
  return 0
}
