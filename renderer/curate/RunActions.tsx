import { MAX_COMPARED } from '@shared/comparison'
import type { RunSummary } from '@shared/model'
import { useCommands } from '../commands/commands'
import { openComparison } from '../compare/compare-store'
import { singleClick } from '../ui/single-click'
import { toast, toastError } from '../ui/Toasts'
import { deleteRuns, joinRuns, toggleArchived } from './changes'
import { openRunDialog } from './RunDialogs'

const ALL_BUTTONS = ['compare', 'edit', 'join', 'archive', 'export', 'delete'] as const

interface Props {
  runs: RunSummary[]
  /** The actions that get a button. The others keep their shortcuts and their place in the palette. */
  buttons?: readonly ((typeof ALL_BUTTONS)[number] | 'share' | 'stop')[]
}

/** What can be done with one run or with a selection. */
export function RunActions({ runs, buttons = ALL_BUTTONS }: Props) {
  const only = runs.length === 1 ? runs[0] : undefined
  const ids = runs.map(({ id }) => id)

  function compare() {
    if (ids.length > MAX_COMPARED) toast(`The first ${MAX_COMPARED} of these runs are compared.`)
    openComparison(ids.slice(0, MAX_COMPARED))
  }
  const actions = {
    compare,
    edit: () => openRunDialog('edit', runs),
    join: runs.length > 1 && (() => joinRuns(runs).catch(toastError)),
    archive: () => toggleArchived(runs).catch(toastError),
    export: () => openRunDialog('export', runs),
    share: () => openRunDialog('share', runs.slice(0, MAX_COMPARED)),
    delete: () => deleteRuns(runs).catch(toastError),
    stop: !!only?.canStop && !only.offline && (() => openRunDialog('stop', runs)),
  }
  const labels = {
    compare: 'Compare',
    edit: 'Edit',
    join: 'Join',
    archive: runs.every((run) => run.archived) ? 'Bring back' : 'Archive',
    export: 'Export',
    share: 'Share',
    delete: 'Delete',
    stop: only?.state === 'queued' ? 'Cancel' : only?.stopping ? 'Kill now' : 'Stop',
  }
  useCommands(actions)

  return buttons.map(
    (id) =>
      actions[id] && (
        <button key={id} className="button" onClick={singleClick(actions[id])}>
          {labels[id]}
        </button>
      ),
  )
}
