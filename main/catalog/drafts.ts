// Temporary copies that name the process which made them. Ctrl-C ends synchronous work without any
// cleanup, so what it leaves is removed at the next use.
import { createHash } from 'node:crypto'
import { existsSync, lstatSync, mkdtempSync, readdirSync, readlinkSync, rmSync } from 'node:fs'
import { hostname, tmpdir } from 'node:os'
import { join } from 'node:path'
import { codeOf } from '@shared/errors'

const PID_NAMESPACE = '/proc/self/ns/pid'
const TEMPORARY_PREFIX = 'stepwatch-'
/** Of a catalog's draft with its journals, and of a temporary folder. What the user has renamed stays. */
const ENDINGS = String.raw`\.part(?:-journal|-wal|-shm)?|-\w+`

/** A folder may be shared with other machines or containers, whose pids mean nothing here. */
function machineMark(): string {
  const namespace = existsSync(PID_NAMESPACE) ? readlinkSync(PID_NAMESPACE) : ''
  return createHash('sha256').update(`${hostname()} ${namespace}`).digest('hex').slice(0, 8)
}

/** The part of a draft's name that tells whose it is, as in `pid4242-1f0c93ab`. */
export const ownerMark = (pid = process.pid): string => `pid${pid}-${machineMark()}`

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0)
    return false
  } catch (error) {
    return codeOf(error) === 'ESRCH'
  }
}

/** Windows has no user ids, and gives each user a temporary folder. */
const isOwn = (path: string) => !process.getuid || lstatSync(path).uid === process.getuid()

/** Tidying must never fail the work that it comes before. */
function ignoringFailure(work: () => void): void {
  try {
    work()
  } catch {
    // The next use tries again.
  }
}

/** Removes those of this user's drafts in the folder whose process has ended. */
export function removeAbandoned(folder: string, prefix: string): void {
  ignoringFailure(() => {
    const owner = new RegExp(`[.-]pid(\\d+)-${machineMark()}(?:${ENDINGS})$`)
    for (const name of readdirSync(folder)) {
      const pid = name.startsWith(prefix) && owner.exec(name)?.[1]
      if (!pid || !hasEnded(Number(pid))) continue
      const path = join(folder, name)
      ignoringFailure(() => isOwn(path) && rmSync(path, { recursive: true, force: true }))
    }
  })
}

/** A new folder in the system's temporary one. The caller removes it. */
export function temporaryFolder(purpose: string): string {
  removeAbandoned(tmpdir(), TEMPORARY_PREFIX)
  return mkdtempSync(join(tmpdir(), `${TEMPORARY_PREFIX}${purpose}-${ownerMark()}-`))
}
