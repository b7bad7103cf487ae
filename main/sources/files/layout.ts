// Decides which files of one folder make up which runs. docs/formats.md gives the rules in words.
import type { Split } from '@shared/model'
import { formatById } from '../../formats/registry'
import { HostUnreachable, type FolderEntry, type Host } from '../../hosts/host'
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import type { StreamSpec } from '../../model/stream'
import { launchedRunIn } from '../launched/launched-source'
import type { FoundRun } from '../source'
import {
  isCheckpoint,
  isErrorLog,
  isEventFolder,
  isNeverARun,
  kindOfFile,
  nameOfRun,
  splitOfFolder,
  stemOf,
  type FileKind,
} from './file-kinds'
import { Listing, listingOf } from './listing'
import { formatOfFile, holdsTraining } from './sniff'

export interface FolderLayout {
  runs: FoundRun[]
  /** Subfolders that may hold runs of their own. */
  others: string[]
}

/** What was found in a file, and at which size, so that a rescan need not open it again. */
export type SniffCache = Map<
  string,
  { size: number; format: string | null; holdsTraining: boolean | null }
>

/** Past this many, a folder's text files and tables are taken for a dataset. */
const MAX_LOOSE_FILES = 2000

export class Layouts {
  constructor(
    private readonly host: Host,
    private readonly cache: SniffCache = new Map(),
  ) {}

  /** A file that the user named: with its `.err` or `.out`, and the configs beside it. Null if it is binary. */
  async ofFile(path: string): Promise<FoundRun | null> {
    const { paths } = this.host
    const [folder, name] = [paths.dirname(path), paths.basename(path)]
    const own = await this.stream(path, splitOfFolder(paths.basename(folder)))
    if (!own) return null
    const listing = await this.list(folder)
    const partners = listing.logsWithStemOf(name)
    const isPair =
      traitsOf(own).isLog &&
      partners.length === 1 &&
      isErrorLog(name) !== isErrorLog(partners[0]!.name)
    const others = await this.streams(folder, [
      ...(isPair ? partners : []),
      ...listing.files('config').filter((entry) => entry.name !== name),
    ])
    return this.run('file', path, [own, ...others])
  }

  async ofFolder(folder: string): Promise<FolderLayout> {
    const listing = await this.list(folder)
    const launched = listing.hasManifest && (await launchedRunIn(this.host, folder))
    if (launched) return { runs: [launched], others: [] }

    const { own, absorbed } = await this.structuredStreams(folder, listing)
    const groups = await this.looseGroups(folder, listing, own.length > 0)
    const configs = await this.streams(folder, listing.files('config'))
    const logs = groups.filter((group) => traitsOf(group[0]!).isLog)
    // A lone log belongs with the metrics beside it. Of several, each is a run of its own.
    const isOneRun =
      groups.length === 1
        ? own.length > 0 || configs.length > 0
        : own.length > 0 && logs.length === 1
    const joined = isOneRun ? (logs[0] ?? groups[0]!) : []
    const status = await this.streams(folder, listing.files('status'))
    const isQueued = status.length > 0 && configs.length > 0

    const runs = groups
      .filter((group) => group !== joined)
      .map((group) => this.run('file', group[0]!.path, [...group, ...configs]))
    const hasLoneStatus = status.length > 0 && runs.length === 1 && own.length === 0
    if (own.length > 0 || joined.length > 0 || isQueued || hasLoneStatus) {
      const results = await this.streams(folder, listing.files('results'))
      const hydra = listing.subfolders.includes('.hydra')
        ? await this.streamsIn(folder, '.hydra', 'config')
        : []
      const adopted = hasLoneStatus
        ? runs.splice(0)[0]!.streams.filter((stream) => !traitsOf(stream).isShared)
        : []
      runs.unshift(
        this.run('folder', folder, [
          ...own,
          ...joined,
          ...adopted,
          ...status,
          ...results,
          ...configs,
          ...hydra,
        ]),
      )
    }
    const mayHoldRuns = (name: string) =>
      !absorbed.has(name) &&
      !isNeverARun(name) &&
      !(isCheckpoint(name) && (/\d$/.test(name) || runs.length > 0))
    return {
      runs,
      others: listing.subfolders
        .filter(mayHoldRuns)
        .map((name) => this.host.paths.join(folder, name)),
    }
  }

