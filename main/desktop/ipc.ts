import { homedir } from 'node:os'
import { dirname } from 'node:path'
import { BrowserWindow, dialog, ipcMain, type IpcMainInvokeEvent } from 'electron'
import { CHANNELS } from '@shared/bridge'
import type { PushedEvent } from '@shared/contract'
import { messageOf } from '@shared/errors'
import type { MonitorThreads } from '../monitor/runtime/monitor-threads'
import { APP_URL } from './window'

/** Only the top frame of one of our windows, showing our own page, may ask for anything. */
function windowOf({ sender, senderFrame }: IpcMainInvokeEvent): BrowserWindow {
  const window = BrowserWindow.fromWebContents(sender)
  if (!window || senderFrame !== sender.mainFrame || !senderFrame.url.startsWith(APP_URL)) {
    throw new Error('This page may not talk to Stepwatch.')
  }
  return window
}

export function connectWindows(monitor: MonitorThreads): void {
  ipcMain.handle(CHANNELS.request, (event, name: unknown, payload: unknown) => {
    windowOf(event)
    return monitor.request(name, payload)
  })
  // Left to itself, a picker opens in Downloads every time.
  let defaultPath = homedir()
  ipcMain.handle(CHANNELS.pickPaths, async (event, kind: unknown) => {
    const properties =
      kind === 'folder' ? (['openDirectory'] as const) : (['openFile', 'multiSelections'] as const)
    const options = { defaultPath, properties: [...properties] }
    const { filePaths } = await dialog.showOpenDialog(windowOf(event), options)
    if (filePaths[0]) defaultPath = dirname(filePaths[0])
    return filePaths
  })
  ipcMain.handle(CHANNELS.pathCommand, async (event, action: unknown) => {
    windowOf(event)
    const { describeCommand, installCommand, removeCommand } = await import('./path-command')
    const change =
      action === 'install' ? installCommand : action === 'remove' ? removeCommand : null
    const error = change && (await change().then(() => null, messageOf))
    return { command: await describeCommand(), error }
  })
  monitor.subscribe(tellWindows)
}

export function tellWindows(event: PushedEvent): void {
  for (const { webContents } of BrowserWindow.getAllWindows()) {
    if (webContents.getURL().startsWith(APP_URL)) webContents.send(CHANNELS.event, event)
  }
}
