import { contextBridge, ipcRenderer, webUtils, type IpcRendererEvent } from 'electron'
import { BRIDGE_GLOBAL, CHANNELS, outcomeOf, type DesktopBridge } from '@shared/bridge'
import type { PushedEvent } from '@shared/contract'

const bridge: DesktopBridge = {
  request: async (name, payload) =>
    outcomeOf(await ipcRenderer.invoke(CHANNELS.request, name, payload)),

  subscribe(listener) {
    const forward = (_sender: IpcRendererEvent, event: PushedEvent) => listener(event)
    ipcRenderer.on(CHANNELS.event, forward)
    return () => void ipcRenderer.off(CHANNELS.event, forward)
  },

  pickPaths: (kind) => ipcRenderer.invoke(CHANNELS.pickPaths, kind),

  pathCommand: (action) => ipcRenderer.invoke(CHANNELS.pathCommand, action),

  // Before Electron 29, a dropped file carried its own path.
  pathOfDroppedFile: (file) =>
    webUtils?.getPathForFile(file as File) ?? (file as { path: string }).path,
}

contextBridge.exposeInMainWorld(BRIDGE_GLOBAL, bridge)
