import { join } from 'node:path'
import { UsageError } from '@shared/errors'
import { isLive } from '@shared/model'
import type { KnownJob } from '../../catalog/jobs'
import type { Home } from '../../hosts/local/home'
import { LocalHost } from '../../hosts/local/local-host'
import type { Locator } from '../../model/run'
import type { JobAnswers, Scheduler } from '../jobs/scheduler'
import type { Source } from '../source'
import type { Environment } from './account'
import { AnswerCache } from './answer-cache'
import { HubClient, isRefusal } from './hub-client'
import { describeJob, idOf, isAt, NAME, outcomeOf, parseJob, type WireJob } from './hub-job'
import { HubSource } from './hub-source'

const LIVE_QUERY = '?stage=SCHEDULING&stage=RUNNING'
const MAX_PAGES = 50
/** With more live jobs than this in a namespace, a list is cheaper than asking for each. */
const ASKED_SINGLY = 2
const HARDWARE_KEPT_MS = 86_400_000
const NO_HARDWARE_KEPT_MS = 600_000
/** A tracking file may name jobs that do not exist, and they are not asked for at every poll. */
const MISS_KEPT_MS = 120_000
const STAGE_CHECK_GAP_MS = 2000

const namespaceOf = (id: string) => id.split('/')[0]!
const isWireLive = (job: WireJob) => isLive(outcomeOf(job).runState)

/** Hugging Face Jobs. A job's id is `NAMESPACE/JOB`. */
export class HubScheduler implements Scheduler {
  readonly intervalMs = 10_000
  private readonly memo: AnswerCache
  private readonly client: HubClient
  private readonly missedAt = new Map<string, number>()
  private stageCheck = { at: -Infinity, done: Promise.resolve() }

  constructor(
    private readonly home: Home,
    private readonly env: Environment = process.env,
  ) {
    this.memo = new AnswerCache(join(home.folder, 'hub'))
    this.client = new HubClient(env, this.memo)
  }

  async ask(everyKnown: KnownJob[], wanted: string[]): Promise<KnownJob[]> {
    const { endpoint } = this.client
    const known = new Map(
      everyKnown.filter((job) => isAt(endpoint, job)).map((job) => [job.id, job]),
    )
    const live = [...known.values()].filter((job) => isLive(job.runState))
    const own = await this.ownNamespace()
    const named = wanted
      .map((id) => (id.includes('/') ? id : `${own}/${id}`))
      .filter((id) => id.split('/').length === 2 && id.split('/').every((part) => NAME.test(part)))
    const owed = [...live.map(({ id }) => id), ...named]

    const found = new Map<string, WireJob>()
    const keep = (jobs: WireJob[]) => jobs.forEach((job) => found.set(idOf(job), job))
    const others = owed.map(namespaceOf).filter((namespace) => namespace !== own)
    // A token may be allowed an organization's jobs only.
    keep(
      await this.listNews(own, known).catch((error: unknown) => {
        if (others.length > 0 && isRefusal(error, 403, 404)) return []
        if (isRefusal(error, 404))
          throw new Error(`Hugging Face has no user or organization "${own}".`)
        throw error
      }),
    )
    for (const namespace of new Set(others)) {
      if (others.filter((one) => one === namespace).length <= ASKED_SINGLY) continue
      keep((await this.listLive(namespace)).filter((job) => owed.includes(idOf(job))))
    }
    for (const id of owed) if (!found.has(id)) keep(await this.inspect(id))

    const hardware = found.size > 0 ? await this.hardware() : []
    // An outcome stays, even if the job is deleted later, and so does the price that it ran at.
    const isOpen = (id: string) => {
      const runState = known.get(id)?.runState ?? 'unknown'
      return isLive(runState) || runState === 'unknown'
    }
    const gone = live.filter(({ id }) => !found.has(id))
    return [
      ...[...found.values()]
        .filter((job) => isOpen(idOf(job)) || isWireLive(job))
        .map((job) => describeJob(job, endpoint, hardware)),
      ...gone.map((job) => ({
        ...job,
        state: 'UNKNOWN',
        runState: 'unknown' as const,
        reason: 'Hugging Face no longer knows the job',
      })),
    ]
  }

