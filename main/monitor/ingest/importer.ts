// Turns what the user points at into runs of the catalog.
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, realpathSync, rmSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import { codeOf } from '@shared/errors'
import { LOCAL, type FactValues } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import type { Host } from '../../hosts/host'
import type { Hosts } from '../../hosts/hosts'
import type { Home } from '../../hosts/local/home'
import { newRunId } from '../../hosts/run-folder'
import { BUNDLE_HEAD_BYTES, startsLikeBundle } from '../../model/bundle-head'
import { traitsOf } from '../../model/format-traits'
import { UNREAD, type Locator } from '../../model/run'
import type { SearchOptions } from '../../sources/files/find-runs'
import type { UnpackOptions } from '../../sources/files/zip'
import { kindsWith, sourceType } from '../../sources/registry'
import type { FoundRun } from '../../sources/source'
import { isFileRun } from '../runs/file-runs'
import { RemoteLaunches } from '../runs/remote-launches'

type AddOptions = SearchOptions & UnpackOptions

export interface AddedFolder {
  host: string
  path: string
  /** For the runs that appear in it. */
  facts?: FactValues
}

interface BundleFile {
  path: string
  size: number
}

const REFUSALS: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EACCES: 'may not be read',
  ELOOP: 'is a link that leads in a circle',
}

export class Importer {
  /** What this process was asked to add. The folders are the patterns and those that are not one run. */
  readonly added = {
    runs: new Set<string>(),
    folders: [] as AddedFolder[],
    schedulers: new Set<string>(),
  }
  private readonly remoteLaunches: RemoteLaunches

  constructor(
    private readonly catalog: Catalog,
    private readonly hosts: Hosts,
    private readonly home: Home,
  ) {
    this.remoteLaunches = new RemoteLaunches(home)
  }

  /** Returns the ids of the runs at a path, whether they are new or not. A folder is watched from then on. */
  async add(host: Host, source: string, facts: FactValues, options: AddOptions): Promise<string[]> {
    const found = await this.search(host, source, options).catch((error: unknown) => {
      const refusal = REFUSALS[codeOf(error) ?? '']
      throw refusal
        ? new Error(`${host.name === LOCAL ? '' : `${host.name}:`}${source} ${refusal}.`, {
            cause: error,
          })
        : error
    })
    options.signal?.throwIfAborted()
    if ('bundle' in found) return this.addBundle(host, found.bundle, facts, options)
    const { runs, watchedPath } = found
    const ids = this.catalog.database.write(() => {
      const isAgain = watchedPath && !this.catalog.preferences.watchFolder(host.name, watchedPath)
      // Adding a folder again reads what is new in it. Only when nothing is left is all of it wanted back.
      const kept = isAgain ? runs.filter((run) => !this.wasDeleted(run)) : runs
      return (kept.length > 0 ? kept : runs).map((run) => this.register(run, facts))
    })
    if (watchedPath && !(runs.length === 1 && runs[0]!.locator.path === watchedPath))
      this.added.folders.push({ host: host.name, path: watchedPath, facts })
    return [...new Set(ids)]
  }

  /** Lists the runs that have appeared in a watched folder, unless removed. Returns all its runs. */
  async rescan(
    host: Host,
    folder: string,
    options: SearchOptions,
    facts: FactValues = {},
  ): Promise<string[]> {
    const { findRunsMatching } = await import('../../sources/files/find-runs')
    const isNew = (run: FoundRun) => !this.idOf(run.locator) && !this.wasDeleted(run)
    const found = await findRunsMatching(host, folder, options)
    if (found.some(isNew))
      this.catalog.database.write(() =>
        found.filter(isNew).forEach((run) => this.register(run, facts)),
      )
    const { runs } = this.catalog
    const kept = found.filter((run) => !this.wasDeleted(run))
    return kept.flatMap(({ locator }) => this.idOf(locator) ?? []).map(runs.shownAs, runs)
  }

