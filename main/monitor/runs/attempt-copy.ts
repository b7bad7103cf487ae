// Makes a run of its own out of some of a run's attempts.
import type { Catalog } from '../../catalog/catalog'
import { newRunId } from '../../hosts/run-folder'
import { stepsOfAttempts, type StreamAttempt } from '../../insight/series/attempts'
import { emptyDigest } from '../../model/digest'
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import { FIRST, LAST } from '../../model/outline'
import { NO_POINTS, OFFSET } from '../../model/points'
import { NOTHING_OBSERVED, UNREAD, type RunRecord } from '../../model/run'
import { STORED } from '../../model/source-traits'
import { NO_READER, type Stream } from '../../model/stream'
import { updateStatus } from './status'

const SLICE_BYTES = 4 * 1024 ** 2

function emptyCopy(catalog: Catalog, runId: string, stream: Stream): Stream {
  catalog.streams.add(runId, { ...stream, predatesRun: undefined })
  const { id } = catalog.streams.ofRun(runId).find(({ path }) => path === stream.path)!
  return { ...stream, id, rewrites: [], file: { ...stream.file, grows: false } }
}

/**
 * The text between two attempts holds the end of one and the settings of the next, so each gets all
 * of it. The copy is then read like any log.
 */
function copyText(
  catalog: Catalog,
  fromRun: string,
  copy: Stream,
  streamAttempts: StreamAttempt[],
): void {
  const { stream, number: first } = streamAttempts[0]!
  const series = catalog.series.ofRun(fromRun).filter(({ streamId }) => streamId === stream.id)
  const before = series.filter(({ attempt }) => attempt < first)
  const after = series.filter(({ attempt }) => attempt > streamAttempts.at(-1)!.number)
  const lastPoint = Math.max(-1, ...before.map(({ outline }) => outline[LAST + OFFSET]!))
  const end = Math.min(stream.length, ...after.map(({ outline }) => outline[FIRST + OFFSET]!))
  const lastLine =
    lastPoint < 0 ? '' : catalog.logs.bytes(stream.id, lastPoint, lastPoint + SLICE_BYTES)
  const start =
    lastPoint < 0
      ? 0
      : Math.min(end, lastPoint + lastLine.toString('latin1').search(/[^\r\n][\r\n]|$/) + 2)

  for (let at = start; at < end; at += SLICE_BYTES)
    catalog.logs.append(copy.id, catalog.logs.bytes(stream.id, at, Math.min(end, at + SLICE_BYTES)))
  const marks = catalog.streams.marks(stream.id, start, end)
  catalog.streams.addMarks(
    copy.id,
    marks.map(({ offset, time }) => ({ offset: Math.max(0, offset - start), time })),
  )
  const shifts = stream.file.zone?.shifts.map((shift) => ({ ...shift, from: shift.from - start }))
  const file = { ...copy.file, zone: shifts && { shifts, confirmedAt: 0 } }
  catalog.streams.save(
    { ...copy, file, length: end - start, readTo: 0, digest: emptyDigest() },
    NO_READER,
  )
}

function copyPoints(catalog: Catalog, copy: Stream, streamAttempts: StreamAttempt[]): void {
  streamAttempts.forEach(({ series }, attempt) => {
    for (const one of series) {
      for (const chunk of catalog.series.chunks(one.id))
        catalog.series.commit(copy.id, [
          { ...one, attempt, points: chunk.points(), provisional: NO_POINTS },
        ])
    }
  })
  const { clock, settings, facts, restarts, progress } = copy.digest
  const ownRestarts = streamAttempts.slice(1).map(({ number }) => restarts[number - 1]!)
  const step = stepsOfAttempts(streamAttempts.slice(-1)).lastStep
  const isStreamsEnd = streamAttempts.at(-1)!.number === restarts.length
  const digest = isStreamsEnd
    ? copy.digest
    : {
        ...emptyDigest(),
        clock,
        settings,
        facts,
        firstTime: copy.digest.firstTime,
        progress: { ...emptyDigest().progress, step, totalSteps: progress.totalSteps },
      }
  catalog.streams.save({ ...copy, digest: { ...digest, restarts: ownRestarts } }, NO_READER)
}

/** Returns the new run's id. It must run inside a transaction. */
export function copyAttempts(
  catalog: Catalog,
  from: RunRecord,
  streamAttempts: StreamAttempt[],
  name: string,
): string {
  const id = newRunId()
  const { summary, locator, choices, observation } = from
  catalog.runs.add({
    id,
    name,
    locator: { kind: STORED, host: locator.host, path: `${locator.path} (${id})` },
    tags: summary.tags,
    facts: choices.facts,
    addedAt: Date.now(),
    status: UNREAD,
    project: summary.project,
  })
  catalog.runs.saveChoices(id, { facts: choices.facts, series: choices.series })
  const code = catalog.documents.get(summary.id, 'code')
  if (code) catalog.documents.save(id, 'code', code)
  const { launch } = observation
  updateStatus(catalog, id, { observation: { ...NOTHING_OBSERVED, launch }, unread: UNREAD })

  for (const [stream, own] of groupBy(streamAttempts, (streamAttempt) => streamAttempt.stream)) {
    const copy = emptyCopy(catalog, id, stream)
    if (stream.keepsText) copyText(catalog, summary.id, copy, own)
    else copyPoints(catalog, copy, own)
    own.forEach(({ number }, attempt) => catalog.media.copy(stream.id, number, copy.id, attempt))
  }
  for (const config of catalog.streams
    .ofRun(summary.id)
    .filter((stream) => traitsOf(stream).isShared))
    catalog.streams.save(emptyCopy(catalog, id, config), NO_READER)
  return id
}
