// The Hub's event streams: one JSON object on each `data:` line.
import { createParser } from 'eventsource-parser'
import { isObject, parseJson } from '../../formats/structured/json'
import type { HubClient } from './hub-client'

export type HubEvent = Record<string, unknown>

/** A stream that is silent for this long has missed four keep-alives. */
const DEAD_MS = 120_000
const NEWLINE = 0x0a

export interface Listener {
  /** With the server's own time, to the second. */
  onOpen?(serverTime: number): void
  /** Also called, without events, while a long line arrives. */
  onEvents(events: HubEvent[], isInsideLine: boolean): void
}

/** Resolves when the server closes the stream between two lines, and rejects on any other end. */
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
    const decoder = new TextDecoder()
    const events: HubEvent[] = []
    const parser = createParser({
      onEvent: ({ data }) => events.push(...data.split('\n').map(parseJson).filter(isObject)),
    })
    let isInsideLine = false
    while (reader) {
      const { value } = await reader.read().catch((error: unknown) => {
        throw new Error('The stream broke off.', { cause: error })
      })
      if (!value) break
      watchdog.refresh()
      parser.feed(decoder.decode(value, { stream: true }))
      const isKeepAlive = events.length === 0 && !isInsideLine && value.at(-1) === NEWLINE
      isInsideLine = value.at(-1) !== NEWLINE
      if (!isKeepAlive) listener.onEvents(events.splice(0), isInsideLine)
    }
    // The last event may lack its blank line.
    parser.feed('\n\n')
    if (events.length > 0) listener.onEvents(events, false)
    else if (isInsideLine) throw new Error('The stream broke off inside a line.')
  } finally {
    clearTimeout(watchdog)
    signal.removeEventListener('abort', abort)
    abort()
  }
}
