// The two reasons for which a catalog is left alone.
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs'
import type { TroubleKind } from '@shared/catalog-trouble'
import { codeOf } from '@shared/errors'
import { usableBackups } from './backups'

const CODES = { damaged: 'SQLITE_CORRUPT', newer: 'SQLITE_NEWER' }

/** It has a code like SQLite's own, so that whatever outlives those errors outlives this one. */
export const troubleError = (kind: TroubleKind): Error =>
  Object.assign(new Error(`The catalog is ${kind}.`), { code: CODES[kind] })

export function troubleOf(error: unknown): TroubleKind | null {
  const code = codeOf(error) ?? ''
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return 'damaged'
  if (code === CODES.newer) return 'newer'
  return error instanceof Error && error.cause ? troubleOf(error.cause) : null
}

/** Damage shows only to a query that meets it. This file tells the processes that come later. */
export const damageNote = {
  pathOf: (catalog: string) => `${catalog}-damaged`,
  exists: (catalog: string) => existsSync(damageNote.pathOf(catalog)),
  remove: (catalog: string) => rmSync(damageNote.pathOf(catalog), { force: true }),
  leave(catalog: string): void {
    try {
      writeFileSync(damageNote.pathOf(catalog), '', { mode: 0o600 })
    } catch {
      // They will meet the damage for themselves.
    }
  },
}

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0

/**
 * Whether the file is empty or gone, though its log or a backup shows that it was in use. SQLite
 * would take it for a new one, and delete the log.
 */
export const wasEmptied = (catalog: string): boolean =>
  sizeOf(catalog) === 0 && (sizeOf(`${catalog}-wal`) > 0 || usableBackups(catalog).length > 0)
