// An app started from the Dock or a launcher has not been through the user's shell, so it lacks
// their PATH, their conda environment and their SSH agent. The shell is asked for them.
import { spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { userInfo } from 'node:os'
import { basename, delimiter } from 'node:path'
import { usersEnvironment } from '../hosts/local/installation'

const TIMEOUT_MS = 10_000
/** It reads alike in sh, fish and tcsh. */
const COMMAND = '/usr/bin/env ELECTRON_RUN_AS_NODE=1 "$STEPWATCH_NODE" -p "$STEPWATCH_PRINT"'
const OF_THE_ASKING = /^(_|SHLVL|PWD|OLDPWD|TERM|ELECTRON_RUN_AS_NODE|STEPWATCH_(NODE|PRINT))$/

type Variables = Record<string, string>

/** Empty if the shell fails or never answers. */
function askShell(env: NodeJS.ProcessEnv, timeoutMs: number): Variables {
  // Start-up files print greetings of their own.
  const label = randomUUID()
  try {
    const shell = env.SHELL || userInfo().shell || '/bin/sh'
    // csh takes -l only on its own.
    const flags = basename(shell).endsWith('csh') ? ['-i'] : ['-i', '-l']
    const { stdout } = spawnSync(shell, [...flags, '-c', COMMAND], {
      env: {
        ...env,
        STEPWATCH_NODE: process.execPath,
        STEPWATCH_PRINT: `'\\n${label}' + JSON.stringify(process.env)`,
      },
      stdio: ['ignore', 'pipe', 'ignore'],
      encoding: 'utf8',
      timeout: timeoutMs,
      // An interactive shell ignores SIGTERM.
      killSignal: 'SIGKILL',
    })
    const answer = stdout.split('\n').find((line) => line.startsWith(label))
    return JSON.parse(answer?.slice(label.length) ?? '{}')
  } catch {
    return {}
  }
}

/** What to add to this process's environment. Nothing if a terminal started it, or on Windows. */
export function shellEnvironment(timeoutMs = TIMEOUT_MS): Variables {
  if (process.platform === 'win32' || process.env.TERM) return {}
  const { PATH, SSH_AUTH_SOCK, ...others } = askShell(usersEnvironment(), timeoutMs)
  const added = Object.fromEntries(
    Object.entries(others).filter(([name]) => !(name in process.env) && !OF_THE_ASKING.test(name)),
  )
  // The session has an agent of its own, but the one that the user's shell names holds their keys.
  if (SSH_AUTH_SOCK) added.SSH_AUTH_SOCK = SSH_AUTH_SOCK
  if (PATH) {
    const folders = [PATH, process.env.PATH ?? ''].flatMap((list) => list.split(delimiter))
    added.PATH = [...new Set(folders.filter(Boolean))].join(delimiter)
  }
  return added
}
