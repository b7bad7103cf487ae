import { useEffect, useRef, useState } from 'react'
import { formatCount, plural } from '@shared/display'
import type { TrashedRun } from '@shared/model'
import { bridge, request } from '../api/bridge'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { ProgressBar } from '../ui/ProgressBar'
import { toastError } from '../ui/Toasts'

/** A dialog's removal, with the number of runs that are gone. Closing the dialog stops it. */
function useRemoval(runs: TrashedRun[], onDone: () => void) {
  const [done, setDone] = useState(0)
  const job = useRef<AbortController>(null)
  useEffect(() => () => job.current?.abort(), [])
  const action = useAction(async () => {
    const { signal } = (job.current = new AbortController())
    signal.addEventListener('abort', () => request('trash.stopRemoving', {}).catch(toastError))
    setDone(0)
    const unsubscribe = bridge.subscribe(
      (event) => event.type === 'removing' && setDone(event.done),
    )
    try {
      await request('trash.remove', { runs: runs.map(({ id }) => id) })
    } finally {
      job.current = null
      unsubscribe()
    }
    if (!signal.aborted) onDone()
  })
  return { ...action, done }
}

export function RemoveDialog({ runs, onClose }: { runs: TrashedRun[]; onClose(): void }) {
  const { run, isBusy, error, done } = useRemoval(runs, onClose)
  const subject = runs.length === 1 ? runs[0]!.name : plural(runs.length, 'run')
  const progress =
    done < runs.length
      ? `Removed ${formatCount(done)} of ${formatCount(runs.length)}`
      : 'Shrinking the catalog…'
  return (
    <Dialog title={`Remove ${subject} for good?`} onClose={onClose}>
      <form className="form" onSubmit={run}>
        <p>Points, logs and notes go, and cannot be had back. Your own files stay.</p>
        {isBusy && (
          <ProgressBar share={done / runs.length} color="var(--accent)" label="Removal progress" />
        )}
        <FormError error={error} />
        <div className="actions">
          <span className="grow muted">{isBusy && progress}</span>
          <button type="button" className="button" data-autofocus onClick={onClose}>
            {isBusy ? 'Stop' : 'Cancel'}
          </button>
          <button className="button danger" disabled={isBusy}>
            Remove for good
          </button>
        </div>
      </form>
    </Dialog>
  )
}
