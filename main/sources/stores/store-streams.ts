// The streams that are no plain files, and how each is copied.
import type { FileInfo, Host } from '../../hosts/host'
import type { StreamSpec } from '../../model/stream'
import type { Copier } from '../io/file-copier'
import { DatabaseStore } from './database-store'
import { MlflowFolder } from './mlflow-files'
import { StoreCopier } from './store-copier'
import { WandbConsoleCopier } from './wandb-console-copier'

const CONSOLE = ' (console)'

/** It measures its source itself. */
export interface StoreStream extends Copier {
  stat(mayBeStale: boolean): Promise<FileInfo | null>
}

export const consoleOfWandb = (path: string): StreamSpec => ({
  path: path + CONSOLE,
  format: 'text',
  keepsText: true,
  lane: 'log of wandb',
  split: null,
  isCopyOfConsole: true,
})

/** Undefined for a plain file. */
export function openStoreStream(
  host: Host,
  { path, format, section, isCopyOfConsole }: StreamSpec,
): StoreStream | undefined {
  if (isCopyOfConsole && path.endsWith(CONSOLE))
    return new WandbConsoleCopier(host, path.slice(0, -CONSOLE.length))
  if (format !== 'store') return undefined
  return new StoreCopier(
    section === undefined
      ? new MlflowFolder(host, host.paths.dirname(path))
      : new DatabaseStore(host, path, section),
  )
}
