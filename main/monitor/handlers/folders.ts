import type { Handlers } from '@shared/contract'
import { codeOf } from '@shared/errors'
import type { FolderListing } from '@shared/hosts'
import { LOCAL } from '@shared/model'
import type { Host } from '../../hosts/host'
import type { MonitorParts } from '../parts'

const MAX_ENTRIES = 2000

/** One folder, for the dialog in which the user picks a source. */
async function listFolder(host: Host, wanted: string): Promise<FolderListing> {
  try {
    const path = await host.resolve(wanted)
    const entries = (await host.list(path))
      .filter(({ name }) => !name.startsWith('.'))
      .sort(
        (a, b) =>
          Number(b.isFolder) - Number(a.isFolder) ||
          a.name.localeCompare(b.name, 'en', { numeric: true }),
      )
      .slice(0, MAX_ENTRIES)
      .map(({ name, isFolder }) => ({ name, isFolder, path: host.paths.join(path, name) }))
    const parent = host.paths.dirname(path)
    return { path, parent: parent === path ? null : parent, entries }
  } catch (error) {
    if (!codeOf(error)) throw error
    throw new Error(
      `${wanted} ${codeOf(error) === 'EACCES' ? 'may not be read' : 'is not a folder'}.`,
      { cause: error },
    )
  }
}

export function folderHandlers({ catalog: { preferences }, hosts }: MonitorParts) {
  return {
    'folders.list': ({ host = LOCAL, path }) => listFolder(hosts.get(host), path || '~'),
    'folders.watched': () => preferences.watchedFolders(),
    'folders.unwatch'({ host, path }) {
      preferences.unwatchFolder(host, path)
      return null
    },
  } satisfies Partial<Handlers>
}
