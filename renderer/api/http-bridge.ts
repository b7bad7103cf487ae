import { outcomeOf, type Bridge } from '@shared/bridge'
import type { PushedEvent } from '@shared/contract'

const RETRY_MS = 1000
const UNREACHABLE = 'The Stepwatch server cannot be reached. Training goes on.'
const NEW_TOKEN = 'The server was restarted. Open the new address that it printed.'

type BridgeMessage = { event: PushedEvent } | { problem: string | null }

/** The bridge of the browser version. `onConnection` gets what is wrong, or null when all is well. */
export function httpBridge(onConnection: (problem: string | null) => void): Bridge {
  const token = new URLSearchParams(location.search).get('token')
  const headers = { authorization: `Bearer ${token}` }
  const listeners = new Set<(event: PushedEvent) => void>()
  const otherTabs = new BroadcastChannel(`news ${token}`)

  function receive(news: BridgeMessage): void {
    if ('event' in news) listeners.forEach((listener) => listener(news.event))
    else onConnection(news.problem)
  }

  function share(news: BridgeMessage): void {
    receive(news)
    // oxlint-disable-next-line unicorn/require-post-message-target-origin -- not a window
    otherTabs.postMessage(news)
  }

  async function readEvents(): Promise<string> {
    const response = await fetch('/events', { headers })
    if (!response.ok || !response.body) return NEW_TOKEN
    share({ problem: null })
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader()
    for (let rest = '', piece = await reader.read(); !piece.done; piece = await reader.read()) {
      const lines = (rest + piece.value).split('\n')
      rest = lines.pop()!
      for (const line of lines) share({ event: JSON.parse(line) })
    }
    return UNREACHABLE
  }

  async function listen(): Promise<void> {
    for (;;) {
      const problem = await readEvents().catch(() => UNREACHABLE)
      share({ problem })
      if (problem === NEW_TOKEN) return
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS))
    }
  }

  // A browser opens at most six connections to a server, so one tab listens for all.
  otherTabs.addEventListener('message', ({ data }) => receive(data))
  void navigator.locks.request(otherTabs.name, listen)
  return {
    async request(name, payload) {
      try {
        const response = await fetch(`/api/${name}`, {
          method: 'POST',
          headers,
          body: JSON.stringify(payload),
          // A choice made just before the page closes must still arrive.
          keepalive: name === 'preferences.set',
        })
        if (!response.ok) return { ok: false, error: await response.text() }
        const isJson = response.headers.get('content-type') === 'application/json'
        return outcomeOf(
          isJson ? await response.text() : new Uint8Array(await response.arrayBuffer()),
        )
      } catch {
        return { ok: false, error: UNREACHABLE }
      }
    },
    subscribe(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
  }
}
