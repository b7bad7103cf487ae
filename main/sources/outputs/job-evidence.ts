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
const MAX_SCRIPT_BYTES = 256 * 1024
const SCRIPT = /^[^-=][^=]*\.(py|sh|[cm]?js|R|jl|lua)$/
const PATH_OR_IMPORT = /["']([\w./-]{3,200})["']|^\s*(?:from|import) (\w+)/gm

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

/**
 * The texts in the script that may be paths, and the tools that it imports, since those write to a
 * folder of their name. A script that opens its file for each row gives no other sign.
 */
export async function pathsInScript(host: Host, { cwd, command }: JobEvidence): Promise<string[]> {
  const script = command.flatMap((word) => word.split(/\s+/)).find((word) => SCRIPT.test(word))
  const text =
    script && (await readSmallFile(host, host.paths.resolve(cwd, script), 0, MAX_SCRIPT_BYTES))
  const found = [...(text ?? '').matchAll(PATH_OR_IMPORT)].map(([, path, tool]) => (path ?? tool)!)
  return [...new Set(found)].map((path) => host.paths.resolve(cwd, path))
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
