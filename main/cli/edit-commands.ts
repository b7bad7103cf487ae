// The commands that rearrange runs: `edit`, `join`, `split` and `restore`.
import { formatAgo, plural } from '@shared/display'
import { UsageError } from '@shared/errors'
import type { FactKey, FactValues, Role, RunSummary, TrashedRun } from '@shared/model'
import { suggestion } from '@shared/suggestion'
import { chosenRuns, requireChoice, someRuns, summariesOf, type WhereOption } from './choosing'
import { withLabels, withMonitor, type Ask } from './client'
import { runTable } from './describe'
import { colors, harmless, print, printJson, table } from './terminal'

export interface Edits {
  name?: string
  tag?: string[]
  untag?: string[]
  notes?: string
  project?: string
  archive?: boolean
  fact?: FactValues
  unfact?: FactKey[]
  role?: [key: string, role: Role][]
  hide?: string[]
  show?: string[]
}

interface JsonOption {
  json?: boolean
}

async function printRuns(ask: Ask, ids: string[], said: string, { json }: JsonOption) {
  const runs = await withLabels(ask, await summariesOf(ask, ids))
  if (json) printJson(runs)
  else print(`${said}\n${runTable(runs)}`)
  return 0
}

export async function applyEdits(ask: Ask, runs: RunSummary[], edits: Edits): Promise<void> {
  const { name, notes, project, archive: archived, tag: addedTags, untag: removedTags } = edits
  if (name?.trim() === '') throw new UsageError('A run needs a name.')
  if (addedTags?.some((tag) => tag.trim() === '')) throw new UsageError('A tag cannot be empty.')
  if (name !== undefined && runs.length > 1)
    throw new UsageError(`A name is for one run, and these are ${runs.length}.`)
  const adjustments = [
    ...(edits.role ?? []).map(([key, role]) => ({ key, role })),
    ...(edits.hide ?? []).map((key) => ({ key, hidden: true })),
    ...(edits.show ?? []).map((key) => ({ key, hidden: false })),
  ]
  // A misspelt key is found before anything is changed.
  for (const { id, name: own } of adjustments.length > 0 ? runs : []) {
    const keys = (await ask('runs.get', { run: id })).series.map(({ key }) => key)
    const lacking = adjustments.find(({ key }) => !keys.includes(key))?.key
    if (lacking !== undefined)
      throw new UsageError(`${own} has no series "${lacking}".${suggestion(lacking, keys)}`)
  }

  const labels = { name, notes, project, archived, addedTags, removedTags }
  await ask('runs.label', { changes: runs.map(({ id }) => ({ run: id, ...labels })) })
  for (const { id: run } of runs) {
    for (const key of edits.unfact ?? []) await ask('runs.stateFact', { run, key, value: null })
    for (const [key, value] of Object.entries(edits.fact ?? {}))
      await ask('runs.stateFact', { run, key: key as FactKey, value: String(value) })
    for (const adjustment of adjustments) await ask('series.adjust', { run, ...adjustment })
  }
}

export function editCommand(
  references: string[],
  { where, json, ...edits }: Edits & WhereOption & JsonOption,
): Promise<number> {
  requireChoice(references, { where })
  if (Object.keys(edits).length === 0)
    throw new UsageError('Say what to change, such as --tag baseline. --help lists it all.')
  return withMonitor(async (ask) => {
    const runs = await someRuns(ask, references, { where, isStrict: true })
    await applyEdits(ask, runs, edits)
    const ids = runs.map(({ id }) => id)
    return printRuns(ask, ids, `Changed ${plural(ids.length, 'run')}.`, { json })
  })
}

export function joinCommand(references: string[], options: JsonOption): Promise<number> {
  if (references.length < 2) throw new UsageError('Name at least two runs.')
  return withMonitor(async (ask) => {
    const runs = await chosenRuns(ask, references, { isStrict: true })
    if (runs.length < 2) throw new UsageError('That is the same run each time.')
    const { run } = await ask('runs.join', { runs: runs.map(({ id }) => id) })
    const said = `Joined ${plural(runs.length, 'run')} as the attempts of one, under the labels of the last. "split" takes them apart.`
    return printRuns(ask, [run], said, options)
  })
}

export function splitCommand(reference: string, attempt: number, options: JsonOption) {
  return withMonitor(async (ask) => {
    const { id } = (await chosenRuns(ask, [reference], { isStrict: true }))[0]!
    const ids = await ask('runs.split', { run: id, attempt })
    return printRuns(ask, [id, ...ids], `Split into ${plural(ids.length + 1, 'run')}.`, options)
  })
}

/** A name that several have means the one that was deleted last. */
function inTrash(trashed: TrashedRun[], reference: string): TrashedRun {
  const exact =
    trashed.find(({ id }) => id === reference) ??
    trashed.find(({ name }) => name === reference) ??
    (reference === 'last' ? trashed[0] : undefined)
  const begun = trashed.filter(({ id, name }) =>
    [id, name].some((one) => one.startsWith(reference)),
  )
  if (exact || (begun.length === 1 && reference !== '')) return exact ?? begun[0]!
  if (begun.length > 1)
    throw new Error(`"${reference}" fits several runs in the Trash. Give the id of one.`)
  const names = trashed.map(({ name }) => name)
  const hint = suggestion(reference, names) || ' Without --trash, "rm" removes a run for good.'
  throw new Error(`There is no run "${reference}" in the Trash.${hint}`)
}

function trashTable(trashed: TrashedRun[]): string {
  if (trashed.length === 0) return 'The Trash is empty.'
  return table([
    ['ID', 'NAME', 'DELETED'].map(colors.dim),
    ...trashed.map(({ id, name, deletedAt }) => [
      id,
      harmless(name),
      formatAgo(deletedAt, Date.now()),
    ]),
  ])
}

export function restoreCommand(references: string[], options: JsonOption): Promise<number> {
  return withMonitor(async (ask) => {
    const trashed = (await ask('trash.list', {})).sort((a, b) => b.deletedAt - a.deletedAt)
    if (references.length === 0) {
      if (options.json) printJson(trashed)
      else print(trashTable(trashed))
      return 0
    }
    const ids = [...new Set(references.map((reference) => inTrash(trashed, reference).id))]
    await ask('runs.restore', { runs: ids })
    return printRuns(ask, ids, `Restored ${plural(ids.length, 'run')}.`, options)
  })
}
