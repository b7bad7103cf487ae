// The requests about the catalog's file.
import { existsSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, sep } from 'node:path'
import type { Handlers } from '@shared/contract'
import { LOCAL } from '@shared/model'
import { usableBackups } from '../../catalog/backups'
import type { MonitorParts } from '../parts'

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0

const realPathOf = (path: string) =>
  existsSync(path)
    ? realpathSync.native(path)
    : join(realpathSync.native(dirname(path)), basename(path))

export function catalogHandlers({ home, catalog, ingest, emit }: MonitorParts) {
  const { database, runs } = catalog
  let backups = new AbortController()
  return {
    'catalog.describe': () => ({
      folder: home.folder,
      path: home.catalog,
      bytes: sizeOf(home.catalog) + sizeOf(`${home.catalog}-wal`),
      backups: usableBackups(home.catalog),
    }),

    'catalog.check'() {
      database.requireWhole()
      return null
    },

    async 'catalog.backUp'({ isRolling }) {
      if (ingest.scope !== 'all') return database.backUp({ isRolling })
      const { signal } = backups
      const { backUpInBackground } = await import('../runtime/backups')
      return backUpInBackground(catalog, home, {
        isRolling,
        signal,
        onWork: (work) => emit({ type: 'catalogWork', ...work }),
      })
    },

    'catalog.stopBackup'() {
      backups.abort(new Error('The backup was stopped.'))
      backups = new AbortController()
      return null
    },

    'exports.checkTarget'({ path }) {
      const isOwn =
        path.replace(/-(wal|shm|journal)$/, '') === realPathOf(home.catalog) ||
        [home.runs, home.imports].some((folder) => path.startsWith(realPathOf(folder) + sep))
      if (isOwn) throw new Error(`${path} is part of Stepwatch's own data. Choose another path.`)
      const reader = runs.nameOfReader(LOCAL, path)
      if (reader) throw new Error(`${path} is a source of ${reader}. Choose another path.`)
      return null
    },
  } satisfies Partial<Handlers>
}
