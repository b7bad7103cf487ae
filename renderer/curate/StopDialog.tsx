import { fullName } from '@shared/display'
import type { RunSummary } from '@shared/model'
import { request } from '../api/bridge'
import { ConfirmDialog } from '../ui/ConfirmDialog'

/** Asks a run to stop, or kills one that has been asked already. */
export function StopDialog({ run, onClose }: { run: RunSummary; onClose(): void }) {
  const verb = run.stopping ? 'Kill' : 'Stop'
  const graceSeconds = run.stopping ? 0 : undefined
  return (
    <ConfirmDialog
      title={`${verb} ${fullName(run)}?`}
      verb={`${verb} run`}
      onClose={onClose}
      onConfirm={() => request('runs.stop', { run: run.id, graceSeconds })}
    >
      <p>
        {run.stopping
          ? 'All its processes end at once. A checkpoint that is being saved may be lost.'
          : 'The run is asked to stop, so it can save first. Whatever is still running after two minutes is killed.'}
      </p>
    </ConfirmDialog>
  )
}
