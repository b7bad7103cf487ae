// Puts the parts of a monitor together, over one catalog.
import type { Handlers, LifecycleRequest, PushedEvent } from '@shared/contract'
import { Catalog } from '../catalog/catalog'
import { Hosts } from '../hosts/hosts'
import type { Home } from '../hosts/local/home'
import type { AskUser, Keychain } from '../hosts/ssh/answers'
import { JobBoards } from '../sources/jobs/job-boards'
import { Webhooks } from './alerts/webhooks'
import { downloadHandlers } from './export/downloads'
import { addingHandlers } from './handlers/adding'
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
import { ruleHandlers } from './handlers/rules'
import { settingsHandlers } from './handlers/settings'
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
const ALERTS_MS = 1000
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
}

/** Implements the contract. It follows runs by itself only after `keepFollowing`. */
export class Monitor {
  readonly handlers: Omit<Handlers, LifecycleRequest>
  readonly catalog: Catalog
  readonly parts: MonitorParts
  private readonly tasks: BackgroundTasks
  private readonly hostService: HostService
  private readonly trash: Trash
  private readonly webhooks: Webhooks

  constructor({ home, onEvent: emit = () => {}, askUser, keychain, timeoutMs }: MonitorOptions) {
    const warn = (text: string) => emit({ type: 'warning', text })
    const onHostsChange = () => emit({ type: 'hostsChanged' })
    const onJobsChange = () => emit({ type: 'jobsChanged' })
    const keepsFollowing = () => this.parts.ingest.scope === 'all'

    const catalog = Catalog.open(home.catalog, timeoutMs)
    const questions = new Questions(onHostsChange)
    const hosts = new Hosts(home, catalog.hosts, {
      askUser: askUser === undefined ? questions.ask : (askUser ?? undefined),
      keychain,
      onChange: onHostsChange,
    })
    const boards = new JobBoards(catalog.jobs, { hosts, home, keepsFollowing }, onJobsChange)
    const registrar = new Registrar(catalog, home)
    const staysOpen = () => this.parts.ingest.scope !== null
    const followers = new Followers(catalog, hosts, boards, registrar, staysOpen)
    const importer = new Importer(catalog, registrar, hosts, home)
    const jobs = new JobService(catalog, hosts, boards, importer, onJobsChange)
    const tasks = new BackgroundTasks(home.catalog, warn)
    const ingest = new IngestScheduler(catalog, hosts, followers, importer, jobs, tasks)

    this.catalog = catalog
    this.tasks = tasks
    this.parts = { home, catalog, hosts, boards, followers, importer, jobs, ingest, emit }
    this.hostService = new HostService(catalog, hosts, questions, emit)
    this.trash = new Trash(catalog, followers, home)
    this.webhooks = new Webhooks(catalog, home, warn)
    this.handlers = {
      ...queryHandlers(catalog),
      ...addingHandlers(this.parts),
      ...controlHandlers(this.parts),
      ...followingHandlers(this.parts),
      ...fileHandlers(this.parts),
      ...codeHandlers(this.parts),
      ...mediaHandlers(this.parts),
      ...folderHandlers(this.parts),
      ...catalogHandlers(this.parts),
      ...editingHandlers(catalog, (id) => this.catchUp(id)),
      ...patternHandlers(catalog, (id) => ingest.refollow(id)),
      ...correctionHandlers(catalog, (id) => ingest.refollow(id)),
      ...ruleHandlers(catalog),
      ...downloadHandlers(catalog),
      ...preferenceHandlers(catalog),
      ...layoutHandlers(catalog),
      ...settingsHandlers(catalog, emit),
      ...jobs.handlers,
      ...this.hostService.handlers,
      ...this.trash.handlers,
      ...this.webhooks.handlers,
      'alerts.takeUnseen': () => catalog.alerts.takeUnseen(),
    }
  }

  /** Starts all that an open app does by itself. */
  async keepFollowing(): Promise<void> {
    const { backUpIfDue } = await import('./runtime/backups')
    const { Alerter } = await import('./alerts/alerter')
    const { findingsOf } = await import('../insight/findings/findings')
    const { catalog, tasks } = this
    const { home, importer, ingest, emit } = this.parts
    const alerter = new Alerter(
      catalog,
      {
        findingsOf: (view, now) => findingsOf(view, view.overview(now), now),
        findLaunched: () => importer.findLaunched(),
        catchUp: (id) => this.catchUp(id),
      },
      this.webhooks,
      emit,
    )
    ingest.start('all')
    this.announceChanges()
    tasks.every(HOST_CHANGES_MS, () => this.hostService.applyChangesOfOthers())
    tasks.every(HOST_CHANGES_MS, () => this.hostService.connectSaved())
    tasks.every(ALERTS_MS, () => alerter.tick(Date.now()))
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
    this.webhooks.close()
    followers.close()
    boards.close()
    this.hostService.close()
    hosts.close()
    this.catalog.close()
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
