// Changes to runs, each with its undo.
import type { Payload } from '@shared/contract'
import { plural } from '@shared/display'
import type { RunSummary } from '@shared/model'
import { request } from '../api/bridge'
import { offerUndo, undoably } from './undo'

export type LabelChange = Omit<
  Payload<'runs.label'>['changes'][number],
  'run' | 'addedTags' | 'removedTags'
>

const named = (runs: RunSummary[]) =>
  runs.length === 1 ? runs[0]!.name : plural(runs.length, 'run')

export async function labelRuns(
  verb: string,
  runs: RunSummary[],
  labelsOf: (run: RunSummary) => LabelChange,
): Promise<void> {
  const changes = runs.map((run) => ({ run: run.id, ...labelsOf(run) }))
  const before = runs.map((run) => ({
    run: run.id,
    ...Object.fromEntries(
      Object.keys(labelsOf(run)).map((label) => [label, run[label as keyof LabelChange]]),
    ),
  }))
  await undoably(
    `${verb} ${named(runs)}`,
    () => request('runs.label', { changes }),
    () => request('runs.label', { changes: before }),
  )
}

export function toggleArchived(runs: RunSummary[]): Promise<void> {
  const archived = !runs.every((run) => run.archived)
  return labelRuns(archived ? 'Archived' : 'Brought back', runs, () => ({ archived }))
}

export function deleteRuns(runs: RunSummary[]): Promise<void> {
  const ids = { runs: runs.map(({ id }) => id) }
  return undoably(
    `Moved ${named(runs)} to the Trash`,
    () => request('runs.delete', ids),
    () => request('runs.restore', ids),
  )
}

export function restoreRuns(runs: RunSummary[]): Promise<void> {
  const ids = { runs: runs.map(({ id }) => id) }
  return undoably(
    `Restored ${named(runs)}`,
    () => request('runs.restore', ids),
    () => request('runs.delete', ids),
  )
}

export async function joinRuns(runs: RunSummary[]): Promise<void> {
  const ids = runs.map(({ id }) => id)
  const joined = await request('runs.join', { runs: ids })
  const { name } = runs.find(({ id }) => id === joined.run)!
  await offerUndo(
    `Joined ${named(runs)} as attempts of ${name}`,
    () => request('runs.unjoin', joined),
    () => request('runs.join', { runs: ids, into: joined.run }),
  )
}

export function splitAttempt({ id, name }: RunSummary, attempt: number): Promise<void> {
  let others: string[] = []
  return undoably(
    `Split ${name}`,
    async () => (others = await request('runs.split', { run: id, attempt })),
    () => request('runs.join', { runs: [...others, id], into: id }),
  )
}
