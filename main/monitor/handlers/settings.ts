// What the Settings screen reads and changes, apart from webhooks and patterns.
import { statSync } from 'node:fs'
import type { Handlers, PushedEvent } from '@shared/contract'
import { usableBackups } from '../../catalog/backups'
import type { Catalog } from '../../catalog/catalog'
import type { Home } from '../../hosts/local/home'

type Requests =
  | 'settings.get'
  | 'settings.change'
  | 'folders.watched'
  | 'folders.unwatch'
  | 'catalog.describe'
  | 'catalog.backUp'

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0

export function settingsHandlers(
  { database, preferences }: Catalog,
  home: Home,
  emit: (event: PushedEvent) => void,
): Pick<Handlers, Requests> {
  return {
    'settings.get': () => preferences.settings(),

    'settings.change'(change) {
      database.write(() => {
        for (const [key, value] of Object.entries(change))
          if (value !== undefined) preferences.set(key, value)
      })
      emit({ type: 'settingsChanged', settings: preferences.settings() })
      return null
    },

    'folders.watched': () => preferences.watchedFolders(),

    'folders.unwatch'({ host, path }) {
      preferences.unwatchFolder(host, path)
      return null
    },

    'catalog.describe': () => ({
      folder: home.folder,
      path: home.catalog,
      bytes: sizeOf(home.catalog) + sizeOf(`${home.catalog}-wal`),
      backups: usableBackups(home.catalog),
    }),

    'catalog.backUp': async () => (await import('../runtime/backups')).backUpInBackground(home),
  }
}
