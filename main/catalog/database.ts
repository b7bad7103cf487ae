import { closeSync, mkdirSync, openSync, statfsSync } from 'node:fs'
import { dirname } from 'node:path'
import type Sqlite from 'better-sqlite3'
import type { Backup, CatalogWork, TroubleKind } from '@shared/catalog-trouble'
import { codeOf, messageOf } from '@shared/errors'
import { blockFor } from '../model/runtime'
import { backUp, usableBackups } from './backups'
import { MIGRATIONS } from './migrations'
import { loadSqlite } from './sqlite'
import { damageNote, troubleError, troubleOf, wasEmptied } from './trouble'

export const IN_MEMORY = ':memory:'

/**
 * A commit writes every page that it touches, about ten for a line of a live log, so pages are small.
 * Only a new catalog takes this size.
 */
export const PAGE_SIZE = 2048
/** Each checkpoint waits for the disk twice, so frequent ones slow an import. */
const CHECKPOINT = { mostBytes: 32 * 1024 ** 2, leastBytes: 128 * 1024, shareOfFree: 0.25 }
const REFIT_MS = 5000

const SHRINKING = { leastFreeBytes: 1024 ** 2, leastFreeShare: 0.2, mostUsedBytes: 512 * 1024 ** 2 }

/** How many times over a write may use up its timeout while other processes go on committing. */
const MOST_WAITS = 10

/** `statfs` types of NFS, SMB, CIFS, Lustre, GPFS, BeeGFS, Ceph, PanFS and AFS on Linux. */
const NETWORK_FILE_SYSTEMS = new Set([
  0x6969, 0x517b, 0xfe534d42, 0xff534d42, 0x0bd00bd0, 0x47504653, 0x19830326, 0x00c36400,
  0xaad7aaea, 0x5346414f,
])

function freeBytes(folder: string): number {
  try {
    const { bavail, bsize } = statfsSync(folder)
    return bavail * bsize
  } catch {
    return Infinity
  }
}

export function isOnNetworkFileSystem(folder: string): boolean {
  try {
    return process.platform === 'linux' && NETWORK_FILE_SYSTEMS.has(statfsSync(folder).type >>> 0)
  } catch {
    return false
  }
}

/** Reads the whole file, or up to the first fault. */
export function isWhole(connection: Sqlite.Database): boolean {
  try {
    return connection.pragma('integrity_check(1)', { simple: true }) === 'ok'
  } catch (error) {
    if (troubleOf(error)) return false
    throw error
  }
}

export const inUseLockOf = (catalog: string): string => `${catalog}-in-use`

export type OnWork = (work: CatalogWork) => void

/** A connection that prepares each statement once. */
export class Database {
  /** Once this is set, nothing more is written. */
  trouble: TroubleKind | null = null
  onTrouble = () => {}
  private readonly connection: Sqlite.Database
  private fittedAt = Infinity
  private inUseLock: Sqlite.Database | undefined
  private readonly transaction: Sqlite.Transaction<(work: () => unknown) => unknown>
  private readonly statements = new Map<string, Sqlite.Statement>()

