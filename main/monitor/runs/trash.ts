// Deleting runs. The user's own files are never touched; only Stepwatch's copies go with a run.
import { existsSync, readdirSync, realpathSync, rmSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import type { Handlers } from '@shared/contract'
import { LOCAL, TRASH_DAYS } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import type { Home } from '../../hosts/local/home'
import type { Locator, RunRecord } from '../../model/run'
import { sourceType } from '../../sources/registry'
import type { Followers } from '../ingest/followers'
import { RemoteLaunches } from './remote-launches'

const KEPT_MS = TRASH_DAYS * 86_400_000

export class Trash {
  readonly handlers: Pick<
    Handlers,
    'runs.remove' | 'runs.delete' | 'runs.restore' | 'trash.list' | 'trash.remove'
  >

  constructor(
    private readonly catalog: Catalog,
    private readonly followers: Followers,
    private readonly home: Home,
  ) {
    const { database, runs, leases } = catalog
    this.handlers = {
      'runs.remove': ({ run }) => {
        this.remove(this.removable(run))
        database.shrink()
        return null
      },
      'runs.delete': ({ runs: references }) =>
        database.write(() => {
          for (const { summary } of references.map((run) => this.removable(run))) {
            followers.drop(summary.id)
            leases.revoke(summary.id)
            runs.setStanding(summary.id, 'deleted')
          }
          return null
        }),
      'runs.restore': ({ runs: ids }) =>
        database.write(() => {
          for (const id of ids) {
            if (!runs.get(id)) throw new Error('That run is no longer in the Trash.')
            if (runs.get(id)!.standing === 'deleted') runs.setStanding(id, 'listed')
          }
          return null
        }),
      'trash.list': () => runs.trashed(),
      'trash.remove': ({ runs: ids }) => {
        // Another window may have restored one meanwhile.
        for (const record of ids.map((id) => runs.get(id)))
          if (record?.standing === 'deleted') this.remove(record)
        database.shrink()
        return null
      },
    }
  }

  /** Removes for good the runs whose time to be restored is over. */
  removeExpired(): void {
    const { runs } = this.catalog
    const expired = runs.deletedBefore(Date.now() - KEPT_MS)
    for (const id of expired) this.remove(runs.get(id)!)
    if (expired.length > 0) this.catalog.database.shrink()
  }

  private removable(reference: string): RunRecord {
    const record = this.catalog.runs.resolve(reference)
    const { canStop, offline, name, state } = record.summary
    if (canStop && !offline && sourceType(record.locator.kind).isWrapped)
      throw new Error(`${name} is still ${state === 'queued' ? state : 'running'}. Stop it first.`)
    return record
  }

  /** A sweep's command is not listed, so it goes with its last job, and they go with it. */
  private remove(record: RunRecord): void {
    const { runs, links } = this.catalog
    const { summary, standing, launcherId } = record
    const jobs = standing === 'launcher' ? links.jobsOf(summary.id) : []
    for (const one of [...jobs.map((id) => runs.get(id)!), record]) this.removeOne(one)
    const launcher = launcherId !== null && runs.get(launcherId)
    const isLeftOver =
      launcher && launcher.standing === 'launcher' && links.jobsOf(launcherId).length === 0
    if (isLeftOver && !launcher.summary.canStop) this.removeOne(launcher)
  }

  private removeOne({ summary, locator, choices }: RunRecord): void {
    const { database, runs } = this.catalog
    for (const joined of (choices.joined ?? []).flatMap((id) => runs.get(id) ?? []))
      this.removeOne(joined)
    this.followers.drop(summary.id)
    database.write(() => runs.remove(summary.id))
    this.removeOwnCopy(locator)
    new RemoteLaunches(this.home).remove(summary.id)
  }

  private removeOwnCopy(locator: Locator): void {
    const { host, kind, path, key } = locator
    const { copyOf, files, location } = sourceType(kind)
    if (copyOf) return rmSync(copyOf(locator, this.home), { recursive: true, force: true })
    // A store holds other runs too.
    if (host !== LOCAL || files !== 'host' || key) return
    const home = realpathSync.native(this.home.folder)
    const [area = '', name] = relative(home, path).split(sep)
    if (!name || ![this.home.runs, this.home.imports].includes(join(this.home.folder, area))) return
    const isUpload = location === 'file' && dirname(path) === join(home, area, name)
    // Files that were dropped together share their folder.
    const folder = dirname(path)
    const isInUse = (file: string) => this.catalog.runs.idAt(LOCAL, join(folder, file))
    const takesFolder = isUpload && !(existsSync(folder) && readdirSync(folder).some(isInUse))
    rmSync(takesFolder ? folder : path, { recursive: true, force: true })
  }
}
