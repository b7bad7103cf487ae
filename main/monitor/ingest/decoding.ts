// What passes between the thread that stores a stream and a thread that decodes a slice of it.
import type { ReadContext } from '../../formats/read-context'
import type { ReadResult } from '../../formats/stream-reader'
import type { SavedReader } from '../../model/stream'

export interface DecodingJob {
  format: string
  saved: SavedReader
  /** The slice's place in its stream. */
  offset: number
  context: Omit<ReadContext, 'wasRead'>
}

/**
 * `room` goes there with the slice at its start, and comes back with the points. It is moved and used
 * again, since fresh memory for each slice would cost more than the copying.
 */
export interface DecodingRequest extends DecodingJob {
  room: ArrayBuffer
  length: number
}

export interface DecodingReply {
  room: ArrayBuffer
  result: ReadResult
}

/** A Buffer arrives in another thread as a plain array of bytes. */
const asBuffer = ({ buffer, byteOffset, length }: Uint8Array) =>
  Buffer.from(buffer, byteOffset, length)

export function withBuffers<Data extends object>(data: Data): Data {
  const entries = Object.entries(data).map(([name, value]) => [
    name,
    value instanceof Uint8Array ? asBuffer(value) : value,
  ])
  return Object.fromEntries(entries)
}

/** A Buffer is often a small part of a large block, all of which would be sent. */
export function withOwnBytes<Data extends object>(data: Data): Data {
  const entries = Object.entries(data).map(([name, value]) => [
    name,
    value instanceof Uint8Array ? new Uint8Array(value) : value,
  ])
  return Object.fromEntries(entries)
}
