import type { AppSettings } from '@shared/app-settings'
import { request } from '../api/bridge'
import { queryClient, useRequest } from '../api/queries'
import { toastError } from '../ui/Toasts'

const KEY = ['settings.get', {}]

export const useSettings = () => useRequest('settings.get', {}).data

/** Shows the change at once, and reverts it if it cannot be saved. */
export function changeSettings(change: Partial<AppSettings>): void {
  const before = queryClient.getQueryData<{ data: AppSettings }>(KEY)!
  queryClient.setQueryData(KEY, { ...before, data: { ...before.data, ...change } })
  request('settings.change', change).catch((error: unknown) => {
    queryClient.setQueryData(KEY, before)
    toastError(error)
  })
}
