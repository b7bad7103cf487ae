// The runs of a tracker's SQLite database.
import { messageOf } from '@shared/errors'
import { isLive } from '@shared/model'
import { HostUnreachable, type Host } from '../../hosts/host'
import type { FoundRun } from '../source'
import type { DatabaseKind, RowTable } from './database-kind'
import { DatabaseReader, type Tables } from './database-reader'
import { mlflowDatabase } from './mlflow-database'
import { optuna } from './optuna'
import type { Places, RunStore, StoreLook, StoreRows } from './run-store'
import { trackio } from './trackio'

const KINDS: DatabaseKind[] = [mlflowDatabase, trackio, optuna]
const ROWS_PER_SLICE = 10_000
const MAGIC = 'SQLite format 3\0'
/** A schema lies in the pages that were made first. Other databases are never opened or copied. */
const SCHEMA_BYTES = 1024 ** 2
const KNOWN_COLUMN = /\brun_uuid\b|\brun_name TEXT\b|\bdistribution_json\b/

const DAMAGE = /malformed|not a database|no such (table|column)/
const UNREADABLE = 'unreadable'

const kindOf = (tables: Tables) => KINDS.find((kind) => kind.recognizes(tables))

export async function isTrackersDatabase(host: Host, path: string): Promise<boolean> {
  if ((await host.read(path, 0, MAGIC.length)).toString('latin1') !== MAGIC) return false
  // A young database has its tables only in its WAL.
  for (const file of (await host.stat(`${path}-wal`)) ? [path, `${path}-wal`] : [path])
    if (KNOWN_COLUMN.test((await host.read(file, 0, SCHEMA_BYTES)).toString('latin1'))) return true
  return false
}

/** One that is damaged, or of an unknown version, gives one run, which says why. */
export async function runsOfDatabase(host: Host, path: string): Promise<FoundRun[]> {
  const list = (tables: Tables) => {
    const kind = kindOf(tables)
    return kind?.runs(tables).map((run) => ({ ...run, tool: kind.tool }))
  }
  const runs = await DatabaseReader.of(host, path)
    .read(list)
    .catch((error: unknown) => {
      if (error instanceof HostUnreachable) throw error
      if (!DAMAGE.test(messageOf(error)))
        throw new Error(`${path} cannot be read: ${messageOf(error)}.`, { cause: error })
      return [{ key: UNREADABLE, name: host.paths.basename(path), startedAt: 0, tool: '' }]
    })
  return (runs ?? []).map(({ key, name, ...store }) => ({
    locator: { kind: 'file', host: host.name, path, key },
    name,
    streams: [
      { path, section: key, format: 'store', keepsText: false, lane: 'store', split: null },
    ],
    hints: { store },
  }))
}

/** The number of the run's rows up to a rowid, and the last one's rowid. */
function countOf(
  tables: Tables,
  { table, where }: RowTable,
  key: string,
  upTo = Number.MAX_SAFE_INTEGER,
) {
  const sql = `SELECT count(*) AS count, max(rowid) AS last FROM ${table} WHERE ${where} AND +rowid <= ?`
  return tables.all<{ count: number; last: number | null }>(sql, key, upTo)[0]!
}

export class DatabaseStore implements RunStore {
  private readonly reader: DatabaseReader
  /** The places that this has handed out, which need no checking until the next look. */
  private handedOut: Places | undefined

  constructor(
    private readonly host: Host,
    private readonly path: string,
    private readonly key: string,
  ) {
    this.reader = DatabaseReader.of(host, path)
  }

  async look(mayBeStale: boolean): Promise<StoreLook | null> {
    const { key } = this
    this.handedOut = undefined
    const look = await this.reader.read((tables): StoreLook | null => {
      const kind = kindOf(tables)
      if (key === UNREADABLE) kind?.runs(tables)
      const run = kind?.run(tables, key, this.host.paths.basename(this.path))
      if (!kind || !run) return null
      const ends = kind.rowTables(tables, key).map((rowTable) => {
        const { count, last } = countOf(tables, rowTable, key)
        const [row] = tables.all(`SELECT * FROM ${rowTable.table} WHERE rowid = ?`, last)
        return { count, time: (row ? rowTable.timeOf(row) : null) ?? 0 }
      })
      const size = ends.reduce((sum, { count }) => sum + count, 0)
      return { run, size, lastLoggedAt: Math.max(...ends.map(({ time }) => time)) || null }
    }, mayBeStale)
    // Where rows have no times, the file's own says whether anything still writes.
    if (look?.run.state && isLive(look.run.state))
      look.lastLoggedAt ??= (await this.host.stat(this.path))?.modifiedAt ?? null
    return look
  }

  /** For each table, `places` has the last rowid that was taken, and the count up to it. */
  async rowsAfter(places: Places): Promise<StoreRows | null> {
    const { key } = this
    const found = await this.reader.read((tables) => {
      const slice: StoreRows = { rows: [], places: {}, taken: 0, isLast: true }
      for (const rowTable of kindOf(tables)?.rowTables(tables, key) ?? []) {
        const { table, where } = rowTable
        const { [table]: last = 0, [`${table} count`]: count = 0 } = places
        const needsCheck = count > 0 && places !== this.handedOut
        if (needsCheck && countOf(tables, rowTable, key, last).count !== count) return null
        const sql = `SELECT rowid AS place, * FROM ${table} WHERE ${where} AND rowid > ? ORDER BY rowid LIMIT ?`
        const rows = tables.all<{ place: number }>(sql, key, last, ROWS_PER_SLICE)
        slice.rows = slice.rows.concat(rows.flatMap(rowTable.rowsOf))
        slice.places[table] = rows.at(-1)?.place ?? last
        slice.taken += slice.places[`${table} count`] = count + rows.length
        slice.isLast &&= rows.length < ROWS_PER_SLICE
      }
      return slice
    }, true)
    this.handedOut = found?.places
    return found
  }
}
