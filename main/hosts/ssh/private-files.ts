import { posix } from 'node:path'
import { quote } from './quote'

/**
 * A command that makes a folder with these files, which only the user can read. printf is built into
 * the shell, so their text is never an argument of a process.
 */
export function writePrivately(folder: string, files: Record<string, string>): string {
  const paths = Object.keys(files).map((name) => posix.join(folder, name))
  const folders = [...new Set([folder, ...paths.map(posix.dirname)])]
  const writes = Object.values(files).map(
    (text, at) => `printf %s ${quote(text)} >${quote(paths[at]!)}`,
  )
  return `(${['umask 077', `mkdir -p ${folders.map(quote).join(' ')}`, ...writes].join(' && ')})`
}