  /** Unless the user `isAsking` for these very jobs, deleted ones stay away and unchanged ones are left alone. */
  addJobs(
    jobs: (FoundRun & { hasNews(id: string): boolean })[],
    facts: FactValues,
    isAsking: boolean,
  ): string[] {
    const { database, runs } = this.catalog
    return jobs
      .filter((job) => isAsking || !this.wasDeleted(job))
      .map((job) => {
        const id = this.idOf(job.locator)
        const isUnchanged = id && !isAsking && !job.hasNews(id) && Object.keys(facts).length === 0
        return isUnchanged ? runs.shownAs(id) : database.write(() => this.register(job, facts))
      })
  }

  /** A wrapper never opens the catalog, so its run folder is how a launched run makes itself known. */
  async findLaunched(): Promise<void> {
    const known = this.catalog.runs.knownIds(kindsWith('isWrapped'))
    for (const id of this.remoteLaunches.ids()) if (!known.has(id)) this.recoverRemoteLaunch(id)
    let names: string[]
    try {
      names = readdirSync(this.home.runs)
    } catch {
      return
    }
    for (const name of names.filter((one) => !known.has(one))) {
      const { launchedRunIn } = await import('../../sources/launched/launched-source')
      const found = await this.hosts.local
        .resolve(join(this.home.runs, name))
        .then((folder) => launchedRunIn(this.hosts.local, folder))
        .catch(() => null)
      if (found && !this.idOf(found.locator))
        this.catalog.database.write(() => this.register(found, {}))
    }
  }

  noteRemoteLaunch(id: string): void {
    const { summary, locator, choices } = this.catalog.runs.get(id)!
    const launched = { id, tags: summary.tags, facts: choices.facts, startedAt: summary.addedAt }
    this.remoteLaunches.add(id, {
      host: this.catalog.hosts.get(locator.host)?.settings ?? null,
      run: { locator, name: summary.name, streams: [], launched },
    })
  }

  private recoverRemoteLaunch(id: string): void {
    const { database, hosts } = this.catalog
    const launch = this.remoteLaunches.get(id)
    if (!launch || this.idOf(launch.run.locator)) return
    database.write(() => {
      if (launch.host && !hosts.get(launch.host.name)) hosts.save(launch.host)
      this.register(launch.run, {})
    })
  }

  private async addBundle(
    host: Host,
    file: BundleFile,
    facts: FactValues,
    options: UnpackOptions,
  ): Promise<string[]> {
    const { importBundle } = await import('../export/bundle-import')
    try {
      return await importBundle(this.catalog, { host, ...file }, facts, options)
    } finally {
      // No run reads from the copy of a dropped bundle, so nothing would remove it later.
      const imports = await this.hosts.local.resolve(this.home.imports).catch(() => null)
      if (host.name === LOCAL && imports && file.path.startsWith(imports + sep))
        rmSync(file.path, { force: true })
    }
  }

  private async search(
    host: Host,
    source: string,
    options: AddOptions,
  ): Promise<{ runs: FoundRun[]; watchedPath?: string } | { bundle: BundleFile }> {
    const [
      { findRuns, findRunsMatching },
      { Layouts },
      { isArchive, unpackArchive },
      { absoluteGlob, isGlob },
    ] = await Promise.all([
      import('../../sources/files/find-runs'),
      import('../../sources/files/layout'),
      import('../../sources/files/archive'),
      import('../../sources/files/glob'),
    ])
    if (isGlob(source) && !(await host.resolve(source).catch(() => null))) {
      const watchedPath = await absoluteGlob(host, source)
      return { runs: await findRunsMatching(host, watchedPath, options), watchedPath }
    }
    const path = await host.resolve(source)
    const info = await host.stat(path)
    if (!info)
      throw new Error(
        `${source} is neither a file nor a folder. To read a pipe, use: stepwatch add -`,
      )
    if (info.isFolder) {
      await host.list(path)
      const runs = await findRuns(host, path, options)
      return {
        runs,
        watchedPath: runs[0]?.launched && runs[0].locator.path === path ? undefined : path,
      }
    }
    if (startsLikeBundle(await host.read(path, 0, BUNDLE_HEAD_BYTES)))
      return { bundle: { path, size: info.size } }
    if (!isArchive(path)) {
      const run = await new Layouts(host).ofFile(path)
      if (run) return { runs: [run] }
      // A log that is being followed stays a log, whatever noise its trainer has printed since.
      const known = this.catalog.runs.get(this.catalog.runs.idAt(host.name, path) ?? '')
      if (known)
        return { runs: [{ locator: known.locator, name: known.summary.name, streams: [] }] }
      throw new Error(`${source} is a binary file, not a log, a table or a TensorBoard event file.`)
    }

    const id = createHash('sha1').update(`${host.name}:${path}`).digest('hex').slice(0, 16)
    const target = join(this.home.imports, id, host.paths.basename(path, '.zip'))
    await unpackArchive(host, path, info.size, target, options)
    const runs = await findRuns(this.hosts.local, realpathSync.native(target))
    if (runs.length === 0) throw new Error(`${source} holds no training logs.`)
    return { runs }
  }

