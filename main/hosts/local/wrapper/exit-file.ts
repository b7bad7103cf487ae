import { closeSync, openSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { RUN_FILES, type Exit } from '../../run-folder'

const EXIT_FILE_BYTES = 1024

function ifPossible<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}

/**
 * Reserves disk space for the exit status, in case the disk fills. Returns a function that writes
 * it.
 */
export function reserveExitFile(folder: string): (exit: Exit) => void {
  const path = join(folder, RUN_FILES.exit)
  ifPossible(() => writeFileSync(path, ' '.repeat(EXIT_FILE_BYTES)))
  const held = ifPossible(() => openSync(path, 'r+'))

  return (exit) => {
    const text = JSON.stringify(exit).padEnd(EXIT_FILE_BYTES)
    // The folder may have been moved, or replaced by a copy, so it is written both by path and
    // through the open descriptor.
    ifPossible(() => writeFileSync(path, text, { flag: 'r+' }))
    if (held === undefined) return
    ifPossible(() => writeFileSync(held, text))
    ifPossible(() => closeSync(held))
  }
}
