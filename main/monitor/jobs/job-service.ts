// The requests about schedulers and their jobs, and turning jobs into runs.
import type { Handlers } from '@shared/contract'
import { overrunOf, type Job, type JobList, type Tracking } from '@shared/jobs'
import { leadingSeries } from '@shared/leading-series'
import { isLive, type FactValues } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { trackedAs, type KnownJob } from '../../catalog/jobs'
import type { Hosts } from '../../hosts/hosts'
import type { JobBoard } from '../../sources/jobs/job-board'
import type { JobBoards } from '../../sources/jobs/job-boards'
import { schedulerType } from '../../sources/registry'
import type { Importer } from '../ingest/importer'
import { hasListedFileRun } from '../runs/file-runs'
import { batchNameFor, nameRuns, namesOfJob } from './batches'

const JUST_SUBMITTED_MS = 120_000

type JobRequest = Exclude<Extract<keyof Handlers, `jobs.${string}`>, 'jobs.submit'>

/** An id that was asked for, and of which neither the scheduler nor a log knows. */
const isMereId = (job: KnownJob, { scheduler }: JobBoard) =>
  job.runState === 'unknown' && job.submittedAt === null && !scheduler.isWorthFollowing(job)

export class JobService {
  readonly handlers: Pick<Handlers, JobRequest>

  constructor(
    private readonly catalog: Catalog,
    private readonly hosts: Hosts,
    private readonly boards: JobBoards,
    private readonly importer: Importer,
    private readonly onChange: () => void,
  ) {
    const { jobs } = catalog
    this.handlers = {
      'jobs.list': () =>
        catalog.database.read(() => jobs.schedulers().map(({ name }) => this.listOf(name))),
      'jobs.watch': async ({ scheduler, refreshes = true }) => {
        await this.watch(scheduler, refreshes)
        return this.listOf(scheduler)
      },
      'jobs.forget': ({ scheduler }) => {
        jobs.forget(scheduler)
        onChange()
        return null
      },
      'jobs.track': async ({ scheduler, batch, yaml }) => {
        const name = await this.track(scheduler, batch, yaml)
        return { ...this.listOf(scheduler), batch: name }
      },
      'jobs.cancel': async ({ scheduler, jobs: ids }) => {
        const board = await this.reach(scheduler)
        const live = jobs
          .all(scheduler)
          .filter((job) => ids.includes(job.id) && isLive(job.runState))
        if (live.length === 0) throw new Error('None of these jobs is still in the queue.')
        await board.cancel(live)
        return null
      },
    }
  }

  /** Returns the ids of the runs. Without a job's id, the scheduler is watched from then on. */
  async add(scheduler: string, id: string | null, facts: FactValues): Promise<string[]> {
    const { jobs } = this.catalog
    if (id === null) return this.register(await this.watch(scheduler, false), null, facts)

    const board = await this.reach(scheduler)
    const meant = () => board.scheduler.jobsMeantBy(id, jobs.all(scheduler))
    const dropMereIds = () => {
      for (const job of meant()) if (isMereId(job, board)) jobs.remove(scheduler, job.id)
    }
    dropMereIds()
    await (meant().length > 0 ? board.refresh() : board.refreshNow([id]))
    dropMereIds()
    if (meant().length > 0) return this.register(board, meant(), facts)
    const { answeredAt, problem } = jobs.scheduler(scheduler) ?? {}
    if (!answeredAt) jobs.forget(scheduler)
    throw new Error(problem ?? `${scheduler} knows no job ${id}.`)
  }

  /** Asks a watched scheduler, if that is due. Returns the runs of its jobs. */
  async poll(name: string): Promise<string[]> {
    const { alerts, jobs, runs } = this.catalog
    const board = await this.boards.get(name)
    if (jobs.scheduler(name)?.isWatched) await board.refresh()
    const ended = this.shortLived(name)
    const ids = this.register(board, null, {})
    for (const { locator } of ended) {
      const id = runs.idAt(name, locator.path)
      if (id) alerts.watchFromStart(id)
    }
    return ids
  }

  /** Jobs that came and went between two questions, whose end deserves an alert all the same. */
  private shortLived(name: string): KnownJob[] {
    const { jobs, runs } = this.catalog
    return jobs
      .all(name)
      .filter(
        ({ submittedAt, runState, locator }) =>
          !isLive(runState) &&
          Date.now() - (submittedAt ?? 0) < JUST_SUBMITTED_MS &&
          !runs.idAt(name, locator.path),
      )
  }

  /** Logs in on the user's word. A scheduler that is known can still be shown as last seen. */
  private async reach(name: string): Promise<JobBoard> {
    if (schedulerType(name).files === 'host')
      await this.hosts.connected(name).catch((error: unknown) => {
        if (!this.catalog.jobs.scheduler(name)?.answeredAt) throw error
      })
    return this.boards.get(name)
  }

  private async watch(name: string, refreshes: boolean): Promise<JobBoard> {
    const { jobs } = this.catalog
    const board = await this.reach(name)
    await (refreshes || jobs.scheduler(name)?.problem ? board.refreshNow() : board.refresh())
    const { answeredAt = null, problem } = jobs.scheduler(name) ?? {}
    if (answeredAt === null) {
      jobs.forget(name)
      throw new Error(problem ?? `${name} has not answered yet.`)
    }
    jobs.setWatched(name, true)
    this.register(board, null, {})
    this.onChange()
    return board
  }

