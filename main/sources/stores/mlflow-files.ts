// A run of MLflow's file store: a folder with `meta.yaml`, and a file for each metric, setting and tag.
import { parse } from 'yaml'
import { memoized } from '@shared/memoized'
import { isObject } from '../../formats/structured/json'
import type { StoreRow } from '../../formats/trackers/store-records'
import { readSmallFile, type Files } from '../../hosts/host'
import { keysIn } from './mlflow-keys'
import { describeMlflowRun, mlflowRow, NAME_TAG, nameOfMlflowRun, PARENT_TAG } from './mlflow-run'
import type { Places, RunStore, StoreLook, StoreRows } from './run-store'

export const META = 'meta.yaml'
const REWRITE_MS = 10_000
const MAX_VALUE_BYTES = 16 * 1024
const SLICE_BYTES = { all: 2 * 1024 ** 2, leastOfOne: 4096 }
/** The others may be long, and are not used. */
const OWN_TAGS = /^mlflow\.(?!(runName|parentRunId|loggedArtifacts|note\.content|source\.name)$)/
const LINE = /^\s*(-?\d+)(?:\.0)? (\S+)(?: (-?\d+)(?:\.0)?(?: |\s*$)|\s*$)/
const NOT_FINITE = new Map([
  ['inf', Infinity],
  ['-inf', -Infinity],
])

/** An experiment's is read for each of its runs. */
const parseMeta = memoized((text): Record<string, string> | null => {
  try {
    const meta: unknown = parse(text, { schema: 'failsafe', logLevel: 'silent' })
    if (!isObject(meta)) return null
    const texts = Object.entries(meta).filter(
      ([, value]) => typeof value === 'string' && value !== 'null',
    )
    return Object.fromEntries(texts) as Record<string, string>
  } catch {
    return null
  }
})

/** Its values as text. Null if it is missing or half written. */
export async function readMeta(
  host: Files,
  folder: string,
): Promise<Record<string, string> | null> {
  return parseMeta(
    (await readSmallFile(host, host.paths.join(folder, META), 0, MAX_VALUE_BYTES)) ?? '',
  )
}

/** A line is the time, the value and the step. Old ones lack the step, and new ones may name a dataset. */
function rowOfLine(key: string, line: string): StoreRow | null {
  const [, time, value = '', step = '0'] = LINE.exec(line) ?? []
  const number = NOT_FINITE.get(value) ?? Number(value)
  if (time === undefined || (Number.isNaN(number) && value !== 'nan')) return null
  return mlflowRow(key, Number(step), Number(time), number)
}

export class MlflowFolder implements RunStore {
  /** As of the last look. */
  private sizes = new Map<string, number>()
  /** A setting never changes, so each file is read once. */
  private readonly params: Record<string, string> = Object.create(null)
  private experiment: Promise<string | undefined> | undefined

  constructor(
    private readonly host: Files,
    private readonly folder: string,
  ) {}

  async look(): Promise<StoreLook | null> {
    const { host, folder } = this
    const { join, dirname, basename } = host.paths
    // The run's state is read first, so that no row of an ended run is missed.
    const read = await readMeta(host, folder)
    if (!read && !(await this.isMetaDamaged())) return null
    const meta = read ?? {}
    this.experiment ??= readMeta(host, dirname(folder)).then((found) => found?.name)
    const tags: Record<string, string> = Object.create(null)
    const [{ keys: metrics, problems }, experiment, ...otherProblems] = await Promise.all([
      keysIn(host, folder, 'metrics'),
      this.experiment,
      this.readValues('params', this.params),
      this.readValues('tags', tags),
    ])
    const infos = await Promise.all(metrics.map((key) => host.stat(join(folder, 'metrics', key))))
    this.sizes = new Map(metrics.map((key, at) => [key, infos[at]?.size ?? 0]))
    const id = basename(folder)
    const run = describeMlflowRun({
      id,
      name: meta.run_name ?? meta.name ?? null,
      experiment,
      status: meta.status ?? '',
      startedAt: Number(meta.start_time) || null,
      endedAt: Number(meta.end_time) || null,
      isDeleted: meta.lifecycle_stage === 'deleted',
      params: Object.fromEntries(Object.entries(this.params).sort()),
      tags,
      parentName: await this.nameOf(tags[PARENT_TAG]),
      pictureFolders: [
        `../../../mlartifacts/${basename(dirname(folder))}/${id}/artifacts`,
        'artifacts',
      ],
    })
    if (!read) run.problem = `Its ${META} cannot be read, so its state and times are not known.`
    run.problem = [run.problem ?? [], problems, ...otherProblems].flat().join(' ') || undefined
    const size = [...this.sizes.values()].reduce((sum, one) => sum + one, 0)
    return { run, size, lastLoggedAt: run.endedAt ? null : await this.lastTime(metrics, infos) }
  }

