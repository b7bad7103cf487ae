// A run's media as they are shown: with those of the runs that were joined to it, less split-off attempts.
import { byName } from '@shared/by-name'
import type { MediaItem, MediaKind, MediaSummary } from '@shared/media'
import type { Catalog } from '../../catalog/catalog'
import { groupBy } from '../../model/group-by'
import type { RunRecord } from '../../model/run'

export function withJoined(catalog: Catalog, record: RunRecord): RunRecord[] {
  const joined = (record.choices.joined ?? []).flatMap((id) => catalog.runs.get(id) ?? [])
  return [...joined.flatMap((one) => withJoined(catalog, one)), record]
}

function ownRows<Row extends { streamId: number; attempt: number }>(
  catalog: Catalog,
  record: RunRecord,
  rowsOf: (runId: string) => Row[],
): Row[] {
  return withJoined(catalog, record).flatMap(({ summary, choices: { splitOff = [] } }) =>
    rowsOf(summary.id).filter(
      (row) =>
        !splitOff.some(({ stream, attempt }) => stream === row.streamId && attempt === row.attempt),
    ),
  )
}

export function mediaOf(catalog: Catalog, record: RunRecord): MediaSummary[] {
  const tallies = ownRows(catalog, record, (id) => catalog.media.tallies(id))
  return [...groupBy(tallies, ({ key, kind }) => `${kind} ${key}`).values()]
    .map((own): MediaSummary => {
      const total = (field: 'count' | 'bytes' | 'tooLarge', ...states: string[]) =>
        own.reduce((sum, tally) => sum + (states.includes(tally.state) ? tally[field] : 0), 0)
      return {
        key: own[0]!.key,
        kind: own[0]!.kind,
        count: total('count', 'kept', 'wanted'),
        thinned: total('count', 'thinned'),
        missing: total('count', 'missing'),
        tooLarge: total('tooLarge', 'missing'),
        bytes: total('bytes', 'kept'),
        firstStep: Math.min(...own.map(({ firstStep }) => firstStep)),
        lastStep: Math.max(...own.map(({ lastStep }) => lastStep)),
        byEpoch: own.every(({ byEpoch }) => byEpoch),
      }
    })
    .sort((a, b) => byName(a.key, b.key))
}

/** By step. Where several attempts logged a step, the last has it. */
export function itemsOf(
  catalog: Catalog,
  record: RunRecord,
  key: string,
  kind: MediaKind,
): MediaItem[] {
  const rows = ownRows(catalog, record, (id) => {
    const order = catalog.streams.ofRun(id).map((stream) => stream.id)
    return catalog.media
      .ofKey(id, key, kind)
      .sort((a, b) => order.indexOf(a.streamId) - order.indexOf(b.streamId))
  }).filter(({ state }) => state === 'kept' || state === 'wanted')
  return [...groupBy(rows, ({ step }) => step)]
    .sort(([a], [b]) => a - b)
    .flatMap(([, own]) =>
      own.filter(
        ({ streamId, attempt }) =>
          streamId === own.at(-1)!.streamId && attempt === own.at(-1)!.attempt,
      ),
    )
    .map(({ step, caption, hash, state }) => ({
      step,
      caption,
      hash: state === 'kept' ? hash : null,
    }))
}