  private idOf({ host, path, key }: Locator): string | undefined {
    return this.catalog.runs.idAt(host, path, key)
  }

  private wasDeleted({ locator, streams }: FoundRun): boolean {
    const { runs } = this.catalog
    const id = this.idOf(locator)
    if (id) return runs.get(id)!.standing === 'deleted'
    return [locator, ...streams].some(({ path }) =>
      runs.wasRemoved(locator.host, path, locator.key),
    )
  }

  private wasLaunchedHere({ host, path }: Locator): boolean {
    const { runs } = this.home
    return host === LOCAL && existsSync(runs) && dirname(path) === realpathSync.native(runs)
  }

  private register(found: FoundRun, facts: FactValues): string {
    const { runs } = this.catalog
    const { locator, launched } = found
    const paths = [
      locator.path,
      ...found.streams.filter((stream) => !traitsOf(stream).isShared).map(({ path }) => path),
    ]
    const [existing, ...others] = new Set(
      paths.flatMap((path) => this.idOf({ ...locator, path }) ?? []),
    )
    if (existing) {
      this.merge(found, existing, others)
      const { choices } = runs.get(existing)!
      if (Object.keys(facts).length > 0)
        runs.saveChoices(existing, { ...choices, facts: { ...choices.facts, ...facts } })
      runs.setNeedsFollower(existing, true)
      const shown = runs.shownAs(existing)
      if (runs.get(shown)!.standing === 'deleted') runs.setStanding(shown, 'listed')
      return shown
    }
    const id = launched && !runs.get(launched.id) ? launched.id : newRunId()
    runs.add({
      id,
      name: found.name,
      locator,
      tags: launched?.tags ?? [],
      facts: { ...launched?.facts, ...facts },
      addedAt:
        launched && locator.path.startsWith(this.home.runs) ? launched.startedAt : Date.now(),
      status: launched
        ? { ...UNREAD, state: 'starting', ending: null, startedAt: launched.startedAt }
        : UNREAD,
    })
    // What a run did before the catalog was replaced has been told from the old one.
    const isNews = launched && launched.startedAt > (this.catalog.preferences.replacedAt() ?? 0)
    if (isNews && this.wasLaunchedHere(locator)) this.catalog.alerts.watchFromStart(id)
    for (const stream of found.streams) {
      if (!traitsOf(stream).isShared) this.catalog.streams.add(id, stream)
    }
    return id
  }

  /** A file reached by two routes is one run: a folder takes over the runs that its files were. */
  private merge({ locator }: FoundRun, id: string, others: string[]): void {
    const { runs, streams, leases } = this.catalog
    const isFile = (one: string) => isFileRun(runs, one)
    if (sourceType(locator.kind).location === 'file') return
    if (isFile(id)) runs.relocate(id, locator)
    else if (!others.some(isFile)) return
    leases.revoke(id)
    for (const other of others.filter(isFile)) {
      streams.move(other, id)
      runs.remove(other)
    }
  }
}
