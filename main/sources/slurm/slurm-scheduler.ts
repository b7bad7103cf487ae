import { isLive } from '@shared/model'
import type { KnownJob } from '../../catalog/jobs'
import type { Host } from '../../hosts/host'
import type { Locator } from '../../model/run'
import type { JobAnswers, Scheduler, Submitted, Submitting } from '../jobs/scheduler'
import type { Source } from '../source'
import { lacksCanceller, sameCancellation } from './cancellation'
import { failureOf, runSlurm } from './commands'
import { LogFinder } from './log-finder'
import { attemptsBefore } from './requeues'
import { Accounting } from './sacct'
import { isMeantBy, unknownJob, type Listing, type SlurmJob } from './slurm-job'
import { SlurmSource } from './slurm-source'
import { askQueue } from './squeue'
import { meaningOf, UNKNOWN } from './states'
import { isJobId } from './values'

/** Slurm's accounting may lag behind the controller, or be down for a while. */
const ACCOUNTING_TRIES = 10

/**
 * A requeue resets the submission time, so only the restart count tells it from a new job that
 * reuses the id.
 */
function isSameJob({ submittedAt, details }: SlurmJob, listing: Listing): boolean {
  if (submittedAt === null) return details.logs.length === 0
  return submittedAt === listing.submittedAt || (listing.restarts > 0 && details.isInQueue)
}

const arrayOf = (id: string) => /^(\d+)_/.exec(id)?.[1]

function locatorOf(host: string, { id, submittedAt }: Listing): Locator {
  const time = submittedAt && new Date(submittedAt).toISOString().replace('.000', '')
  return { kind: 'slurm', host, path: time ? `${id}@${time}` : id }
}

export class SlurmScheduler implements Scheduler {
  readonly intervalMs = 30_000
  private readonly accounting = new Accounting()
  /** A waiting task of an array leaves no trace in the queue when it is cancelled. */
  private readonly cancelled = new Set<string>()

  constructor(
    private readonly host: () => Host,
    /** A one-off command starts no sampling step. */
    private readonly keepsFollowing = () => false,
  ) {}

  async ask(knownJobs: KnownJob[], wanted: string[]): Promise<KnownJob[]> {
    const host = this.host()
    const known = new Map((knownJobs as SlurmJob[]).map((job) => [job.id, job]))
    const finder = new LogFinder(host)
    const news = new Map<string, SlurmJob>()
    const queue = await askQueue(host)
    const arrays = new Set([...queue, ...knownJobs].flatMap(({ id }) => arrayOf(id) ?? []))
    for (const listing of queue) {
      // Once its last waiting task is cancelled, an array shows as a job of its own.
      if (arrays.has(listing.id) && listing.state === 'CANCELLED' && listing.startedAt === null) {
        for (const { id, locator, runState } of knownJobs)
          if (runState === 'queued' && arrayOf(id) === listing.id) this.cancelled.add(locator.path)
        continue
      }
      const before = known.get(listing.id)
      const same = before && isSameJob(before, listing) ? before : undefined
      news.set(listing.id, await this.noted(listing, same, finder))
    }

    const gone = [...known.values()].filter(
      ({ id, details }) => !news.has(id) && details.questionsLeft > 0,
    )
    const missing = wanted.filter((one) => ![...news.keys()].some((id) => isMeantBy(one, id)))
    const cancelled = [...news.values()].filter(lacksCanceller)
    const ids = [...[...gone, ...cancelled].map(({ id }) => id), ...missing].filter(isJobId)
    const records = await this.accounting.ask(host, ids)
    const recordOf = new Map(records?.map((record) => [record.id, record]))
    for (const job of cancelled) Object.assign(job, sameCancellation(job, recordOf.get(job.id)))
    for (const job of gone) news.set(job.id, this.departed(job, records && recordOf.get(job.id)))

    const others = [...known.values(), ...news.values()]
    for (const reference of missing) {
      const own = records?.filter(({ id }) => isMeantBy(reference, id)) ?? []
      for (const job of await this.recovered(reference, own, finder, others)) {
        const mayLearnMore =
          isJobId(job.id) && (!records || own.some((one) => isLive(one.runState)))
        job.details.questionsLeft = mayLearnMore ? ACCOUNTING_TRIES : 0
        if (!known.has(job.id)) news.set(job.id, job)
      }
    }
    return [...news.values()]
  }

  /** An interactive job has no log, and the waiting tasks of an array may be thousands. */
  isWorthFollowing(job: KnownJob): boolean {
    const { id, runState, details } = job as SlurmJob
    if (details.logs.length + details.soughtLogs.length > 0) return true
    return runState === 'queued' && !id.includes('_')
  }

  jobsMeantBy(reference: string, jobs: KnownJob[]): KnownJob[] {
    return jobs.filter(({ id }) => isMeantBy(reference, id))
  }

  logsOf(job: KnownJob): string[] {
    return (job as SlurmJob).details.logs
  }

