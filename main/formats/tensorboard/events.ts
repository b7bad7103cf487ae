// TensorBoard event files: records of a length, its checksum, an Event message, and its checksum.
import { plural } from '@shared/display'
import type { FormatReader } from '../format'
import { MAX_EVENT_BYTES } from '../limits'
import { maskedCrc } from '../binary/crc32'
import { EventReader, type EventState } from './event-reader'
import { MalformedMessage, Wire } from '../binary/wire'

const HEADER_BYTES = 12
const FOOTER_BYTES = 4

interface State extends EventState {
  /** What is left of a record too large to be a scalar. */
  bytesToSkip: number
  /** A header was damaged, and the next good one is being searched for. */
  isLost: boolean
  damaged: number
}

/** The checksum of each short length. */
const LENGTH_CHECKSUMS = Int32Array.from({ length: 256 }, (_, length) =>
  maskedCrc(new DataView(Uint8Array.of(length, 0, 0, 0, 0, 0, 0, 0).buffer), 0, 8),
)

function hasGoodHeader(view: DataView, at: number): boolean {
  if (view.getUint32(at + 4, true) !== 0) return false
  const length = view.getUint32(at, true)
  const checksum =
    length < LENGTH_CHECKSUMS.length ? LENGTH_CHECKSUMS[length] : maskedCrc(view, at, at + 8)
  return checksum === view.getInt32(at + 8, true)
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
  if (maskedCrc(view, start, end) !== view.getInt32(end, true)) return false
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
      at = end + FOOTER_BYTES
    }
    state.bytesToSkip = Math.max(0, at - bytes.length)
    reader.reportSkipped()
    if (state.damaged > 0)
      recorder.warn('damaged', `Skipped ${plural(state.damaged, 'corrupt record')}.`)
    return Math.min(at, bytes.length)
  },
}
