import { setTimeout as pause } from 'node:timers/promises'
import { messageOf } from '@shared/errors'
import { isLive } from '@shared/model'
import { isCatalogError } from '../../catalog/database'
import type { Jobs, KnownJob } from '../../catalog/jobs'
import { NOTHING_OBSERVED, type Locator, type Observation } from '../../model/run'
import type { JobAnswers, ObservedJob, Scheduler } from './scheduler'
import { asUnwatched } from './unwatched'

/** How long to wait for the answer to a question that another process has just asked. */
const OTHERS_TIMEOUT_MS = 3000
const OTHERS_POLL_MS = 50
/** While a job that was just submitted or cancelled is live, the next question comes this soon. */
const SOON_MS = 5000

/** One scheduler's jobs. However many runs and processes look at it, the scheduler is asked once per interval. */
export class JobBoard implements JobAnswers {
  private asking: Promise<void> | null = null
  private askedAt = 0
  private expected: { jobs: Locator[]; until: number } = { jobs: [], until: 0 }

  constructor(
    readonly name: string,
    readonly scheduler: Scheduler,
    private readonly jobs: Jobs,
    private readonly onChange: () => void,
  ) {}

  /** A failure is kept as the scheduler's problem, and leaves the jobs as they were. */
  refresh(): Promise<void> {
    const { intervalMs } = this.scheduler
    const isEager =
      Date.now() < this.expected.until &&
      this.expected.jobs.some((locator) => isLive(this.jobAt(locator)?.runState ?? 'unknown'))
    const maxAgeMs = isEager ? Math.min(SOON_MS, intervalMs) : intervalMs
    return this.asking ?? this.ask(maxAgeMs, [])
  }

  async refreshWithin(timeoutMs: number): Promise<void> {
    const answer = this.refresh()
    answer.catch(() => {})
    const leftMs = this.askedAt + timeoutMs - performance.now()
    if (leftMs > 0) await Promise.race([answer, pause(leftMs, undefined, { ref: false })])
  }

  async refreshNow(wanted: string[] = []): Promise<void> {
    while (this.asking) await this.asking.catch(() => {})
    await this.ask(0, wanted)
  }

  async cancel(jobs: KnownJob[]): Promise<void> {
    await this.scheduler.cancel(jobs)
    this.expectNewsOf(jobs)
    await this.refreshNow()
  }

  /** For a minute, the scheduler is asked more often. */
  expectNewsOf(jobs: KnownJob[]): void {
    this.expected = { jobs: jobs.map(({ locator }) => locator), until: Date.now() + 12 * SOON_MS }
  }

  jobAt(locator: Locator): KnownJob | undefined {
    return this.jobs.at(locator)
  }

  all(): KnownJob[] {
    return this.jobs.all(this.name)
  }

  knows(id: string): boolean {
    return this.jobs.all(this.name).some((job) => job.id === id)
  }

  async observe<Details>(locator: Locator, previous: Observation): Promise<ObservedJob<Details>> {
    const known = this.jobs.at(locator)
    if (known && isLive(known.runState)) await this.refresh()
    return this.recall(locator, previous)
  }

  recall<Details>(locator: Locator, previous: Observation): ObservedJob<Details> {
    const job = this.jobs.at(locator) as KnownJob<Details> | undefined
    if (!job) {
      const isReplaced = previous.job && this.knows(previous.job.id)
      const last = isReplaced ? previous : asUnwatched(previous, this.name)
      return { job, observation: { ...last, canStop: false, offline: false } }
    }

    const { locator: _locator, details: _details, ...report } = job
    const problem = isLive(job.runState) ? this.jobs.scheduler(this.name)?.problem : null
    const { submission, launch, alertFolder } = previous
    const observation: Observation = {
      ...NOTHING_OBSERVED,
      job: { ...report, tracking: this.jobs.tracking(this.name, job.id) },
      ...(submission && { submission, launch, alertFolder }),
      canStop: true,
      startedAt: job.earlier?.[0]?.[0] ?? previous.startedAt ?? job.startedAt,
      warnings: problem ? [`The job's state is as last seen: ${problem}`] : [],
    }
    return { job, observation }
  }

  private ask(maxAgeMs: number, wanted: string[]): Promise<void> {
    this.askedAt = performance.now()
    const work = this.jobs.claimQuestion(this.name, maxAgeMs)
      ? this.askScheduler(wanted)
      : this.awaitOthers()
    this.asking = work.finally(() => (this.asking = null))
    return this.asking
  }

  private async askScheduler(wanted: string[]): Promise<void> {
    const { jobs, name, scheduler } = this
    const known = jobs.all(name)
    const isUnknown = (id: string) => scheduler.jobsMeantBy(id, known).length === 0
    const missing = [...new Set([...wanted, ...jobs.tracked(name).keys()])].filter(isUnknown)
    try {
      jobs.saveAnswer(name, await scheduler.ask(known, missing))
    } catch (error) {
      if (isCatalogError(error)) throw error
      jobs.saveProblem(name, messageOf(error))
    }
    this.onChange()
  }

  private async awaitOthers(): Promise<void> {
    for (;;) {
      const {
        askedAt = null,
        answeredAt = null,
        problem = null,
      } = this.jobs.scheduler(this.name) ?? {}
      const isAnswered = problem !== null || (answeredAt ?? 0) >= (askedAt ?? 0)
      if (isAnswered || Math.abs(Date.now() - askedAt!) > OTHERS_TIMEOUT_MS) return
      await pause(OTHERS_POLL_MS)
    }
  }
}
