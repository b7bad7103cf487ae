// Starts the app in the tray when the user logs in.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { app } from 'electron'
import { installed, lastingExecutable } from '../hosts/local/installation'
import { autostartEntry } from './autostart-entry'

export const IN_TRAY_FLAG = '--in-tray'

/** macOS passes no arguments to a login item. */
export const startsInTray = (): boolean =>
  process.argv.includes(IN_TRAY_FLAG) ||
  (process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin)

export function setStartsAtLogin(isOn: boolean): void {
  const path = lastingExecutable()
  const kept = process.argv.filter((word) => word === '--no-sandbox')
  const args = [...kept, ...(app.isPackaged ? [] : [installed()]), IN_TRAY_FLAG]
  if (process.platform !== 'linux')
    return app.setLoginItemSettings({ openAtLogin: isOn, path, args })

  // Electron has no login items on Linux, where desktops read this folder.
  const config = process.env.XDG_CONFIG_HOME || join(homedir(), '.config')
  const file = join(config, 'autostart', 'stepwatch.desktop')
  if (!isOn) return rmSync(file, { force: true })
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, autostartEntry([path, ...args]))
}
