import type { Host } from '../hosts/host'
import type { Hosts } from '../hosts/hosts'
import type { Locator } from '../model/run'
import type { JobBoards } from './jobs/job-boards'
import { sourceType } from './registry'
import type { Source } from './source'

/** The machine on which a run's files are read. */
export const hostOf = (hosts: Hosts, { kind, host }: Locator): Host =>
  sourceType(kind).files === 'host' ? hosts.get(host) : hosts.local

export async function openSource(
  hosts: Hosts,
  boards: JobBoards,
  locator: Locator,
  staysOpen = () => false,
): Promise<Source> {
  const type = sourceType(locator.kind)
  if ('open' in type) return type.open(hostOf(hosts, locator), locator, staysOpen)
  const board = await boards.get(locator.host)
  return board.scheduler.source(board, locator)
}
