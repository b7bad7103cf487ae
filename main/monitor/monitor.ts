import { existsSync } from 'node:fs'
import type { Handlers, LifecycleRequest, PushedEvent } from '@shared/contract'
import { STATE_WORDS } from '@shared/display'
import { UsageError } from '@shared/errors'
import { isLive, LOCAL, type FactValues, type RunDetail, type RunSummary } from '@shared/model'
import { Catalog } from '../catalog/catalog'
import { HostUnreachable, type Host } from '../hosts/host'
import { Hosts } from '../hosts/hosts'
import type { Home } from '../hosts/local/home'
import { DEFAULT_GRACE_SECONDS, type LaunchRequest } from '../hosts/run-folder'
import type { AskUser, Keychain } from '../hosts/ssh/answers'
import { findingsOf } from '../insight/findings/findings'
import { detailOf } from '../insight/run-detail'
import { groupBy } from '../model/group-by'
import type { SniffCache } from '../sources/files/layout'
import { isCaughtUp } from '../sources/io/file-cursor'
import { JobBoards } from '../sources/jobs/job-boards'
import { Webhooks } from './alerts/webhooks'
import { downloadHandlers } from './export/downloads'
import { editingHandlers } from './handlers/editing'
import { listFolder } from './handlers/folders'
import { patternHandlers } from './handlers/patterns'
import { preferenceHandlers } from './handlers/preferences'
import { queryHandlers } from './handlers/queries'
import { ruleHandlers } from './handlers/rules'
import { settingsHandlers } from './handlers/settings'
import { tableHandlers } from './handlers/table'
import { HostService } from './hosts/host-service'
import { Questions } from './hosts/questions'
import { Followers } from './ingest/followers'
import { Importer } from './ingest/importer'
import type { IngestScheduler } from './ingest/scheduler'
import { jobReference, JobService } from './jobs/job-service'
import { withView } from './runs/stored-run'
import { Trash } from './runs/trash'

const PROGRESS_INTERVAL_MS = 200
const TRASH_MS = 60_000
/** The first look comes late, so that it does not compete with the start. */
const BACKUP_CHECK = { firstMs: 30_000, everyMs: 600_000 }
const HOST_CHANGES_MS = 1000
const ALERTS_MS = 1000
/** Input that closes this soon was an old log, piped in. */
const PIPED_IMPORT_MS = 60_000
/** A scheduler itself is asked far less often. */
const POLL_JOBS_MS = 3000

export interface MonitorOptions {
  home: Home
  onEvent?(event: PushedEvent): void
  /** Without it, a login's questions wait for a page to answer them; null means that nobody can. */
  askUser?: AskUser | null
  keychain?: Keychain
  /** How long to wait for another process's lock on the catalog. */
  timeoutMs?: number
}

/** `HOST:PATH` as scp has it. A local file whose name holds a colon is that file. */
function splitSource(source: string): [host: string, path: string] {
  const [, host, path] = /^([^\\/:]+):(.*)$/s.exec(source) ?? []
  const isDrive = process.platform === 'win32' && host?.length === 1
  if (!host || isDrive || existsSync(source)) return [LOCAL, source]
  return [host, path || '~']
}

/** Implements the contract over one catalog. It follows runs by itself only after `keepFollowing`. */
export class Monitor {
  readonly handlers: Omit<Handlers, LifecycleRequest>
  readonly catalog: Catalog
  private readonly emit: (event: PushedEvent) => void
  private readonly hosts: Hosts
  private readonly hostService: HostService
  private readonly followers: Followers
  private readonly importer: Importer
  private readonly trash: Trash
  private readonly home: Home
  private readonly boards: JobBoards
  private readonly jobService: JobService
  private readonly webhooks: Webhooks
  /** The schedulers that this monitor was asked to add as a whole. */
  private readonly addedSchedulers: string[] = []
  private readonly sniffed: SniffCache = new Map()
  private ingest: IngestScheduler | undefined
  private adding = new AbortController()

