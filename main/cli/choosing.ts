// Finds the runs that a command is about: those that it names, and those that its filter lets through.
import type { Payload } from '@shared/contract'
import { plural } from '@shared/display'
import { UsageError } from '@shared/errors'
import type { RunSummary } from '@shared/model'
import type { FilterProblem } from '@shared/run-table'
import type { Selection } from '@shared/selection'
import { askLine, canAsk, isYes } from './ask-in-terminal'
import { ifWritable, withLabels, type Ask } from './client'
import { runTable } from './describe'

export interface WhereOption {
  where?: string
}

export const NO_MATCH = 'No run matches.'

/** The complaint, with the faulty part of what was typed underlined. */
export function pointedAt(typed: string, { text, from, to }: FilterProblem): UsageError {
  const underline = ' '.repeat(from) + '^'.repeat(to - from)
  return new UsageError(to > from ? `${text}\n  ${typed}\n  ${underline}` : text)
}

export async function select(ask: Ask, request: Payload<'runs.select'>): Promise<Selection> {
  const selection = await ask('runs.select', request)
  if (selection.problem) throw pointedAt(request.filter ?? '', selection.problem)
  return selection
}

export async function summariesOf(ask: Ask, ids: string[]): Promise<RunSummary[]> {
  const byId = new Map((await ask('runs.list', {})).runs.map((run) => [run.id, run]))
  return ids.flatMap((id) => byId.get(id) ?? [])
}

/** The oldest first, so that it is a comparison's baseline. */
export async function matchingRuns(ask: Ask, filter: string): Promise<RunSummary[]> {
  await ifWritable(ask('runs.refresh', {}))
  const { rows } = await select(ask, { filter, columns: [] })
  return summariesOf(ask, rows.map(({ id }) => id).reverse())
}

export function requireChoice(references: string[], { where }: WhereOption): void {
  if (references.length === 0 && where === undefined)
    throw new UsageError('Name a run, or choose some with --where FILTER.')
}

interface Choice extends WhereOption {
  /** Refuses a name that several runs have. */
  isStrict?: boolean
  /** Brings a named run up to date only if Stepwatch launched it. */
  onlyIfLaunched?: boolean
}

/** The named runs, and then the matching ones. */
export async function chosenRuns(
  ask: Ask,
  references: string[],
  { where, isStrict, onlyIfLaunched }: Choice,
): Promise<RunSummary[]> {
  const runs: RunSummary[] = []
  for (const run of references) {
    await ifWritable(ask('runs.refresh', { run, onlyIfLaunched }))
    runs.push(await ask('runs.get', { run, isStrict }))
  }
  const matching = where === undefined ? [] : await matchingRuns(ask, where)
  return [...new Map([...runs, ...matching].map((run) => [run.id, run])).values()]
}

/** For a command that has no meaning without a run. */
export async function someRuns(
  ask: Ask,
  references: string[],
  { where, isStrict }: Choice,
): Promise<RunSummary[]> {
  const runs = await chosenRuns(ask, references, { where, isStrict })
  if (runs.length === 0) throw new Error(NO_MATCH)
  return runs
}

/** Lists the runs and asks, as in "Remove 3 runs for good?". Throws unless the answer is yes. */
export async function confirm(
  ask: Ask,
  runs: RunSummary[],
  question: (count: string) => string,
): Promise<void> {
  process.stderr.write(`${runTable(await withLabels(ask, runs))}\n`)
  const text = question(plural(runs.length, 'run'))
  if (!canAsk) throw new UsageError(`${text} There is no terminal to ask on, so add --yes.`)
  const answer = await askLine(`${text} (yes/no)`)
  if (!isYes(answer)) throw new Error('Nothing was changed.')
}
