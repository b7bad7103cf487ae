// Submits batch scripts, and makes runs of their jobs. A submission is noted before it is made, and is
// made under an id that the host remembers, so no cut link or killed process makes it twice.
import { createHash } from 'node:crypto'
import { setTimeout as pause } from 'node:timers/promises'
import type { Payload } from '@shared/contract'
import { messageOf, UsageError } from '@shared/errors'
import { isLive, type RunSummary } from '@shared/model'
import type { KnownJob } from '../../catalog/jobs'
import type { OpenSubmission } from '../../catalog/submissions'
import { HostUnreachable } from '../../hosts/host'
import { identify, isAlive } from '../../hosts/local/processes'
import { newRunId } from '../../hosts/run-folder'
import { NOTHING_OBSERVED } from '../../model/run'
import { redactCommand } from '../../model/secrets/redaction'
import type { JobBoard } from '../../sources/jobs/job-board'
import { SubmissionRefused, type Submitted, type Submitting } from '../../sources/jobs/scheduler'
import { jobNameOf } from '../../sources/slurm/job-name'
import { schedulerType } from '../../sources/registry'
import type { MonitorParts } from '../parts'
import { objectionToResume } from '../runs/resuming'
import { updateStatus } from '../runs/status'

type Request = Payload<'jobs.submit'>

const RECONNECT = { timeoutMs: 20_000, pauseMs: 500 }
/** For this long, the same request means the submission whose answer was lost. */
const REPEAT_MS = 86_400_000

const ONE_TASK =
  'It is an array of this one task, so SLURM_ARRAY_TASK_COUNT is 1. A script that shares out its data by that must be told the count.'

/** It holds no secret of the options. */
const keyOf = (request: Request, cwd: string) =>
  createHash('sha256')
    .update(
      JSON.stringify([request.host, cwd, request.script, request.name, request.resume]) +
        JSON.stringify([request.options, request.scriptArguments].map((one) => one ?? [])),
    )
    .digest('hex')

const isAbandoned = ({ holder }: OpenSubmission) => !holder || isAlive(holder) === false

export class Submitter {
  constructor(private readonly parts: MonitorParts) {}

  async submit(request: Request): Promise<{ job: string; runs: RunSummary[]; notes: string }> {
    const { catalog, hosts, hostAlerts } = this.parts
    const { host: name, script, options = [], scriptArguments = [] } = request
    if (schedulerType(name).files !== 'host')
      throw new UsageError(`Jobs cannot be submitted to ${name}.`)
    const host = await hosts.connected(name)
    const cwd = await host.resolve(request.cwd || '~').catch((error: unknown) => {
      if (error instanceof HostUnreachable) throw error
      throw new UsageError(`There is no folder ${request.cwd} on ${name} to submit from.`)
    })
    const board = await this.parts.boards.get(name)
    const key = keyOf(request, cwd)
    const lost = catalog.submissions.all().find((one) => one.key === key && isAbandoned(one))
    const continued = lost?.job ? undefined : await this.continuedBy(request)
    const after = lost?.job ? [] : await this.jobsBefore(request)
    const alertsFor = await hostAlerts.forLaunchOn(name)

    const open: OpenSubmission = {
      id: newRunId(),
      key,
      host: name,
      at: Date.now(),
      submission: {
        script,
        cwd,
        options: redactCommand(options),
        scriptArguments: redactCommand(scriptArguments),
      },
      name: request.name?.trim() || continued?.run.name,
      tags: request.tags ?? [],
      facts: request.facts ?? {},
      project: request.project || undefined,
      resumes: continued?.run.id,
      ...lost,
      holder: identify(process.pid),
    }
    const submitting: Submitting = {
      id: open.id,
      script,
      cwd,
      options,
      scriptArguments,
      after,
      continues: continued?.job,
      recordsCode: request.recordsCode ?? true,
      alerts: alertsFor?.({
        id: '',
        name: open.name ?? (await jobNameOf(host, cwd, script, options)),
      }),
    }
    catalog.database.write(() => {
      if (continued) this.requireNotContinued(continued, open.id)
      catalog.submissions.save(open)
    })
    const submitted = await this.send(board, open, submitting)
    const ids = await this.adopt(board, open, submitted).catch((error: unknown) => {
      catalog.submissions.save({ ...open, job: submitted.job, holder: null })
      throw new Error(
        `Job ${submitted.job} was submitted, but cannot be followed yet. ${messageOf(error)}`,
      )
    })
    catalog.submissions.remove(open.id)
    await this.parts.ingest.catchUp(ids)
    this.parts.ingest.adopt()
    const repeat = lost?.job ? 'It had been submitted before the link was cut.' : ''
    const runs = ids.map((id) => catalog.runs.get(id)!.summary)
    if (repeat && runs.every(({ state }) => state === 'failed' || state === 'cancelled'))
      throw new Error(
        `Nothing was submitted: this was job ${submitted.job} before the link was cut, and that has ended. For a new job, submit once more.`,
      )
    const notes = [repeat || submitted.notes, continued?.job?.includes('_') && ONE_TASK]
    return { job: submitted.job, runs, notes: notes.filter(Boolean).join('\n') }
  }

