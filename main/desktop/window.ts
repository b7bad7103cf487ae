import { join } from 'node:path'
import { app, BrowserWindow, nativeTheme, protocol, screen, session, shell } from 'electron'
import { installed } from '../hosts/local/installation'
import { rendererFile } from '../web/renderer-files'
import { reloadAfterCrashes } from './crash-recovery'
import { fitToDisplays, loadPlace, savePlace } from './window-place'

const SCHEME = 'stepwatch'
export const APP_URL = `${SCHEME}://app/`

/** Must be called before the app is ready. With an origin of its own, the page cannot reach `file:`. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true } },
  ])
}

export function serveRenderer(): void {
  protocol.handle(SCHEME, async (request) => {
    const file = await rendererFile(new URL(request.url).pathname)
    return file
      ? new Response(file.body, { headers: file.headers })
      : new Response(null, { status: 404 })
  })
  // Left to itself, the dialog's title is the address of a blob.
  session.defaultSession.on('will-download', (_event, item) =>
    item.setSaveDialogOptions({ title: `Save ${item.getFilename()}` }),
  )
  session.defaultSession.setPermissionRequestHandler((_page, permission, decide) =>
    decide(permission === 'clipboard-sanitized-write'),
  )
}

export const pageColor = (): string => (nativeTheme.shouldUseDarkColors ? '#0f1115' : '#f5f6f8')

export function openWindow(url: string): BrowserWindow {
  const placeFile = join(app.getPath('userData'), 'place.json')
  const place = loadPlace(placeFile)
  const displays = screen.getAllDisplays().map(({ workArea }) => workArea)
  const window = new BrowserWindow({
    title: 'Stepwatch',
    ...fitToDisplays(place, screen.getPrimaryDisplay().workArea, displays),
    minWidth: 820,
    minHeight: 560,
    autoHideMenuBar: true,
    icon: installed('assets/icon.png'),
    backgroundColor: pageColor(),
    webPreferences: {
      preload: installed('dist/preload/preload.js'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  })
  if (place?.isMaximized) window.maximize()
  window.on('close', () =>
    savePlace(placeFile, { ...window.getNormalBounds(), isMaximized: window.isMaximized() }),
  )
  const page = window.webContents
  // The page may only load itself again.
  page.on('will-navigate', (event, target) => target === page.getURL() || event.preventDefault())
  page.on('will-attach-webview', (event) => event.preventDefault())
  page.setWindowOpenHandler(({ url }) => {
    if (/^https?:\/\//.test(url)) void shell.openExternal(url)
    return { action: 'deny' }
  })
  reloadAfterCrashes(window)
  void window.loadURL(url)
  return window
}
