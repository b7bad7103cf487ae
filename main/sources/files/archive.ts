// A zip of a run's folder, as dragonfarm's results come back from a cloud GPU.
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { formatBytes } from '@shared/display'
import { messageOf } from '@shared/errors'
import { MAX_DOCUMENT_BYTES } from '../../formats/limits'
import type { Host } from '../../hosts/host'
import { kindOfFile } from './file-kinds'
import { damagedZip, entriesOf, totalSize, UnpackedFiles, type UnpackOptions } from './zip'

const MAX_UNPACKED_BYTES = 4 * MAX_DOCUMENT_BYTES

export const isArchive = (path: string): boolean => /\.zip$/i.test(path)

function isWanted(name: string): boolean {
  const parts = name.split(/[\\/]/)
  return !!kindOfFile(parts.at(-1)!) && !parts.some((part) => part === '..' || part.includes(':'))
}

/** Unpacks the logs, metrics and configs into `target`, and leaves the weights. */
export async function unpackArchive(
  host: Host,
  path: string,
  size: number,
  target: string,
  options: UnpackOptions,
): Promise<void> {
  const unreadable = (error: unknown): never => {
    options.signal?.throwIfAborted()
    const reason = messageOf(error).replace(/\.$/, '')
    throw new Error(`${path} cannot be read as a zip file: ${reason}.`, { cause: error })
  }
  const all = await entriesOf({ host, path, size }).catch(damagedZip).catch(unreadable)
  const entries = all.filter(({ name }) => isWanted(name))
  if (totalSize(entries) > MAX_UNPACKED_BYTES)
    unreadable(`its logs unpack to more than ${formatBytes(MAX_UNPACKED_BYTES)}`)

  await mkdir(target, { recursive: true, mode: 0o700 })
  // An earlier import of the zip is overwritten only once all of it has been read.
  const files = await UnpackedFiles.create(target)
  try {
    await files.unpack(entries, options).catch(unreadable)
    for (const { name } of entries) {
      await mkdir(dirname(join(target, name)), { recursive: true })
      await writeFile(join(target, name), files.slices(name))
    }
  } finally {
    await files.close()
  }
}
