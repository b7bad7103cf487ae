// The Hub's event streams: one JSON object on each `data:` line.
import { isObject, parseJson } from '../../formats/structured/json'
import type { HubClient } from './hub-client'

export type HubEvent = Record<string, unknown>

/** Four keep-alives have then been missed. */
const DEAD_MS = 120_000

/** Takes bytes split anywhere, and carries the unfinished line. */
export class EventDecoder {
  private readonly decoder = new TextDecoder()
  private rest = ''

  get isInsideEvent(): boolean {
    return this.rest.startsWith('d')
  }

  take(bytes: Uint8Array): HubEvent[] {
    const lines = this.decoder.decode(bytes, { stream: true }).split('\n')
    lines[0] = this.rest + lines[0]
    this.rest = lines.pop()!
    return lines
      .filter((line) => line.startsWith('data:'))
      .map((line) => parseJson(line.slice('data:'.length)))
      .filter(isObject)
  }
}

export interface Listener {
  /** With the server's own time, to the second. */
  onOpen?(serverTime: number): void
  onEvents(events: HubEvent[], isInsideEvent: boolean): void
}

/** Resolves when the server closes the stream between two events, and rejects on any other end. */
export async function readEvents(
  client: HubClient,
  path: string,
  signal: AbortSignal,
  listener: Listener,
): Promise<void> {
  const connection = new AbortController()
  const abort = () => connection.abort(new Error('no answer'))
  const watchdog = setTimeout(abort, DEAD_MS)
  signal.addEventListener('abort', abort)
  try {
    signal.throwIfAborted()
    const response = await client.open(path, { signal: connection.signal })
    listener.onOpen?.(Date.parse(response.headers.get('date') ?? '') || Date.now())
    const reader = response.body?.getReader()
    const decoder = new EventDecoder()
    while (reader) {
      const { value } = await reader.read().catch((error: unknown) => {
        throw new Error('The stream broke off.', { cause: error })
      })
      if (!value) break
      watchdog.refresh()
      listener.onEvents(decoder.take(value), decoder.isInsideEvent)
    }
    if (!decoder.isInsideEvent) return
    const last = decoder.take(Buffer.from('\n'))
    if (last.length === 0) throw new Error('The stream broke off inside a line.')
    listener.onEvents(last, false)
  } finally {
    clearTimeout(watchdog)
    signal.removeEventListener('abort', abort)
    abort()
  }
}
