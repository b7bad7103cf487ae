// Turns the files of folders into streams, and remembers what it found in each.
import type { Split } from '@shared/model'
import { formatById } from '../../formats/registry'
import { unlessUnreachable, type FolderEntry, type Host } from '../../hosts/host'
import { traitsOf } from '../../model/format-traits'
import type { StreamSpec } from '../../model/stream'
import type { FoundRun } from '../source'
import { isTrackersDatabase, runsOfDatabase } from '../stores/database-store'
import { openStoreStream } from '../stores/store-streams'
import { kindOfFile, splitOfFolder, type FileKind } from './file-kinds'
import { sampleOf, type FileSample } from './file-sample'
import { Listing, listingOf } from './listing'
import { formatOfFile, judgeContents, type Contents } from './sniff'

interface Sniffed {
  size: number
  format: string | null
  contents: Contents | null
  remembered?: { version: string; value: unknown }
  sample?: { size: number; modifiedAt: number; value: FileSample }
}

/** What was found in a file, and at which size, so that a rescan need not open it again. */
export type SniffCache = Map<string, Sniffed>

/** Narrows what is looked at. */
export interface FileFilter {
  keepsFile(path: string): Promise<boolean>
  mayList(folder: string): Promise<boolean>
}

const NOTHING: Contents = { holdsTraining: false, isSweep: false }

export class FolderReader {
  /** With a filter, a reader serves one search, in which each folder is filtered once. */
  private readonly filtered = new Map<string, Promise<Listing>>()

  constructor(
    readonly host: Host,
    private readonly cache: SniffCache = new Map(),
    private readonly filter?: FileFilter,
  ) {}

  /** A folder that cannot be read counts as empty. */
  list(folder: string): Promise<Listing> {
    const { filter, host, filtered } = this
    const whole = () => listingOf(host, folder).catch(unlessUnreachable(new Listing([])))
    if (!filter) return whole()
    const narrowed = async () =>
      (await filter.mayList(folder))
        ? (await whole()).only((name) => filter.keepsFile(host.paths.join(folder, name)))
        : new Listing([])
    if (!filtered.has(folder)) filtered.set(folder, narrowed())
    return filtered.get(folder)!
  }

  async streamsIn(folder: string, name: string, kind: FileKind): Promise<StreamSpec[]> {
    const inner = this.host.paths.join(folder, name)
    return this.streams(inner, (await this.list(inner)).files(kind), splitOfFolder(name))
  }

  async streams(
    folder: string,
    entries: FolderEntry[],
    split: Split | null = null,
  ): Promise<StreamSpec[]> {
    const streams: StreamSpec[] = []
    for (const { name, isLink } of entries) {
      const path = this.host.paths.join(folder, name)
      const stream = await (isLink ? this.host.resolve(path) : Promise.resolve(path))
        .then((real) => this.streamNamed(name, real, split))
        .catch(unlessUnreachable(null))
      if (stream) streams.push(stream)
    }
    return streams
  }

  /** Configs, results and status files are known by their names, and all others by their contents. */
  async streamNamed(name: string, path: string, split: Split | null): Promise<StreamSpec | null> {
    const kind = kindOfFile(name)
    return kind === 'config' || kind === 'results' || kind === 'status'
      ? { path, format: kind, keepsText: false, lane: name, split: null }
      : this.stream(path, split)
  }

  /** Null for a binary file of no known kind. */
  async stream(path: string, split: Split | null): Promise<StreamSpec | null> {
    const known = this.cache.get(path)
    const format = known?.size ? known.format : ((await formatOfFile(this.host, path))?.id ?? null)
    if (!known?.size)
      this.cache.set(path, { size: await this.sizeOf(path), format, contents: null })
    if (format === null) return null
    const { keepsText, spansFiles, isLog } = traitsOf({ format })
    if (spansFiles) return { path, format, keepsText, lane: `${format} ${split ?? 'train'}`, split }
    const name = this.host.paths.basename(path)
    return { path, format, keepsText, lane: isLog ? `log ${name}` : name, split: null }
  }

  async onlyTraining(streams: StreamSpec[]): Promise<StreamSpec[]> {
    const kept: StreamSpec[] = []
    for (const stream of streams)
      if (traitsOf(stream).provesTraining || (await this.contentsOf(stream)).holdsTraining)
        kept.push(stream)
    return kept
  }

  /** Whether it is the one console log of a sweep's jobs. */
  async isSweep(log: StreamSpec): Promise<boolean> {
    if (!traitsOf(log).isLog) return false
    return (await this.contentsOf(log)).isSweep
  }

  private async contentsOf({ path, format }: StreamSpec): Promise<Contents> {
    const known = this.sniffed(path, format)
    if (known.contents?.holdsTraining) return known.contents
    const size = await this.sizeOf(path)
    if (known.contents === null || size !== known.size) {
      known.contents = await judgeContents(this.host, path, formatById(format), size).catch(
        unlessUnreachable(NOTHING),
      )
      known.size = size
    }
    return known.contents
  }

  /** Null if the file is gone or cannot be read. */
  async sample(stream: StreamSpec): Promise<FileSample | null> {
    const known = this.sniffed(
      [stream.path, stream.section].filter(Boolean).join('#'),
      stream.format,
    )
    const store = openStoreStream(this.host, stream)
    const info = await (store?.stat(true) ?? this.host.stat(stream.path)).catch(
      unlessUnreachable(null),
    )
    if (!info) return null
    const { size, modifiedAt } = info
    const { sample } = known
    const hasOnlyGrown = sample?.value.isFull && size > sample.size
    if (sample && (hasOnlyGrown || (sample.size === size && sample.modifiedAt === modifiedAt)))
      return sample.value
    const value = await sampleOf(this.host, stream, info, store).catch(unlessUnreachable(null))
    known.sample = value ? { size, modifiedAt, value } : undefined
    return value
  }

  /** None unless it is a tracker's. */
  async runsOfDatabase(path: string): Promise<FoundRun[]> {
    const known = this.sniffed(path, 'store')
    const isKnown =
      known.remembered?.value === true ||
      (await this.remembered(path, () => isTrackersDatabase(this.host, path)).catch(
        unlessUnreachable(false),
      ))
    return isKnown ? runsOfDatabase(this.host, path) : []
  }

  /** What `read` gave when the file was last as it is now. */
  async remembered<Value>(path: string, read: () => Promise<Value>): Promise<Value> {
    const known = this.sniffed(path, 'store')
    const version = JSON.stringify(await this.host.stat(path))
    if (known.remembered?.version !== version) known.remembered = { version, value: await read() }
    return known.remembered.value as Value
  }

  private sniffed(path: string, format: string): Sniffed {
    if (!this.cache.has(path)) this.cache.set(path, { size: 0, format, contents: null })
    return this.cache.get(path)!
  }

  private async sizeOf(path: string): Promise<number> {
    return (await this.host.stat(path))?.size ?? 0
  }
}