  /** Event files and the metric files with fixed names, here and in the subfolders that belong to the run. */
  private async structuredStreams(
    folder: string,
    listing: Listing,
  ): Promise<{ own: StreamSpec[]; absorbed: Set<string> }> {
    const { join, basename } = this.host.paths
    const candidates = await this.streams(
      folder,
      listing.files('events', 'mainMetrics'),
      splitOfFolder(basename(folder)),
    )
    const own = await this.onlyTraining(candidates)
    const { subfolders } = listing
    const checkpoints = subfolders
      .filter((name) => /^checkpoint-\d+$/.test(name))
      .sort((a, b) => Number(b.slice(11)) - Number(a.slice(11)))
    const isTrainerOutput =
      checkpoints.length > 0 || own.some(({ path }) => basename(path) === 'trainer_state.json')
    const isRunAlready = isTrainerOutput || own.length > 0 || listing.files('log').length === 1

    const absorbed = new Set<string>()
    for (const name of subfolders) {
      const holdsHparams = own.length > 0 && /^\d+\.\d+$/.test(name)
      if (!splitOfFolder(name) && !holdsHparams && !(isRunAlready && isEventFolder(name))) continue
      const events = await this.streamsIn(folder, name, 'events')
      // The Hugging Face trainer opens a new folder under runs/ for each attempt.
      const attempts =
        isTrainerOutput && isEventFolder(name)
          ? (await this.list(join(folder, name))).subfolders
          : []
      for (const attempt of attempts)
        events.push(...(await this.streamsIn(join(folder, name), attempt, 'events')))
      if (events.length > 0) absorbed.add(name)
      own.push(...events)
    }
    // Until training ends, the only trainer_state.json is in the newest checkpoint.
    if (own.length === 0 && checkpoints[0])
      own.push(...(await this.streamsIn(folder, checkpoints[0], 'mainMetrics')))
    return { own, absorbed }
  }

  /** Logs and tables with any other name. A job's `.out` and `.err` form one group. */
  private async looseGroups(
    folder: string,
    listing: Listing,
    isRunFolder: boolean,
  ): Promise<StreamSpec[][]> {
    const isLogLike = (entry: FolderEntry) => !/\.(txt|csv|tsv|jsonl)$/i.test(entry.name)
    const loose = listing.files('log', 'metrics')
    const files = loose.length > MAX_LOOSE_FILES ? loose.filter(isLogLike) : loose
    const stems = groupBy(
      files.toSorted((a, b) => Number(isErrorLog(a.name)) - Number(isErrorLog(b.name))),
      ({ name }) => stemOf(name),
    )
    const hasStatus = listing.files('status').length > 0
    const groups: StreamSpec[][] = []
    for (const group of stems.values()) {
      const streams = await this.streams(folder, group)
      const isTheRunsLog =
        (isRunFolder || hasStatus) && stems.size === 1 && streams[0] && traitsOf(streams[0]).isLog
      if (isTheRunsLog || (await this.onlyTraining(streams)).length > 0) groups.push(streams)
    }
    return groups
  }

  private run(kind: 'file' | 'folder', path: string, streams: StreamSpec[]): FoundRun {
    return {
      locator: { kind, host: this.host.name, path },
      name: nameOfRun(path.split(/[\\/]/)),
      streams,
    }
  }

  /** A folder that cannot be read counts as empty. */
  private list(folder: string): Promise<Listing> {
    return listingOf(this.host, folder).catch(unlessUnreachable(new Listing([])))
  }

  private async streamsIn(folder: string, name: string, kind: FileKind): Promise<StreamSpec[]> {
    const inner = this.host.paths.join(folder, name)
    return this.streams(inner, (await this.list(inner)).files(kind), splitOfFolder(name))
  }

  private async streams(
    folder: string,
    entries: FolderEntry[],
    split: Split | null = null,
  ): Promise<StreamSpec[]> {
    const streams: StreamSpec[] = []
    for (const { name, isLink } of entries) {
      const path = this.host.paths.join(folder, name)
      const kind = kindOfFile(name)
      const stream = await (async () => {
        const real = isLink ? await this.host.resolve(path) : path
        const isNamedFormat = kind === 'config' || kind === 'results' || kind === 'status'
        return isNamedFormat
          ? { path: real, format: kind, keepsText: false, lane: name, split: null }
          : this.stream(real, split)
      })().catch(unlessUnreachable(null))
      if (stream) streams.push(stream)
    }
    return streams
  }

  private async stream(path: string, split: Split | null): Promise<StreamSpec | null> {
    const known = this.cache.get(path)
    const format = known?.size ? known.format : ((await formatOfFile(this.host, path))?.id ?? null)
    if (!known?.size)
      this.cache.set(path, {
        size: (await this.host.stat(path))?.size ?? 0,
        format,
        holdsTraining: null,
      })
    if (format === null) return null
    const { keepsText, spansFiles, isLog } = traitsOf({ format })
    if (spansFiles) return { path, format, keepsText, lane: `${format} ${split ?? 'train'}`, split }
    const name = this.host.paths.basename(path)
    return { path, format, keepsText, lane: isLog ? `log ${name}` : name, split: null }
  }

  private async onlyTraining(streams: StreamSpec[]): Promise<StreamSpec[]> {
    const kept: StreamSpec[] = []
    for (const stream of streams) {
      const known = this.cache.get(stream.path)!
      const isSure = traitsOf(stream).provesTraining
      const size =
        isSure || known.holdsTraining
          ? known.size
          : ((await this.host.stat(stream.path))?.size ?? 0)
      if (!isSure && (known.holdsTraining === null || size !== known.size)) {
        known.holdsTraining = await holdsTraining(
          this.host,
          stream.path,
          formatById(stream.format),
          size,
        ).catch(unlessUnreachable(false))
        known.size = size
      }
      if (isSure || known.holdsTraining) kept.push(stream)
    }
    return kept
  }
}

function unlessUnreachable<Fallback>(fallback: Fallback): (error: unknown) => Fallback {
  return (error) => {
    if (error instanceof HostUnreachable) throw error
    return fallback
  }
}
