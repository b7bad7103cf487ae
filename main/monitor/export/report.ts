// A report is one HTML file: the page that `renderer/report/` builds, and its data.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { MAX_COMPARED } from '@shared/comparison'
import type { Payload } from '@shared/contract'
import { plural } from '@shared/display'
import { UsageError } from '@shared/errors'
import { isLive, type RunDetail } from '@shared/model'
import { REPORT_ELEMENT, REPORTED_FIELDS, type Report, type ReportedRun } from '@shared/report'
import type { Catalog } from '../../catalog/catalog'
import { installed } from '../../hosts/local/installation'
import { detailOf } from '../../insight/run-detail'
import type { RunView } from '../../insight/run-view'
import type { RunRecord } from '../../model/run'
import { maskData, maskText, maskWithSeries } from '../../model/secrets/masking'
import { comparisonOf } from '../runs/comparison'
import { viewOf } from '../runs/stored-run'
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

/** Its paths, command and host stay behind. */
function reportedRun(view: RunView, detail: RunDetail, charted: Set<string>, isAlone: boolean) {
  const { id, state, evidence, logs } = detail
  // A private key is known by its first line, which may lie well before the last.
  const tail = logs[0] ? view.stored.lastLines(logs[0].id, MASKED_LINES) : []
  const last = maskData(tail).slice(-LAST_LINES)
  const copied = Object.fromEntries(REPORTED_FIELDS.map((field) => [field, detail[field]]))
  return {
    ...(copied as Pick<RunDetail, (typeof REPORTED_FIELDS)[number]>),
    series: detail.series.filter(({ key }) => charted.has(`${id} ${key}`)),
    settings: isAlone ? detail.settings : {},
    lines: state === 'failed' && evidence ? evidence.lines : last,
  } satisfies Omit<ReportedRun, 'media' | 'system'>
}

function reportOf(catalog: Catalog, records: RunRecord[], options: ExportOptions): Report {
  const createdAt = Date.now()
  const runs = records
    .map((record) => viewOf(catalog, record))
    .map((view) => ({ view, detail: detailOf(view, createdAt) }))
  const first = runs[0]!.detail
  const request = {
    ...options.compared,
    runs: runs.map(({ detail }) => detail.id),
    limit: SCORED_METRICS,
  }
  const comparison = runs.length > 1 ? comparisonOf(catalog, request) : null
  const axis =
    comparison?.axis ?? first.axes.find((one) => one === options.compared?.axis) ?? first.axes[0]!
  const { sections } = catalog.preferences.layout(first.project ?? '')

  const samples = options.withSystem ? sampleCurves(runs) : []
  const wanted = [...wantedCurves(runs, comparison, sections, axis), ...samples]
  const columns = columnsFor(wanted)
  const curves = wanted.map((curve) => reducedCurve(curve, columns))
  const charted = new Set(curves.map(({ run, key }) => `${run} ${key}`))
  const isCharted = (series: { run: string; key: string }) =>
    charted.has(`${series.run} ${series.key}`)
  const uncharted = new Set(
    runs.flatMap(({ detail: { id, series } }) =>
      series.flatMap(({ key, hidden }) => (hidden || isCharted({ run: id, key }) ? [] : key)),
    ),
  )
  const media = reportedMedia(catalog, records, options.media ?? [])
  const live = runs.filter(({ detail }) => isLive(detail.state)).length

  const text = maskWithSeries({
    createdAt,
    runs: runs.map(({ view, detail }, at) => ({
      ...reportedRun(view, detail, charted, !comparison),
      media: media.ofRuns[at]!,
      system: options.withSystem ? detail.system : [],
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

export function writeReport(
  catalog: Catalog,
  records: RunRecord[],
  options: ExportOptions,
): Buffer {
  if (records.length > MAX_COMPARED)
    throw new UsageError(`A report has at most ${MAX_COMPARED} runs.`)
  return Buffer.from(pageOf(reportOf(catalog, records, options)))
}
