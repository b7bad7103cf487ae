// The objects with a `_type` that W&B and Trackio log in place of a number.
import { plural } from '@shared/display'
import type { MediaKind } from '@shared/media'
import type { Point } from '../../model/points'
import type { Recorder } from '../placement/recorder'
import { isObject } from '../structured/json'
import { histogramOf, tableOf } from './media-bodies'

type Logged = Record<string, unknown>

interface Item {
  kind: MediaKind
  source: Buffer | string | null
  caption?: unknown
}

/** A page is shown as its source. */
const KINDS_OF_FILES = new Map<unknown, MediaKind>([
  ['image-file', 'image'],
  ['audio-file', 'audio'],
  ['table-file', 'table'],
  ['incremental-table-file', 'table'],
  ['html-file', 'text'],
  ['trackio.image', 'image'],
  ['trackio.audio', 'audio'],
  ['trackio.html', 'text'],
])

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/** A store names only files of its own folder. */
function pathUnder(folder: string, path: unknown): string | null {
  const names = typeof path === 'string' ? path.split(/[\\/]/) : ['']
  return names.some((name) => name === '' || name === '..') ? null : [folder, ...names].join('/')
}

/** A wide histogram has only its first edge and its bins' width. */
function edgesOf({ bins, packedBins }: Logged): unknown {
  if (!isObject(packedBins)) return bins
  const [min, size, count] = [packedBins.min, packedBins.size, packedBins.count].map(Number)
  return count! < 10_000 ? Array.from({ length: count! + 1 }, (_, at) => min! + at * size!) : null
}

/** Null for a type that is not shown. */
function itemsOf(logged: Logged, key: string, row: number, folder: string): Item[] | null {
  const { _type: type, caption } = logged
  const kind = KINDS_OF_FILES.get(type)
  if (kind) return [{ kind, source: pathUnder(folder, logged.path ?? logged.file_path), caption }]
  if (type === 'histogram' || type === 'trackio.histogram')
    return [{ kind: 'histogram', source: histogramOf(edgesOf(logged), logged.values) }]
  if (type === 'trackio.table') return [{ kind: 'table', source: tableOf(logged._value) }]
  if (type === 'table') return [{ kind: 'table', source: tableOf(logged) }]
  if (type === 'trackio.markdown')
    return [{ kind: 'text', source: Buffer.from(String(logged._value)) }]
  const captions = listOf(logged.captions)
  if (type === 'images/separated') {
    // Before 0.12 a list's files were known only by their pattern.
    const numbered = Array.from(
      { length: Math.min(Number(logged.count) || 0, 1000) },
      (_, at) => `media/images/${key}_${row}_${at}.${String(logged.format ?? 'png')}`,
    )
    const paths = logged.filenames ? listOf(logged.filenames) : numbered
    return paths.map((path, at) => ({
      kind: 'image',
      source: pathUnder(folder, path),
      caption: captions[at],
    }))
  }
  if (type !== 'audio' && type !== 'html') return null
  return listOf(logged[type])
    .filter(isObject)
    .flatMap((one, at) => itemsOf({ caption: captions[at], ...one }, key, row, folder) ?? [])
}

export class LoggedMedia {
  /** `folder` holds the files, and is relative to the stream's. `skipped` counts by type. */
  constructor(
    private readonly recorder: Recorder,
    private readonly folder: string,
    private readonly skipped: Map<string, number>,
  ) {}

  /** `row` is the store's own count of calls. */
  add(key: string, logged: Logged, point: Point, row = point.step): void {
    const items = itemsOf(logged, key, row, this.folder)
    if (!items) return this.skip(String(logged._type).slice(0, 40))
    items.forEach(({ kind, source, caption }, item) => {
      if (source)
        this.recorder.medium(point, { key, kind, item, source, caption: String(caption ?? '') })
    })
  }

  private skip(type: string): void {
    const { skipped } = this
    if (skipped.has(type) || skipped.size < 10) skipped.set(type, (skipped.get(type) ?? 0) + 1)
    const kinds = [...skipped].map(([name, count]) => `${plural(count, 'item')} of type ${name}`)
    this.recorder.warn('skipped', `Not shown: ${kinds.join(', ')}.`)
  }
}
