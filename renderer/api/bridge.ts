import { create } from 'zustand'
import { BRIDGE_GLOBAL, type Bridge, type DesktopBridge } from '@shared/bridge'
import type { Payload, Replies, RequestName } from '@shared/contract'
import { httpBridge } from './http-bridge'

/** What is wrong with the connection to the server, or null. */
export const useConnection = create<{ problem: string | null }>(() => ({ problem: null }))

/** Called each time the connection comes up. Events may have been missed before. */
export const onConnected = (listener: () => unknown) =>
  useConnection.subscribe(({ problem }) => problem || listener())

/** Set in the desktop app only. */
export const desktop = (window as { [BRIDGE_GLOBAL]?: DesktopBridge })[BRIDGE_GLOBAL]

export const bridge: Bridge =
  desktop ?? httpBridge((problem) => useConnection.setState({ problem }))

export async function request<Name extends RequestName>(
  name: Name,
  payload: Payload<Name>,
): Promise<Replies[Name]> {
  const outcome = await bridge.request(name, payload)
  if (!outcome.ok) throw new Error(outcome.error)
  return outcome.reply
}
