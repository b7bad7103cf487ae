import { fullName } from '@shared/display'
import type { RunSummary } from '@shared/model'
import { request } from '../api/bridge'
import { ConfirmDialog } from '../ui/ConfirmDialog'

interface Props {
  run: RunSummary
  onClose(): void
}

function CancelDialog({ run, onClose }: Props) {
  return (
    <ConfirmDialog
      title={`Cancel ${fullName(run)}?`}
      verb="Cancel run"
      refusal="Keep it"
      onClose={onClose}
      onConfirm={() => request('runs.stop', { run: run.id })}
    >
      <p>It leaves the queue, and so do the runs that wait for its success.</p>
    </ConfirmDialog>
  )
}

/** Asks a run to stop, or kills one that has been asked already. */
export function StopDialog({ run, onClose }: Props) {
  if (run.state === 'queued') return <CancelDialog run={run} onClose={onClose} />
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
