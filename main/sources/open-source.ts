import type { Host } from '../hosts/host'
import type { Locator } from '../model/run'
import { FileSource } from './files/file-source'
import type { JobBoards } from './jobs/job-boards'
import { LaunchedSource } from './launched/launched-source'
import type { Source } from './source'
import { StoredSource } from './stored/stored-source'

export async function openSource(host: Host, locator: Locator, boards: JobBoards): Promise<Source> {
  if (locator.kind === 'stored') return new StoredSource()
  if (locator.kind === 'launched') return new LaunchedSource(host, locator.path)
  if (locator.kind === 'file' || locator.kind === 'folder') return new FileSource(host, locator)
  const board = await boards.get(locator.host)
  return board.scheduler.source(board, locator)
}