  constructor({ home, onEvent = () => {}, askUser, keychain, timeoutMs }: MonitorOptions) {
    this.emit = onEvent
    this.home = home
    this.catalog = Catalog.open(home.catalog, timeoutMs)
    const onChange = () => onEvent({ type: 'hostsChanged' })
    const questions = new Questions(onChange)
    this.hosts = new Hosts(home, this.catalog.hosts, {
      askUser: askUser === undefined ? questions.ask : (askUser ?? undefined),
      keychain,
      onChange,
    })
    this.hostService = new HostService(this.catalog, this.hosts, questions, onEvent)
    const onJobsChange = () => onEvent({ type: 'jobsChanged' })
    this.boards = new JobBoards(
      this.catalog.jobs,
      this.hosts,
      home,
      onJobsChange,
      () => !!this.ingest,
    )
    this.followers = new Followers(this.catalog, this.hosts, this.boards)
    this.importer = new Importer(this.catalog, this.hosts, home)
    this.jobService = new JobService(
      this.catalog,
      this.hosts,
      this.boards,
      this.importer,
      onJobsChange,
    )
    this.trash = new Trash(this.catalog, this.followers, home)
    this.webhooks = new Webhooks(this.catalog, home, (text) => onEvent({ type: 'warning', text }))
    this.handlers = {
      ...queryHandlers(this.catalog),
      ...tableHandlers(this.catalog),
      ...ruleHandlers(this.catalog),
      ...editingHandlers(this.catalog, (id) => this.catchUp(id)),
      ...downloadHandlers(this.catalog),
      ...this.trash.handlers,
      ...preferenceHandlers(this.catalog),
      ...this.webhooks.handlers,
      ...settingsHandlers(this.catalog, home, onEvent),
      ...this.jobService.handlers,
      ...this.hostService.handlers,
      ...patternHandlers(this.catalog, (id) =>
        this.ingest ? this.ingest.refollow(id) : this.followers.drop(id),
      ),
      'runs.start': async ({
        command,
        host: hostName = LOCAL,
        cwd,
        setup,
        env = {},
        name,
        tags = [],
        facts = {},
      }) => {
        if (setup && hostName === LOCAL)
          throw new UsageError(
            'A set-up line is for remote hosts. Here, put it before the command, with &&.',
          )
        const host = await this.hosts.connected(hostName)
        const { wordsOfLine } = await import('./runs/launching')
        const words =
          typeof command === 'string' ? wordsOfLine(command, await host.userShell()) : command
        return this.start(host, { command: words, cwd: cwd || '~', setup, env, name, tags, facts })
      },
      'runs.startDemo': async () =>
        this.start(this.hosts.local, (await import('./runs/launching')).demoRequest(home)),
      'runs.add': async ({ source, host, facts }) => {
        const job = existsSync(source) ? null : jobReference(source)
        if (job) return this.addJobs(job.scheduler, job.id, facts)
        const [hostName, path] = host ? [host, source] : splitSource(source)
        return this.add(await this.hosts.connected(hostName), path, facts)
      },
      'runs.stopSearching': () => {
        this.adding.abort(new Error('It was stopped, and nothing was added.'))
        this.adding = new AbortController()
        return null
      },
      'runs.stop': ({ run, graceSeconds = DEFAULT_GRACE_SECONDS }) => this.stop(run, graceSeconds),
      'uploads.append': ({ upload, name, base64 }) => ({
        path: this.importer.appendToImport(upload, name, Buffer.from(base64, 'base64')),
      }),
      'alerts.takeUnseen': () => this.catalog.alerts.takeUnseen(),
      'folders.list': ({ host = LOCAL, path }) => listFolder(this.hosts.get(host), path || '~'),
    }
  }

  async keepFollowing(): Promise<void> {
    const { IngestScheduler } = await import('./ingest/scheduler')
    const { backUpIfDue } = await import('./runtime/backups')
    const { Alerter } = await import('./alerts/alerter')
    this.ingest ??= new IngestScheduler(
      this.catalog,
      this.hosts,
      this.followers,
      this.importer,
      this.emit,
    )
    this.ingest.every(TRASH_MS, async () => this.trash.removeExpired())
    const backUp = () => backUpIfDue(this.catalog, this.home)
    this.ingest.every(BACKUP_CHECK.everyMs, backUp, BACKUP_CHECK.firstMs)
    this.ingest.every(HOST_CHANGES_MS, async () => this.hostService.applyChangesOfOthers())
    this.ingest.every(POLL_JOBS_MS, async () => void (await this.jobService.poll()))
    const alerter = new Alerter(
      this.catalog,
      {
        findingsOf: (view, now) => findingsOf(view, view.overview(now), now),
        findLaunched: () => this.findLaunched(),
        catchUp: (id) => this.catchUp(id),
      },
      this.webhooks,
      this.emit,
    )
    this.ingest.every(ALERTS_MS, () => alerter.tick(Date.now()))
    await this.hostService.reopenTunnels()
  }

  /** Lists the runs that were launched while no Stepwatch was looking. */
  findLaunched(): Promise<void> {
    return this.importer.findLaunched()
  }

  /** Whether something that this monitor has added may gain new runs. */
  get expectsRuns(): boolean {
    return this.importer.addedFolders.length + this.addedSchedulers.length > 0
  }

  /** Lists the runs that have appeared there, and returns the ids of all that are there. */
  async searchAddedFolders(facts: FactValues): Promise<string[]> {
    const ids = await this.jobService.poll(this.addedSchedulers)
    for (const { host, path } of this.importer.addedFolders) {
      try {
        ids.push(...(await this.importer.rescan(host, path, { cache: this.sniffed }, facts)))
      } catch (error) {
        if (!(error instanceof HostUnreachable)) throw error
      }
    }
    return ids
  }

