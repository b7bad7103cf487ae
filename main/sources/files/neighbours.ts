// The logs and configs that lie beside a file. In a folder of thousands of logs every one of them asks,
// so the answer for a crowded folder is shared for a moment.
import type { FolderEntry, Host } from '../../hosts/host'
import { groupBy } from '../../model/group-by'
import { kindOfFile, stemOf, type FileKind } from './file-kinds'

export interface Neighbours {
  logsByStem: Map<string, FolderEntry[]>
  configs: FolderEntry[]
}

const CROWDED = 50
const SHARED_MS = 1000

export const isKind =
  (...kinds: FileKind[]) =>
  (entry: FolderEntry): boolean =>
    !entry.isFolder && kinds.includes(kindOfFile(entry.name)!)

const latest = new WeakMap<Host, { folder: string; at: number; neighbours: Neighbours }>()

export async function neighboursIn(
  host: Host,
  folder: string,
  list: () => Promise<FolderEntry[]>,
): Promise<Neighbours> {
  const last = latest.get(host)
  if (last?.folder === folder && performance.now() - last.at < SHARED_MS) return last.neighbours
  const entries = await list()
  const neighbours = {
    logsByStem: groupBy(entries.filter(isKind('log')), ({ name }) => stemOf(name)),
    configs: entries.filter(isKind('config')),
  }
  if (entries.length > CROWDED) latest.set(host, { folder, at: performance.now(), neighbours })
  return neighbours
}