  /** The metrics' lines are put in the order of their times, in which a step that goes back is a restart of all. */
  async rowsAfter(before: Places): Promise<StoreRows | null> {
    const { host, folder, sizes } = this
    const places = new Map(Object.entries(before))
    if ([...places].some(([key, taken]) => taken > (sizes.get(key) ?? 0))) return null
    const grown = [...sizes].filter(([key, size]) => size > (places.get(key) ?? 0))
    const share = Math.max(SLICE_BYTES.leastOfOne, Math.floor(SLICE_BYTES.all / grown.length))
    const files = await Promise.all(
      grown.map(async ([key, size]) => {
        const from = places.get(key) ?? 0
        const bytes = await host.read(
          host.paths.join(folder, 'metrics', key),
          from,
          Math.min(share, size - from),
        )
        let [end, time] = [from, 0]
        const texts = bytes.toString('latin1').split('\n')
        const hasMore = from + bytes.length < size && texts.length > 1
        const lines = texts.slice(0, -1).map((text) => {
          const row = rowOfLine(key, text)
          time = Math.max(time, row?.[2] ?? 0)
          return { key, row, time, end: (end += text.length + 1) }
        })
        return { lines, knownTo: hasMore ? time : Infinity }
      }),
    )
    const knownTo = Math.min(...files.map((file) => file.knownTo))
    const lines = files
      .flatMap((file) => file.lines)
      .filter(({ time }) => time <= knownTo)
      .sort((a, b) => a.time - b.time)
    for (const { key, end } of lines) places.set(key, end)
    return {
      rows: lines.flatMap(({ row }) => (row ? [row] : [])),
      unread: lines.filter(({ row }) => !row).length,
      places: Object.fromEntries(places),
      taken: [...places.values()].reduce((sum, one) => sum + one, 0),
      isLast: knownTo === Infinity,
    }
  }

  /** It is empty for a moment whenever it is written, and for good after a full disk. */
  private async isMetaDamaged(): Promise<boolean> {
    const info = await this.host.stat(this.host.paths.join(this.folder, META))
    return info !== null && Date.now() - info.modifiedAt > REWRITE_MS
  }

  /** Of the last line of the metric that was written last. A copied file's own time says nothing. */
  private async lastTime(
    metrics: string[],
    infos: ({ size: number; modifiedAt: number } | null)[],
  ) {
    const times = infos.map((info) => info?.modifiedAt ?? 0)
    const at = times.indexOf(Math.max(...times))
    if (at < 0) return null
    const path = this.host.paths.join(this.folder, 'metrics', metrics[at]!)
    const tail = await readSmallFile(
      this.host,
      path,
      Math.max(0, (infos[at]?.size ?? 0) - 512),
      512,
    )
    return rowOfLine('', tail?.split('\n').at(-2) ?? '')?.[2] ?? null
  }

  /** Adds those that `known` lacks, and says what is left out. A file is empty for a moment while it is written. */
  private async readValues(kind: 'params' | 'tags', known: Record<string, string>) {
    const folder = this.host.paths.join(this.folder, kind)
    const { keys: all, problems } = await keysIn(this.host, this.folder, kind)
    const keys = all.filter((key) => !known[key] && !OWN_TAGS.test(key))
    const texts = await Promise.all(
      keys.map((key) =>
        readSmallFile(this.host, this.host.paths.join(folder, key), 0, MAX_VALUE_BYTES),
      ),
    )
    keys.forEach((key, at) => (known[key] = texts[at] ?? ''))
    return problems
  }

  private async nameOf(id: string | undefined): Promise<string | undefined> {
    if (!id || !/^\w+$/.test(id)) return undefined
    const { join, dirname } = this.host.paths
    const folder = join(dirname(this.folder), id)
    const tag = await readSmallFile(this.host, join(folder, 'tags', NAME_TAG), 0, MAX_VALUE_BYTES)
    return nameOfMlflowRun(id, tag, {})
  }
}
