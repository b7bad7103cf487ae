// Tells this machine's processes apart, finds their trees, and signals them.
import { execFile, execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { constants, hostname, uptime } from 'node:os'
import { promisify } from 'node:util'
import { codeOf } from '@shared/errors'
import type { ProcessIdentity } from '../../model/process-identity'

const IS_LINUX = process.platform === 'linux'
const IS_WINDOWS = process.platform === 'win32'
/** The unit of the times in /proc, on every Linux. */
const TICKS_PER_SECOND = 100
const NO_PARENT = -1

export interface ProcessInfo {
  pid: number
  parent: number
  group: number | null
  /** Linux counts the CPU time used so far; other systems give the current share of one core. */
  cpu: { seconds: number } | { percent: number }
  memoryBytes(): number
}

function readProc(path: string): string | null {
  try {
    return readFileSync(`/proc/${path}`, 'latin1')
  } catch {
    return null
  }
}

/** The fields after the name, which may itself hold spaces. Null for a zombie, which has ended. */
function statFields(pid: number | string): string[] | null {
  const stat = readProc(`${pid}/stat`)
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ')
  return fields && fields[0] !== 'Z' && fields[0] !== 'X' ? fields : null
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) === 'EPERM'
  }
}

function startTime(pid: number): string | null {
  if (IS_LINUX) return statFields(pid)?.[19] ?? null
  if (!exists(pid)) return null
  const [program, ...words] = IS_WINDOWS
    ? [
        'powershell',
        '-NoProfile',
        '-Command',
        `(Get-Process -Id ${pid}).StartTime.ToUniversalTime().ToString('o')`,
      ]
    : ['ps', '-o', 'lstart=', '-p', String(pid)]
  try {
    const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' }
    return (
      execFileSync(program!, words, {
        encoding: 'utf8',
        env,
        stdio: 'pipe',
        windowsHide: true,
      }).trim() || null
    )
  } catch {
    return null
  }
}

let bootId: string | undefined
const thisBoot = () => (bootId ??= readProc('sys/kernel/random/boot_id')?.trim()) ?? null

export function identify(pid: number): (ProcessIdentity & { startedAt: number | null }) | null {
  if (!Number.isInteger(pid) || pid <= 0) return null
  const started = startTime(pid)
  const place = { pid, hostname: hostname(), boot: thisBoot() }
  // A policy may forbid PowerShell, and then the pid alone has to do.
  if (started === null)
    return IS_WINDOWS && exists(pid) ? { ...place, started, startedAt: null } : null
  const startedAt = IS_LINUX
    ? Date.now() - (uptime() - Number(started) / TICKS_PER_SECOND) * 1000
    : Date.parse(IS_WINDOWS ? started : `${started} UTC`) || null
  return { ...place, started, startedAt }
}

/** Outside Linux, looking up a start time spawns a process, so the answer is cached. */
const RECHECK_MS = 30_000
const confirmedAt = new Map<string, number>()

export function isAlive({
  pid,
  started,
  hostname: machine,
  boot,
}: ProcessIdentity): boolean | null {
  if (machine !== hostname()) return null
  if (boot !== thisBoot() || !exists(pid)) return false
  if (started === null) return true
  const key = `${pid} ${started}`
  if (!IS_LINUX && Date.now() - (confirmedAt.get(key) ?? 0) < RECHECK_MS) return true
  if (startTime(pid) !== started) return false
  if (!IS_LINUX) confirmedAt.set(key, Date.now())
  return true
}

function linuxProcesses(): ProcessInfo[] {
  return readdirSync('/proc').flatMap((name) => {
    const fields = /^\d/.test(name) ? statFields(name) : null
    if (!fields) return []
    const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0)
    const memoryBytes = () =>
      Number(/^VmRSS:\s*(\d+)/m.exec(readProc(`${name}/status`) ?? '')?.[1] ?? 0) * 1024
    return {
      pid: Number(name),
      parent: Number(fields[1]),
      group: Number(fields[2]),
      cpu: { seconds: ticks / TICKS_PER_SECOND },
      memoryBytes,
    }
  })
}

