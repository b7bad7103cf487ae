import './trash.css'
import { useState } from 'react'
import { describePosition, formatAgo, plural, STATE_WORDS } from '@shared/display'
import { TRASH_DAYS, type TrashedRun } from '@shared/model'
import { useRequest } from '../api/queries'
import { restoreRuns } from '../curate/changes'
import { EmptyState, Loading } from '../ui/EmptyState'
import { FormError } from '../ui/FormError'
import { useNow } from '../ui/hooks'
import { paletteColor } from '@shared/charts/palette'
import { singleClick } from '../ui/single-click'
import { toastError } from '../ui/Toasts'
import { RemoveDialog } from './RemoveDialog'

const DAY_MS = 86_400_000

function TrashRow({ run, now, onRemove }: { run: TrashedRun; now: number; onRemove(): void }) {
  const daysLeft = TRASH_DAYS - Math.floor(Math.max(0, now - run.deletedAt) / DAY_MS)
  const details = [STATE_WORDS[run.state], describePosition(run)].filter(Boolean).join(' · ')
  return (
    <li className="row" aria-label={run.name}>
      <span className="dot" style={{ background: paletteColor(run.color) }} />
      <strong className="clip name" title={run.name}>
        {run.name}
      </strong>
      <span className="muted grow clip">{details}</span>
      <span className="muted when">
        Deleted {formatAgo(run.deletedAt, now)} · {plural(Math.max(0, daysLeft), 'day')} left
      </span>
      <button className="button" onClick={singleClick(() => restoreRuns([run]).catch(toastError))}>
        Restore
      </button>
      <button className="button" onClick={onRemove}>
        Remove…
      </button>
    </li>
  )
}

export function TrashScreen() {
  const { data: runs, error } = useRequest('trash.list', {}, { runs: 'all' })
  const [doomed, setDoomed] = useState<TrashedRun[] | null>(null)
  const now = useNow()
  const about = `Deleted runs are kept here for ${TRASH_DAYS} days.`

  return (
    <div className="screen trash">
      <header className="row">
        <h1>Trash</h1>
        <span className="muted grow">{!!runs?.length && about}</span>
        {!!runs?.length && (
          <button className="button" onClick={() => setDoomed(runs)}>
            Empty the Trash…
          </button>
        )}
      </header>
      <FormError error={error} />
      {!runs && !error && <Loading />}
      {runs?.length === 0 && <EmptyState title="The Trash is empty">{about}</EmptyState>}
      {!!runs?.length && (
        <ul className="card">
          {runs.map((run) => (
            <TrashRow key={run.id} run={run} now={now} onRemove={() => setDoomed([run])} />
          ))}
        </ul>
      )}
      {doomed && <RemoveDialog runs={doomed} onClose={() => setDoomed(null)} />}
    </div>
  )
}
