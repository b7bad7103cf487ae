// Passports (one-page summaries) of runs, made as if each had been read from its files just now.
import { Catalog } from '../../catalog/catalog'
import { IN_MEMORY } from '../../catalog/database'
import { formatById } from '../../formats/registry'
import { StreamReader } from '../../formats/stream-reader'
import { passportOf, type Passport } from '../../insight/export/passport'
import { RunView } from '../../insight/run-view'
import type { StoredContents } from '../../insight/stored-run'
import type { RunRecord } from '../../model/run'
import { maskData } from '../../model/secrets/masking'
import { NO_READER, type Stream } from '../../model/stream'
import { viewOf } from '../runs/stored-run'

const SLICE_BYTES = 2 * 1024 ** 2
/** Keeps the ids of the series that were read again apart from the catalog's own. */
const SCRATCH_IDS = 2 ** 40

/** Reads a kept log again without the times at which its lines happened to arrive. */
function* readAgain(
  catalog: Catalog,
  scratch: Catalog,
  { summary, locator }: RunRecord,
  stream: Stream,
) {
  const id = `${summary.id} ${stream.id}`
  scratch.runs.add({
    id,
    name: id,
    locator: { ...locator, path: id },
    tags: [],
    facts: {},
    addedAt: 0,
    status: summary,
  })
  scratch.streams.add(id, stream)
  const copy = scratch.streams.ofRun(id)[0]!
  const { evidence } = catalog.streams.savedReader(stream.id)
  const reader = new StreamReader(formatById(stream.format), { ...NO_READER, evidence }, Infinity)
  const surroundings = {
    split: stream.split,
    marks: [],
    marksAreArrivals: true,
    patterns: catalog.preferences.patterns(),
    corrections: catalog.preferences.correctionsFor(summary.id),
    wasRead: () => false,
  }

  let { digest } = stream
  for (let from = 0; from < stream.readTo;) {
    const to = Math.min(
      from + SLICE_BYTES,
      stream.readTo,
      ...stream.rewrites.filter((offset) => offset > from),
    )
    if (stream.rewrites.includes(from)) reader.reopen()
    const result = reader.read(catalog.logs.bytes(stream.id, from, to), from, surroundings)
    scratch.series.commit(copy.id, result.updates)
    digest = result.digest
    from = to
    yield
  }
  const series = scratch.series
    .ofRun(id)
    .map((one) => ({ ...one, id: one.id + SCRATCH_IDS, streamId: stream.id }))
  return { stream: { ...stream, digest }, series }
}

function* withoutArrivals(
  catalog: Catalog,
  scratch: Catalog,
  contents: StoredContents,
): Generator<void, StoredContents> {
  const result: StoredContents = { ...contents, streams: [], series: [], earlier: [] }
  for (const earlier of contents.earlier)
    result.earlier.push(yield* withoutArrivals(catalog, scratch, earlier))
  for (const stream of contents.streams) {
    const own =
      stream.digest.usesArrivalTime && stream.keepsText
        ? yield* readAgain(catalog, scratch, contents.record, stream)
        : { stream, series: contents.series.filter(({ streamId }) => streamId === stream.id) }
    result.streams.push(own.stream)
    result.series.push(...own.series)
  }
  return result
}

/** It yields now and then, so that reading a long log again holds nothing up. */
export function* makePassport(
  catalog: Catalog,
  record: RunRecord,
  withSystem = false,
): Generator<void, Passport> {
  const scratch = Catalog.open(IN_MEMORY)
  try {
    const { stored } = viewOf(catalog, record)
    const contents = yield* withoutArrivals(catalog, scratch, stored)
    const chunksOf = (id: number) =>
      id > SCRATCH_IDS ? scratch.series.chunks(id - SCRATCH_IDS) : stored.chunksOf(id)
    const now = Date.now()
    const { startedAt, endedAt, elapsedSeconds } = new RunView({
      ...stored,
      ...contents,
      chunksOf,
    }).status(now)
    const summary = { ...record.summary, startedAt, endedAt, elapsedSeconds }
    return maskData(
      passportOf(
        new RunView({ ...stored, ...contents, record: { ...record, summary }, chunksOf }),
        now,
        withSystem,
      ),
    )
  } finally {
    scratch.close()
  }
}
