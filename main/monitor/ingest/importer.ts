// Turns what the user points at into runs of the catalog.
import { createHash } from 'node:crypto'
import { readdirSync, realpathSync, rmSync } from 'node:fs'
import { join, sep } from 'node:path'
import { codeOf } from '@shared/errors'
import { LOCAL, type FactValues } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import type { Host } from '../../hosts/host'
import type { Hosts } from '../../hosts/hosts'
import type { Home } from '../../hosts/local/home'
import { BUNDLE_HEAD_BYTES, startsLikeBundle } from '../../model/bundle-head'
import { groupBy } from '../../model/group-by'
import type { SearchOptions } from '../../sources/files/find-runs'
import type { UnpackOptions } from '../../sources/files/zip'
import { kindsWith } from '../../sources/registry'
import type { FoundRun } from '../../sources/source'
import { RemoteLaunches, type RemoteLaunch } from '../runs/remote-launches'
import { withOverlapsSettled } from './overlaps'
import type { Registrar, Registration } from './registrar'

type AddOptions = SearchOptions & UnpackOptions & Pick<Registration, 'regroups'>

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

/** Enough to share round trips to a host, without holding thousands of questions in memory. */
const FOLDERS_AT_ONCE = 100

const REFUSALS: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EACCES: 'may not be read',
  ELOOP: 'is a link that leads in a circle',
}

