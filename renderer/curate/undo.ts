import { invalidate } from '../api/queries'
import { toast, toastError } from '../ui/Toasts'

type Action = () => Promise<unknown>
interface Change {
  text: string
  revert: Action
  repeat: Action
}

const MAX_CHANGES = 50
const done: Change[] = []
const undone: Change[] = []

/** Undo and redo run one at a time, since each builds on the one before. */
let queue: Promise<void> = Promise.resolve()
const inTurn = (work: () => Promise<void>) => (queue = queue.then(work).catch(toastError))

async function announce(change: Change): Promise<void> {
  done.push(change)
  done.splice(0, done.length - MAX_CHANGES)
  await invalidate('runs.list')
  toast(`${change.text}.`, { label: 'Undo', run: undo })
}

/** Once the list of runs shows the change, announces it and offers Undo. */
export function offerUndo(text: string, revert: Action, repeat: Action): Promise<void> {
  undone.length = 0
  return announce({ text, revert, repeat })
}

export const undo = (): Promise<void> =>
  inTurn(async () => {
    const change = done.pop()
    if (!change) return toast('There is nothing to undo.')
    await change.revert()
    undone.push(change)
    await invalidate('runs.list')
    toast(`Undone: ${change.text}.`, { label: 'Redo', run: redo })
  })

export const redo = (): Promise<void> =>
  inTurn(async () => {
    const change = undone.pop()
    if (!change) return toast('There is nothing to redo.')
    await change.repeat()
    await announce(change)
  })

/** Makes a change, and offers Undo. */
export async function undoably(text: string, change: Action, revert: Action): Promise<void> {
  await change()
  await offerUndo(text, revert, change)
}
