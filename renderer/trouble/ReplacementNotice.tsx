import { useState } from 'react'
import { REPLACEMENT_NOTICE, type Replacement } from '@shared/catalog-trouble'
import { plural } from '@shared/display'
import { LOCAL } from '@shared/model'
import { request } from '../api/bridge'
import { useRequest } from '../api/queries'
import { IconButton } from '../ui/Icon'
import { toastError } from '../ui/Toasts'

/** After a restore or a reset, says which runs did not come back, until it is dismissed. */
export function ReplacementNotice() {
  const [isDismissed, setIsDismissed] = useState(false)
  const saved = useRequest('preferences.get', { key: REPLACEMENT_NOTICE }).data
  const runs = (saved as Replacement | null | undefined)?.leftBehind
  if (isDismissed || runs === undefined || runs?.length === 0) return null

  function dismiss() {
    setIsDismissed(true)
    request('preferences.set', { key: REPLACEMENT_NOTICE, value: null }).catch(toastError)
  }
  return (
    <div className="replacement-notice row" role="status">
      {runs === null ? (
        <span className="grow">
          The catalog was replaced. Runs that Stepwatch started come back by themselves; add any
          other log that you miss again.
        </span>
      ) : (
        <details className="grow">
          <summary>
            The catalog was replaced, and {plural(runs.length, 'run')} did not come back. Add what
            you still need again.
          </summary>
          <ul>
            {runs.map(({ name, host, path }) => (
              <li key={`${host}:${path}`}>
                {name} <code className="muted">{host === LOCAL ? path : `${host}:${path}`}</code>
              </li>
            ))}
          </ul>
        </details>
      )}
      <IconButton icon="close" label="Dismiss" onClick={dismiss} />
    </div>
  )
}