  async cancel(jobs: KnownJob[]): Promise<void> {
    const host = this.host()
    const ids = jobs.map(({ id }) => id)
    const result = await runSlurm(host, 'scancel', ids)
    const complaints = result.stderr.split('\n').filter((line) => /\berror:/.test(line))
    // A job that ended by itself in the meantime is no failure.
    const refusals = complaints.filter((line) => !/already complet|Invalid job id spec/.test(line))
    if (refusals.length > 0 || (result.status !== 0 && complaints.length === 0))
      throw failureOf(host, 'scancel', { ...result, stderr: refusals[0] ?? result.stderr })
    for (const { locator, runState } of jobs)
      if (runState === 'queued' && complaints.length === 0) this.cancelled.add(locator.path)
  }

  async submit(submitting: Submitting): Promise<Submitted> {
    return (await import('./sbatch')).submit(this.host(), submitting)
  }

  async submitted(id: string): Promise<Submitted | null> {
    return (await import('./sbatch')).outcomeOfSubmission(this.host(), id)
  }

  source(board: JobAnswers, locator: Locator): Source {
    return new SlurmSource(this.host, board, locator, this.keepsFollowing)
  }

  close(): void {}

  private async noted(
    listing: Listing,
    before: SlurmJob | undefined,
    finder: LogFinder,
  ): Promise<SlurmJob> {
    const { output, ...report } = listing
    // Until it starts, a task has no number of its own, and a file of its log's name is another job's.
    const found = report.startedAt === null ? null : await finder.ofPatterns(listing)
    const hasEnded = !isLive(report.runState)
    const sameEnd = before?.restarts === report.restarts ? before.details.endSeenAt : null
    return {
      ...report,
      ...(before && { earlier: attemptsBefore(report, before) }),
      ...sameCancellation(report, before),
      locator: before?.locator ?? locatorOf(this.host().name, listing),
      details: {
        number: output.number,
        gpuRequest: output.gpuRequest,
        workDir: output.workDir,
        logs: [...new Set([...(before?.details.logs ?? []), ...(found?.logs ?? [])])],
        errorLogs: found?.logs.slice(1, 2) ?? before?.details.errorLogs ?? [],
        soughtLogs: found?.soughtLogs ?? [],
        isInQueue: true,
        endSeenAt: hasEnded ? (sameEnd ?? Date.now()) : null,
        questionsLeft: ACCOUNTING_TRIES,
      },
    }
  }

  /**
   * A job that has left the queue. `record` is null if sacct did not answer, and undefined if it
   * does not know the job.
   */
  private departed(job: SlurmJob, record: Listing | null | undefined): SlurmJob {
    const wasCancelled = this.cancelled.delete(job.locator.path)
    const isBehind = record && isLive(record.runState)
    const isOpen = record === null || isBehind
    const details = {
      ...job.details,
      isInQueue: false,
      endSeenAt: job.details.endSeenAt ?? Date.now(),
      questionsLeft: isOpen ? job.details.questionsLeft - 1 : 0,
    }
    // One that is older, or newer without a requeue, is of another job with the same id.
    const age = (job.submittedAt ?? 0) - (record?.submittedAt ?? 0)
    const isOwn = job.submittedAt === null || age === 0 || (age < 0 && record?.name === job.name)
    if (record && !isBehind && isOwn) {
      const { output: _output, ...report } = record
      return {
        ...job,
        ...report,
        limitSeconds: report.limitSeconds ?? job.limitSeconds,
        restarts: Math.max(job.restarts, report.restarts),
        earlier: report.earlier ?? attemptsBefore(report, job),
        facts: { ...job.facts, ...report.facts },
        details,
      }
    }
    const outcome = isLive(job.runState) && meaningOf(wasCancelled ? 'CANCELLED' : UNKNOWN)
    return { ...job, ...outcome, expectedStart: null, details }
  }

  /** For an id that was never seen in the queue: from sacct, else from its logs, else as unknown. */
  private async recovered(
    reference: string,
    records: Listing[],
    finder: LogFinder,
    others: SlurmJob[],
  ): Promise<SlurmJob[]> {
    const id = isJobId(reference) ? reference.replace(/\+\d+$/, '') : null
    const named = id && records.length === 0 ? await finder.byName(id, null, others) : new Map()
    const traces = named.size > 0 ? [...named.keys()] : [id ?? reference]
    const jobs: SlurmJob[] = []
    for (const listing of records.length > 0 ? records : traces.map(unknownJob)) {
      const outcome = isLive(listing.runState) && meaningOf(UNKNOWN)
      const job = await this.noted({ ...listing, ...outcome }, undefined, finder)
      const { patterns, number, workDir } = listing.output
      let logs: string[] = named.get(job.id) ?? job.details.logs
      for (const name of patterns === null && job.startedAt !== null ? [job.id, number] : [])
        if (logs.length === 0) logs = (await finder.byName(name, workDir, others)).get(name) ?? []
      jobs.push({ ...job, details: { ...job.details, logs, isInQueue: false } })
    }
    return jobs
  }
}
