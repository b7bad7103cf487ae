import { useState } from 'react'
import type { Payload } from '@shared/contract'
import { request } from '../api/bridge'
import { useRequest } from '../api/queries'
import { offerUndo } from '../curate/undo'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { IconButton } from '../ui/Icon'
import { singleClick } from '../ui/single-click'
import { toastError } from '../ui/Toasts'
import { changeTableView, PLAIN_VIEW, useTableView, viewIn, type View } from './table-view'

/** A null view deletes it. Replacing or deleting a view can be undone. */
async function saveView(name: string, view: View | null): Promise<void> {
  const save = (saved: unknown) =>
    request('views.save', { name, view: saved as Payload<'views.save'>['view'] })
  const before = await save(view)
  if (before === null) return
  const text = `${view ? 'Replaced' : 'Forgot'} the view ${name}`
  await offerUndo(
    text,
    () => save(before),
    () => save(view),
  )
}

/** Saves the filter, columns, order and groups under a name, and brings them back. */
export function ViewsDialog({ onClose }: { onClose(): void }) {
  const [name, setName] = useState('')
  const table = useRequest('preferences.get', { key: 'table' }).data
  const { views = [] } = (table ?? {}) as { views?: { name: string; view: View }[] }
  const save = useAction(() => saveView(name.trim(), viewIn(useTableView.getState())).then(onClose))
  const forget = (gone: string) => saveView(gone, null).then(onClose, toastError)

  function show(view: View) {
    changeTableView(view)
    onClose()
  }

  return (
    <Dialog title="Views" onClose={onClose}>
      <div className="saved-views">
        <div className="row">
          <button className="link-button" onClick={() => show(PLAIN_VIEW)}>
            Everything
          </button>
        </div>
        {views.map(({ name: saved, view }) => (
          <div key={saved} className="row">
            <button className="link-button name" onClick={() => show(view)}>
              {saved}
            </button>
            <code className="grow clip muted">{view.filter}</code>
            <IconButton
              icon="close"
              label={`Forget ${saved}`}
              onClick={singleClick(() => forget(saved))}
            />
          </div>
        ))}
      </div>
      <form className="row" onSubmit={save.run}>
        <input
          className="field grow"
          required
          pattern=".*\S.*"
          maxLength={60}
          data-autofocus
          aria-label="Name of the view"
          placeholder="Name the present filter, columns and order"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <button className="button primary">Save view</button>
      </form>
      <FormError error={save.error} />
    </Dialog>
  )
}
