// Reads a tracker's SQLite database without changing it. A local one with a rollback journal is opened
// where it lies. One in WAL mode is copied, since even a reader would leave files beside it.
import { tmpdir } from 'node:os'
import { setTimeout as pause } from 'node:timers/promises'
import type Sqlite from 'better-sqlite3'
import pLimit from 'p-limit'
import { codeOf, messageOf } from '@shared/errors'
import { LOCAL } from '@shared/model'
import { loadSqlite } from '../../catalog/sqlite'
import type { Host } from '../../hosts/host'
import { Mirror, versionOf } from './mirror'

export interface Tables {
  all<Row>(sql: string, ...values: unknown[]): Row[]
  /** None for a table that it lacks. */
  columnsOf(table: string): string[]
}

const WAL_FORMAT = { at: 18, value: 2 }
const BUSY = { tries: 100, pauseMs: 20 }
/** A connection is kept for the runs that are read one after the other, and a copy for the next poll. */
const IDLE_MS = { connection: 1000, mirror: 30 * 60_000 }
/** While a run is polled, copying takes at most this share of the time. */
const COPYING_SHARE = 1 / 10

const readers = new WeakMap<Host, Map<string, DatabaseReader>>()

function tablesOf(connection: Sqlite.Database): Tables {
  const statements = new Map<string, Sqlite.Statement>()
  const columns = new Map<string, string[]>()
  const all = <Row>(sql: string, ...values: unknown[]) => {
    if (!statements.has(sql)) statements.set(sql, connection.prepare(sql))
    return statements.get(sql)!.all(...values) as Row[]
  }
  return {
    all,
    columnsOf(table) {
      const sql = 'SELECT name FROM pragma_table_info(?)'
      if (!columns.get(table)?.length)
        columns.set(
          table,
          all<{ name: string }>(sql, table).map(({ name }) => name),
        )
      return columns.get(table)!
    },
  }
}

export class DatabaseReader {
  private readonly inTurn = pLimit(1)
  private open: { connection: Sqlite.Database; tables: Tables; inode: string } | null = null
  private mirror: Mirror | null = null
  private copied = { version: '', restsUntil: 0 }
  private timers: NodeJS.Timeout[] = []

  private constructor(
    private readonly host: Host,
    private readonly path: string,
  ) {}

  /** All runs of a store share one. */
  static of(host: Host, path: string): DatabaseReader {
    const known = readers.get(host) ?? new Map<string, DatabaseReader>()
    readers.set(host, known)
    if (!known.has(path)) known.set(path, new DatabaseReader(host, path))
    return known.get(path)!
  }

  /** The work sees one moment of the database. Null if the file is gone. */
  read<Result>(work: (tables: Tables) => Result, mayBeStale = false): Promise<Result | null> {
    return this.inTurn(async () => {
      this.timers.forEach(clearTimeout)
      try {
        const info = await this.host.stat(this.path)
        if (!info) return null
        if (this.open?.inode !== info.inode) this.close()
        if (!this.open && !this.mirror && (await this.needsMirror()))
          this.mirror = new Mirror(this.host, this.path)
        if (this.mirror) await this.updateMirror(this.mirror, mayBeStale)
        return await this.whenFree(work, info.inode)
      } catch (error) {
        if (codeOf(error) !== 'ENOSPC') throw error
        // Half a copy would keep the disk full.
        this.forgetMirror()
        throw new Error(
          `there is no room for a copy of it in ${tmpdir()}. Free some, or set TMPDIR to another folder`,
          { cause: error },
        )
      } finally {
        this.timers = [
          setTimeout(() => this.close(), IDLE_MS.connection).unref(),
          setTimeout(() => this.forgetMirror(), IDLE_MS.mirror).unref(),
        ]
      }
    })
  }

  private async needsMirror(): Promise<boolean> {
    if (this.host.name !== LOCAL) return true
    return (await this.host.read(this.path, WAL_FORMAT.at, 1))[0] === WAL_FORMAT.value
  }

  private async updateMirror(mirror: Mirror, mayBeStale: boolean): Promise<void> {
    if (mayBeStale && performance.now() < this.copied.restsUntil) return
    const version = await versionOf(this.host, this.path)
    if (version === this.copied.version) return
    const begunAt = performance.now()
    this.close()
    this.copied = { version: '', restsUntil: 0 }
    await mirror.update()
    this.copied = { version, restsUntil: begunAt + (performance.now() - begunAt) / COPYING_SHARE }
  }

  private async whenFree<Result>(work: (tables: Tables) => Result, inode: string): Promise<Result> {
    for (let tries = 1; ; tries++) {
      try {
        if (!this.open) {
          const connection = new (loadSqlite())(this.mirror?.path ?? this.path, {
            readonly: true,
            timeout: 0,
          })
          this.open = { connection, tables: tablesOf(connection), inode }
        }
        const { connection, tables } = this.open
        return connection.transaction(() => work(tables))()
      } catch (error) {
        // Without its code, nobody takes it for trouble with the catalog.
        if (codeOf(error) !== 'SQLITE_BUSY' || tries === BUSY.tries)
          throw new Error(messageOf(error), { cause: error })
        await pause(BUSY.pauseMs)
      }
    }
  }

  private close(): void {
    this.open?.connection.close()
    this.open = null
  }

  private forgetMirror(): void {
    this.mirror?.remove()
    this.mirror = null
    this.copied = { version: '', restsUntil: 0 }
  }
}
