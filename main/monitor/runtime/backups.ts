// Backups of an open catalog. They are made by a process of their own, at low priority, since
// checking and copying a large catalog would otherwise hold up every request.
import { execFile } from 'node:child_process'
import { statfsSync, statSync } from 'node:fs'
import { constants, setPriority } from 'node:os'
import { promisify } from 'node:util'
import type { Backup, CatalogWork } from '@shared/catalog-trouble'
import { draftBytes, removeAbandonedDrafts, usableBackups } from '../../catalog/backups'
import type { Catalog } from '../../catalog/catalog'
import type { OnWork } from '../../catalog/database'
import type { Home } from '../../hosts/local/home'
import { AS_NODE, SCRIPTS } from '../../hosts/local/installation'

const DAY_MS = 86_400_000
/** A rolling backup must leave this many times its own size free, for the runs' sake. */
const SPARE_ROOM = 2
const PROGRESS_INTERVAL_MS = 250

interface BackupOptions {
  isRolling?: boolean
  signal?: AbortSignal
  onWork?: OnWork
}

/** The process checks first and then copies, so its draft tells both the phase and the share. */
function workOf(home: Home, pid: number, bytes: number): CatalogWork {
  const written = draftBytes(home.catalog, pid)
  if (written === null) return { phase: 'checking', bytes }
  return { phase: 'backingUp', bytes, share: Math.min(1, written / bytes) }
}

/** A stopped backup fails once its process has ended and its draft is gone. */
export async function backUpInBackground(
  { database }: Catalog,
  home: Home,
  { isRolling, signal, onWork }: BackupOptions,
): Promise<Backup> {
  signal?.throwIfAborted()
  const bytes = database.usedBytes()
  const words = [SCRIPTS.cli, 'catalog', 'backup', '--json', ...(isRolling ? ['--rolling'] : [])]
  const env = { ...process.env, ...AS_NODE, STEPWATCH_HOME: home.folder }
  const backup = promisify(execFile)(process.execPath, words, { env })
  const { child } = backup
  child.once('spawn', () => setPriority(child.pid!, constants.priority.PRIORITY_LOW))
  const stop = () => child.kill()
  signal?.addEventListener('abort', stop)
  const ticker =
    onWork && setInterval(() => onWork(workOf(home, child.pid!, bytes)), PROGRESS_INTERVAL_MS)
  try {
    return JSON.parse((await backup).stdout)
  } catch (error) {
    removeAbandonedDrafts(home.catalog)
    signal?.throwIfAborted()
    const reason = (error as { stderr?: string }).stderr?.replace(/^stepwatch: /, '').trim()
    throw new Error(`No backup was made. ${reason ?? ''}`.trim(), { cause: error })
  } finally {
    clearInterval(ticker)
    signal?.removeEventListener('abort', stop)
  }
}

const statsOf = (path: string) => statSync(path, { throwIfNoEntry: false })

/** At most one a day, and only of a catalog that has runs and has been written to since the last. */
export function isBackupDue({ database, preferences, runs }: Catalog, now: number): boolean {
  if (!preferences.settings().backsUp || database.trouble || runs.revision() === 0) return false
  const [last] = usableBackups(database.path)
  if (!last) return true
  const files = [database.path, `${database.path}-wal`].flatMap((path) => statsOf(path) ?? [])
  const writtenAt = Math.max(...files.filter(({ size }) => size > 0).map(({ mtimeMs }) => mtimeMs))
  return Math.abs(now - last.madeAt) >= DAY_MS && (writtenAt > last.madeAt || now < last.madeAt)
}

export async function backUpIfDue(catalog: Catalog, home: Home): Promise<void> {
  if (!isBackupDue(catalog, Date.now())) return
  removeAbandonedDrafts(home.catalog)
  const { bavail, bsize } = statfsSync(home.folder)
  if (bavail * bsize < (1 + SPARE_ROOM) * statSync(home.catalog).size)
    throw new Error('The daily backup of the catalog was left out, since its disk is nearly full.')
  await backUpInBackground(catalog, home, { isRolling: true })
}
