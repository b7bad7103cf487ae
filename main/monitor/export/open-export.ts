// An export is a snapshot of its runs that is written out piece by piece, as its reader asks.
import { UsageError } from '@shared/errors'
import type { ExportFormat } from '@shared/export'
import type { LogPlace } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { snapshotOfSeries } from '../../catalog/series-snapshot'
import { momentsOf, samplesOf } from '../../insight/export/moments'
import { parquetPieces } from '../../insight/export/parquet'
import { passportMarkdown, type Passport } from '../../insight/export/passport'
import { patchOf } from '../../insight/export/patch'
import { csvLines, jsonLines, type ExportedRun } from '../../insight/export/rows'
import { summaryText } from '../../insight/export/summary'
import { detailOf } from '../../insight/run-detail'
import type { Part } from '../../insight/series/parts'
import { COUNT } from '../../model/outline'
import type { RunRecord } from '../../model/run'
import { maskData, maskText } from '../../model/secrets/masking'
import { viewOf } from '../runs/stored-run'
import { writeBundle, type WorkCount } from './bundle-writer'
import { makePassport } from './passports'
import { PrintedDicts } from './printed-dicts'
import { writeReport, type ExportOptions } from './report'

export interface Export {
  fileName: string
  runs: string[]
  /** Each takes a moment to make, and may be empty. */
  pieces: Generator<Uint8Array>
  share(): number
}

type Writer = (
  catalog: Catalog,
  records: RunRecord[],
  work: WorkCount,
  options: ExportOptions,
) => Generator<Uint8Array>

const PIECE_LENGTH = 64 * 1024
const LINES_PER_PIECE = 1000

function exportedRun(
  catalog: Catalog,
  record: RunRecord,
  work: WorkCount,
  withSystem = false,
): ExportedRun {
  const view = viewOf(catalog, record)
  const metrics = [...view.metrics, ...view.derived]
  const samples = withSystem ? view.shownSystem : []
  const parts = [...metrics, ...samples].flatMap((metric) => metric.parts)
  const pointsOf = (part: Part) =>
    part.merged?.(view.stored.chunksOf).map((chunk) => chunk.points()) ??
    snapshotOfSeries(catalog.database, part.series)
  const snapshots = new Map(parts.map((part) => [part, pointsOf(part)]))
  for (const { series } of parts) work.total += series.outline[COUNT]!
  let dicts: PrintedDicts | undefined
  const printed = () => (dicts ??= new PrintedDicts(catalog.logs))
  return {
    detail: maskData(detailOf(view, Date.now())),
    metrics,
    samples: withSystem ? samples : null,
    *moments() {
      const source = {
        metrics,
        pointsOf: (part: Part) => snapshots.get(part)!,
        holdsDict: (line: LogPlace) => printed().fieldsAt(line).length > 0,
      }
      for (const moments of [momentsOf(source), samplesOf({ ...source, metrics: samples })]) {
        for (const moment of moments) {
          work.done += moment.values.size
          yield moment
        }
      }
      dicts = undefined
    },
    textOf: ({ lines }) => lines.flatMap((line) => printed().textAt(line)),
  }
}

function* inPieces(lines: Iterable<string>): Generator<Uint8Array> {
  let text = ''
  let count = 0
  for (const line of lines) {
    text += line
    if (++count % LINES_PER_PIECE !== 0 && text.length < PIECE_LENGTH) continue
    yield Buffer.from(text)
    text = ''
  }
  yield Buffer.from(text)
}

const ofMoments =
  (piecesOf: (runs: ExportedRun[]) => Generator<Uint8Array>): Writer =>
  (catalog, records, work, { withSystem }) =>
    piecesOf(records.map((record) => exportedRun(catalog, record, work, withSystem)))

const asText = (linesOf: (runs: ExportedRun[]) => Iterable<string>): Writer =>
  ofMoments((runs) => inPieces(linesOf(runs)))

const asPassports = (textOf: (passports: Passport[]) => string): Writer =>
  function* (catalog, records, work, { withSystem }) {
    work.total = records.length
    const passports: Passport[] = []
    for (const record of records) {
      const making = makePassport(catalog, record, withSystem)
      let step = making.next()
      for (; !step.done; step = making.next()) yield new Uint8Array()
      work.done = passports.push(step.value)
    }
    yield Buffer.from(textOf(passports))
  }

const writePatch: Writer = (catalog, [record, ...others], _work, { withSystem }) => {
  if (withSystem) throw new UsageError('A patch holds code, and no samples.')
  if (others.length > 0)
    throw new UsageError('A patch is of one run. To see how two differ, compare them.')
  return inPieces([patchOf(maskText(record!.summary.name), viewOf(catalog, record!))])
}

const FORMATS: Record<ExportFormat, { extension: string; write: Writer }> = {
  csv: { extension: 'csv', write: asText(csvLines) },
  jsonl: { extension: 'jsonl', write: asText(jsonLines) },
  parquet: { extension: 'parquet', write: ofMoments(parquetPieces) },
  summary: { extension: 'summary.json', write: asText(summaryText) },
  passport: {
    extension: 'passport.md',
    write: asPassports((all) => all.map(passportMarkdown).join('\n')),
  },
  'passport-json': {
    extension: 'passport.json',
    write: asPassports((all) => `${JSON.stringify(all.length === 1 ? all[0] : all, null, 2)}\n`),
  },
  patch: { extension: 'patch', write: writePatch },
  html: { extension: 'html', write: writeReport },
  bundle: { extension: 'stepwatch.zip', write: writeBundle },
}

function baseName(records: RunRecord[]): string {
  if (records.length > 1) return `${records.length}-runs`
  const words = maskText(records[0]!.summary.name).match(/[\p{L}\p{N}_]+/gu)
  return words?.join('-').slice(0, 60) ?? 'run'
}

export function openExport(
  catalog: Catalog,
  references: string[],
  format: ExportFormat,
  options: ExportOptions = {},
): Export {
  return catalog.database.read(() => {
    const named = references.map((reference) => catalog.runs.resolve(reference))
    const byId = new Map(named.map((record) => [record.summary.id, record]))
    const records = [...byId.values()]
    const work = { done: 0, total: 0 }
    return {
      fileName: `${baseName(records)}.${FORMATS[format].extension}`,
      runs: [...byId.keys()],
      pieces: FORMATS[format].write(catalog, records, work, options),
      share: () => Math.min(1, work.done / Math.max(1, work.total)),
    }
  })
}
