// The entry point of a thread that decodes slices. It keeps nothing between them, and never opens the catalog.
import { parentPort } from 'node:worker_threads'
import { formatById } from '../../formats/registry'
import { StreamReader, type ReadResult } from '../../formats/stream-reader'
import { withBuffers, withOwnBytes, type DecodingReply, type DecodingRequest } from './decoding'

function packed(
  { updates, media, digest, saved }: ReadResult,
  offered: ArrayBuffer,
): DecodingReply {
  // These may lie in the room, which the points are about to take.
  const ownMedia = media.map(withOwnBytes)
  const bytes = updates.reduce((sum, { points }) => sum + points.byteLength, 0)
  const room = bytes <= offered.byteLength ? offered : new ArrayBuffer(Math.ceil(bytes * 1.1))
  let at = 0
  const moved = updates.map((update) => {
    const points = new Float64Array(room, at, update.points.length)
    points.set(update.points)
    at += points.byteLength
    return { ...update, points, provisional: update.provisional.slice() }
  })
  return { room, result: { updates: moved, media: ownMedia, digest, saved: withOwnBytes(saved) } }
}

parentPort!.on('message', ({ format, saved, offset, context, room, length }: DecodingRequest) => {
  const reader = new StreamReader(formatById(format), withBuffers(saved))
  const result = reader.read(Buffer.from(room, 0, length), offset, {
    ...context,
    wasRead: () => false,
  })
  const reply = packed(result, room)
  parentPort!.postMessage(reply, [reply.room])
})