  constructor(
    readonly path: string,
    timeoutMs: number,
    private readonly migrations = MIGRATIONS,
    private readonly onWork: OnWork = () => {},
  ) {
    if (path !== IN_MEMORY) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
      if (wasEmptied(path)) throw troubleError('damaged')
      createPrivately(path)
    }
    this.connection = new (loadSqlite())(path, { timeout: timeoutMs })
    try {
      this.transaction = this.connection.transaction((work) => work())
      this.prepareForUse(timeoutMs)
    } catch (error) {
      this.close()
      throw error
    }
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.watched(() => this.statement(sql).get(...values)) as Row | undefined
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.watched(() => this.statement(sql).all(...values)) as Row[]
  }

  run(sql: string, ...values: unknown[]): { changes: number; id: number } {
    if (!this.connection.inTransaction) return this.write(() => this.run(sql, ...values))
    const { changes, lastInsertRowid } = this.watched(() => this.statement(sql).run(...values))
    return { changes, id: Number(lastInsertRowid) }
  }

  /** Takes the write lock at the start, so that what the work reads cannot go stale. */
  write<Result>(work: () => Result): Result {
    if (!this.connection.inTransaction && performance.now() - this.fittedAt > REFIT_MS)
      this.fitLogToDisk()
    let hasBegun = false
    const checkedWork = () => {
      hasBegun = true
      this.requireWritable()
      return work()
    }
    for (let waits = 1; ; waits++) {
      const commitsBefore = this.connection.inTransaction ? null : this.commitsOfOthers()
      try {
        return this.watched(() => this.transaction.immediate(checkedWork)) as Result
      } catch (error) {
        if (hasBegun || codeOf(error) !== 'SQLITE_BUSY' || waits === MOST_WAITS) throw error
        // SQLite keeps no queue for the lock. One that changes hands is busy, not stuck.
        if (this.commitsOfOthers() === commitsBefore) throw error
      }
    }
  }

  /** For work that can be left out: it fails at once if another writer has the lock. */
  writeWithoutWaiting(work: () => void): void {
    const timeout = this.connection.pragma('busy_timeout', { simple: true })
    this.connection.pragma('busy_timeout = 0')
    try {
      this.write(work)
    } finally {
      this.connection.pragma(`busy_timeout = ${timeout}`)
    }
  }

  /** Lets several queries see one moment of the catalog. */
  read<Result>(work: () => Result): Result {
    return this.transaction.deferred(work) as Result
  }

  nextCount(counter: 'revision' | 'runs' | 'leases'): number {
    const sql = 'UPDATE counters SET value = value + 1 WHERE name = ? RETURNING value'
    return this.get<{ value: number }>(sql, counter)!.value
  }

  /**
   * Gives the disk back the room of what was deleted, once that is much of the file. Less is used again
   * by the next writes, and so is that of a catalog too large to write anew while others wait.
   */
  shrink(): void {
    const [pageBytes, pages, free] = ['page_size', 'page_count', 'freelist_count'].map(
      (name) => this.connection.pragma(name, { simple: true }) as number,
    ) as [number, number, number]
    const isWorthIt =
      free * pageBytes >= SHRINKING.leastFreeBytes && free >= pages * SHRINKING.leastFreeShare
    if (!isWorthIt || (pages - free) * pageBytes > SHRINKING.mostUsedBytes || this.trouble) return
    this.announce('shrinking')
    try {
      this.connection.exec('VACUUM')
      this.connection.pragma('wal_checkpoint(TRUNCATE)')
    } catch (error) {
      // A busy catalog or a full disk leaves it as it was.
      if (!isCatalogError(error)) throw error
    }
  }

  requireWhole(): void {
    if (this.trouble || !this.passesCheck()) throw this.noted(troubleError('damaged'))
  }

  /** It has a connection of its own, so this one may hold the write lock meanwhile. */
  backUp({ isRolling = false } = {}): Backup {
    this.requireWhole()
    this.announce('backingUp')
    const reader = new (loadSqlite())(this.path, { readonly: true })
    try {
      return backUp(reader, isRolling)
    } finally {
      reader.close()
    }
  }

  /** Without the pages that are free, so about what a backup takes. */
  usedBytes(): number {
    const count = (name: string) => this.connection.pragma(name, { simple: true }) as number
    return this.watched(() => (count('page_count') - count('freelist_count')) * count('page_size'))
  }

  close(): void {
    this.connection.close()
    this.inUseLock?.close()
  }

  private announce(phase: CatalogWork['phase']): void {
    this.onWork({ phase, bytes: this.usedBytes() })
  }

  private passesCheck(): boolean {
    this.announce('checking')
    return isWhole(this.connection)
  }

  private statement(sql: string): Sqlite.Statement {
    let statement = this.statements.get(sql)
    if (!statement) {
      statement = this.connection.prepare(sql)
      this.statements.set(sql, statement)
    }
    return statement
  }

  private watched<Result>(work: () => Result): Result {
    try {
      return work()
    } catch (error) {
      throw this.noted(error)
    }
  }

  private noted(error: unknown): unknown {
    if (codeOf(error) === 'SQLITE_FULL') this.fittedAt = -Infinity
    if (this.trouble || !troubleOf(error)) return error
    this.trouble = troubleOf(error)
    if (this.trouble === 'damaged') damageNote.leave(this.path)
    this.onTrouble()
    return error
  }

  /** A newer Stepwatch may migrate the catalog while this one has it open. */
  private requireWritable(): void {
    if (this.trouble) throw troubleError(this.trouble)
    if (this.version() > this.migrations.length) throw this.noted(troubleError('newer'))
  }

  /** Differs after any write, by this connection or another. */
  changeMark(): string {
    const { own } = this.get<{ own: number }>('SELECT total_changes() AS own')!
    return `${own} ${this.commitsOfOthers()}`
  }

  private version(): number {
    return this.get<{ user_version: number }>('PRAGMA user_version')!.user_version
  }

  private commitsOfOthers(): number {
    return this.get<{ data_version: number }>('PRAGMA data_version')!.data_version
  }

  private prepareForUse(timeoutMs: number): void {
    this.read(() => {
      this.requireWritable()
      // Tables without a version are another program's, or the header has been wiped.
      const hasTables = this.get('SELECT 1 FROM sqlite_schema')
      if (this.version() < 1 && hasTables) throw troubleError('damaged')
    })
    if (damageNote.exists(this.path)) {
      if (this.passesCheck()) damageNote.remove(this.path)
      else this.trouble = 'damaged'
    }
    this.connection.pragma(`page_size = ${PAGE_SIZE}`)
    this.connection.pragma('cache_size = -8000')
    const isOnNetwork = isOnNetworkFileSystem(dirname(this.path))
    if (isOnNetwork) this.markInUse(timeoutMs)
    // WAL needs memory shared between all who open the file, which machines do not have.
    if (!this.trouble)
      this.chooseJournal(isOnNetwork ? 'DELETE' : 'WAL', performance.now() + timeoutMs)
    this.connection.pragma('synchronous = NORMAL')
    this.fitLogToDisk()
    // A migration that makes a table anew would otherwise delete all that refers to the old one.
    this.connection.pragma('foreign_keys = OFF')
    if (this.version() < this.migrations.length) this.write(() => this.migrate())
    this.connection.pragma('foreign_keys = ON')
  }

  /** A write-ahead log that took the disk's last room could never be moved into the catalog. */
  private fitLogToDisk(): void {
    const { mostBytes, leastBytes, shareOfFree } = CHECKPOINT
    const room = freeBytes(dirname(this.path)) * shareOfFree
    const bytes = Math.min(mostBytes, Math.max(leastBytes, room))
    const pageSize = this.connection.pragma('page_size', { simple: true }) as number
    this.connection.pragma(`wal_autocheckpoint = ${Math.ceil(bytes / pageSize)}`)
    // Just above what those pages take, since growing the log again is slower than writing over it.
    this.connection.pragma(`journal_size_limit = ${Math.ceil(bytes * 1.25)}`)
    this.fittedAt = performance.now()
  }

  /** Without WAL an idle connection holds no lock, so it holds a read lock on an empty file. */
  private markInUse(timeout: number): void {
    try {
      this.inUseLock = new (loadSqlite())(inUseLockOf(this.path), { timeout })
      this.inUseLock.exec('BEGIN; SELECT 1 FROM sqlite_schema')
    } catch (error) {
      // A catalog in a folder that cannot be written can still be read.
      if (codeOf(error) !== 'SQLITE_CANTOPEN') throw error
    }
  }

  /** Under the write lock, so the backup misses no commit, and only one process makes it. */
  private migrate(): void {
    const version = this.version()
    if (version === this.migrations.length) return
    if (version > 0) {
      this.backUp()
      this.announce('upgrading')
    }
    for (const migration of this.migrations.slice(version)) this.connection.exec(migration)
    this.connection.pragma(`user_version = ${this.migrations.length}`)
  }

  /** SQLite does not wait by itself when two processes both switch a new file to WAL. */
  private chooseJournal(journal: 'DELETE' | 'WAL', deadline: number): void {
    for (;;) {
      try {
        this.connection.pragma(`journal_mode = ${journal}`)
        return
      } catch (error) {
        if (codeOf(error) !== 'SQLITE_BUSY' || performance.now() > deadline) throw error
        blockFor(10)
      }
    }
  }
}