async function allProcesses(): Promise<ProcessInfo[]> {
  if (IS_LINUX) return linuxProcesses()
  const { processes } = await import('systeminformation')
  const { list } = await processes()
  const starts = new Map(list.map(({ pid, started }) => [pid, started]))
  // On Windows an orphan keeps its parent's pid, which a newer, unrelated process may have reused.
  const isOrphan = ({ parentPid, started }: (typeof list)[number]) =>
    IS_WINDOWS && (starts.get(parentPid) ?? '') > started
  return list.map((one) => ({
    pid: one.pid,
    parent: isOrphan(one) ? NO_PARENT : one.parentPid,
    group: null,
    cpu: { percent: one.cpu },
    memoryBytes: () => one.memRss * 1024,
  }))
}

/** The processes, the members of the groups that they lead, and all their descendants. */
export async function treeOf(roots: number[]): Promise<ProcessInfo[]> {
  const all = await allProcesses()
  const tree = new Set(
    all.filter(({ pid, group }) => roots.includes(pid) || roots.includes(group ?? -1)),
  )
  for (const member of tree) {
    for (const other of all) if (other.parent === member.pid) tree.add(other)
  }
  return [...tree]
}

/** The processes that have this entry in their environment. It finds orphans, on Linux only. */
export function carrying(variable: string): number[] {
  if (!IS_LINUX) return []
  const carries = (name: string) =>
    /^\d/.test(name) && `\0${readProc(`${name}/environ`)}`.includes(`\0${variable}\0`)
  return readdirSync('/proc').filter(carries).map(Number)
}

/** As it was when the process started. Null if it was not set, and outside Linux. */
export function variableOf(pid: number, name: string): string | null {
  const entries = readProc(`${pid}/environ`)?.split('\0')
  return entries?.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1) ?? null
}

/** Empty outside Linux, and for a process that has ended. */
export const nameOfProcess = (pid: number): string => readProc(`${pid}/comm`)?.trim() ?? ''

/** As after Ctrl-Z. Known on Linux only. */
export const isSuspended = (pid: number): boolean => statFields(pid)?.[0] === 'T'

/** Null outside Linux, and for a process that has ended. */
export function groupOf(pid: number): number | null {
  const group = statFields(pid)?.[2]
  return group === undefined ? null : Number(group)
}

/** Linux only. Null until the process has ended, and 0 where the status is not shown. */
export function waitStatusOf(pid: number): number | null {
  if (statFields(pid)) return null
  const stat = readProc(`${pid}/stat`)
  return Number(stat?.slice(stat.lastIndexOf(')') + 2).split(' ')[49] ?? 0)
}

/** Null outside Linux, and for another user's process. */
export function executableOf(pid: number): string | null {
  try {
    return readlinkSync(`/proc/${pid}/exe`)
  } catch {
    return null
  }
}

/** False outside Linux, where it cannot be seen. */
export function ignores(pid: number, signal: NodeJS.Signals): boolean {
  const mask = /^SigIgn:\s*([\da-f]+)/m.exec(readProc(`${pid}/status`) ?? '')?.[1]
  if (mask === undefined) return false
  return ((BigInt(`0x${mask}`) >> BigInt(constants.signals[signal] - 1)) & 1n) === 1n
}

/** A negative pid is a group. A process that has gone meanwhile needs no signal. */
export function send(pid: number, signal: NodeJS.Signals | number): void {
  try {
    process.kill(pid, signal)
  } catch (error) {
    if (!['ESRCH', 'EPERM', 'EINVAL'].includes(codeOf(error) ?? '')) throw error
  }
}

/** Windows has no signals: a tree can only be ended, at once. */
async function endWindowsTrees(roots: number[]): Promise<void> {
  const words = ['/T', '/F', ...roots.flatMap((pid) => ['/PID', String(pid)])]
  await promisify(execFile)('taskkill', words, { windowsHide: true }).catch(() => {
    for (const pid of roots) send(pid, 'SIGKILL')
  })
}

/** Sends the signal once to each process of the tree, and returns those that may outlive it. */
export async function signalTree(roots: number[], signal: NodeJS.Signals): Promise<number[]> {
  if (IS_WINDOWS) return endWindowsTrees(roots).then(() => [])
  const tree = await treeOf(roots)
  const groupsAreKnown = tree.every(({ group }) => group !== null)
  if (signal === 'SIGKILL') for (const root of roots) send(-root, signal)
  for (const { pid } of tree) send(pid, signal)
  // A suspended process acts on SIGTERM only once it runs again.
  if (signal === 'SIGTERM') for (const { pid } of tree) send(pid, 'SIGCONT')
  if (!groupsAreKnown && tree.length === 0) for (const root of roots) send(-root, signal)
  return tree.map(({ pid }) => pid)
}
