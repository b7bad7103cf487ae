import type { HostLoad } from '@shared/hosts'

const KIB = 1024

/** Reads what `sw_load` prints. CPU use is the share of busy time since the reading before. */
export class LoadMeter {
  private last: { busy: number; all: number; share: number | null } | undefined

  read(text: string): HostLoad {
    const numbers = (name: string) =>
      new RegExp(`^${name}:? +([\\d ]+)`, 'm').exec(text)?.[1]!.trim().split(/ +/).map(Number) ?? []
    const usage = (total = 0, free?: number) =>
      total > 0
        ? { totalBytes: total * KIB, usedBytes: free === undefined ? null : (total - free) * KIB }
        : null
    const times = numbers('cpu').slice(0, 8)
    const all = times.reduce((sum, time) => sum + time, 0)
    const busy = all - (times[3] ?? 0) - (times[4] ?? 0)
    const share =
      this.last && all > this.last.all
        ? (busy - this.last.busy) / (all - this.last.all)
        : (this.last?.share ?? null)
    this.last = { busy, all, share }
    return {
      cores: numbers('cores')[0] ?? null,
      cpu: share,
      memory: usage(numbers('MemTotal')[0], numbers('MemAvailable')[0]),
      disk: usage(...(numbers('disk') as [number, number])),
    }
  }
}