/** Never opens a file that exists: closing it would drop the locks that this process holds on it. */
function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, 'wx', 0o600))
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
  }
}

const REASONS: [RegExp, string][] = [
  [/^SQLITE_(BUSY|LOCKED)/, 'another program keeps it locked'],
  [/^(SQLITE_FULL|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT)/, 'its disk is full'],
  [
    /^(SQLITE_READONLY|SQLITE_CANTOPEN|EACCES|EPERM|EROFS|ENOTDIR|EEXIST)/,
    'it cannot be written there',
  ],
]

export const isCatalogError = (error: unknown): boolean =>
  codeOf(error)?.startsWith('SQLITE_') ?? false

function explainTrouble(kind: TroubleKind, path: string): string {
  const reset = 'start a new one with "stepwatch catalog reset"'
  const restore = 'go back to a backup with "stepwatch catalog restore"'
  const ways = usableBackups(path).length > 0 ? `${restore}, or ${reset}` : reset
  return kind === 'newer'
    ? `a newer Stepwatch wrote it. Update Stepwatch. Or ${ways}; this one is kept`
    : `it is damaged. You can ${ways}; this one is kept`
}

export function explainCatalogError(error: unknown, path: string): string {
  const trouble = troubleOf(error)
  const reason = trouble
    ? explainTrouble(trouble, path)
    : (REASONS.find(([code]) => code.test(codeOf(error) ?? ''))?.[1] ?? messageOf(error))
  return `The catalog ${path} cannot be used: ${reason}.`
}
