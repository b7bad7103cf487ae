// Opens a monitor when it is needed, and answers for a catalog that no monitor can work on.
import type { CatalogTrouble, Replacement } from '@shared/catalog-trouble'
import type { Handlers, LifecycleRequest, RequestName } from '@shared/contract'
import { messageOf } from '@shared/errors'
import { usableBackups } from '../../catalog/backups'
import { isCatalogError } from '../../catalog/database'
import { troubleOf } from '../../catalog/trouble'
import { identify } from '../../hosts/local/processes'
import { SCRIPTS } from '../../hosts/local/installation'
import { Monitor, type MonitorOptions } from '../monitor'
import type { Responder } from './dispatch'
import { restoreCatalog } from './restoring'

const RETRY_MS = 2000

export class MonitorLifecycle implements Responder {
  readonly catalogPath: string
  private keepsFollowing = false
  private monitor: Monitor | undefined
  private retry: NodeJS.Timeout | undefined
  private readonly handlers: Pick<Handlers, LifecycleRequest> = {
    'catalog.trouble': () => this.trouble(),
    'catalog.backups': () => usableBackups(this.catalogPath),
    'catalog.replace': ({ backup }) => this.replaceTroubled(backup),
    'catalog.restore': ({ backup }) => this.replace(backup),
  }

  constructor(private readonly options: MonitorOptions) {
    this.catalogPath = options.home.catalog
  }

  /** For an app. It tries until a full disk or a lock has passed, even if no page asks for anything. */
  start(hasWarned = false): void {
    this.keepsFollowing = true
    try {
      this.open()
    } catch (error) {
      if (!hasWarned) this.warn(error)
      if (!troubleOf(error)) this.retry = setTimeout(() => this.start(true), RETRY_MS)
    }
  }

  handlerOf(name: RequestName): Handlers[RequestName] {
    return name in this.handlers
      ? this.handlers[name as LifecycleRequest]
      : this.open().handlers[name as Exclude<RequestName, LifecycleRequest>]
  }

  close(): void {
    clearTimeout(this.retry)
    this.monitor?.close()
    this.monitor = undefined
  }

  /** A catalog that could not be opened is tried again with each request. */
  open(): Monitor {
    if (this.monitor) return this.monitor
    const monitor = (this.monitor = new Monitor({
      ...this.options,
      decoderScript: SCRIPTS.decoder,
    }))
    if (!this.keepsFollowing) return monitor
    const { database, leases } = monitor.catalog
    database.onTrouble = () => this.options.onEvent?.({ type: 'catalogTroubled' })
    try {
      // A thread that crashed has left leases in the name of this process, which lives on.
      leases.revokeAllOf(identify(process.pid)!)
    } catch (error) {
      if (!isCatalogError(error)) throw error
    }
    monitor.keepFollowing().catch((error: unknown) => this.warn(error))
    return monitor
  }

  private trouble(): CatalogTrouble | null {
    const path = this.catalogPath
    let kind
    try {
      kind = this.open().catalog.database.trouble
    } catch (error) {
      kind = troubleOf(error)
    }
    const isReadable = kind === 'damaged' && !!this.monitor
    return kind && { kind, path, isReadable, backups: usableBackups(path) }
  }

  private replaceTroubled(backup: string | undefined): Replacement {
    // Two pages may show the same trouble, and the second must not undo what the first has done.
    const trouble = this.trouble()
    if (!trouble) throw new Error('The catalog is in order now, so it was left in place.')
    if (backup && !trouble.backups.some(({ path }) => path === backup))
      throw new Error('That backup is no longer there.')
    return this.replace(backup)
  }

  private replace(backup: string | undefined): Replacement {
    this.close()
    try {
      const replacement = restoreCatalog(this.options.home, backup, (work) =>
        this.options.onEvent?.({ type: 'catalogWork', ...work }),
      )
      this.options.onEvent?.({ type: 'catalogReplaced' })
      return replacement
    } finally {
      if (this.keepsFollowing) this.start()
    }
  }

  private warn(error: unknown): void {
    this.options.onEvent?.({ type: 'warning', text: messageOf(error) })
  }
}