/** The folder of a pattern, before its first wildcard. */
const fixedStartOf = (pattern: string) => pattern.replace(/[^\\/]*[*?[{].*$/s, '')

const byStart = (a: FoundRun, b: FoundRun) => a.launched!.startedAt - b.launched!.startedAt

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
    private readonly registrar: Registrar,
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
    const { watchedPath } = found
    const { registrar } = this
    const onHost = found.runs[0]?.locator.host === LOCAL ? this.hosts.local : host
    const runs = await this.prepare(onHost, found.folder, found.runs)
    const ids = this.catalog.database.write(() => {
      const isAgain = watchedPath && !this.catalog.preferences.watchFolder(host.name, watchedPath)
      // Adding a folder again reads what is new in it. Only when nothing is left is all of it wanted back.
      const kept = isAgain ? runs.filter((run) => !registrar.wasDeleted(run)) : runs
      const how = { facts, isAsked: true, folder: watchedPath, regroups: options.regroups }
      return (kept.length > 0 ? kept : runs).flatMap((run) => registrar.register(run, how))
    })
    if (
      watchedPath &&
      !(runs.length === 1 && runs[0]!.locator.path === watchedPath && !runs[0]!.locator.key)
    )
      this.added.folders.push({ host: host.name, path: watchedPath, facts })
    return [...new Set(ids)].filter((id) => this.catalog.runs.get(id))
  }

  /** Lists the runs that have appeared in a watched folder, unless removed. Returns all its runs. */
  async rescan(
    host: Host,
    folder: string,
    options: SearchOptions & Pick<Registration, 'regroups'>,
    facts: FactValues = {},
  ): Promise<string[]> {
    const { findRunsMatching } = await import('../../sources/files/find-runs')
    const { registrar } = this
    const { regroups } = options
    const found = await this.prepare(
      host,
      fixedStartOf(folder),
      await findRunsMatching(host, folder, options),
    )
    const kept = found.filter((run) => !registrar.wasDeleted(run))
    const news = kept.filter((run) => regroups || registrar.hasNews(run))
    if (news.length > 0)
      this.catalog.database.write(() => {
        for (const run of news) {
          const isNew = registrar.ownersOf(run).length === 0
          registrar.register(run, { facts: isNew ? facts : {}, folder, regroups })
        }
      })
    return [...new Set(kept.flatMap((run) => registrar.shownOwners(run)))]
  }

  /** Unless the user `isAsking` for these very jobs, deleted ones stay away and unchanged ones are left alone. */
  addJobs(
    jobs: (FoundRun & { hasNews(id: string): boolean })[],
    facts: FactValues,
    isAsking: boolean,
  ): string[] {
    const { database, runs } = this.catalog
    const { registrar } = this
    return jobs
      .filter((job) => isAsking || !registrar.wasDeleted(job))
      .map((job) => {
        const id = registrar.idOf(job.locator)
        const isUnchanged = id && !isAsking && !job.hasNews(id) && Object.keys(facts).length === 0
        return isUnchanged
          ? runs.shownAs(id)
          : database.write(() => registrar.register(job, { facts, isAsked: true })[0]!)
      })
  }

  /** A wrapper never opens the catalog, so its run folder is how a launched run makes itself known. */
  async findLaunched(): Promise<void> {
    const known = this.catalog.runs.knownIds(kindsWith('isWrapped'))
    const noted = this.remoteLaunches
      .ids()
      .flatMap((id) => (!known.has(id) && this.remoteLaunches.get(id)) || [])
    // A resume must find the run that it continues.
    for (const launch of noted.sort((a, b) => byStart(a.run, b.run)))
      this.recoverRemoteLaunch(launch)
    let names: string[]
    try {
      names = readdirSync(this.home.runs)
    } catch {
      return
    }
    const runs: FoundRun[] = []
    for (const name of names.filter((one) => !known.has(one))) {
      const { launchedRunIn } = await import('../../sources/launched/run-files')
      const found = await this.hosts.local
        .resolve(join(this.home.runs, name))
        .then((folder) => launchedRunIn(this.hosts.local, folder))
        .catch(() => null)
      if (found && !this.registrar.idOf(found.locator)) runs.push(found)
    }
    for (const run of runs.sort(byStart))
      this.catalog.database.write(() => this.registrar.register(run))
  }

  /** `resumes` is set if the run's newest attempt was launched to continue it. */
  noteRemoteLaunch(runId: string, resumes?: string): void {
    const { summary, locator, choices } = this.catalog.runs.get(runId)!
    const { tags, project, addedAt: startedAt } = summary
    const id = locator.path.split('/').at(-1)!
    const launched = {
      id,
      tags,
      facts: choices.facts,
      startedAt,
      resumes,
      project: project ?? undefined,
    }
    this.remoteLaunches.add(id, {
      host: this.catalog.hosts.get(locator.host)?.settings ?? null,
      run: { locator, name: summary.name, streams: [], launched },
    })
  }

  private recoverRemoteLaunch(launch: RemoteLaunch): void {
    const { database, hosts } = this.catalog
    if (this.registrar.idOf(launch.run.locator)) return
    database.write(() => {
      if (launch.host && !hosts.get(launch.host.name)) hosts.save(launch.host)
      this.registrar.register(launch.run)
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
  ): Promise<{ runs: FoundRun[]; folder: string; watchedPath?: string } | { bundle: BundleFile }> {
    const [
      { findRuns, findRunsInFile, findRunsMatching },
      { isArchive, unpackArchive },
      { absoluteGlob, isGlob },
    ] = await Promise.all([
      import('../../sources/files/find-runs'),
      import('../../sources/files/archive'),
      import('../../sources/files/glob'),
    ])
    if (isGlob(source) && !(await host.resolve(source).catch(() => null))) {
      const watchedPath = await absoluteGlob(host, source)
      return {
        runs: await findRunsMatching(host, watchedPath, options),
        folder: fixedStartOf(watchedPath),
        watchedPath,
      }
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
        folder: path,
        watchedPath: runs[0]?.launched && runs[0].locator.path === path ? undefined : path,
      }
    }
    if (startsLikeBundle(await host.read(path, 0, BUNDLE_HEAD_BYTES)))
      return { bundle: { path, size: info.size } }
    if (!isArchive(path)) {
      const folder = host.paths.dirname(path)
      const runs = await findRunsInFile(host, path)
      // A sweep's log may gain more jobs, and a database more runs.
      if (runs.length > 0) return { runs, folder, watchedPath: runs[0]!.locator.key && path }
      // A log that is being followed stays a log, whatever noise its trainer has printed since.
      const known = this.catalog.runs.get(this.catalog.runs.idAt(host.name, path) ?? '')
      if (known)
        return { runs: [{ locator: known.locator, name: known.summary.name, streams: [] }], folder }
      throw new Error(
        `${source} is a binary file, not a log, a table, an event file or a tracker's store with runs.`,
      )
    }

    const id = createHash('sha1').update(`${host.name}:${path}`).digest('hex').slice(0, 16)
    const target = join(this.home.imports, id, host.paths.basename(path, '.zip'))
    await unpackArchive(host, path, info.size, target, options)
    const runs = await findRuns(this.hosts.local, realpathSync.native(target))
    if (runs.length === 0) throw new Error(`${source} holds no training logs.`)
    return { runs, folder: target }
  }

  /** Gives new runs their project: the repository that they lie in, or else the folder that was added. */
  private async prepare(host: Host, folder: string, runs: FoundRun[]): Promise<FoundRun[]> {
    const { repositoryOf } = await import('../../sources/files/repository')
    const unknown = runs.filter((run) => !run.projectFolder && !this.registrar.idOf(run.locator))
    const parentOf = ({ locator }: FoundRun) =>
      locator.kind === 'file' ? host.paths.dirname(locator.path) : locator.path
    const known = new Map<string, Promise<boolean>>()
    const parents = [...groupBy(unknown, parentOf)]
    while (parents.length > 0)
      await Promise.all(
        parents.splice(0, FOLDERS_AT_ONCE).map(async ([parent, own]) => {
          const projectFolder = (await repositoryOf(host, parent, known)) ?? folder
          for (const run of own) run.projectFolder = projectFolder
        }),
      )
    return withOverlapsSettled(this.catalog, this.registrar, host, runs)
  }
}
