// Deleting runs. The user's own files are never touched; only Stepwatch's copies go with a run.
import { existsSync, readdirSync, realpathSync, rmSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Handlers } from '@shared/contract'
import { LOCAL, TRASH_DAYS } from '@shared/model'
import type { Locator, RunRecord } from '../../model/run'
import { sourceType } from '../../sources/registry'
import type { MonitorParts } from '../parts'
import { RemoteLaunches } from './remote-launches'

const KEPT_MS = TRASH_DAYS * 86_400_000
const BATCH_MS = 50

type TrashParts = Pick<MonitorParts, 'catalog' | 'followers' | 'home' | 'tasks' | 'emit'>

export class Trash {
  readonly handlers: Pick<
    Handlers,
    | 'runs.remove'
    | 'runs.delete'
    | 'runs.restore'
    | 'trash.list'
    | 'trash.remove'
    | 'trash.stopRemoving'
  >
  private removals = new AbortController()

  constructor(private readonly parts: TrashParts) {
    const { catalog, followers } = parts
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
      'trash.remove': async ({ runs: ids }) => {
        await this.removeInBatches(ids, this.removals.signal, (done) =>
          parts.emit({ type: 'removing', done, count: ids.length }),
        )
        return null
      },
      'trash.stopRemoving': () => {
        this.removals.abort()
        this.removals = new AbortController()
        return null
      },
    }
  }

  /** Removes for good the runs whose time to be restored is over. */
  async removeExpired(): Promise<void> {
    const expired = this.parts.catalog.runs.deletedBefore(Date.now() - KEPT_MS)
    if (expired.length > 0) await this.removeInBatches(expired)
  }

  /**
   * Other requests are answered between batches. Shrinking cannot be interrupted, so a stop leaves
   * it out, and the next writes use the room.
   */
  private async removeInBatches(
    ids: string[],
    stop?: AbortSignal,
    onBatch?: (done: number) => void,
  ): Promise<void> {
    const { catalog, tasks } = this.parts
    for (let done = 0; done < ids.length;) {
      const deadline = performance.now() + BATCH_MS
      do {
        // Another window may have restored it meanwhile.
        const record = catalog.runs.get(ids[done++]!)
        if (record?.standing === 'deleted') this.remove(record)
      } while (done < ids.length && performance.now() < deadline)
      onBatch?.(done)
      await nextTurn()
      if (stop?.aborted || tasks.signal.aborted) return
    }
    catalog.database.shrink()
  }

  private removable(reference: string): RunRecord {
    const record = this.parts.catalog.runs.resolve(reference)
    const { canStop, offline, name, state } = record.summary
    if (canStop && !offline && sourceType(record.locator.kind).isWrapped)
      throw new Error(`${name} is still ${state === 'queued' ? state : 'running'}. Stop it first.`)
    return record
  }

  /** A sweep's command is not listed, so it goes with its last job, and they go with it. */
  private remove(record: RunRecord): void {
    const { runs, links } = this.parts.catalog
    const { summary, standing, launcherId } = record
    const jobs = standing === 'launcher' ? links.jobsOf(summary.id) : []
    for (const one of [...jobs.map((id) => runs.get(id)!), record]) this.removeOne(one)
    const launcher = launcherId !== null && runs.get(launcherId)
    const isLeftOver =
      launcher && launcher.standing === 'launcher' && links.jobsOf(launcherId).length === 0
    if (isLeftOver && !launcher.summary.canStop) this.removeOne(launcher)
  }

  private removeOne({ summary, locator, choices }: RunRecord): void {
    const { database, runs } = this.parts.catalog
    for (const joined of (choices.joined ?? []).flatMap((id) => runs.get(id) ?? []))
      this.removeOne(joined)
    this.parts.followers.drop(summary.id)
    database.write(() => runs.remove(summary.id))
    this.removeOwnCopy(locator)
    new RemoteLaunches(this.parts.home).remove(summary.id)
  }

  private removeOwnCopy(locator: Locator): void {
    const { catalog, home } = this.parts
    const { host, kind, path, key } = locator
    const { copyOf, files, location } = sourceType(kind)
    if (copyOf) return rmSync(copyOf(locator, home), { recursive: true, force: true })
    // A store holds other runs too.
    if (host !== LOCAL || files !== 'host' || key) return
    const root = realpathSync.native(home.folder)
    const [area = '', name] = relative(root, path).split(sep)
    if (!name || ![home.runs, home.imports].includes(join(home.folder, area))) return
    const isUpload = location === 'file' && dirname(path) === join(root, area, name)
    // Files that were dropped together share their folder.
    const folder = dirname(path)
    const isInUse = (file: string) => catalog.runs.idAt(LOCAL, join(folder, file))
    const takesFolder = isUpload && !(existsSync(folder) && readdirSync(folder).some(isInUse))
    rmSync(takesFolder ? folder : path, { recursive: true, force: true })
  }
}
