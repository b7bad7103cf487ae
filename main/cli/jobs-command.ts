// `stepwatch jobs`.
import { readFileSync, statSync } from 'node:fs'
import { basename } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import {
  describeOverrun,
  formatAgo,
  formatBytes,
  formatCount,
  formatPercent,
  formatSetting,
  formatShare,
  plural,
} from '@shared/display'
import { codeOf, UsageError } from '@shared/errors'
import {
  batchesOf,
  describeLatest,
  describeMissing,
  describeRuntime,
  describeStale,
  describeStanding,
  stateWord,
  titleOfJob,
  type Batch,
} from '@shared/job-words'
import { countStates, type Job, type JobList } from '@shared/jobs'
import { decodeWhole } from '../model/encoding'
import { withMonitor, type Ask } from './client'
import { STATE_COLORS } from './describe'
import { colors, harmless, print, printJson, table, warn } from './terminal'

interface Options {
  watch?: boolean
  summary?: boolean
  json?: boolean
}

const WATCH_MS = 2000
const FRESH_MS = 5000
const MAX_TRACKING_BYTES = 8 * 1024 ** 2
const MAX_NOTE = 60

function readTracking(path: string): string {
  try {
    if (statSync(path).size > MAX_TRACKING_BYTES)
      throw new UsageError(
        `${path} is too large for a tracking file: over ${formatBytes(MAX_TRACKING_BYTES)}.`,
      )
    return decodeWhole(readFileSync(path)).toString()
  } catch (error) {
    if (!codeOf(error)) throw error
    throw new Error(
      `${path} ${codeOf(error) === 'ENOENT' ? 'does not exist' : 'cannot be read'}.`,
      { cause: error },
    )
  }
}

const stateOf = (job: Pick<Job, 'state' | 'runState'>) =>
  STATE_COLORS[job.runState](harmless(stateWord(job)))

function jobTable(jobs: Job[]): string {
  const header = ['JOB', 'NAME', 'SEED', 'STATE', 'TIME', 'NODES', 'PROGRESS', 'LATEST', ''].map(
    colors.dim,
  )
  const rows = jobs.map((job) => [
    ...[job.id, titleOfJob(job), formatSetting(job.tracking?.settings.seed ?? null)].map(harmless),
    stateOf(job),
    describeRuntime(job),
    harmless(job.nodes ?? ''),
    formatPercent(job.progress),
    harmless(describeLatest(job)),
    harmless(describeStanding(job, Date.now())).slice(0, MAX_NOTE),
  ])
  return table([header, ...rows])
}

function batchGrid({ name, seeds, tasks }: Batch): string {
  const header = [name, ...seeds.map((seed) => `seed ${formatSetting(seed)}`)]
  const rows = tasks.map(({ task, cells }) => [
    harmless(task),
    ...cells.map((jobs) => jobs.map(stateOf).join(' ')),
  ])
  return table([header.map(harmless).map(colors.dim), ...rows])
}

function report({ jobs, scheduler }: JobList, isSummary: boolean): string {
  if (jobs.length === 0) return `You have no jobs on ${scheduler}.`
  const counts = countStates(jobs).map((one) => [
    stateOf(one),
    formatCount(one.count),
    formatShare(one.share),
  ])
  const overruns = jobs.flatMap(({ id, overrunSeconds }) =>
    overrunSeconds === null
      ? []
      : colors.yellow(`${harmless(id)}: ${describeOverrun(overrunSeconds)}`),
  )
  return [
    ...(isSummary ? [] : [jobTable(jobs)]),
    ...batchesOf(jobs).map(batchGrid),
    `${plural(jobs.length, 'job')}\n${table(counts, '  ')}`,
    overruns.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n')
}

/** With each job's log read up to now. */
async function currentList(
  ask: Ask,
  scheduler: string,
  batch: string | undefined,
): Promise<JobList> {
  const { jobs } = await ask('jobs.watch', { scheduler, refreshes: false })
  const isShown = (job: Job) => batch === undefined || job.tracking?.batch === batch
  const runs = jobs.filter(isShown).flatMap(({ run }) => run ?? [])
  await ask('runs.read', { runs, onlyUnfinished: true })
  const list = (await ask('jobs.list', {})).find((one) => one.scheduler === scheduler)!
  return { ...list, jobs: list.jobs.filter(isShown) }
}

export function jobsCommand(
  target: string,
  trackingPath: string | undefined,
  options: Options,
): Promise<number> {
  const scheduler = target.replace(/^slurm:/, '')
  const yaml = trackingPath === undefined ? undefined : readTracking(trackingPath)
  return withMonitor(async (ask) => {
    const tracked =
      yaml === undefined
        ? undefined
        : await ask('jobs.track', { scheduler, batch: basename(trackingPath!), yaml })
    if (tracked?.missing.length) warn(describeMissing(tracked))
    for (let shown = '', warned: string | null = null; ; await pause(WATCH_MS)) {
      const list = await currentList(ask, scheduler, tracked?.batch)
      const { jobs, ...rest } = list
      const data = {
        ...rest,
        total: jobs.length,
        states: countStates(jobs),
        ...(!options.summary && { jobs }),
      }
      const text = options.json ? JSON.stringify(data) : report(list, !!options.summary)
      const redraws = options.watch && process.stdout.isTTY && !options.json
      if (text !== shown && options.json) printJson(data)
      else if (text !== shown) print(redraws ? `\x1b[H\x1b[2J${text}` : text)
      if (list.problem && (list.problem !== warned || (redraws && text !== shown)))
        warn(describeStale(list.problem, list.answeredAt, Date.now()))
      ;[shown, warned] = [text, list.problem]
      if (options.watch) continue
      if (!options.json && !list.problem && Date.now() - (list.answeredAt ?? 0) > FRESH_MS)
        warn(
          `This is the answer of ${formatAgo(list.answeredAt, Date.now())}, since the scheduler is not asked each time.`,
        )
      return list.problem ? 1 : 0
    }
  })
}
