// Enters what a search has found into the catalog: as a new run, or as more of a run that is there.
// All of it must run inside a transaction.
import { existsSync, realpathSync } from 'node:fs'
import { dirname } from 'node:path'
import { LOCAL, type FactValues } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import type { Home } from '../../hosts/local/home'
import { newRunId } from '../../hosts/run-folder'
import { traitsOf } from '../../model/format-traits'
import { UNREAD, type Locator } from '../../model/run'
import { repeatsConsole, type StreamSpec } from '../../model/stream'
import { sourceType } from '../../sources/registry'
import type { FoundRun } from '../../sources/source'
import { isFileRun, isPlainRun } from '../runs/file-runs'
import { absorb, isUntouched, placeStreams, takeFromPlainRuns } from '../runs/merging'
import { objectionToResume, resumeWith } from '../runs/resuming'

export interface Registration {
  facts?: FactValues
  /** The user asked for it, so it is read again and comes back from the Trash. */
  isAsked?: boolean
  /** The folder that was searched. Runs that are one job are offered to be made one. */
  folder?: string
  /** Whether these runs are to be made one now. */
  regroups?(ids: string[]): boolean
}

const isOwn = (stream: StreamSpec) => !traitsOf(stream).isShared

export class Registrar {
  constructor(
    private readonly catalog: Catalog,
    private readonly home: Home,
  ) {}

  idOf({ host, path, key }: Locator): string | undefined {
    return this.catalog.runs.idAt(host, path, key)
  }

  readersOf({ host, key }: Locator, { path, section }: StreamSpec): string[] {
    return this.catalog.runs.idsAt(host, path, section ?? key)
  }

  /** The runs that have its source or read its files. */
  ownersOf({ locator, streams }: FoundRun): string[] {
    const own = this.idOf(locator)
    // Jobs that ran one after the other may have written the same file.
    const isPlain = sourceType(locator.kind).mayResume
    const readers = streams
      .filter(isOwn)
      .flatMap((stream) => this.readersOf(locator, stream))
      .filter(
        (id) =>
          isPlain || (!locator.key && !streams[0]!.section && isFileRun(this.catalog.runs, id)),
      )
    return [...new Set([...(own ? [own] : []), ...readers])]
  }

  wasDeleted(found: FoundRun): boolean {
    const { runs } = this.catalog
    const { locator, streams } = found
    const owners = this.ownersOf(found)
    if (owners.length > 0)
      return owners.every((id) => runs.get(runs.shownAs(id))!.standing === 'deleted')
    return [{ ...locator, section: undefined }, ...streams.filter(isOwn)].some(
      ({ path, section }) => runs.wasRemoved(locator.host, path, section ?? locator.key),
    )
  }

  /** Whether `register` would change anything unasked. It only reads. */
  hasNews(found: FoundRun): boolean {
    const owners = this.shownOwners(found)
    if (owners.length !== 1) return owners.length === 0 || !this.isOffered(owners)
    return this.missingStreams(found, owners[0]!).some(isOwn)
  }

  shownOwners(found: FoundRun): string[] {
    const { runs } = this.catalog
    const shown = [...new Set(this.ownersOf(found).map(runs.shownAs, runs))]
    const kept = shown.filter((id) => runs.get(id)!.standing !== 'deleted')
    return kept.length > 0 ? kept : shown
  }

  /** Returns the ids of the runs that it is shown as. */
  register(found: FoundRun, how: Registration = {}): string[] {
    const { runs } = this.catalog
    const { facts = {}, isAsked } = how
    const owners = this.shownOwners(found)
    const ids = owners.length === 0 ? [this.add(found)] : this.extend(found, owners, how)
    for (const id of ids) {
      const { choices, standing } = runs.get(id)!
      if (Object.keys(facts).length > 0)
        runs.saveChoices(id, { ...choices, facts: { ...choices.facts, ...facts } })
      if (isAsked && standing === 'deleted') runs.setStanding(id, 'listed')
    }
    for (const id of isAsked ? this.ownersOf(found) : []) runs.setNeedsFollower(id, true)
    return ids
  }

  /** The jobs that a launched command has started. They take its labels. */
  registerJobs(launcherId: string, jobs: FoundRun[]): void {
    const { runs, links } = this.catalog
    const { summary, choices } = runs.get(launcherId)!
    for (const job of jobs) {
      const isPlain = sourceType(job.locator.kind).mayResume
      // A folder that is a run of its own finds its files as any folder does.
      const streams = job.streams.map((one) => (isPlain ? { ...one, evidence: undefined } : one))
      const found = { ...job, streams, name: job.name || summary.name }
      if (this.wasDeleted(found)) continue
      for (const id of this.register(found)) {
        const record = runs.get(id)!
        if (record.launcherId !== null || id === launcherId || !record.mayRegroup) continue
        links.setLauncher(id, launcherId)
        const tags = [...new Set([...record.summary.tags, ...summary.tags])]
        runs.saveLabels(id, { tags, project: summary.project })
        runs.saveChoices(id, {
          ...record.choices,
          facts: { ...choices.facts, ...record.choices.facts },
        })
      }
    }
  }

