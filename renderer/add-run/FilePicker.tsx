import { LOCAL } from '@shared/model'
import { desktop } from '../api/bridge'
import { useRequest } from '../api/queries'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { Icon } from '../ui/Icon'
import { toastError } from '../ui/Toasts'
import { addSources, changeDraft, useAddRun } from './add-run-store'
import { AddProgress, useAddProgress } from './AddProgress'
import { typedPath } from './typed-path'

const setPath = (path: string) => changeDraft({ path })

export function FilePicker({ host }: { host: string }) {
  const path = useAddRun(({ draft }) => draft.path ?? '')
  // The list shows the folder that is being typed, and narrows to the name that has been begun.
  const [, folder = '', begun = ''] = /^(.*[\\/])?(.*)$/s.exec(typedPath(path))!
  const listing = useRequest('folders.list', { host, path: folder })
  const entries = listing.error ? [] : (listing.data?.entries ?? [])
  const isChosen = entries.some((entry) => entry.path === path)
  const shown = isChosen
    ? entries
    : entries.filter((entry) => entry.name.toLowerCase().startsWith(begun.toLowerCase()))
  const open = useAction(() => addSources([isChosen ? path : typedPath(path)], host))
  const progress = useAddProgress(open.isBusy)
  const enter = (target: string) =>
    setPath(target.replace(/[\\/]?$/, target.includes('\\') ? '\\' : '/'))

  return (
    <form className="form" onSubmit={open.run}>
      <div className="row">
        <input
          className="field code grow"
          aria-label="Path"
          required
          data-autofocus
          spellCheck={false}
          placeholder="~/experiments/train.log"
          value={path}
          onChange={(event) => setPath(event.target.value)}
        />
        {desktop && host === LOCAL && (
          <button
            type="button"
            className="button"
            onClick={() =>
              desktop!
                .pickPaths('file')
                .then((paths) => (paths.length > 0 ? addSources(paths) : undefined))
                .catch(toastError)
            }
          >
            Choose…
          </button>
        )}
      </div>
      <div className="card file-list">
        {listing.data?.parent && !listing.error && (
          <button type="button" className="row" onClick={() => enter(listing.data!.parent!)}>
            <Icon name="up" /> <span className="muted">Parent folder</span>
          </button>
        )}
        {shown.map((entry) => (
          <button
            key={entry.path}
            type="button"
            className="row"
            aria-pressed={entry.path === path}
            onClick={() => (entry.isFolder ? enter(entry.path) : setPath(entry.path))}
            onDoubleClick={entry.path === path ? open.run : undefined}
          >
            <Icon name={entry.isFolder ? 'folder' : 'file'} />{' '}
            <span className="clip name">{entry.name}</span>
          </button>
        ))}
        {shown.length === 0 && (
          <p className="muted">{listing.error ?? (listing.data ? 'Nothing here.' : 'Loading…')}</p>
        )}
      </div>
      <FormError error={open.error} />
      <div className="actions">
        {progress ? (
          <AddProgress progress={progress} />
        ) : (
          <span className="muted grow">A folder or a glob is watched for new runs.</span>
        )}
        <button className="button primary" disabled={open.isBusy}>
          {path !== '' && begun === '' ? 'Add this folder' : 'Open'}
        </button>
      </div>
    </form>
  )
}
