import { useState } from 'react'
import {
  describeOverrun,
  formatCount,
  formatDuration,
  formatPercent,
  formatSetting,
} from '@shared/display'
import {
  describeLatest,
  describeRuntime,
  describeStanding,
  stateWord,
  titleOfJob,
} from '@shared/job-words'
import type { Job } from '@shared/jobs'
import { isLive } from '@shared/model'
import { addSources } from '../add-run/add-run-store'
import { openRun } from '../route'
import { useNow } from '../ui/hooks'
import { toastError } from '../ui/Toasts'

const PAGE = 200

interface Props {
  placeHeading: string
  jobs: Job[]
  selected: string[]
  onSelect(ids: string[]): void
}

export function JobTable({ placeHeading, jobs, selected, onSelect }: Props) {
  const now = useNow()
  const [limit, setLimit] = useState(PAGE)
  const live = jobs.filter(({ runState }) => isLive(runState)).map(({ id }) => id)
  const isAll = live.length > 0 && live.every((id) => selected.includes(id))
  const hasSeeds = jobs.some(({ tracking }) => tracking?.settings.seed !== undefined)
  const toggle = (id: string) =>
    onSelect(selected.includes(id) ? selected.filter((one) => one !== id) : [...selected, id])

  function open({ run, source }: Job) {
    if (run) openRun(run)
    else addSources([source]).catch(toastError)
  }

  return (
    <section className="card job-table" aria-label="Jobs">
      <table>
        <thead>
          <tr>
            <th scope="col">
              <input
                type="checkbox"
                aria-label="Select all that are in the queue"
                disabled={live.length === 0}
                checked={isAll}
                onChange={() => onSelect(isAll ? [] : live)}
              />
            </th>
            {[
              'Job',
              'Name',
              ...(hasSeeds ? ['Seed'] : []),
              'State',
              'Time',
              placeHeading,
              'Progress',
              'Latest',
            ].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {jobs.slice(0, limit).map((job) => (
            <tr key={job.id}>
              <td>
                {isLive(job.runState) && (
                  <input
                    type="checkbox"
                    aria-label={`Select job ${job.id}`}
                    checked={selected.includes(job.id)}
                    onChange={() => toggle(job.id)}
                  />
                )}
              </td>
              <td className="muted job-id" title={job.id}>
                {job.id.split('/').at(-1)}
              </td>
              <td title={job.name}>
                <button className="link-button name" onClick={() => open(job)}>
                  {titleOfJob(job) || job.id}
                </button>
              </td>
              {hasSeeds && <td>{formatSetting(job.tracking?.settings.seed ?? null)}</td>}
              <td className="job-state name" title={describeStanding(job, now)}>
                <span className={`badge ${job.runState}`}>{stateWord(job)}</span>{' '}
                <span className="muted">{describeStanding(job, now)}</span>
              </td>
              <td>
                {describeRuntime(job)}
                {job.overrunSeconds !== null && (
                  <span
                    className="overrun"
                    title={describeOverrun(job.overrunSeconds)}
                  >{` needs ${formatDuration(job.overrunSeconds)} more`}</span>
                )}
              </td>
              <td className="name" title={job.nodes ?? undefined}>
                {job.nodes}
              </td>
              <td>{job.progress !== null && formatPercent(job.progress)}</td>
              <td>{describeLatest(job)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {jobs.length > limit && (
        <button className="link-button" onClick={() => setLimit(limit + PAGE)}>
          Show more of {formatCount(jobs.length)}
        </button>
      )}
    </section>
  )
}
