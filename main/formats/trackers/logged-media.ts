// What W&B and Trackio log in place of a number: strings, and objects with a `_type`.
import { plural } from '@shared/display'
import type { MediaKind } from '@shared/media'
import type { Point } from '../../model/points'
import { crc32 } from '../binary/crc32'
import { MAX_SERIES } from '../limits'
import type { Recorder } from '../placement/recorder'
import { isObject } from '../structured/json'
import { histogramOf, tableOf } from './media-bodies'
import { withoutPersonalDetails } from './tracker-settings'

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

/** A flag counts as 0 or 1, and a number that is not finite may come as its name. Null for all else. */
export function numberOf(value: unknown): number | null {
  const isName = value === 'NaN' || value === 'Infinity' || value === '-Infinity'
  return isName || typeof value === 'number' || typeof value === 'boolean' ? Number(value) : null
}

export interface MediaState {
  /** Counts by type. */
  skipped: Map<string, number>
  /** The checksum of each key's last string. */
  texts: Map<string, number>
}

export const emptyMediaState = (): MediaState => ({ skipped: new Map(), texts: new Map() })

export class LoggedMedia {
  /** `folder` holds the files, and is relative to the stream's. */
  constructor(
    private readonly recorder: Recorder,
    private readonly folder: string,
    private readonly state: MediaState,
  ) {}

  /** `row` is the store's own count of calls. */
  add(key: string, logged: unknown, point: Point, row = point.step): void {
    if (typeof logged === 'string') return this.addText(key, logged, point)
    if (Array.isArray(logged)) return this.skip('list')
    if (!isObject(logged)) return
    const items = itemsOf(logged, key, row, this.folder)
    if (!items) return this.skip(String(logged._type).slice(0, 40))
    items.forEach(({ kind, source, caption }, item) => {
      if (source)
        this.recorder.medium(point, { key, kind, item, source, caption: String(caption ?? '') })
    })
  }

  /** A label such as a phase comes with every row, so a string is kept only where it changes. */
  private addText(key: string, text: string, point: Point): void {
    const { texts } = this.state
    const bytes = new TextEncoder().encode(text)
    const checksum = crc32(new DataView(bytes.buffer), 0, bytes.length, 0)
    if (texts.get(key) === checksum) return
    if (texts.size < MAX_SERIES || texts.has(key)) texts.set(key, checksum)
    const source = Buffer.from(withoutPersonalDetails(text))
    this.recorder.medium(point, { key, kind: 'text', item: 0, source, caption: '' })
  }

  private skip(type: string): void {
    const { skipped } = this.state
    if (skipped.has(type) || skipped.size < 10) skipped.set(type, (skipped.get(type) ?? 0) + 1)
    const kinds = [...skipped].map(([name, count]) => `${plural(count, 'item')} of type ${name}`)
    this.recorder.warn('skipped', `Not shown: ${kinds.join(', ')}.`)
  }
}
