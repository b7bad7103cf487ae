// Starts and stops the one background watcher of a catalog.
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { isOnNetworkFileSystem } from '../../catalog/database'
import type { ProcessIdentity } from '../../model/process-identity'
import type { Home } from './home'
import { AS_NODE, lastingCommand, SCRIPTS, usersEnvironment } from './installation'
import { isAlive, send } from './processes'
import { spawnClean } from './spawn-clean'

/** Null if none is running. */
export function runningWatcher(home: Home): ProcessIdentity | null {
  try {
    const watcher: ProcessIdentity = JSON.parse(readFileSync(home.watcher, 'utf8'))
    return isAlive(watcher) ? watcher : null
  } catch {
    return null
  }
}

/**
 * It holds nothing of the caller's open, and belongs to no run. A catalog on a network file system
 * gets none, since every node of a cluster would start its own.
 */
export function startWatcher(home: Home): void {
  if (process.env.STEPWATCH_NO_WATCHER || runningWatcher(home)) return
  if (isOnNetworkFileSystem(home.folder)) return
  const [program, ...words] = lastingCommand(SCRIPTS.watcher)
  const env = {
    ...usersEnvironment(),
    ...AS_NODE,
    STEPWATCH_HOME: home.folder,
    STEPWATCH_RUN_ID: undefined,
    NODE_OPTIONS: undefined,
  }
  spawnClean(program!, words, {
    cwd: homedir(),
    env,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore'],
  })
    .on('error', () => {})
    .unref()
}

/** For a wrapper, which cannot ask the catalog whether one is needed. */
export function startWatcherForWebhooks(home: Home): void {
  if (existsSync(home.webhooks)) startWatcher(home)
}

export function stopWatcher(home: Home): void {
  const watcher = runningWatcher(home)
  if (watcher) send(watcher.pid, 'SIGTERM')
}
