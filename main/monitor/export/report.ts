// A report is one HTML file: the page that `renderer/report/` builds, and its data.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { MAX_COMPARED, type Comparison } from '@shared/comparison'
import type { Payload } from '@shared/contract'
import { plural } from '@shared/display'
import { UsageError } from '@shared/errors'
import type { Section } from '@shared/layout'
import { isLive, type Axis, type RunDetail } from '@shared/model'
import { REPORT_ELEMENT, REPORTED_FIELDS, type Report, type ReportedRun } from '@shared/report'
import type { Catalog } from '../../catalog/catalog'
import { installed } from '../../hosts/local/installation'
import { detailOf } from '../../insight/run-detail'
import type { RunView } from '../../insight/run-view'
import type { RunRecord } from '../../model/run'
import { maskData, maskText, maskWithSeries } from '../../model/secrets/masking'
import { comparisonOf } from '../runs/comparison'
import type { WorkCount } from './bundle-writer'
import { currentViews } from './current-views'
import {
  columnsFor,
  noteOnReduction,
  reducedCurve,
  sampleCurves,
  wantedCurves,
} from './report-curves'
import { reportedMedia } from './report-media'

export type ExportOptions = Pick<Payload<'exports.start'>, 'media' | 'compared' | 'withSystem'>

const LAST_LINES = 12
const MASKED_LINES = 500
const SCORED_METRICS = 24
/** The part of the progress that each stage stands for. Packing the page is the rest. */
const SHARES = { runs: 0.3, comparison: 0.1, curves: 0.55 }

type ReportedMedia = ReturnType<typeof reportedMedia>
/** It pauses with an empty piece after each step. */
type Steps<Result> = Generator<Uint8Array, Result>

interface DescribedRun {
  detail: RunDetail
  lastLines: string[]
}

interface Readings {
  createdAt: number
  runs: DescribedRun[]
  comparison: Comparison | null
  axis: Axis
  sections: Section[]
  curves: Report['curves']
  columns: number
}

function describedRun(view: RunView, now: number): DescribedRun {
  const detail = detailOf(view, now)
  // A private key is known by its first line, which may lie well before the last.
  const tail = detail.logs[0] ? view.stored.lastLines(detail.logs[0].id, MASKED_LINES) : []
  return { detail, lastLines: maskData(tail).slice(-LAST_LINES) }
}

/** Each run, their comparison and each curve is a step, with a transaction of its own. */
function* readInSteps(
  catalog: Catalog,
  ids: string[],
  work: WorkCount,
  options: ExportOptions,
): Steps<Readings> {
  const createdAt = Date.now()
  const viewOf = currentViews(catalog)
  function* step<Result>(share: number, read: () => Result): Steps<Result> {
    const result = catalog.database.read(read)
    work.done += share
    yield new Uint8Array()
    return result
  }

  const runs: DescribedRun[] = []
  for (const id of ids)
    runs.push(yield* step(SHARES.runs / ids.length, () => describedRun(viewOf(id), createdAt)))
  const request = { ...options.compared, runs: ids, limit: SCORED_METRICS }
  const comparison = yield* step(SHARES.comparison, () =>
    ids.length > 1 ? comparisonOf(catalog, request, viewOf) : null,
  )

  const details = runs.map(({ detail }) => detail)
  const first = details[0]!
  const axis =
    comparison?.axis ?? first.axes.find((one) => one === options.compared?.axis) ?? first.axes[0]!
  const { sections } = catalog.preferences.layout(first.project ?? '')
  const samples = options.withSystem ? sampleCurves(details) : []
  const wanted = [...wantedCurves(details, comparison, sections, axis), ...samples]
  const columns = columnsFor(wanted)
  const curves: Report['curves'] = []
  for (const curve of wanted) {
    const reduce = () => reducedCurve(viewOf(curve.run), curve, columns)
    curves.push(yield* step(SHARES.curves / wanted.length, reduce))
  }
  return { createdAt, runs, comparison, axis, sections, curves, columns }
}

