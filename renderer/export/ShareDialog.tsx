import './export.css'
import { useState } from 'react'
import type { Payload } from '@shared/contract'
import { formatBytes, plural } from '@shared/display'
import { useRequest } from '../api/queries'
import { useChartSettings } from '../charts/chart-settings'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { useDownload } from './use-download'

/** `compared` has the runs, and the choices that Compare has made for them. */
export function ShareDialog({
  compared: { runs, ...choices },
  onClose,
}: {
  compared: Payload<'runs.compare'>
  onClose(): void
}) {
  const [media, setMedia] = useState<string[]>([])
  const axis = useChartSettings((settings) => settings.axis)
  const offered = new Map<string, number>()
  for (const { key, bytes } of useRequest('media.keys', { runs }).data?.flat() ?? [])
    offered.set(key, (offered.get(key) ?? 0) + bytes)
  const { run, isBusy, error } = useDownload(
    { runs, format: 'html', media, compared: { axis, ...choices } },
    onClose,
  )

  return (
    <Dialog
      title={`Share ${runs.length === 1 ? 'this run' : plural(runs.length, 'run')}`}
      onClose={onClose}
    >
      <form className="form" onSubmit={run}>
        <p>
          One web page that opens anywhere, with no network and no Stepwatch. It has{' '}
          {runs.length > 1 ? 'the ranking, the settings that differ' : 'the results, the settings'},
          your notes, the charts, and the last lines of the log.
        </p>
        {offered.size > 0 && (
          <div className="shared-media" role="group" aria-label="Media">
            <h3 className="caption">Media to include</h3>
            {[...offered].map(([key, bytes]) => (
              <label key={key} className="row">
                <input
                  type="checkbox"
                  checked={media.includes(key)}
                  onChange={({ target }) =>
                    setMedia(target.checked ? [...media, key] : media.filter((one) => one !== key))
                  }
                />
                <span className="grow clip name">{key}</span>
                <span className="muted">{formatBytes(bytes)}</span>
              </label>
            ))}
          </div>
        )}
        <FormError error={error} />
        <div className="actions">
          <span className="grow muted">
            {isBusy ? 'Making the page…' : 'Access tokens are masked.'}
          </span>
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button className="button primary" disabled={isBusy} data-autofocus>
            Save the page
          </button>
        </div>
      </form>
    </Dialog>
  )
}
