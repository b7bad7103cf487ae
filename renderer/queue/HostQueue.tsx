import './queue.css'
import { formatAgo, fullName } from '@shared/display'
import type { RunSummary } from '@shared/model'
import { inQueueOrder } from '@shared/schedule'
import { request } from '../api/bridge'
import { useRuns } from '../api/runs'
import { openRunDialog } from '../curate/RunDialogs'
import { openRun } from '../route'
import { useNow } from '../ui/hooks'
import { IconButton } from '../ui/Icon'
import { toastError } from '../ui/Toasts'

export const moveRun = ({ id }: RunSummary, place: number): Promise<unknown> =>
  request('queue.move', { run: id, place }).catch(toastError)

function QueueRow({ run, lastPlace, now }: { run: RunSummary; lastPlace: number; now: number }) {
  const { queuePlace: place, offline } = run
  const name = fullName(run)
  return (
    <li className="row" aria-label={name}>
      <span className="muted place">{place}</span>
      <button className="link-button clip name" title={name} onClick={() => openRun(run.id)}>
        {name}
      </button>
      <span className="muted grow clip name">{run.phase?.text}</span>
      <span className="muted when">queued {formatAgo(run.addedAt, now)}</span>
      <IconButton
        icon="up"
        label={`Move ${name} up`}
        isDisabled={offline || place === undefined || place === 1}
        onClick={() => moveRun(run, place! - 1)}
      />
      <IconButton
        icon="down"
        label={`Move ${name} down`}
        isDisabled={offline || place === undefined || place === lastPlace}
        onClick={() => moveRun(run, place! + 1)}
      />
      <IconButton
        icon="close"
        label={`Cancel ${name}`}
        isDisabled={offline}
        onClick={() => openRunDialog('stop', [run])}
      />
    </li>
  )
}

/** The launched runs that wait on a host. A scheduler's jobs wait on the Jobs screen. */
export function HostQueue({ host }: { host: string }) {
  const now = useNow()
  const runs = useRuns((list) => list.runs).filter(
    (run) => run.host === host && run.state === 'queued' && run.source.kind === 'launched',
  )
  if (runs.length === 0) return null
  const lastPlace = Math.max(...runs.map(({ queuePlace = 0 }) => queuePlace))
  return (
    <div className="host-row host-queue">
      <span className="caption">Queue</span>
      <ol className="grow" aria-label="Queue">
        {inQueueOrder(runs).map((run) => (
          <QueueRow key={run.id} run={run} lastPlace={lastPlace} now={now} />
        ))}
      </ol>
    </div>
  )
}
