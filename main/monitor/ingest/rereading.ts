// Replaces an outdated reading of a stream. The new points are stored as drafts, which no query
// sees, and take the place of the old ones in one transaction. A kill leaves the old reading whole.
import type { Catalog } from '../../catalog/catalog'
import { formatById } from '../../formats/registry'
import { resumedState } from '../../formats/stream-reader'
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import { FIRST, LAST } from '../../model/outline'
import { OFFSET, pointAt } from '../../model/points'
import type { StoredSeries } from '../../model/series'
import type { SavedReader, Span, Stream } from '../../model/stream'

/** For each attempt, the offsets of its first and last point. */
function spansOfAttempts(series: StoredSeries[]): [attempt: number, span: Span][] {
  return [...groupBy(series, (one) => one.attempt)].map(([attempt, own]) => [
    attempt,
    [
      Math.min(...own.map(({ outline }) => outline[FIRST + OFFSET]!)),
      Math.max(...own.map(({ outline }) => outline[LAST + OFFSET]!)),
    ],
  ])
}

const holdsMiddleOf = ([from, to]: Span, [start, end]: Span) =>
  from <= (start + end) / 2 && (start + end) / 2 <= to

/**
 * A new reader may find other restarts, so attempts are matched by their place in the stream. One
 * that also covers an attempt which the user kept stays in the run.
 */
function renumbered(splitOff: number[], before: StoredSeries[], after: StoredSeries[]): number[] {
  const oldSpans = spansOfAttempts(before)
  return spansOfAttempts(after).flatMap(([attempt, span]) => {
    const matches = oldSpans.filter(
      ([, old]) => holdsMiddleOf(old, span) || holdsMiddleOf(span, old),
    )
    const isSplitOff = matches.length > 0 && matches.every(([old]) => splitOff.includes(old))
    return isSplitOff ? [attempt] : []
  })
}

/** For a stream whose file no longer holds all that was read: the old points stay, and reading goes on. */
export function resumedReader({ series, streams }: Catalog, stream: Stream): SavedReader {
  const { remainder, evidence } = streams.savedReader(stream.id)
  const held = series
    .ofStream(stream.id)
    .map((one) => ({ ...one, point: pointAt(series.provisional(one.id), 0) }))
    .filter(({ point }) => point.offset < stream.readTo - remainder.length)
  return {
    state: resumedState(formatById(stream.format), stream.digest, held),
    remainder,
    evidence,
  }
}

export function discardDrafts({ series, media }: Catalog, streamId: number): void {
  series.discardDrafts(streamId)
  media.discardDrafts(streamId)
}

/** Makes the draft the stream's reading. It must run inside a transaction. */
export function publishDraft(
  catalog: Catalog,
  runId: string,
  draft: Stream,
  reader: SavedReader,
): void {
  const { runs, series, streams } = catalog
  const before = series.ofStream(draft.id)
  series.publishDrafts(draft.id)
  catalog.media.publishDrafts(draft.id)
  streams.save(draft, reader)
  // The status of the run that it was joined to depends on these points too.
  runs.setNeedsFollower(runs.shownAs(runId), true)

  const { choices } = runs.get(runId)!
  const { splitOff = [] } = choices
  const own = splitOff.filter(({ stream }) => stream === draft.id).map(({ attempt }) => attempt)
  // All points of a document have one offset, so its attempts keep their numbers.
  if (own.length === 0 || traitsOf(draft).rewriteHolds === 'document') return
  const attempts = renumbered(own, before, series.ofStream(draft.id))
  runs.saveChoices(runId, {
    ...choices,
    splitOff: [
      ...splitOff.filter(({ stream }) => stream !== draft.id),
      ...attempts.map((attempt) => ({ stream: draft.id, attempt })),
    ],
  })
}
