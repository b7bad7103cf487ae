import { formatAgo } from '@shared/display'
import type { FoundStore } from '@shared/run-files'
import { addSources } from '../add-run/add-run-store'
import { useRequest } from '../api/queries'
import { FormError } from '../ui/FormError'
import { useAction, useNow } from '../ui/hooks'

function Store({ store: { path, tool, modifiedAt } }: { store: FoundStore }) {
  const open = useAction(() => addSources([path]))
  const now = useNow()
  return (
    <li>
      <div className="row">
        <strong>{tool}</strong>
        <span className="grow clip name" title={path}>
          {path}
        </span>
        <span className="muted">{formatAgo(modifiedAt, now)}</span>
        <button
          className="button"
          aria-label={`Open ${path}`}
          disabled={open.isBusy}
          onClick={open.run}
        >
          Open
        </button>
      </div>
      <FormError error={open.error} />
    </li>
  )
}

export function FoundStores() {
  const stores = useRequest('folders.findStores', {}).data ?? []
  if (stores.length === 0) return null
  return (
    <section aria-label="Found on this machine">
      <h2 className="caption">Found on this machine</h2>
      <ul className="card found-stores">
        {stores.map((store) => (
          <Store key={store.path} store={store} />
        ))}
      </ul>
    </section>
  )
}