  private add(found: FoundRun): string {
    const { runs, preferences, alerts, rules } = this.catalog
    const { locator, launched } = found
    const hasOwnId = launched && !runs.get(launched.id)
    const earlier = hasOwnId && launched.resumes && runs.get(runs.shownAs(launched.resumes))
    const isResume =
      earlier && objectionToResume(earlier, sourceType(locator.kind).location) === null
    const id = isResume ? earlier.summary.id : hasOwnId ? launched.id : newRunId()
    if (isResume) resumeWith(this.catalog, earlier, found)
    else
      runs.add({
        id,
        name: found.name,
        locator,
        tags: launched?.tags ?? [],
        facts: launched?.facts ?? {},
        addedAt:
          launched && locator.path.startsWith(this.home.runs) ? launched.startedAt : Date.now(),
        status: launched
          ? { ...UNREAD, state: 'starting', ending: null, startedAt: launched.startedAt }
          : UNREAD,
        project: launched?.project,
        projectFolder: found.projectFolder,
      })
    // What a run did before the catalog was replaced has been told from the old one.
    const isNews = launched && launched.startedAt > (preferences.replacedAt() ?? 0)
    if (isNews && this.wasLaunchedHere(locator)) alerts.watchFromStart(id)
    for (const condition of launched?.stopOn ?? [])
      rules.add({ ...condition, run: id, stops: true })
    this.addStreams(id, found.streams)
    return id
  }

  private extend(found: FoundRun, owners: string[], how: Registration): string[] {
    const { runs, documents } = this.catalog
    const { location, mayResume } = sourceType(found.locator.kind)
    const isFile = (id: string) => isFileRun(runs, id)
    const [keeper = owners[0]!] = [
      ...owners.filter((id) => id === this.idOf(found.locator) && !isFile(id)),
      ...owners.filter((id) => !isFile(id)),
    ]
    const others = owners.filter((id) => id !== keeper)
    // A file that the user names stays with the run that reads it, and so does a launched job's.
    if (mayResume && !owners.every((id) => isPlainRun(runs, id))) return owners
    const isAllowed =
      !mayResume || how.regroups?.(owners) || owners.every((id) => isUntouched(runs.get(id)!))
    if (others.length > 0 && !isAllowed) {
      for (const id of owners)
        if (how.folder && documents.save(id, 'regrouping', { folder: how.folder, runs: owners }))
          runs.touch(id)
      return owners
    }

    for (const other of others) absorb(this.catalog, keeper, other)
    const isRelocated =
      location !== 'file' && isFile(keeper) && !this.isTaken(found.locator, keeper)
    if (isRelocated) runs.relocate(keeper, found.locator)
    const isRegrouped = isRelocated || others.length > 0
    if (isRegrouped && mayResume) placeStreams(this.catalog, keeper, found.streams)
    const missing = this.missingStreams(found, keeper)
    this.addStreams(keeper, missing)
    if (isRegrouped || missing.length > 0) {
      this.catalog.leases.revoke(keeper)
      runs.setNeedsFollower(keeper, true)
    }
    return [keeper]
  }

  private isTaken(locator: Locator, by: string): boolean {
    return (this.idOf(locator) ?? by) !== by
  }

  private isOffered(owners: string[]): boolean {
    const { runs, documents } = this.catalog
    if (!owners.every((id) => isPlainRun(runs, id))) return true
    return documents.get(owners[0]!, 'regrouping')?.runs.length === owners.length
  }

  /** Those that no run reads, and that the user has not taken out or deleted as a run. */
  private missingStreams({ locator, streams }: FoundRun, id: string): StreamSpec[] {
    const { runs } = this.catalog
    const { choices, locator: own } = runs.get(id)!
    const { mayResume, sharesFiles } = sourceType(own.kind)
    if (!mayResume && own.kind !== locator.kind) return []
    const isMissing = (stream: StreamSpec) => {
      const { path, section } = stream
      if (choices.unwatched?.includes(path)) return false
      if (stream.isCopyOfConsole && repeatsConsole(stream, this.catalog.streams.ofRun(id)))
        return false
      if (!isOwn(stream)) return !this.catalog.streams.has(id, path)
      const readers = this.readersOf(locator, stream)
      if (sharesFiles) return !readers.includes(id)
      return readers.length === 0 && !runs.wasRemoved(locator.host, path, section ?? locator.key)
    }
    return streams.filter(isMissing)
  }

  private addStreams(id: string, specs: StreamSpec[]): void {
    takeFromPlainRuns(
      this.catalog,
      id,
      specs.filter(({ evidence }) => evidence),
    )
    for (const spec of specs) this.catalog.streams.add(id, spec)
  }

  private wasLaunchedHere({ host, path }: Locator): boolean {
    const { runs } = this.home
    return host === LOCAL && existsSync(runs) && dirname(path) === realpathSync.native(runs)
  }
}
