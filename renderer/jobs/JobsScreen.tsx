import './jobs.css'
import { useState } from 'react'
import { schedulerLabel } from '@shared/jobs'
import { useRequest } from '../api/queries'
import { EmptyState, Loading } from '../ui/EmptyState'
import { Tabs } from '../ui/Tabs'
import { SchedulerJobs } from './SchedulerJobs'
import { showScheduler, useShownScheduler } from './schedulers'
import { openSubmit } from './SubmitDialog'
import { WatchDialog } from './WatchDialog'

export function JobsScreen() {
  // A job's progress and latest loss are its run's.
  const lists = useRequest('jobs.list', {}, { runs: 'all' }).data
  const chosen = useShownScheduler()
  const [isAdding, setIsAdding] = useState(false)
  const list = lists?.find(({ scheduler }) => scheduler === chosen) ?? lists?.[0]

  return (
    <div className="screen jobs-screen">
      <header className="row">
        <h1 className="grow">Jobs</h1>
        <button className="button" onClick={() => openSubmit({ host: list?.scheduler })}>
          Submit a job…
        </button>
        <button className={list ? 'button' : 'button primary'} onClick={() => setIsAdding(true)}>
          Watch jobs…
        </button>
      </header>
      {list && (
        <>
          <div className="tab-bar">
            <Tabs
              labels={Object.fromEntries(
                lists!.map(({ scheduler }) => [scheduler, schedulerLabel(scheduler)]),
              )}
              selected={list.scheduler}
              onSelect={showScheduler}
            />
          </div>
          <div className="tab-panel" role="tabpanel" aria-label={schedulerLabel(list.scheduler)}>
            <SchedulerJobs key={list.scheduler} list={list} />
          </div>
        </>
      )}
      {!lists && <Loading />}
      {lists?.length === 0 && (
        <EmptyState title="No scheduler is watched">
          Watch a Slurm cluster or Hugging Face Jobs, and each of your jobs becomes a run by itself.
        </EmptyState>
      )}
      {isAdding && <WatchDialog onWatched={showScheduler} onClose={() => setIsAdding(false)} />}
    </div>
  )
}
