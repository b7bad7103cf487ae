// What the caller gave this process and Node does not keep as it was. caller.sh notes some of it.
import { isUtf8 } from 'node:buffer'
import { readFileSync, realpathSync } from 'node:fs'
import { UsageError } from '@shared/errors'

const NOTE = 'STEPWATCH_CALLER_'
/** Node reads each byte that is not UTF-8 as this. */
const REPLACEMENT = '\uFFFD'

const noted = (name: string) => process.env[NOTE + name]

/** The soft `ulimit -n`. Null if Node was started directly. */
export const callersOpenFiles = (): number | null => Number(noted('OPEN_FILES')) || null

export const callerIgnoresHangUp = (): boolean => noted('NOHUP') !== undefined

export function callersEnvironment(): NodeJS.ProcessEnv {
  const dropped = Buffer.from(noted('VARIABLES') ?? '', 'base64').toString()
  const env: NodeJS.ProcessEnv = Object.fromEntries([
    ...[...dropped.matchAll(/([^=\0]+)=([^\0]*)/g)].map(([, name, value]) => [name, value]),
    ...Object.entries(process.env).filter(([name]) => !name.startsWith(NOTE)),
  ])
  const nodeOptions = noted('NODE_OPTIONS')
  return nodeOptions === undefined ? env : { ...env, NODE_OPTIONS: nodeOptions }
}

/**
 * The texts in which Node replaced bytes that are not UTF-8. Only on Linux can these be told from
 * texts that already held U+FFFD.
 */
function altered(texts: string[], original: 'cmdline' | 'environ'): string[] {
  const suspects = texts.filter((text) => text.includes(REPLACEMENT))
  if (suspects.length === 0 || process.platform === 'win32') return []
  if (process.platform !== 'linux') return suspects
  return readFileSync(`/proc/self/${original}`, 'latin1')
    .split('\0')
    .map((entry) => Buffer.from(entry, 'latin1'))
    .filter((bytes) => !isUtf8(bytes))
    .map(String)
}

/** Node can pass on only UTF-8, and a command must not run with other arguments than it was given. */
export function refuseAlteredArguments(): void {
  const [word] = altered(process.argv, 'cmdline')
  if (word !== undefined)
    throw new UsageError(
      `The argument "${word}" is not UTF-8, so it cannot be passed on unchanged. Put the command in a script, and run that.`,
    )
}

export function refuseAlteredFolder(): void {
  if (process.cwd().includes(REPLACEMENT) && !isUtf8(realpathSync.native('.', 'buffer')))
    throw new UsageError(
      `The path of this folder, ${process.cwd()}, is not UTF-8, so it cannot be passed on unchanged. From another folder, run a script that changes to it.`,
    )
}

/** The names of the variables that a command cannot inherit unchanged. */
export function alteredVariables(): string[] {
  const entries = Object.entries(process.env).map((entry) => entry.join('='))
  return altered(entries, 'environ').map((entry) => entry.split('=')[0]!.replace(NOTE, ''))
}
