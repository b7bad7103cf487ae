import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

/** Where Stepwatch keeps its data on this machine. */
export interface Home {
  folder: string
  catalog: string
  /** One run folder per launched run. */
  runs: string
  /** Copies of what has no lasting path: standard input, uploads, the contents of archives. */
  imports: string
  /** The copied log and samples of each Hugging Face job, under `NAMESPACE/JOB`. */
  spools: string
  /** The webhooks' URLs, which never reach the catalog. */
  webhooks: string
  /** Names the background watcher's process. */
  watcher: string
}

function platformDataFolder(): string {
  const { APPDATA, LOCALAPPDATA, XDG_DATA_HOME } = process.env
  if (process.platform === 'win32') return join(LOCALAPPDATA ?? APPDATA ?? homedir(), 'Stepwatch')
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support/Stepwatch')
  return join(XDG_DATA_HOME || join(homedir(), '.local/share'), 'stepwatch')
}

export function homeAt(path = process.env.STEPWATCH_HOME || platformDataFolder()): Home {
  const folder = resolve(path)
  return {
    folder,
    catalog: join(folder, 'catalog.sqlite'),
    runs: join(folder, 'runs'),
    imports: join(folder, 'imports'),
    spools: join(folder, 'spools'),
    webhooks: join(folder, 'webhooks.json'),
    watcher: join(folder, 'watcher.json'),
  }
}
