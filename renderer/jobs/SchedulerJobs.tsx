import { useRef, useState } from 'react'
import { formatAgo, formatCount, formatShare, plural } from '@shared/display'
import { batchesOf, describeMissing, describeStale, stateWord } from '@shared/job-words'
import { countStates, schedulerLabel, type JobList } from '@shared/jobs'
import { isLive } from '@shared/model'
import { request } from '../api/bridge'
import { invalidate } from '../api/queries'
import { ConfirmDialog } from '../ui/ConfirmDialog'
import { EmptyState } from '../ui/EmptyState'
import { useAction, useNow } from '../ui/hooks'
import { toastError } from '../ui/Toasts'
import { BatchGrid } from './BatchGrid'
import { JobTable } from './JobTable'

const NAMED_JOBS = 12

export function SchedulerJobs({ list }: { list: JobList }) {
  const { scheduler, jobs, problem, answeredAt, isWatched } = list
  const now = useNow()
  const [chosen, setChosen] = useState<string[]>([])
  const [onlyState, setOnlyState] = useState<string | null>(null)
  const [asking, setAsking] = useState<'cancel' | 'forget' | null>(null)
  const fileInput = useRef<HTMLInputElement>(null)
  const counts = countStates(jobs).map((one) => ({ ...one, state: stateWord(one) }))
  const filter = counts.some(({ state }) => state === onlyState) ? onlyState : null
  const shown = jobs.filter((job) => filter === null || stateWord(job) === filter)
  const selected = shown
    .filter(({ id, runState }) => chosen.includes(id) && isLive(runState))
    .map(({ id }) => id)
  const refresh = useAction(() =>
    request('jobs.watch', { scheduler }).then(() => invalidate('jobs.list'), toastError),
  )

  async function track(input: HTMLInputElement) {
    const [file] = input.files ?? []
    if (file)
      await request('jobs.track', { scheduler, batch: file.name, yaml: await file.text() }).catch(
        toastError,
      )
    input.value = ''
  }

  return (
    <>
      <div className="row job-tools">
        {counts.map(({ state, runState, count, share }) => (
          <button
            key={state + runState}
            className="button row"
            aria-pressed={state === filter}
            onClick={() => setOnlyState(state === filter ? null : state)}
          >
            <span className={`state-word ${runState}`}>{state}</span> {formatCount(count)}{' '}
            <span className="muted">{formatShare(share)}</span>
          </button>
        ))}
        <span className="grow" />
        {selected.length > 0 && (
          <button className="button" onClick={() => setAsking('cancel')}>
            Cancel {plural(selected.length, 'job')}…
          </button>
        )}
        <span className="muted">asked {formatAgo(answeredAt, now)}</span>
        <button className="button" disabled={refresh.isBusy} onClick={refresh.run}>
          {isWatched ? 'Refresh' : 'Watch all'}
        </button>
        <button
          className="button"
          title="A YAML file that names the jobs of a batch"
          onClick={() => fileInput.current!.click()}
        >
          Tracking file…
        </button>
        <input
          ref={fileInput}
          hidden
          type="file"
          accept=".yaml,.yml"
          onChange={(event) => track(event.target)}
        />
        <button className="button" onClick={() => setAsking('forget')}>
          Stop watching
        </button>
      </div>
      {problem && (
        <p className="card notice warning" role="alert">
          {describeStale(problem, answeredAt, now)}
        </p>
      )}
      {list.missing.length > 0 && !problem && (
        <p className="card notice warning">{describeMissing(list)}</p>
      )}
      {batchesOf(jobs).map((batch) => (
        <BatchGrid key={batch.name} batch={batch} />
      ))}
      {jobs.length === 0 ? (
        <EmptyState title="You have no jobs there">
          New ones will appear here, and become runs.
        </EmptyState>
      ) : (
        <JobTable
          placeHeading={list.placeHeading}
          jobs={shown}
          selected={selected}
          onSelect={setChosen}
        />
      )}
      {asking === 'cancel' && (
        <ConfirmDialog
          title={`Cancel ${plural(selected.length, 'job')}?`}
          verb="Cancel jobs"
          refusal="Keep them"
          onClose={() => setAsking(null)}
          onConfirm={() => request('jobs.cancel', { scheduler, jobs: selected })}
        >
          <p className="question">
            {selected.slice(0, NAMED_JOBS).join(', ')}
            {selected.length > NAMED_JOBS && ' and the rest'} will leave the queue. This cannot be
            undone.
          </p>
        </ConfirmDialog>
      )}
      {asking === 'forget' && (
        <ConfirmDialog
          title={`Stop watching ${schedulerLabel(scheduler)}?`}
          verb="Stop watching"
          onClose={() => setAsking(null)}
          onConfirm={() => request('jobs.forget', { scheduler })}
        >
          <p>
            Its jobs go on, and their runs stay here. Those that have not ended read Unknown until
            you watch it again. Its list and its batches are forgotten.
          </p>
        </ConfirmDialog>
      )}
    </>
  )
}
