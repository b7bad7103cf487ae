// Puts the parts of a monitor together, over one catalog.
import type { Handlers, LifecycleRequest, PushedEvent } from '@shared/contract'
import { Catalog } from '../catalog/catalog'
import { Hosts } from '../hosts/hosts'
import type { Home } from '../hosts/local/home'
import { identify, isAlive } from '../hosts/local/processes'
import { startWatcher } from '../hosts/local/watcher-process'
import type { AskUser, Keychain } from '../hosts/ssh/answers'
import { JobBoards } from '../sources/jobs/job-boards'
import { HostAlerts } from './alerts/host-alerts'
import { HostStopRules } from './alerts/host-stop-rules'
import { hasAlertsToSend, runsToWatch } from './alerts/watcher-duties'
import { Webhooks } from './alerts/webhooks'
import { downloadHandlers } from './export/downloads'
import { addingHandlers } from './handlers/adding'
import { alertHandlers } from './handlers/alerts'
import { catalogHandlers } from './handlers/catalog'
import { codeHandlers } from './handlers/code'
import { controlHandlers } from './handlers/control'
import { correctionHandlers } from './handlers/corrections'
import { editingHandlers } from './handlers/editing'
import { fileHandlers } from './handlers/files'
import { folderHandlers } from './handlers/folders'
import { followingHandlers } from './handlers/following'
import { mediaHandlers } from './handlers/media'
import { patternHandlers } from './handlers/patterns'
import { layoutHandlers } from './handlers/layouts'
import { preferenceHandlers } from './handlers/preferences'
import { queryHandlers } from './handlers/queries'
import { queueHandlers } from './handlers/queue'
import { ruleHandlers } from './handlers/rules'
import { settingsHandlers } from './handlers/settings'
import { recoverSubmissions, submittingHandlers } from './handlers/submitting'
import { HostService } from './hosts/host-service'
import { Questions } from './hosts/questions'
import { BackgroundTasks } from './ingest/background-tasks'
import { Followers } from './ingest/followers'
import { Importer } from './ingest/importer'
import { Registrar } from './ingest/registrar'
import { IngestScheduler } from './ingest/scheduler'
import { JobService } from './jobs/job-service'
import type { MonitorParts } from './parts'
import { Trash } from './runs/trash'

const ANNOUNCE_MS = 100
const HOST_CHANGES_MS = 1000
const UPKEEP_MS = 10_000
const TRASH_MS = 60_000
/** The first look comes late, so that it does not compete with the start. */
const BACKUP_CHECK = { firstMs: 30_000, everyMs: 600_000 }

export interface MonitorOptions {
  home: Home
  onEvent?(event: PushedEvent): void
  /** Without it, a login's questions wait for a page to answer them; null means that nobody can. */
  askUser?: AskUser | null
  keychain?: Keychain
  /** How long to wait for another process's lock on the catalog. */
  timeoutMs?: number
  /** With it, large backlogs are decoded in threads of their own. */
  decoderScript?: string
}

/** Implements the contract. It follows runs by itself only after `keepFollowing`. */
export class Monitor {
  readonly handlers: Omit<Handlers, LifecycleRequest>
  readonly catalog: Catalog
  readonly parts: MonitorParts
  private readonly tasks: BackgroundTasks
  private readonly hostService: HostService
  private readonly trash: Trash

