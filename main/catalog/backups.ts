// Whole copies of the catalog, in a folder beside it.
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type Sqlite from 'better-sqlite3'
import { ROLLING_BACKUPS, type Backup } from '@shared/catalog-trouble'
import { ownerMark, removeAbandoned } from './drafts'
import { MIGRATIONS } from './migrations'

/** Where a SQLite file's header keeps `user_version`. */
const VERSION_OFFSET = 60

const ROLLING_SUFFIX = '.rolling.sqlite'
const DAY_MS = 86_400_000

const folderOf = (catalog: string) => join(dirname(catalog), 'backups')

/** The time, in a form that every file system takes as a name. */
export const timeAsName = (): string => new Date().toISOString().replace(/[:.]/g, '-')

function describe(path: string): Backup {
  const { mtimeMs, size } = statSync(path)
  return {
    path,
    madeAt: Math.round(mtimeMs),
    bytes: size,
    isRolling: path.endsWith(ROLLING_SUFFIX),
  }
}

/** Where a backup or a restored catalog is written until it is whole. */
export const draftOf = (path: string): string => `${path}.${ownerMark()}.part`

/** Removes what stopped backups and restores have left, with its journals. */
export function removeAbandonedDrafts(catalog: string): void {
  removeAbandoned(folderOf(catalog), 'catalog-')
  removeAbandoned(dirname(catalog), `${basename(catalog)}.`)
}

/** How much of its backup that process has written. Null while it has no draft. */
export function draftBytes(catalog: string, pid: number): number | null {
  const folder = folderOf(catalog)
  const ending = `.${ownerMark(pid)}.part`
  const name = existsSync(folder) && readdirSync(folder).find((one) => one.endsWith(ending))
  return name ? (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? null) : null
}

/** The connection must be outside any transaction. A copy gets its name only once it is whole. */
export function backUp(connection: Sqlite.Database, isRolling: boolean): Backup {
  const folder = folderOf(connection.name)
  const path = join(folder, `catalog-${timeAsName()}${isRolling ? ROLLING_SUFFIX : '.sqlite'}`)
  const draft = draftOf(path)
  removeAbandonedDrafts(connection.name)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  try {
    writeFileSync(draft, '', { mode: 0o600 })
    connection.prepare('VACUUM INTO ?').run(draft)
    renameSync(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
  if (isRolling) prune(connection.name, path)
  return describe(path)
}

/** Removes the oldest rolling backups, and the old drafts whose process cannot be asked after. */
function prune(catalog: string, newest: string): void {
  const older = usableBackups(catalog).filter(({ isRolling, path }) => isRolling && path !== newest)
  const drafts = readdirSync(folderOf(catalog))
    .filter((name) => /\.part(-journal)?$/.test(name))
    .map((name) => describe(join(folderOf(catalog), name)))
    .filter(({ madeAt }) => Date.now() - madeAt > DAY_MS)
  for (const { path } of [...older.slice(ROLLING_BACKUPS - 1), ...drafts])
    rmSync(path, { force: true })
}

/** Whether the file's header shows a catalog that this version can open. */
export function isOfKnownVersion(path: string): boolean {
  const bytes = Buffer.alloc(4)
  const file = openSync(path, 'r')
  try {
    readSync(file, bytes, 0, bytes.length, VERSION_OFFSET)
  } finally {
    closeSync(file)
  }
  return bytes.readInt32BE() >= 1 && bytes.readInt32BE() <= MIGRATIONS.length
}

/** The newest first. */
export function usableBackups(catalog: string): Backup[] {
  const folder = folderOf(catalog)
  return (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
    .filter((entry) => entry.isFile() && entry.name.endsWith('.sqlite'))
    .map(({ name }) => join(folder, name))
    .filter(isOfKnownVersion)
    .map(describe)
    .sort((a, b) => b.madeAt - a.madeAt)
}
