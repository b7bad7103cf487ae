// The entry point of Electron's main process.
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { app, BrowserWindow, nativeTheme } from 'electron'
import { DEFAULT_SETTINGS, type AppSettings } from '@shared/app-settings'
import { messageOf } from '@shared/errors'
import { homeAt } from '../hosts/local/home'
import { MonitorThreads } from '../monitor/runtime/monitor-threads'
import { connectWindows, tellWindows } from './ipc'
import { openKeychain } from './keychain'
import { followLiveRuns, taskbarProgress } from './live-runs'
import { setStartsAtLogin, startsInTray } from './login-item'
import { installMenu } from './menu'
import { notify } from './notifications'
import { shellEnvironment } from './shell-environment'
import { hasTray, RunTray } from './tray'
import { APP_URL, openWindow, pageColor, registerScheme, serveRenderer } from './window'

/** The window waits for its theme, but not for a catalog that is locked. */
const THEME_TIMEOUT_MS = 2000
const PANEL_START_MS = 10_000
/** Windows shows notifications only under the id of electron-builder.yml. */
const APP_ID = 'app.stepwatch.desktop'

// It comes first, since the shell may name another STEPWATCH_HOME.
Object.assign(process.env, shellEnvironment())
if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath)
const home = homeAt()
app.setPath('userData', join(home.folder, 'window'))
registerScheme()

let settings = DEFAULT_SETTINGS
let progress = -1
let tray: RunTray | undefined

function showWindow(route?: string): void {
  const url = route ? `${APP_URL}#/${route}` : APP_URL
  const [window] = BrowserWindow.getAllWindows()
  if (!window) return openWindow(url).setProgressBar(progress)
  // Only the fragment changes, so the page stays loaded.
  if (route) window.loadURL(url).catch(() => {})
  if (window.isMinimized()) window.restore()
  window.focus()
}

function apply(changed: AppSettings | null): void {
  const startedAtLogin = settings.startsAtLogin
  settings = changed ?? settings
  try {
    // It is also set at each start, since the app may have moved.
    if (settings.startsAtLogin !== startedAtLogin) setStartsAtLogin(settings.startsAtLogin)
  } catch (error) {
    tellWindows({ type: 'warning', text: `The start at login cannot be set: ${messageOf(error)}` })
  }
  nativeTheme.themeSource = settings.theme
  for (const window of BrowserWindow.getAllWindows()) window.setBackgroundColor(pageColor())
}

async function start(): Promise<void> {
  await app.whenReady()
  const monitor = new MonitorThreads(openKeychain(join(home.folder, 'secrets.json')))
  app.once('will-quit', (event) => {
    event.preventDefault()
    void monitor.close().then(() => app.exit())
  })
  monitor.subscribe((event) => {
    if (event.type === 'settingsChanged') apply(event.settings)
    if (event.type === 'alert') notify(event.alert, showWindow)
  })
  serveRenderer()
  connectWindows(monitor)
  installMenu((id) => tellWindows({ type: 'command', id }))
  await Promise.race([monitor.ask('settings.get', {}).then(apply), pause(THEME_TIMEOUT_MS)])
  if (!startsInTray()) showWindow()
  app.on('activate', () => showWindow()).on('second-instance', () => showWindow())
  app.on('window-all-closed', () => {
    const staysOpen = process.platform === 'darwin' || (tray && settings.keepsWatching)
    if (!staysOpen) app.quit()
  })

  // At login, the desktop's panel may come after us. Without a tray, only a window can be found.
  if (startsInTray() && !(await hasTray())) await pause(PANEL_START_MS)
  if (await hasTray()) tray = new RunTray(showWindow)
  else if (startsInTray()) showWindow()
  followLiveRuns(monitor, (runs) => {
    tray?.show(runs)
    progress = taskbarProgress(runs)
    for (const window of BrowserWindow.getAllWindows()) window.setProgressBar(progress)
  })
}

if (app.requestSingleInstanceLock()) void start()
else app.quit()
