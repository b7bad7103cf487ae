import type { HostInfo } from '@shared/hosts'
import { LOCAL } from '@shared/model'
import { savedStore } from '../api/saved-store'

const shown = savedStore<{ scheduler: string | null }>('jobs', { scheduler: null })

export const useShownScheduler = (): string | null => shown.use(({ scheduler }) => scheduler)

export const showScheduler = (scheduler: string): void => shown.change({ scheduler })

/** The hosts that may have Slurm, the likeliest first. */
export function slurmHosts({ hosts, aliases }: { hosts: HostInfo[]; aliases: string[] }): string[] {
  const saved = hosts.map(({ name }) => name).filter((name) => name !== LOCAL)
  return [...new Set([...saved, ...aliases, LOCAL])]
}
