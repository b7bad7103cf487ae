// What every case ends with: a catalog that is whole, and that holds what a clean import holds.
import { createHash } from 'node:crypto'
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, Stepwatch } from '../../e2e/support/stepwatch'
import { Catalog } from '../../main/catalog/catalog'
import { OFFSET, STRIDE, TIME } from '../../main/model/points'
import { SYSTEM_LANE } from '../../main/model/stream'

export function withCatalog({ home }, work) {
  const catalog = Catalog.open(join(home, 'catalog.sqlite'))
  try {
    return work(catalog)
  } finally {
    catalog.close()
  }
}

/** Seen from outside, so that looking neither recovers the catalog nor keeps it open. */
export const lastCommit = ({ home }) =>
  statSync(join(home, 'catalog.sqlite-wal'), { throwIfNoEntry: false })?.mtimeMs ?? 0

function hashOf(pieces) {
  const hash = createHash('sha256')
  for (const piece of pieces) hash.update(piece)
  return hash.digest('hex')
}

const without = (column, points) => points.map((value, at) => (at % STRIDE === column ? 0 : value))

/**
 * A launched run's times are those of arrival, which a full disk or a slow host may shift. A store's
 * rows are no bytes of one file, so their offsets depend on the batches in which they were read.
 */
function comparable(points, run, stream) {
  if (stream.format === 'store') return without(OFFSET, points)
  return run.source.kind === 'launched' ? without(TIME, points) : points
}

/** Every byte of the run's logs, every point and every medium. */
function contentsOf({ streams, series, logs, media }, run) {
  const { id, name, state, ending, step, attempts } = run
  // A log's writer is sampled only while it is watched, so a later import cannot have its samples.
  const kept = streams
    .ofRun(id)
    .filter(({ lane }) => lane !== SYSTEM_LANE || run.source.kind === 'launched')
  const points = kept.flatMap((stream) =>
    series.ofStream(stream.id).map((one) => {
      const chunks = series.chunks(one.id).map((chunk) => comparable(chunk.points(), run, stream))
      return `${one.key} ${one.attempt} ${one.rank} ${hashOf(chunks)}`
    }),
  )
  const texts = kept
    .filter(({ format }) => format !== 'store')
    .map((stream) => ({
      length: stream.length,
      hash: hashOf([logs.bytes(stream.id, 0, stream.length)]),
    }))
  const pictures = kept
    .flatMap((stream) => media.ofStream(stream.id))
    .map((one) => `${one.key} ${one.step} ${one.hash}`)
  return { name, state, ending, step, attempts, texts, pictures, points: points.sort() }
}

const runsIn = (catalog) => catalog.runs.changedAfter(-1)

export function contentsByPath(catalog) {
  const entries = runsIn(catalog).map((run) => [run.source.path, contentsOf(catalog, run)])
  expect(new Set(entries.map(([path]) => path)).size, 'each source is one run').toBe(entries.length)
  return Object.fromEntries(entries)
}

export function expectWhole({ database }) {
  expect(database.all('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }])
  expect(database.all('PRAGMA foreign_key_check')).toEqual([])
}

/** The paths are all that the catalog should have read. */
export async function expectSound(stepwatch, paths) {
  withCatalog(stepwatch, expectWhole)
  const clean = new Stepwatch()
  try {
    const { status, stderr } = await clean.run(['add', ...paths])
    expect(status, stderr).toBe(0)
    const expected = withCatalog(clean, contentsByPath)
    expect(Object.keys(expected).length).toBeGreaterThanOrEqual(paths.length)
    expect(withCatalog(stepwatch, contentsByPath)).toEqual(expected)
  } finally {
    await clean.dispose()
  }
}
