// Writes files so that each appears whole or not at all, even after Ctrl-C.
import { randomBytes } from 'node:crypto'
import { rmSync, writeFileSync } from 'node:fs'
import { open, rename, type FileHandle } from 'node:fs/promises'
import { dirname, join } from 'node:path'

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

type Write<Result> = (file: FileHandle) => Promise<Result>
export type WriteWhole = <Result>(target: string, write: Write<Result>) => Promise<Result>

export async function writeOpened<Result>(
  path: string,
  flags: string,
  write: Write<Result>,
): Promise<Result> {
  const file = await open(path, flags)
  try {
    return await write(file)
  } finally {
    await file.close()
  }
}

/** One set of handlers serves all files, since a signal is lost if its handler goes before it has run. */
export async function withWholeFiles<Result>(
  work: (writeWhole: WriteWhole) => Promise<Result>,
): Promise<Result> {
  const drafts = new Set<string>()
  const discard = () => drafts.forEach((draft) => rmSync(draft, { force: true }))
  const onSignal = (signal: NodeJS.Signals) => {
    discard()
    process.kill(process.pid, signal)
  }
  const writeWhole: WriteWhole = async (target, write) => {
    const draft = join(dirname(target), `.stepwatch-${randomBytes(6).toString('hex')}.part`)
    // Made at once, so that it cannot appear after a signal has been handled.
    writeFileSync(draft, '', { flag: 'wx' })
    drafts.add(draft)
    const result = await writeOpened(draft, 'r+', write)
    await rename(draft, target)
    drafts.delete(draft)
    return result
  }

  for (const signal of SIGNALS) process.once(signal, onSignal)
  try {
    return await work(writeWhole)
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal)
    discard()
  }
}
