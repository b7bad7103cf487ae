// The backup that the user has asked for. It goes on, and can be stopped, after a visit to another screen.
import { create } from 'zustand'
import { describeCatalogWork } from '@shared/display'
import { messageOf } from '@shared/errors'
import { bridge, request } from '../api/bridge'
import { invalidate } from '../api/queries'

interface BackupState {
  /** Null while none is being made. */
  progress: string | null
  isStopped: boolean
  error: string | null
}

export const useBackup = create<BackupState>(() => ({
  progress: null,
  isStopped: false,
  error: null,
}))

export async function backUp(): Promise<void> {
  useBackup.setState({ progress: 'Backing up…', isStopped: false, error: null })
  const unsubscribe = bridge.subscribe((event) => {
    if (event.type === 'catalogWork') useBackup.setState({ progress: describeCatalogWork(event) })
  })
  try {
    await request('catalog.backUp', {})
  } catch (error) {
    if (!useBackup.getState().isStopped) useBackup.setState({ error: messageOf(error) })
  }
  unsubscribe()
  await invalidate('catalog.describe')
  useBackup.setState({ progress: null })
}

export async function stopBackup(): Promise<void> {
  useBackup.setState({ isStopped: true })
  await request('catalog.stopBackup', {})
}
