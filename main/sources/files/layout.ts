// Decides which files of one folder make up which runs. docs/formats.md gives the rules in words.
import { unlessUnreachable, type FolderEntry, type Host } from '../../hosts/host'
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import type { StreamSpec } from '../../model/stream'
import { launchedRunIn } from '../launched/run-files'
import type { FoundRun } from '../source'
import { consoleOfWandb } from '../stores/store-streams'
import {
  isCheckpoint,
  isErrorLog,
  isNeverARun,
  nameOfRun,
  splitOfFolder,
  stemOf,
} from './file-kinds'
import { FolderReader, type FileFilter, type SniffCache } from './folder-reader'
import type { Detected } from './layouts/detector'
import { DETECTORS } from './layouts/detectors'
import { MAX_LOOSE_FILES, type Listing } from './listing'

export interface FolderLayout {
  runs: FoundRun[]
  /** Subfolders that may hold runs of their own. */
  others: string[]
}

/** How deep a job's own folder is searched for what its loggers wrote. */
const MAX_INNER_DEPTH = 4

const onePerPath = (streams: StreamSpec[]) => [
  ...new Map(streams.map((stream) => [stream.path, stream])).values(),
]

export class Layouts {
  readonly reader: FolderReader

  constructor(
    private readonly host: Host,
    cache?: SniffCache,
    filter?: FileFilter,
  ) {
    this.reader = new FolderReader(host, cache, filter)
  }

  /** A file that the user named: with its `.err` or `.out`, and the configs beside it. Null if it is binary. */
  async ofFile(path: string): Promise<FoundRun | null> {
    const { reader } = this
    const { paths } = this.host
    const [folder, name] = [paths.dirname(path), paths.basename(path)]
    const own = await reader.stream(path, splitOfFolder(paths.basename(folder)))
    if (!own) return null
    if (own.format === 'wandb')
      return this.run('file', path, [
        { ...own, lane: 'wandb' },
        ...(name.endsWith('.wandb') ? [consoleOfWandb(path)] : []),
      ])
    const listing = await reader.list(folder)
    const partners = listing.logsWithStemOf(name)
    const isPair =
      traitsOf(own).isLog &&
      partners.length === 1 &&
      isErrorLog(name) !== isErrorLog(partners[0]!.name)
    const others = await reader.streams(folder, [
      ...(isPair ? partners : []),
      ...listing.files('config').filter((entry) => entry.name !== name),
    ])
    const hydra = listing.subfolders.includes('.hydra')
      ? await reader.streamsIn(folder, '.hydra', 'config')
      : []
    return this.run('file', path, [own, ...others, ...hydra])
  }

  async ofFolder(folder: string): Promise<FolderLayout> {
    const listing = await this.reader.list(folder)
    const launched = listing.hasManifest && (await launchedRunIn(this.host, folder))
    if (launched) return { runs: [launched], others: [] }

    const detected = await this.detect(folder, listing)
    const runs = detected.isOneJob
      ? [await this.wholeFolder(folder, listing, detected)]
      : await this.runsAmongFiles(folder, listing, detected)
    for (const { name } of listing.files('database'))
      runs.push(
        ...(await this.reader
          .runsOfDatabase(this.host.paths.join(folder, name))
          .catch(unlessUnreachable([]))),
      )
    const mayHoldRuns = (name: string) =>
      !detected.absorbed.includes(name) &&
      !isNeverARun(name) &&
      !(isCheckpoint(name) && (/\d$/.test(name) || runs.length > 0))
    const others = listing.subfolders.filter(mayHoldRuns)
    return { runs, others: others.map((name) => this.host.paths.join(folder, name)) }
  }

  /** What all detectors say together, with the event files and the metric files with fixed names. */
  private async detect(path: string, listing: Listing) {
    const { reader } = this
    const split = splitOfFolder(this.host.paths.basename(path))
    const own = await reader.onlyTraining(
      await reader.streams(path, listing.files('events', 'mainMetrics'), split),
    )
    const runsUnder = (name: string) => this.runsUnder(this.host.paths.join(path, name), 1)
    const all: Detected[] = []
    for (const detector of DETECTORS)
      all.push((await detector({ path, listing, reader, streams: own, runsUnder })) ?? {})
    return {
      ...(Object.assign({}, ...all) as Detected),
      streams: onePerPath([...own, ...all.flatMap(({ streams = [] }) => streams)]),
      absorbed: all.flatMap(({ absorbed = [] }) => absorbed),
    }
  }

