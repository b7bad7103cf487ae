// Writes the protobuf messages and records of an event file.
import { maskedCrc } from '../formats/binary/crc32'

function varint(value) {
  const bytes = []
  for (; value >= 128; value = Math.floor(value / 128)) bytes.push((value % 128) | 128)
  return Buffer.from([...bytes, value])
}

export const bytesOf = (Type, value) => Buffer.from(Type.of(value).buffer)
export const integer = (field, value) => Buffer.concat([varint(field * 8), varint(value)])
export const float = (field, value) =>
  Buffer.concat([varint(field * 8 + 5), bytesOf(Float32Array, value)])
export const double = (field, value) =>
  Buffer.concat([varint(field * 8 + 1), bytesOf(Float64Array, value)])

export function nested(field, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)))
  return Buffer.concat([varint(field * 8 + 2), varint(body.length), body])
}

export const crcOf = (bytes) =>
  maskedCrc(new DataView(bytes.buffer, bytes.byteOffset, bytes.length), 0, bytes.length) >>> 0

const withCrc = (bytes) => Buffer.concat([bytes, bytesOf(Uint32Array, crcOf(bytes))])

/** A record: the message with its length and both checksums. */
export const framed = (message) =>
  Buffer.concat([withCrc(bytesOf(BigUint64Array, BigInt(message.length))), withCrc(message)])

export const messageOf = (record) => record.subarray(12, -4)

export const event = (step, ...fields) =>
  framed(Buffer.concat([double(1, 1_900_000_000 + step), integer(2, step), ...fields]))

export const summary = (step, tag, ...fields) =>
  event(step, nested(5, nested(1, nested(1, tag), ...fields)))

export const scalar = (step, tag, value) => summary(step, tag, float(2, value))

export const metadata = (plugin, ...content) =>
  nested(9, nested(1, nested(1, plugin), nested(2, ...content)))
