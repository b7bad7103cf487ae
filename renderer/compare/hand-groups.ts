// Groups that the user has made. A run keeps its group from one comparison to the next.
import type { HandGroup } from '@shared/comparison'
import { offerUndo } from '../curate/undo'
import { changeCompareChoices, useCompareChoices } from './compare-store'

type GroupOfRun = Record<string, string>

export function groupsAmong(ids: string[], groupOfRun: GroupOfRun): HandGroup[] {
  const names = new Set(ids.flatMap((id) => groupOfRun[id] ?? []))
  return [...names].map((name) => ({ name, runs: ids.filter((id) => groupOfRun[id] === name) }))
}

async function assign(changes: GroupOfRun): Promise<void> {
  const all = Object.entries({ ...useCompareChoices.getState().groupOfRun, ...changes })
  changeCompareChoices({ groupOfRun: Object.fromEntries(all.filter(([, name]) => name !== '')) })
}

/** An empty name takes a run out of its group. */
export async function regroup(wanted: GroupOfRun): Promise<void> {
  const { groupOfRun } = useCompareChoices.getState()
  const ids = Object.keys(wanted)
  const before = Object.fromEntries(ids.map((id) => [id, groupOfRun[id] ?? '']))
  const after = Object.fromEntries(ids.map((id) => [id, wanted[id]!.trim()]))
  if (ids.every((id) => before[id] === after[id])) return
  await assign(after)
  await offerUndo(
    'Changed the groups',
    () => assign(before),
    () => assign(after),
  )
}
