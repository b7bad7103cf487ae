// Starts the desktop app from the command line, or the browser version where that cannot be had.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { promisify } from 'node:util'
import { warn } from '../cli/terminal'
import { installed, lastingExecutable, usersEnvironment } from '../hosts/local/installation'
import { serve } from '../web/serve'

const DOWNLOAD_TIMEOUT_MS = 300_000
/** An Electron that fails this soon never had a window. */
const STARTUP_MS = 10_000

const hasDisplay = () =>
  process.platform !== 'linux' || !!(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)

/** The `electron` package downloads its binary on first use, so it is asked in a process of its own. */
async function findElectron(): Promise<string | null> {
  if (process.versions.electron) return lastingExecutable()
  try {
    const options = { cwd: installed(), timeout: DOWNLOAD_TIMEOUT_MS }
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ['-p', "require('electron')"],
      options,
    )
    const path = stdout.trim().split('\n').at(-1)!
    return existsSync(path) ? path : null
  } catch {
    return null
  }
}

function serveInstead(reason: string): Promise<number> {
  warn(`${reason}, so this is the browser version.`)
  return serve({ port: 0, opensBrowser: hasDisplay() })
}

export async function openApp(): Promise<number> {
  if (!hasDisplay()) return serveInstead('There is no display')
  const electron = await findElectron()
  if (!electron) return serveInstead("Electron's binary cannot be had here")

  // Chromium's own sandbox refuses to start as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const startedAt = performance.now()
  const app = spawn(electron, [...flags, installed()], {
    env: usersEnvironment(),
    stdio: 'inherit',
  })
  const quit = () => app.kill()
  process.once('SIGTERM', quit)
  const [status] = await once(app, 'exit').catch(() => [1])
  process.off('SIGTERM', quit)
  const neverOpened = status !== 0 && !app.killed && performance.now() - startedAt < STARTUP_MS
  return neverOpened ? serveInstead('Electron could not open a window') : (status ?? 0)
}
