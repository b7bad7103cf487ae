// Puts a backup, or a new catalog, in a catalog's place. The catalog itself is only ever moved.
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type Sqlite from 'better-sqlite3'
import { codeOf } from '@shared/errors'
import type { Locator } from '../model/run'
import { draftOf, isOfKnownVersion, removeAbandonedDrafts, timeAsName } from './backups'
import { inUseLockOf, isWhole, PAGE_SIZE, type OnWork } from './database'
import { loadSqlite } from './sqlite'
import { troubleError, troubleOf } from './trouble'

const COMPANIONS = ['-wal', '-shm', '-journal', '-damaged']
/** Time for a short command to finish. */
const LOCK_TIMEOUT_MS = 2000

/**
 * What was still to be told when a backup was made has been told since. A run that is live now is
 * watched anew, from the step that it has reached.
 */
const FORGET_PENDING_WORK = `
  DELETE FROM alert_watches;
  UPDATE alert_claims SET news = NULL;
  UPDATE alerts SET is_seen = 1;
  DELETE FROM leases`

export interface OldCatalog {
  /** The folder that now holds it, if there was one. */
  setAsideIn: string | null
  /** Null if it cannot be read. */
  runs: (Locator & { id: string; name: string })[] | null
}

/** A process that had the catalog open would go on writing to the file that was moved away. */
function whileLocked<Result>(path: string, work: (connection: Sqlite.Database) => Result): Result {
  const connection = new (loadSqlite())(path, { timeout: LOCK_TIMEOUT_MS })
  try {
    connection.pragma('locking_mode = EXCLUSIVE')
    connection.exec('BEGIN EXCLUSIVE; ROLLBACK')
    return work(connection)
  } catch (error) {
    if (!codeOf(error)?.startsWith('SQLITE_BUSY')) throw error
    throw new Error('Another Stepwatch has the catalog open. Close it, and try again.', {
      cause: error,
    })
  } finally {
    connection.close()
  }
}

/** Also refuses a catalog that is in use. */
function runsIn(catalog: string): OldCatalog['runs'] {
  if (!statSync(catalog, { throwIfNoEntry: false })?.size) return null
  const sql = "SELECT id, name, kind, host, path FROM runs WHERE standing = 'listed'"
  try {
    return whileLocked(catalog, (connection) => connection.prepare(sql).all() as OldCatalog['runs'])
  } catch (error) {
    // Another program's file, or a newer catalog, may have no such table.
    if (troubleOf(error) || codeOf(error) === 'SQLITE_ERROR') return null
    throw error
  }
}

/** It has a header and no tables. A file of no bytes would pass for a catalog that was emptied. */
function createEmpty(path: string): void {
  new (loadSqlite())(path).exec(`PRAGMA page_size = ${PAGE_SIZE}; PRAGMA user_version = 0`).close()
}

function copyBackup(backup: string, copy: string, onWork?: OnWork): void {
  if (!existsSync(backup)) throw new Error(`${backup} does not exist.`)
  const bytes = statSync(backup).size
  onWork?.({ phase: 'copyingBackup', bytes })
  copyFileSync(backup, copy)
  if (!isOfKnownVersion(copy))
    throw new Error(`${backup} is not a catalog that this version of Stepwatch can use.`)
  onWork?.({ phase: 'checkingBackup', bytes })
  const connection = new (loadSqlite())(copy)
  try {
    if (!isWhole(connection))
      throw new Error(`${backup} is damaged.`, { cause: troubleError('damaged') })
    connection.exec(FORGET_PENDING_WORK)
  } finally {
    connection.close()
  }
}

/** In a folder of its own and under its own name, it can be opened again through STEPWATCH_HOME. */
function setAside(catalog: string): OldCatalog {
  const runs = runsIn(catalog)
  const files = [...COMPANIONS, ''].map((suffix) => catalog + suffix).filter(existsSync)
  if (files.length === 0) return { setAsideIn: null, runs }
  const folder = join(dirname(catalog), 'set-aside', timeAsName())
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  for (const file of files) renameSync(file, join(folder, basename(file)))
  return { setAsideIn: folder, runs }
}

/** The replacement is made ready first, so a backup that cannot be used changes nothing. */
export function replaceCatalog(catalog: string, backup?: string, onWork?: OnWork): OldCatalog {
  const draft = draftOf(catalog)
  const swap = () => {
    const old = setAside(catalog)
    renameSync(draft, catalog)
    return old
  }
  mkdirSync(dirname(catalog), { recursive: true, mode: 0o700 })
  try {
    if (backup === undefined) createEmpty(draft)
    else copyBackup(backup, draft, onWork)
    // Only now, since the backup may itself be a draft that the user has rescued.
    removeAbandonedDrafts(catalog)
    chmodSync(draft, 0o600)
    return existsSync(inUseLockOf(catalog)) ? whileLocked(inUseLockOf(catalog), swap) : swap()
  } finally {
    rmSync(draft, { force: true })
  }
}
