// `events.out.tfevents.SECONDS.HOST.PID.N` says who made the file. tensorboardX leaves out the pid.

const NAME = /tfevents\.(\d{9,10})\.(.+?)(?:\.(\d+)\.\d+(?:\D.*)?)?$/

export interface EventFileOrigin {
  /** By the clock of its host. */
  createdAt: number
  hostname: string
  pid: number | null
}

export function originOfEventFile(name: string): EventFileOrigin | null {
  const [, seconds, hostname, pid] = NAME.exec(name) ?? []
  if (!hostname) return null
  return { createdAt: Number(seconds) * 1000, hostname, pid: pid ? Number(pid) : null }
}

/** One of them may have its domain. */
export const isSameHost = (a: string, b: string): boolean =>
  a.split('.')[0]!.toLowerCase() === b.split('.')[0]!.toLowerCase()
