// Formats jobs, for the Jobs screen and the terminal.
import { ENDING_WORDS, formatAgo, formatDuration, formatSetting, formatValue } from './display'
import { schedulerLabel, type Job, type JobList } from './jobs'
import type { Setting, Value } from './model'

export interface Batch {
  name: string
  seeds: Setting[]
  /** For each task, the jobs of each seed. */
  tasks: { task: string; cells: Job[][] }[]
}

export const titleOfJob = ({ tracking, name }: Job): string =>
  String(tracking?.settings.task ?? name)

/** The scheduler's state or, where it has forgotten the job or missed its crash, what the log shows. */
export const stateWord = ({ state, runState }: Pick<Job, 'state' | 'runState'>): string =>
  (state === 'UNKNOWN' && runState !== 'unknown') ||
  (state === 'COMPLETED' && runState === 'failed')
    ? `${runState.toUpperCase()} (from log)`
    : state

export const describeMissing = ({ scheduler, missing }: JobList): string =>
  `${schedulerLabel(scheduler)} knows nothing of these tracked jobs: ${missing.join(', ')}.`

export const describeStale = (problem: string, answeredAt: number | null, now: number): string =>
  `${problem.replace(/\.?$/, '.')} The jobs are as they were ${formatAgo(answeredAt, now)}.`

/** "12m 04s of 2h 00m". */
export function describeRuntime({ elapsedSeconds, limitSeconds }: Job): string {
  return (
    formatDuration(elapsedSeconds) +
    (limitSeconds === null ? '' : ` of ${formatDuration(limitSeconds)}`)
  )
}

export const describeLatest = ({ latest }: Job): string =>
  latest ? `${latest.key} ${formatValue(latest.value as Value)}` : ''

/** Why it waits and until when, or why it failed. */
export function describeStanding(
  { runState, reason, expectedStart, ending }: Job,
  now: number,
): string {
  if (runState === 'failed') return reason ?? (ending ? ENDING_WORDS[ending] : '')
  if (runState !== 'queued') return ''
  const start =
    expectedStart !== null &&
    expectedStart > now &&
    `starts in ${formatDuration((expectedStart - now) / 1000)}`
  return [reason, start].filter(Boolean).join(', ')
}

export function batchesOf(jobs: Job[]): Batch[] {
  const seedOf = (job: Job) => job.tracking!.settings.seed ?? null
  const inOrder = (a: Setting, b: Setting) =>
    formatSetting(a).localeCompare(formatSetting(b), 'en', { numeric: true })
  const distinct = <Item extends Setting>(items: Item[]) => [...new Set(items)].sort(inOrder)

  return distinct(jobs.flatMap(({ tracking }) => tracking?.batch ?? [])).map((name) => {
    const own = jobs.filter(({ tracking }) => tracking?.batch === name)
    const seeds = distinct(own.map(seedOf))
    const tasks = distinct(own.map(titleOfJob)).map((task) => {
      const ofTask = own.filter((job) => titleOfJob(job) === task)
      return { task, cells: seeds.map((seed) => ofTask.filter((job) => seedOf(job) === seed)) }
    })
    return { name, seeds, tasks }
  })
}