  /** Returns the batch's name. */
  private async track(name: string, file: string, yaml: string): Promise<string> {
    const { database, jobs } = this.catalog
    const entries = (await import('../../sources/jobs/tracking-file')).readTrackingFile(yaml, file)
    const board = await this.watch(name, false)
    const known = jobs.all(name)
    const meant = (id: string) => board.scheduler.jobsMeantBy(id, known)
    const exists = (id: string) => meant(id).some((job) => !isMereId(job, board))
    const batch = batchNameFor(file, new Set(entries.keys()), jobs.tracked(name), exists)
    const before = new Map(known.map(({ id }) => [id, jobs.tracking(name, id)]))
    database.write(() => {
      jobs.replaceBatch(name, batch, entries)
      this.relabel(board, before)
    })
    if ([...entries.keys()].some((id) => meant(id).length === 0)) await board.refreshNow()
    this.register(board, null, {})
    this.onChange()
    return batch
  }

  /** Brings runs in line with what is tracked now. A name that the user gave stays. */
  private relabel(board: JobBoard, before: Map<string, Tracking | null>): void {
    const { name } = board
    const { jobs, runs } = this.catalog
    const names = this.runNames(name)
    for (const job of jobs.all(name)) {
      const id = runs.idAt(name, job.locator.path)
      const [was, now] = [before.get(job.id) ?? null, jobs.tracking(name, job.id)]
      if (!id && !now && isMereId(job, board)) jobs.remove(name, job.id)
      if (!id) continue
      if (namesOfJob(job, was).includes(runs.get(id)!.summary.name))
        runs.saveLabels(id, { name: names.get(job.id)! })
      if (JSON.stringify(now) !== JSON.stringify(was)) runs.setNeedsFollower(id, true)
    }
  }

  private runNames(scheduler: string): Map<string, string> {
    const { jobs } = this.catalog
    return nameRuns(jobs.all(scheduler), ({ id }) => jobs.tracking(scheduler, id))
  }

  /** Without `asked`: the jobs that have a run and, if it is watched, those worth following. */
  private register(board: JobBoard, asked: KnownJob[] | null, facts: FactValues): string[] {
    const { name, scheduler } = board
    const { jobs, runs } = this.catalog
    const tracked = jobs.tracked(name)
    const isWatched = jobs.scheduler(name)?.isWatched
    const isTracked = ({ id }: KnownJob) => tracked.has(id) || tracked.has(id.split('/').at(-1)!)
    const isWorthARun = (job: KnownJob) =>
      scheduler.isWorthFollowing(job) || (isTracked(job) && !isMereId(job, board))
    const isWanted = (job: KnownJob) =>
      (isWatched && isWorthARun(job)) || runs.idAt(name, job.locator.path)
    const names = this.runNames(name)
    const found = (asked ?? jobs.all(name).filter(isWanted)).map((job) => {
      // A run that was added by the path of the job's log becomes the job's.
      const streams = (scheduler.logsOf?.(job) ?? [])
        .filter((path) => hasListedFileRun(runs, name, path))
        .map((path) => ({ path, format: 'text', keepsText: true, lane: path, split: null }))
      const hasNews = (id: string) => {
        const seen = runs.get(id)!.observation.job
        return streams.length > 0 || seen?.state !== job.state || seen.restarts !== job.restarts
      }
      return { locator: job.locator, name: names.get(job.id)!, streams, hasNews }
    })
    return this.importer.addJobs(found, facts, asked !== null)
  }

  private listOf(scheduler: string): JobList {
    const { jobs } = this.catalog
    const { isWatched = false, answeredAt = null, problem = null } = jobs.scheduler(scheduler) ?? {}
    const order = (a: Job, b: Job) =>
      Number(isLive(b.runState)) - Number(isLive(a.runState)) ||
      (b.submittedAt ?? 0) - (a.submittedAt ?? 0)
    const known = jobs.all(scheduler)
    const found = new Set(known.flatMap(({ id }) => [id, trackedAs(id)]))
    return {
      scheduler,
      placeHeading: schedulerType(scheduler).placeHeading,
      isWatched,
      answeredAt,
      problem,
      missing: [...jobs.tracked(scheduler).keys()].filter((id) => !found.has(id)),
      jobs: known.map((job) => this.describe(scheduler, job)).sort(order),
    }
  }

  /** Once a job has ended, its run's state is the truer one, since that has read the log too. */
  private describe(scheduler: string, { locator, details: _details, ...report }: KnownJob): Job {
    const { jobs, runs } = this.catalog
    const own = runs.get(runs.idAt(scheduler, locator.path) ?? '')
    const shown = own && runs.get(runs.shownAs(own.summary.id))
    // A job that another has continued keeps its own outcome.
    const run = shown?.standing === 'listed' ? own!.summary : undefined
    const hasEnded = run && !isLive(report.runState) && !isLive(run.state) && run.importing === null
    const latest = leadingSeries(run?.headline ?? [])
    const until = report.endedAt ?? (report.runState === 'running' ? Date.now() : null)
    return {
      ...report,
      ...(hasEnded && {
        runState: run.state,
        ending: run.ending,
        reason: run.cause ?? report.reason,
      }),
      source: schedulerType(scheduler).sourceOf(scheduler, report.id),
      tracking: jobs.tracking(scheduler, report.id),
      elapsedSeconds:
        report.startedAt === null || until === null
          ? null
          : Math.max(0, until - report.startedAt) / 1000,
      run: run ? shown!.summary.id : null,
      progress: run?.progress ?? null,
      latest: latest ? { key: latest.key, value: latest.last } : null,
      overrunSeconds: overrunOf(report, run?.secondsLeft ?? null, Date.now()),
    }
  }
}