  private async runsUnder(folder: string, depth: number): Promise<FoundRun[]> {
    const { runs, others } = await this.ofFolder(folder)
    for (const other of depth < MAX_INNER_DEPTH ? others : [])
      runs.push(...(await this.runsUnder(other, depth + 1)))
    return runs
  }

  private async wholeFolder(folder: string, listing: Listing, detected: Detected) {
    const { reader } = this
    const { streams: own = [], ignored } = detected
    const filesOf = (...kinds: Parameters<Listing['files']>) =>
      reader.streams(
        folder,
        listing.files(...kinds).filter(({ name }) => !ignored?.test(name)),
      )
    const isSurelyLog = ({ path }: StreamSpec) => !path.endsWith('.txt')
    const logs = await filesOf('log')
    const training = await reader.onlyTraining([...logs, ...(await filesOf('metrics'))])
    const streams = onePerPath([
      ...training,
      ...logs.filter(isSurelyLog),
      ...(await filesOf('status', 'results', 'config')),
      ...own,
    ])
    const isBare = training.length === 0 && own.every((stream) => traitsOf(stream).isShared)
    const run = this.run('folder', folder, streams, detected)
    return { ...run, hints: { ...run.hints, isBare } }
  }

  private async runsAmongFiles(folder: string, listing: Listing, detected: Detected) {
    const { reader } = this
    const { streams: own = [] } = detected
    const groups = await this.looseGroups(folder, listing, own.length > 0)
    const configs = await reader.streams(folder, listing.files('config'))
    const logs = groups.filter((group) => traitsOf(group[0]!).isLog)
    // A lone log belongs with the metrics beside it. Of several, each is a run of its own.
    const isOneRun =
      groups.length === 1
        ? own.length > 0 || configs.length > 0
        : own.length > 0 && logs.length === 1
    const candidate = isOneRun ? (logs[0] ?? groups[0]!) : []
    const isSweep = candidate[0] && (await reader.isSweep(candidate[0]))
    const joined = isSweep ? [] : candidate
    const status = await reader.streams(folder, listing.files('status'))
    const isQueued = status.length > 0 && configs.length > 0

    const runs = groups
      .filter((group) => group !== joined)
      .map((group) => this.run('file', group[0]!.path, [...group, ...configs]))
    const hasLoneStatus = status.length > 0 && runs.length === 1 && own.length === 0
    if (own.length === 0 && joined.length === 0 && !isQueued && !hasLoneStatus) return runs

    const results = await reader.streams(folder, listing.files('results'))
    const adopted = hasLoneStatus
      ? runs.splice(0)[0]!.streams.filter((stream) => !traitsOf(stream).isShared)
      : []
    const streams = [...own, ...joined, ...adopted, ...status, ...results, ...configs]
    return [this.run('folder', folder, streams, detected), ...runs]
  }

  /** Logs and tables with any other name. A job's `.out` and `.err` form one group. */
  private async looseGroups(
    folder: string,
    listing: Listing,
    isRunFolder: boolean,
  ): Promise<StreamSpec[][]> {
    const { reader } = this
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
      const streams = await reader.streams(folder, group)
      const isTheRunsLog =
        (isRunFolder || hasStatus) && stems.size === 1 && streams[0] && traitsOf(streams[0]).isLog
      if (isTheRunsLog || (await reader.onlyTraining(streams)).length > 0) groups.push(streams)
    }
    return groups
  }

  private run(
    kind: 'file' | 'folder',
    path: string,
    streams: StreamSpec[],
    { name, report, hints }: Detected = {},
  ): FoundRun {
    const locator = { kind, host: this.host.name, path }
    return { locator, name: name ?? nameOfRun(path.split(/[\\/]/)), streams, report, hints }
  }
}
