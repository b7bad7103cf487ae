// What processes have open. Only Linux tells, and only of the user's own.
import { lstatSync, readdirSync, readlinkSync } from 'node:fs'

/** A trainer opens its logs before its thousands of shards and sockets. */
const MAX_DESCRIPTORS = 256
const OWNER_MAY_WRITE = 0o200

function unlessGone<Result>(look: () => Result): Result | null {
  try {
    return look()
  } catch {
    return null
  }
}

export const cwdOf = (pid: number): string | null =>
  unlessGone(() => readlinkSync(`/proc/${pid}/cwd`))

export function filesWrittenBy(pid: number): string[] {
  const descriptors = unlessGone(() => readdirSync(`/proc/${pid}/fd`)) ?? []
  return descriptors
    .filter((descriptor) => Number(descriptor) < MAX_DESCRIPTORS)
    .flatMap((descriptor) => {
      const link = `/proc/${pid}/fd/${descriptor}`
      const path = unlessGone(() => readlinkSync(link))
      if (!path || !/^\/(?!dev\/(?!shm)|proc\/)/.test(path)) return []
      return (unlessGone(() => lstatSync(link).mode) ?? 0) & OWNER_MAY_WRITE ? path : []
    })
}

/** For each file that another process holds open for writing, the oldest such process. */
export function writersOfFiles(): Map<string, number> {
  const pids = (unlessGone(() => readdirSync('/proc')) ?? []).map(Number).filter(Boolean)
  const others = pids.filter((pid) => pid !== process.pid).sort((a, b) => b - a)
  return new Map(others.flatMap((pid) => filesWrittenBy(pid).map((path) => [path, pid] as const)))
}
