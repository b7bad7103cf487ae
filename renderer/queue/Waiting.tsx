import type { RunDetail } from '@shared/model'
import { openScreen } from '../route'
import { EmptyState } from '../ui/EmptyState'
import { moveRun } from './HostQueue'

/** In the place of the charts of a run that has not begun. */
export function Waiting({ run }: { run: RunDetail }) {
  const { queuePlace: place } = run
  return (
    <EmptyState title={place ? `Number ${place} in the queue` : 'It has not started yet'}>
      {run.launch?.schedule && <p>It starts by itself, even if Stepwatch is closed.</p>}
      {place !== undefined && (
        <p className="row">
          {place > 1 && (
            <button className="button" disabled={run.offline} onClick={() => moveRun(run, 1)}>
              Move to the front
            </button>
          )}
          <button className="button" onClick={() => openScreen('hosts')}>
            See the queue
          </button>
        </p>
      )}
    </EmptyState>
  )
}
