import { useState } from 'react'
import { HUB } from '@shared/jobs'
import { addSources } from '../add-run/add-run-store'
import { request } from '../api/bridge'
import { invalidate } from '../api/queries'
import { hostLabel, useHosts } from '../hosts/hosts'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { TextField } from '../ui/TextField'
import { slurmHosts } from './schedulers'

export function WatchDialog({
  onWatched,
  onClose,
}: {
  onWatched(scheduler: string): void
  onClose(): void
}) {
  const names = slurmHosts(useHosts())
  const [scheduler, setScheduler] = useState(names[0]!)
  const [job, setJob] = useState('')

  const watch = useAction(async () => {
    const id = job.trim()
    if (id !== '')
      return addSources([
        /^https?:/.test(id) ? id : scheduler === HUB ? `hf:${id}` : `slurm:${scheduler}/${id}`,
      ])
    await request('jobs.watch', { scheduler })
    await invalidate('jobs.list')
    onWatched(scheduler)
    onClose()
  })

  return (
    <Dialog title="Watch jobs" onClose={onClose}>
      <form className="form" onSubmit={watch.run}>
        <label className="labelled">
          <span>Where they run</span>
          <select
            data-autofocus
            value={scheduler}
            onChange={(event) => setScheduler(event.target.value)}
          >
            {names.map((name) => (
              <option key={name} value={name}>
                Slurm on {hostLabel(name).replace('This', 'this')}
              </option>
            ))}
            <option value={HUB}>Hugging Face Jobs</option>
          </select>
          <span className="muted">
            {scheduler === HUB
              ? 'It uses the token that "hf auth login" saved, or HF_TOKEN.'
              : 'Another login host can be added under Hosts.'}
          </span>
        </label>
        <TextField
          label="Only this job"
          isCode
          placeholder="An id or a job's address; empty for all of yours"
          value={job}
          onChange={setJob}
        />
        <FormError error={watch.error} />
        <div className="actions">
          <button className="button primary" disabled={watch.isBusy}>
            {watch.isBusy ? 'Asking…' : 'Watch'}
          </button>
        </div>
      </form>
    </Dialog>
  )
}
