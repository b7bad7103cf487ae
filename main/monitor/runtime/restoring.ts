// Replaces the catalog, and works out what the user must be told of it.
import { REPLACEMENT_NOTICE, type Replacement } from '@shared/catalog-trouble'
import { LOCAL } from '@shared/model'
import { Catalog } from '../../catalog/catalog'
import type { OnWork } from '../../catalog/database'
import { replaceCatalog } from '../../catalog/replacing'
import type { Home } from '../../hosts/local/home'
import { stopWatcher } from '../../hosts/local/watcher-process'
import { sourceType } from '../../sources/registry'
import { RemoteLaunches } from '../runs/remote-launches'

/** Without a backup, it starts a new catalog. */
export function restoreCatalog(home: Home, backup?: string, onWork?: OnWork): Replacement {
  // It has the catalog open. The next command starts another.
  stopWatcher(home)
  const old = replaceCatalog(home.catalog, backup, onWork)
  const remoteLaunches = new Set(new RemoteLaunches(home).ids())
  const catalog = Catalog.open(home.catalog, undefined, onWork)
  try {
    const leftBehind = old.runs
      ?.filter(({ id }) => !catalog.runs.get(id) && !remoteLaunches.has(id))
      .filter(({ kind, host }) => !sourceType(kind).isWrapped || host !== LOCAL)
      .map(({ name, host, path }) => ({ name, host, path }))
    const replacement = { setAsideIn: old.setAsideIn, leftBehind: leftBehind ?? null }
    catalog.database.write(() => {
      catalog.preferences.setReplacedAt(Date.now())
      catalog.deliveries.giveUp('The catalog was restored from a backup.')
      catalog.preferences.setOfScreen(REPLACEMENT_NOTICE, replacement)
    })
    return replacement
  } finally {
    catalog.close()
  }
}