  constructor({ home, onEvent: emit = () => {}, ...options }: MonitorOptions) {
    const { askUser, keychain, timeoutMs, decoderScript } = options
    const warn = (text: string) => emit({ type: 'warning', text })
    const onHostsChange = () => emit({ type: 'hostsChanged' })
    const onJobsChange = () => emit({ type: 'jobsChanged' })
    const keepsFollowing = () => this.parts.ingest.scope === 'all'

    const catalog = Catalog.open(home.catalog, timeoutMs, (work) =>
      emit({ type: 'catalogWork', ...work }),
    )
    const questions = new Questions(onHostsChange)
    const hosts = new Hosts(home, catalog.hosts, {
      askUser: askUser === undefined ? questions.ask : (askUser ?? undefined),
      keychain,
      onChange: onHostsChange,
    })
    const boards = new JobBoards(catalog.jobs, { hosts, home, keepsFollowing }, onJobsChange)
    const registrar = new Registrar(catalog, home)
    const staysOpen = () => this.parts.ingest.scope !== null
    const followers = new Followers(catalog, hosts, boards, registrar, staysOpen, decoderScript)
    const importer = new Importer(catalog, registrar, hosts, home)
    const jobs = new JobService(catalog, hosts, boards, importer, onJobsChange)
    const tasks = new BackgroundTasks(home.catalog, warn)
    const ingest = new IngestScheduler(catalog, hosts, followers, importer, jobs, tasks)

    const keepWatched = () => this.keepWatched()
    const webhooks: Webhooks = new Webhooks(catalog, home, {
      onAdd: keepWatched,
      onRemove: (id) => hostAlerts.revoke(() => true, [id]),
    })
    const hostAlerts = new HostAlerts(catalog, hosts, webhooks, warn)
    const hostStopRules = new HostStopRules(catalog, hosts)

    this.catalog = catalog
    this.tasks = tasks
    this.parts = {
      home,
      catalog,
      hosts,
      boards,
      followers,
      importer,
      jobs,
      ingest,
      tasks,
      webhooks,
      hostAlerts,
      hostStopRules,
      keepWatched,
      emit,
    }
    this.hostService = new HostService(catalog, hosts, questions, emit)
    this.trash = new Trash(this.parts)
    this.handlers = {
      ...queryHandlers(catalog),
      ...addingHandlers(this.parts),
      ...controlHandlers(this.parts),
      ...queueHandlers(this.parts),
      ...submittingHandlers(this.parts),
      ...followingHandlers(this.parts),
      ...fileHandlers(this.parts),
      ...codeHandlers(this.parts),
      ...mediaHandlers(this.parts),
      ...folderHandlers(this.parts),
      ...catalogHandlers(this.parts),
      ...editingHandlers(catalog, (id) => this.catchUp(id)),
      ...patternHandlers(catalog, (id) => ingest.refollow(id)),
      ...correctionHandlers(catalog, (id) => ingest.refollow(id)),
      ...ruleHandlers(this.parts),
      ...downloadHandlers(catalog),
      ...preferenceHandlers(catalog),
      ...layoutHandlers(catalog),
      ...settingsHandlers(catalog, emit),
      ...jobs.handlers,
      ...this.hostService.handlers,
      ...this.trash.handlers,
      ...webhooks.handlers,
      ...hostAlerts.handlers,
      ...alertHandlers(catalog),
    }
  }

  /** Starts all that an open app does by itself. */
  async keepFollowing(): Promise<void> {
    const { backUpIfDue } = await import('./runtime/backups')
    const { startAlerting } = await import('./alerts/alerting')
    const { catalog, tasks } = this
    const { home, ingest, keepWatched } = this.parts
    ingest.start('all')
    this.announceChanges()
    tasks.every(HOST_CHANGES_MS, () => this.hostService.applyChangesOfOthers())
    tasks.every(HOST_CHANGES_MS, () => this.hostService.connectSaved())
    startAlerting(this.parts)
    tasks.every(UPKEEP_MS, () => this.noteOpenApp())
    tasks.every(UPKEEP_MS, keepWatched)
    tasks.every(UPKEEP_MS, () => recoverSubmissions(this.parts))
    tasks.every(TRASH_MS, () => this.trash.removeExpired())
    tasks.every(BACKUP_CHECK.everyMs, () => backUpIfDue(catalog, home), BACKUP_CHECK.firstMs)
    await this.hostService.reopenTunnels()
  }

  /** Returns once the catalog holds what the run's source holds now. */
  catchUp(id: string): Promise<void> {
    return this.parts.followers.settle(id)
  }

  close(): void {
    const { followers, boards, hosts } = this.parts
    this.tasks.close()
    followers.close()
    boards.close()
    this.hostService.close()
    hosts.close()
    this.catalog.close()
  }

  /** It is started beside an open app too, and takes over when that ends in any way. */
  private keepWatched(): void {
    const { catalog, home, hosts } = this.parts
    const runs = runsToWatch(catalog, home, (host) => hosts.isOnline(host))
    if (runs.length > 0 || hasAlertsToSend(catalog, home)) startWatcher(home)
  }

  private noteOpenApp(): void {
    const { database, preferences } = this.catalog
    if (preferences.openApps().some((app) => app.pid === process.pid && isAlive(app))) return
    database.write(() =>
      preferences.setOpenApps([...preferences.openApps().filter(isAlive), identify(process.pid)!]),
    )
  }

  /** Every change to a run raises the catalog's revision, in whichever process it is made. */
  private announceChanges(): void {
    let announced = -1
    this.tasks.every(ANNOUNCE_MS, () => {
      const revision = this.catalog.runs.revision()
      if (revision === announced) return
      announced = revision
      this.parts.emit({ type: 'runsChanged', revision })
      this.parts.ingest.adopt()
    })
  }
}
