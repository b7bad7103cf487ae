/* oxlint-disable no-control-regex -- colours may stand between a name and its secret */
// Hides secrets in what a trainer printed. The length stays, so offsets into a log still hold.
import { REDACTED } from '@shared/model'
import { isPrintedSecret } from './names'
import { isSecretArgument } from './redaction'
import { LONGEST_SECRET, secretSpans } from './spans'

type Span = [from: number, to: number]

/** A slice of a log is masked with this much text around it. */
export const MASK_CONTEXT_BYTES = LONGEST_SECRET

const ESCAPE = /\x1b\[[0-?]{0,64}[@-~]/g
const SEPARATOR = new RegExp(String.raw`${ESCAPE.source}|\\[nrt](?=hf_|sk-|gh)`, 'g')
const HIDEABLE = new RegExp(String.raw`(${ESCAPE.source})|[^\r\n]`, 'g')

const secretsIn = (text: string): Span[] =>
  [...secretSpans(text, isPrintedSecret)].map(({ from, to }) => [from, to])

/** The secrets of the text as it reads on a terminal, placed in the text as it was printed. */
function secretsBehindEscapes(text: string): Span[] {
  const spans = secretsIn(text.replace(ESCAPE, ''))
  if (spans.length === 0) return spans
  const places = new Int32Array(text.length)
  let count = 0
  let at = 0
  for (const escape of text.matchAll(ESCAPE)) {
    while (at < escape.index) places[count++] = at++
    at += escape[0].length
  }
  while (at < text.length) places[count++] = at++
  return spans.map(([from, to]) => [places[from]!, places[to - 1]! + 1])
}

function spansToHide(text: string): Span[] {
  const spans = secretsIn(text.replace(SEPARATOR, (found) => ' '.repeat(found.length)))
  return text.includes('\x1b') ? spans.concat(secretsBehindEscapes(text)) : spans
}

const stars = (text: string) => text.replace(HIDEABLE, (_, escape?: string) => escape ?? '*')

export function maskText(text: string): string {
  return spansToHide(text).reduce(
    (masked, [from, to]) => masked.slice(0, from) + stars(text.slice(from, to)) + masked.slice(to),
    text,
  )
}

export function maskBytes(bytes: Buffer): Buffer {
  // One character for each byte. The byte 0xa0 is part of a character here, and no space.
  const text = bytes.toString('latin1').replaceAll('\xa0', '~')
  const masked = Buffer.from(bytes)
  for (const [from, to] of spansToHide(text))
    masked.write(stars(text.slice(from, to)), from, 'latin1')
  return masked
}

export const maskField = (name: string, text: string): string =>
  isPrintedSecret(name, text) ? stars(text) : maskText(text)

/** A list of texts may be a command's words, or lines between which a secret goes on. */
function maskList(items: string[], name: string): string[] {
  const together = maskText(items.join('\n'))
  let at = 0
  return items.map((item, index) => {
    const masked = together.slice(at, at + item.length)
    at += item.length + 1
    return item !== REDACTED && isSecretArgument(items, index)
      ? stars(item)
      : maskField(name, masked)
  })
}

/** Masks every text in plain data, whatever fields it has. */
export function maskData<Data>(data: Data, name = ''): Data {
  if (typeof data === 'string') return maskField(name, data) as Data
  if (data === null || typeof data !== 'object') return data
  if (!Array.isArray(data))
    return Object.fromEntries(
      Object.entries(data).map(([key, value]) => [maskText(key), maskData(value, key)]),
    ) as Data
  const isTexts = data.every((item) => typeof item === 'string')
  return (isTexts ? maskList(data, name) : data.map((item) => maskData(item, name))) as Data
}

/** Under the name `key`, any text would be taken for a secret, so metrics' keys are masked as plain text. */
export function maskWithSeries<Data>(data: Data): Data {
  const rename = (from: string, to: string) => (_name: string, value: unknown) => {
    if (
      !value ||
      typeof value !== 'object' ||
      !('role' in value || 'run' in value || 'kind' in value)
    )
      return value
    const { [from]: key, ...rest } = value as Record<string, unknown>
    return key === undefined ? value : { ...rest, [to]: key }
  }
  const safe = maskData(JSON.parse(JSON.stringify(data, rename('key', 'seriesName'))))
  return JSON.parse(JSON.stringify(safe, rename('seriesName', 'key')))
}