  /** Returns once the catalog holds what the run's source holds now. */
  catchUp(id: string): Promise<void> {
    return this.followers.settle(id)
  }

  /** Fails whatever waits for a host that has not answered for this long. */
  giveUpOnSilentHosts(silentMs: number): void {
    for (const link of this.hosts.links()) link.giveUpIfSilent(silentMs)
  }

  /** A pipe that has closed will not grow again, however recent its last line. */
  async endInput(id: string): Promise<void> {
    const { alerts, database, leases, runs, streams } = this.catalog
    this.followers.drop(id)
    database.write(() => {
      leases.revoke(id)
      if (Date.now() - (runs.get(id)?.summary.addedAt ?? 0) < PIPED_IMPORT_MS)
        alerts.noteLook(id, false)
      for (const stream of streams.ofRun(id)) {
        streams.save(
          { ...stream, file: { ...stream.file, grows: false } },
          streams.savedReader(stream.id),
        )
      }
    })
    await this.catchUp(id)
  }

  /** Reads what is new for every run that has no follower, and is live or has grown on this machine. */
  async catchUpLive(): Promise<void> {
    await this.wakeGrownHere()
    const byHost = groupBy(
      this.catalog.runs.needingFollower(),
      (id) => this.catalog.runs.get(id)?.locator.host,
    )
    const catchUpInTurn = async (ids: string[]) => {
      for (const id of ids) await this.followers.catchUp(id)
    }
    // Remote runs go at once, so that they share round trips and the wait for an unreachable host.
    await Promise.all(
      [...byHost].flatMap(([host, ids]) =>
        host === LOCAL ? catchUpInTurn(ids) : ids.map((id) => catchUpInTurn([id])),
      ),
    )
  }

  close(): void {
    this.ingest?.close()
    this.webhooks.close()
    this.followers.close()
    this.boards.close()
    this.hostService.close()
    this.hosts.close()
    this.catalog.close()
  }

  private async wakeGrownHere(): Promise<void> {
    const { runs } = this.catalog
    await Promise.all(
      runs.dormantFiles(LOCAL).map(async ({ run, path, file }) => {
        if (!isCaughtUp(file, await this.hosts.local.stat(path).catch(() => null)))
          runs.setNeedsFollower(run, true)
      }),
    )
  }

  private async start(host: Host, request: LaunchRequest): Promise<RunDetail> {
    const [run] = await this.add(host, await host.launch(request))
    this.catalog.alerts.watchFromStart(run!.id)
    if (host.name !== LOCAL) this.importer.noteRemoteLaunch(run!.id)
    await this.catchUp(run!.id)
    return withView(this.catalog, run!.id, (view) => detailOf(view, Date.now()))
  }

  private async add(host: Host, source: string, facts = {}): Promise<RunSummary[]> {
    let toldAt = performance.now()
    const tell = (event: PushedEvent) => {
      if (performance.now() - toldAt < PROGRESS_INTERVAL_MS) return
      toldAt = performance.now()
      this.emit(event)
    }
    const ids = await this.importer.add(host, source, facts, {
      onProgress: (folders, runs) => tell({ type: 'scanning', path: source, folders, runs }),
      onUnpacking: (share) => tell({ type: 'unpacking', path: source, share }),
      signal: this.adding.signal,
    })
    this.ingest?.adopt()
    return ids.map((id) => this.catalog.runs.get(id)!.summary)
  }

  private async addJobs(scheduler: string, job: string | null, facts = {}): Promise<RunSummary[]> {
    const ids = await this.jobService.add(scheduler, job, facts)
    if (job === null) this.addedSchedulers.push(scheduler)
    this.ingest?.adopt()
    return ids.map((id) => this.catalog.runs.get(id)!.summary)
  }

  private async stop(reference: string, graceSeconds: number): Promise<null> {
    const { id, host, source } = this.catalog.runs.resolve(reference).summary
    if (source.kind !== 'stored' && source.kind !== 'hf') await this.hosts.connected(host)
    await this.catchUp(id)
    const { summary, locator } = this.catalog.runs.get(id)!
    if (!isLive(summary.state))
      throw new Error(
        `${summary.name} is not running; its state is ${STATE_WORDS[summary.state].toLowerCase()}.`,
      )
    if (!summary.canStop)
      throw new Error(
        `Stepwatch only reads the files of ${summary.name}, and knows no process to stop.`,
      )
    const { openSource } = await import('../sources/open-source')
    const opened = await openSource(this.hosts.of(locator), locator, this.boards)
    await opened.stop(graceSeconds, this.catalog.streams.ofRun(id), () =>
      this.followers.noteStop(id, { at: Date.now(), graceSeconds }),
    )
    await this.catchUp(id)
    return null
  }
}
