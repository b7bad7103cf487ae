// Spoils well-formed input in ways that reach the parsers, since the framing is made right afterwards.
import { nested } from './event-files'

export const chooser = (random) => {
  const below = (limit) => Math.floor(random() * limit)
  return { below, pick: (choices) => choices[below(choices.length)] }
}

const ODD_NUMBERS = [
  '0',
  '-1',
  '-0',
  '1e308',
  '1e999',
  '5e-324',
  '9'.repeat(40),
  '4294967296',
  'nan',
  '-inf',
  '1,2,3',
  '0x1f',
  '1.2.3',
  '٣',
]
const ODD_TEXTS = [
  '\r',
  '\b',
  '\x1b[',
  '\x1b[999999999A',
  '\x1b[999999999C',
  '\x1b]0;',
  '\0',
  '{',
  '[',
  '(',
  '"',
  "'",
  '\\',
  '|',
  ':',
  '=',
  '/',
  ' ',
  '\t',
  '%',
  '9',
  'a',
  'é',
  '__proto__',
  'constructor',
  ' loss ',
  ' step ',
  ' epoch ',
]
const ODD_BYTES = [
  [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01],
  [0xff, 0xff, 0xff, 0xff, 0x07],
  [0, 0, 0, 0, 0, 0, 0xf0, 0x7f],
  [0, 0, 0xc0, 0x7f],
  [0],
].map((bytes) => Buffer.from(bytes))

export function spoilText(text, other, { below, pick }) {
  const at = below(text.length)
  const insert = (piece) => text.slice(0, at) + piece + text.slice(at)
  const replaceAfter = (pattern, piece) =>
    text.slice(0, at) + text.slice(at).replace(pattern, () => piece)
  return pick([
    () => replaceAfter(/\d[\d.]*/, pick(ODD_NUMBERS)),
    () => replaceAfter(/[a-z_]+/i, pick(ODD_TEXTS)),
    () => text.replaceAll(/[a-z_]+/i.exec(text.slice(at))?.[0] ?? 'loss', pick(ODD_TEXTS)),
    () => insert(pick(ODD_TEXTS).repeat(pick([1, 3, 100, 20_000]))),
    () => insert(text.slice(at, at + 1 + below(30)).repeat(pick([2, 2000]))),
    () => insert(other.slice(below(other.length)).slice(0, below(2000))),
    () => text.slice(0, at) + text.slice(at + below(200)),
  ])()
}

/** Null unless all of the bytes are protobuf fields. Each is its key's bytes and those of its value. */
function fieldsOf(bytes) {
  const fields = []
  let at = 0
  const varint = () => {
    let value = 0
    for (let weight = 1; at < bytes.length; weight *= 128) {
      value += (bytes[at] & 127) * weight
      if (bytes[at++] < 128) return value
    }
    return Infinity
  }
  while (at < bytes.length) {
    const [start, key] = [at, varint()]
    const [type, keyEnd] = [key % 8, at]
    if (key < 8 || ![0, 1, 2, 5].includes(type)) return null
    if (type === 0 && varint() === Infinity) return null
    const length = type === 2 ? varint() : { 0: 0, 1: 8, 5: 4 }[type]
    const contents = bytes.subarray(at, (at += length))
    if (!(at <= bytes.length)) return null
    const whole = bytes.subarray(start, at)
    fields.push({
      number: Math.floor(key / 8),
      type,
      key: bytes.subarray(start, keyEnd),
      contents,
      whole,
    })
  }
  return fields
}

/** It mostly goes down to one field, and keeps the lengths around it true. */
export function spoilMessage(bytes, choose) {
  const { below, pick } = choose
  const fields = fieldsOf(bytes)
  if (!fields?.length || below(12) === 0) {
    const text = bytes.toString('latin1')
    const at = below(bytes.length)
    return below(2) === 0
      ? Buffer.from(spoilText(text, text, choose), 'latin1')
      : Buffer.concat([bytes.subarray(0, at), pick(ODD_BYTES), bytes.subarray(at + below(9))])
  }
  const field = pick(fields)
  const { number, type, key, contents, whole } = field
  const inside = () =>
    type === 2
      ? nested(number, spoilMessage(contents, choose))
      : Buffer.concat([
          key,
          type === 0
            ? pick(ODD_BYTES.slice(0, 2))
            : Buffer.alloc(contents.length, pick([0, 0x7f, 0xff])),
        ])
  const spoilt = pick([
    ...Array(8).fill(inside),
    () => Buffer.alloc(0),
    () => Buffer.concat(Array(whole.length > 1000 ? 2 : pick([2, 500])).fill(whole)),
    () => nested(1 + below(25), contents),
  ])()
  return Buffer.concat(fields.map((one) => (one === field ? spoilt : one.whole)))
}
