// TensorBoard event files: records that each hold an Event message.
import { plural } from '@shared/display'
import type { FormatReader } from '../format'
import { MAX_EVENT_BYTES } from '../limits'
import { EventReader, type EventState } from './event-reader'
import { MalformedMessage, Wire } from '../binary/wire'
import { FOOTER_BYTES, hasGoodHeader, hasGoodMessage, HEADER_BYTES } from './records'

interface State extends EventState {
  /** What is left of a record too large to be a scalar. */
  bytesToSkip: number
  /** A header was damaged, and the next good one is being searched for. */
  isLost: boolean
  damaged: number
}

const looksLikeEvents = (head: Buffer): boolean =>
  head.length >= HEADER_BYTES && hasGoodHeader(new Wire(head).view, 0)

function readRecord(
  reader: EventReader,
  view: DataView,
  start: number,
  end: number,
  offset: number,
): boolean {
  if (!hasGoodMessage(view, start, end)) return false
  try {
    reader.event(start, end, offset)
    return true
  } catch (error) {
    if (error instanceof MalformedMessage) return false
    throw error
  }
}

export const events: FormatReader<State> = {
  sliceBytes: 7 * 1024 ** 2,
  recognizes: ({ name, bytes }) =>
    looksLikeEvents(bytes) || (name.includes('tfevents') && !name.endsWith('.csv')),
  start: () => ({
    plugins: new Map(),
    skipped: new Map(),
    sawSessionStart: false,
    bytesToSkip: 0,
    isLost: false,
    damaged: 0,
  }),

  reopen(state) {
    Object.assign(state, { bytesToSkip: 0, isLost: false, sawSessionStart: false })
  },

  read(state, bytes, offset, recorder) {
    const wire = new Wire(bytes)
    const { view } = wire
    const reader = new EventReader(state, wire, recorder)
    let at = state.bytesToSkip
    while (at + HEADER_BYTES <= bytes.length) {
      if (!hasGoodHeader(view, at)) {
        if (!state.isLost) state.damaged++
        state.isLost = true
        at++
        continue
      }
      state.isLost = false
      const length = view.getUint32(at, true)
      const end = at + HEADER_BYTES + length
      if (length > MAX_EVENT_BYTES)
        state.skipped.set('very large record', (state.skipped.get('very large record') ?? 0) + 1)
      else if (end + FOOTER_BYTES > bytes.length) break
      else if (!readRecord(reader, view, at + HEADER_BYTES, end, offset + at)) state.damaged++
      at = reader.plain.readExpected(end + FOOTER_BYTES, offset)
    }
    state.bytesToSkip = Math.max(0, at - bytes.length)
    reader.reportSkipped()
    if (state.damaged > 0)
      recorder.warn('damaged', `Skipped ${plural(state.damaged, 'corrupt record')}.`)
    return Math.min(at, bytes.length)
  },
}