/** Its paths, command and host stay behind. */
function reportedRun({ detail, lastLines }: DescribedRun, charted: Set<string>, isAlone: boolean) {
  const { id, state, evidence } = detail
  const copied = Object.fromEntries(REPORTED_FIELDS.map((field) => [field, detail[field]]))
  return {
    ...(copied as Pick<RunDetail, (typeof REPORTED_FIELDS)[number]>),
    series: detail.series.filter(({ key }) => charted.has(`${id} ${key}`)),
    settings: isAlone ? detail.settings : {},
    lines: state === 'failed' && evidence ? evidence.lines : lastLines,
  } satisfies Omit<ReportedRun, 'media' | 'system'>
}

function reportOf(readings: Readings, media: ReportedMedia, options: ExportOptions): Report {
  const { createdAt, runs, comparison, axis, sections, curves, columns } = readings
  const charted = new Set(curves.map(({ run, key }) => `${run} ${key}`))
  const isCharted = (series: { run: string; key: string }) =>
    charted.has(`${series.run} ${series.key}`)
  const uncharted = new Set(
    runs.flatMap(({ detail: { id, series } }) =>
      series.flatMap(({ key, hidden }) => (hidden || isCharted({ run: id, key }) ? [] : key)),
    ),
  )
  const live = runs.filter(({ detail }) => isLive(detail.state)).length

  const text = maskWithSeries({
    createdAt,
    runs: runs.map((run, at) => ({
      ...reportedRun(run, charted, !comparison),
      media: media.ofRuns[at]!,
      system: options.withSystem ? run.detail.system : [],
    })),
    comparison: comparison && {
      ...comparison,
      metrics: comparison.metrics.filter(({ series }) => series.some(isCharted)),
    },
    axis,
    sections,
    notes: [
      live > 0 && `${plural(live, 'run')} had not ended.`,
      noteOnReduction(curves, columns),
      uncharted.size > 0 &&
        `Left out to keep this file small: ${plural(uncharted.size, 'more metric')}.`,
      ...media.notes,
    ].filter((note) => typeof note === 'string'),
  })
  return {
    ...text,
    curves: curves.map((one) => ({ ...one, key: maskText(one.key) })),
    contents: media.contents,
  }
}

/** The data is packed, so no text of the user's is ever markup. The page can load nothing. */
function pageOf(report: Report): string {
  const built = (name: string) => readFileSync(installed('dist/report', name), 'utf8')
  const licences = built('THIRD-PARTY-NOTICES.md').replaceAll('<', '&lt;')
  const inline = built('report.js').replace(/<(?=\/script|!--)/gi, '\\x3C')
  const hash = createHash('sha256').update(inline).digest('base64')
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data: blob:; media-src blob:; base-uri 'none'; form-action 'none'">
<title>Stepwatch report</title>
<style>${built('report.css')}</style>
</head>
<body>
<noscript>This report needs JavaScript. It loads nothing from the network.</noscript>
<div id="root"></div>
<script id="${REPORT_ELEMENT}" type="application/octet-stream">${gzipSync(JSON.stringify(report)).toString('base64')}</script>
<script>${inline}</script>
<template id="licences">${licences}</template>
</body>
</html>
`
}

/** Too many runs and unknown media are refused at once, before the first piece is asked for. */
export function writeReport(
  catalog: Catalog,
  records: RunRecord[],
  work: WorkCount,
  options: ExportOptions,
): Generator<Uint8Array> {
  if (records.length > MAX_COMPARED)
    throw new UsageError(`A report has at most ${MAX_COMPARED} runs.`)
  const media = reportedMedia(catalog, records, options.media ?? [])
  const ids = records.map(({ summary }) => summary.id)
  work.total = 1

  function* pieces(): Generator<Uint8Array> {
    const readings = yield* readInSteps(catalog, ids, work, options)
    const page = pageOf(reportOf(readings, media, options))
    work.done = work.total
    yield Buffer.from(page)
  }
  return pieces()
}
