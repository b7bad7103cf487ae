// What is known of a job that Stepwatch or a scheduler started, by which its files are told from others'.
import { readSmallFile, type Host } from '../../hosts/host'
import type { Stream } from '../../model/stream'

export interface JobEvidence {
  cwd: string
  command: string[]
  /** The machines on which its processes ran. */
  hostnames: string[]
  /** By the clock that dates its files. */
  startedAt: number
  endedAt: number | null
  /** The file in which a sampler notes its processes and the files that they hold open. */
  activityFile: string | null
  /** Absolute paths that the user says it writes to. */
  watched: string[]
  /** Set for a scheduler's job: whether it had its nodes to itself, among the user's jobs. */
  isAloneOnNodes?: boolean
  /** Its console log, if the jobs of a sweep in it are to become runs. */
  sweepLog?: string
}

export interface Activity {
  hostnames: Set<string>
  pids: Set<number>
  cwds: Set<string>
  open: Set<string>
}

const MAX_NAMED_PATHS = 100

/** Its lines are `host NAME`, `pid NUMBER`, `cwd PATH` and `open PATH`. */
export async function readActivity(host: Host, path: string | null): Promise<Activity> {
  const lines = ((path && (await readSmallFile(host, path))) || '').split('\n').slice(0, -1)
  const valuesOf = (kind: string) =>
    lines.flatMap((line) => (line.startsWith(`${kind} `) ? line.slice(kind.length + 1) : []))
  return {
    hostnames: new Set(valuesOf('host')),
    pids: new Set(valuesOf('pid').map(Number)),
    cwds: new Set(valuesOf('cwd')),
    open: new Set(valuesOf('open')),
  }
}

/** The words of its command that may be paths, and the paths that its logs print. */
export function namedPaths(command: string[], logs: Stream[]): string[] {
  const inCommand = command
    .slice(1)
    .flatMap((word) => [word, ...word.split(/[\s;|&<>]+/)])
    .map((word) => word.replace(/^[-+]*[\w.@-]+=/, '').replace(/^["']|["']$/g, ''))
    .filter((word) => /^[^-]/.test(word) && !/^[\d.e,+-]+$|[\n\0]/.test(word) && word.length < 500)
  const printed = logs.flatMap(({ digest: { paths = [], checkpoints = [] } }) => [
    ...paths,
    ...checkpoints.slice(-3).map(({ path }) => path),
  ])
  return [...new Set([...printed, ...inCommand])].slice(0, MAX_NAMED_PATHS)
}