  isWorthFollowing(job: KnownJob): boolean {
    return isLive(job.runState) && isAt(this.client.endpoint, job)
  }

  jobsMeantBy(id: string, jobs: KnownJob[]): KnownJob[] {
    const meant = id.toLowerCase()
    return jobs.filter(
      (job) =>
        isAt(this.client.endpoint, job) &&
        (job.id.toLowerCase() === meant || job.id.toLowerCase().endsWith(`/${meant}`)),
    )
  }

  /** One that fails does not keep the others running. */
  async cancel(jobs: KnownJob[]): Promise<void> {
    const failures: unknown[] = []
    for (const job of jobs) {
      if (!isAt(this.client.endpoint, job))
        failures.push(new Error(`${job.url} is not at ${this.client.endpoint}.`))
      else
        await this.client.post(`/api/jobs/${job.id}/cancel`).catch((error) => failures.push(error))
    }
    if (failures.length > 0) throw failures[0]
  }

  source(board: JobAnswers, locator: Locator): Source {
    const { client, home } = this
    const checkStages = () => {
      if (performance.now() - this.stageCheck.at > STAGE_CHECK_GAP_MS)
        this.stageCheck = { at: performance.now(), done: board.refreshNow() }
      return this.stageCheck.done
    }
    const local = new LocalHost(home)
    return new HubSource({ client, board, local, spools: home.spools, checkStages }, locator)
  }

  close(): void {
    this.client.close()
  }

  private async ownNamespace(): Promise<string> {
    const namespace = this.env.HF_NAMESPACE?.trim() || (await this.client.userName())
    if (NAME.test(namespace)) return namespace
    throw new UsageError(`"${namespace}" is not the name of a user or an organization.`)
  }

  /** Pages until nothing is new. The order is not documented, so live jobs are then asked for by stage. */
  private async listNews(namespace: string, known: Map<string, KnownJob>): Promise<WireJob[]> {
    const { jobs, isWhole } = await this.list(namespace, '', (job) => !known.has(idOf(job)))
    return isWhole ? jobs : [...jobs, ...(await this.listLive(namespace))]
  }

  private async listLive(namespace: string): Promise<WireJob[]> {
    return (await this.list(namespace, LIVE_QUERY, isWireLive)).jobs
  }

  private async list(
    namespace: string,
    query: string,
    leadsOn: (job: WireJob) => boolean,
  ): Promise<{ jobs: WireJob[]; isWhole: boolean }> {
    const jobs: WireJob[] = []
    let pages = 0
    for await (const { items, isLast } of this.client.pages(`/api/jobs/${namespace}`, query)) {
      const page = items.flatMap((item) => parseJob(item) ?? [])
      jobs.push(...page)
      if (isLast) return { jobs, isWhole: true }
      if (++pages === MAX_PAGES || !page.some(leadsOn)) break
    }
    return { jobs, isWhole: false }
  }

  /** Empty if there is no such job. */
  private async inspect(id: string): Promise<WireJob[]> {
    if (performance.now() - (this.missedAt.get(id) ?? -Infinity) < MISS_KEPT_MS) return []
    try {
      const job = parseJob(await this.client.get(`/api/jobs/${id}`))
      if (!job) throw new Error(`Hugging Face's answer about ${id} is not a job.`)
      return [job]
    } catch (error) {
      if (!isRefusal(error, 404)) throw error
      this.missedAt.set(id, performance.now())
      return []
    }
  }

  private async hardware(): Promise<unknown[]> {
    const { client, memo } = this
    const kept = memo.recall('hardware', client.endpoint)?.value
    if (Array.isArray(kept)) return kept
    const answer = await client.get('/api/jobs/hardware', { isAnonymous: true }).catch(() => null)
    const list = Array.isArray(answer) ? answer : []
    memo.keep(
      'hardware',
      client.endpoint,
      list,
      list.length > 0 ? HARDWARE_KEPT_MS : NO_HARDWARE_KEPT_MS,
    )
    return list
  }
}