  /** Finds out what became of the submissions whose answer was lost. It never submits. */
  async recover(): Promise<void> {
    const { catalog, boards } = this.parts
    for (const open of catalog.submissions.all().filter(isAbandoned)) {
      if (Date.now() - open.at > REPEAT_MS && open.isAdopted) catalog.submissions.remove(open.id)
      if (open.isAdopted) continue
      try {
        const board = await boards.get(open.host)
        const submitted = await board.scheduler.submitted!(open.id)
        if (!submitted && Date.now() - open.at > REPEAT_MS) catalog.submissions.remove(open.id)
        if (!submitted) continue
        await this.adopt(board, open, submitted)
        catalog.submissions.save({ ...open, job: submitted.job, isAdopted: true })
      } catch (error) {
        // Anything else may pass, as a lost link does.
        const isStale = Date.now() - open.at > REPEAT_MS && !(error instanceof HostUnreachable)
        if (error instanceof SubmissionRefused || isStale) catalog.submissions.remove(open.id)
      }
    }
  }

  private async send(board: JobBoard, open: OpenSubmission, what: Submitting): Promise<Submitted> {
    const { submissions } = this.parts.catalog
    for (let deadline: number | undefined; ; await pause(RECONNECT.pauseMs)) {
      try {
        return await board.scheduler.submit!(what)
      } catch (error) {
        const isLost = error instanceof HostUnreachable
        deadline ??= performance.now() + RECONNECT.timeoutMs
        if (isLost && performance.now() < deadline) continue
        if (error instanceof SubmissionRefused || error instanceof UsageError) {
          submissions.remove(open.id)
          throw error
        }
        submissions.save({ ...open, holder: null })
        throw new Error(
          `${messageOf(error)} The job may have been submitted. Submit it again in the same way to find out; it will not run twice.`,
        )
      }
    }
  }

  /** Another command may be submitting for the same run, or have done so meanwhile. */
  private requireNotContinued({ run, job }: { run: RunSummary; job?: string }, own: string): void {
    const { submissions, runs } = this.parts.catalog
    const isRival = (one: OpenSubmission) =>
      one.resumes === run.id && one.id !== own && !isAbandoned(one)
    if (submissions.all().some(isRival) || runs.get(run.id)?.observation.job?.id !== job)
      throw new Error(`${run.name} is being continued already.`)
  }

  private async continuedBy({ resume }: Request) {
    if (resume === undefined) return undefined
    const { catalog, followers } = this.parts
    const { id } = catalog.runs.resolve(resume).summary
    await followers.settle(id)
    const record = catalog.runs.get(id)!
    const objection = objectionToResume(record, 'job')
    if (objection) throw new UsageError(objection)
    return { run: record.summary, job: record.observation.job?.id }
  }

  /** The ids of the jobs that must succeed first, less those that have. */
  private async jobsBefore({ host, after = [] }: Request): Promise<string[]> {
    const { catalog, ingest } = this.parts
    const ids = after.map((reference) => catalog.runs.resolve(reference).summary.id)
    await ingest.catchUp(ids)
    return ids.flatMap((id) => {
      const { summary, observation } = catalog.runs.get(id)!
      if (summary.state === 'succeeded') return []
      if (!isLive(summary.state))
        throw new Error(`${summary.name} did not succeed, so the job would never start.`)
      if (!observation.job || summary.host !== host)
        throw new UsageError(
          `${summary.name} is no job of ${host}, so its scheduler cannot wait for it.`,
        )
      return observation.job.id
    })
  }

  /** Returns the ids of the job's runs, one for each task of an array. */
  private async adopt(
    board: JobBoard,
    open: OpenSubmission,
    submitted: Submitted,
  ): Promise<string[]> {
    const { catalog } = this.parts
    await board.refreshNow([submitted.job])
    const jobs = board.scheduler
      .jobsMeantBy(submitted.job, board.all())
      .filter(({ submittedAt }) => submittedAt !== null)
    const { problem } = catalog.jobs.scheduler(open.host) ?? {}
    if (problem || jobs.length === 0) throw new Error(problem ?? `${open.host} does not list it.`)
    board.expectNewsOf(jobs)
    return catalog.database.write(() =>
      jobs.map((job) => this.register(job, open, submitted, jobs.length === 1)),
    )
  }

  private register(
    job: KnownJob,
    open: OpenSubmission,
    submitted: Submitted,
    isAlone: boolean,
  ): string {
    const { catalog, importer, followers } = this.parts
    const { runs } = catalog
    const known = runs.get(runs.idAt(open.host, job.locator.path) ?? '')
    if (known?.observation.submission) return runs.shownAs(known.summary.id)
    // An app that watches the scheduler may have seen the job first.
    if (known) runs.discard(known.summary.id)

    const { submission, tags, facts, project } = open
    const name = open.name ?? job.name
    const resumes = isAlone ? open.resumes : undefined
    const found = {
      locator: job.locator,
      name: isAlone ? name : `${name}-${job.id}`,
      streams: [],
      launched: { id: newRunId(), tags, facts, project, resumes, startedAt: Date.now() },
      hasNews: () => true,
    }
    const id = importer.addJobs([found], {}, true)[0]!
    // That of a run which is continued follows its earlier job.
    followers.drop(id)
    const { code, alertFolder } = submitted
    const launch = {
      command: ['sbatch', submission.script, ...submission.scriptArguments],
      cwd: submission.cwd,
      hostname: open.host,
      env: {},
      git: code.git && { commit: code.git.commit, dirty: code.git.dirty },
    }
    if (code.git) catalog.documents.save(id, 'code', code)
    const observation = { ...NOTHING_OBSERVED, launch, submission, alertFolder }
    updateStatus(catalog, id, { observation, unread: { importing: 0 } })
    catalog.alerts.watchFromStart(id)
    return id
  }
}
