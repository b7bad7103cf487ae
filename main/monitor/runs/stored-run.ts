import { plainText } from '@shared/ansi'
import type { Regrouping } from '@shared/run-files'
import type { Catalog } from '../../catalog/catalog'
import { RunView } from '../../insight/run-view'
import type { ChunksOf } from '../../insight/series/parts'
import type { StoredContents } from '../../insight/stored-run'
import type { RunRecord } from '../../model/run'
import { sourceType } from '../../sources/registry'
import { mediaOf } from '../media/run-media'
import { secondsBetween } from './line-times'

export function contentsOf(catalog: Catalog, record: RunRecord): StoredContents {
  const { id } = record.summary
  const joined = (record.choices.joined ?? []).flatMap((other) => catalog.runs.get(other) ?? [])
  return {
    record,
    source: sourceType(record.locator.kind),
    streams: catalog.streams.ofRun(id),
    series: catalog.series.ofRun(id),
    earlier: joined.map((other) => contentsOf(catalog, other)),
  }
}

/** Null once the runs are no longer apart. */
function regroupingOf({ documents, runs }: Catalog, id: string): Regrouping | null {
  const others = (documents.get(id, 'regrouping')?.runs ?? [])
    .flatMap((other) => (other !== id && runs.get(other)) || [])
    .filter(({ standing }) => standing === 'listed')
  return others.length > 0
    ? { runs: others.map(({ summary }) => ({ id: summary.id, name: summary.name })) }
    : null
}

/** Use it inside one transaction, so that all its parts come from the same commit. */
export function viewOf(
  catalog: Catalog,
  record: RunRecord,
  chunksOf: ChunksOf = (seriesId) => catalog.series.chunks(seriesId),
): RunView {
  return new RunView({
    ...contentsOf(catalog, record),
    get defaults() {
      const price = catalog.preferences.get('price')
      return typeof price === 'number' ? { price_per_gpu_hour: price } : {}
    },
    launcher: () => (record.launcherId && catalog.runs.get(record.launcherId)) || null,
    isRead: (path) => catalog.runs.idAt(record.locator.host, path) !== undefined,
    jobs: () => catalog.links.jobsOf(record.summary.id),
    media: () => mediaOf(catalog, record),
    regrouping: () => regroupingOf(catalog, record.summary.id),
    document: (id, kind) => catalog.documents.get(id, kind),
    chunksOf,
    rules: () => catalog.rules.ofRun(record.summary.id),
    expressions: () => catalog.preferences.layout(record.summary.project ?? '').expressions,
    jobSeenRunningAt: () => catalog.jobs.seenRunningAt(record.locator),
    secondsBetween: (log, from, to) => secondsBetween(catalog, log, from, to),
    logText: (log, from, to) => catalog.logs.bytes(log, from, to).toString(),
    lastLines: (log, count) => catalog.logs.page(log, undefined, count).rows.map(plainText),
  })
}

export function withView<Result>(
  catalog: Catalog,
  reference: string,
  work: (view: RunView) => Result,
): Result {
  return catalog.database.read(() => work(viewOf(catalog, catalog.runs.resolve(reference))))
}
