// Reads a JSON object or a Python dict leniently: either quote, NaN, `tensor(0.5)`, a cut-off end.
import { roleOf } from '../../model/roles'
import { MAX_LIST, MAX_NESTING } from '../limits'
import { aboutName } from '../placement/field-names'
import type { Field } from './fields'

export interface Dict {
  /** Nested keys are joined with `/`. Of lists, only short ones of numbers are kept, as `key[0]`. */
  fields: Field[]
  /** Where the dict starts in the line. */
  start: number
  end: number
  isPython: boolean
  isTooDeep: boolean
}

const OPENING = /\{\s*(["'])[^"']{1,200}\1\s*:/
const MAX_LIST_LENGTH = 400
const WRAPPED_NUMBER = /^[\w.]{1,30}\(\[?([^,)\]]{1,40})/

/** The index of the quote that closes the string at `start`, or the text's length. */
export function endOfString(text: string, start: number): number {
  let at = start + 1
  while (at < text.length && text[at] !== text[start]) at += text[at] === '\\' ? 2 : 1
  return Math.min(at, text.length)
}

/** The index of the comma or brace that ends the value at `start`, which is not a dict. */
function endOfValue(text: string, start: number): number {
  let depth = 0
  for (let at = start; at < text.length; at++) {
    const character = text[at]!
    if (character === '"' || character === "'") at = endOfString(text, at)
    else if ('([{'.includes(character)) depth++
    else if (depth === 0 && (character === ',' || character === '}')) return at
    else if (')]}'.includes(character)) depth = Math.max(0, depth - 1)
  }
  return text.length
}

function unescaped(text: string): string {
  if (!text.includes('\\')) return text
  try {
    return JSON.parse(`"${text}"`)
  } catch {
    return text
  }
}

function plainValue(printed: string): string | null {
  if (printed.startsWith('"') || printed.startsWith("'")) return unescaped(printed.slice(1, -1))
  return '[({'.includes(printed[0] ?? ' ') ? null : (WRAPPED_NUMBER.exec(printed)?.[1] ?? printed)
}

/** The items of a short list of measurements. Of the learning rates, the first will do. */
function itemsOf(name: string, printed: string): Field[] {
  const { isQuality } = aboutName(name)
  const isRate = roleOf(name, null) === 'lr'
  if (!printed.startsWith('[') || printed.length > MAX_LIST_LENGTH || !(isQuality || isRate))
    return []
  const items = printed.slice(1, -1).split(',')
  const values = items.flatMap((item) => plainValue(item.trim()) ?? [])
  if (values.length < items.length || values.length > MAX_LIST) return []
  if (isRate || values.length === 1) return [[name, values[0]!]]
  return values.map((value, place) => [`${name}[${place}]`, value])
}

/** Keeps every value, a list too, as it was printed. */
export const printedFields = (line: string): Field[] =>
  findDict(line, (printed) => printed)?.fields ?? []

export function findDict(line: string, readValue = plainValue): Dict | null {
  const opening = line.includes('{') ? OPENING.exec(line) : null
  if (!opening) return null
  const dict: Dict = {
    fields: [],
    start: opening.index,
    end: line.length,
    isPython: opening[1] === "'",
    isTooDeep: false,
  }
  const path: string[] = []
  let at = opening.index + 1
  const skip = (characters: string) => {
    while (at < line.length && characters.includes(line[at]!)) at++
  }

  for (skip(', \t'); at < line.length; skip(', \t')) {
    if (line[at] === '}') {
      if (path.pop() === undefined) break
      at++
      continue
    }
    if (line[at] !== '"' && line[at] !== "'") break
    const keyEnd = endOfString(line, at)
    const key = unescaped(line.slice(at + 1, keyEnd))
    at = keyEnd + 1
    skip(': \t')
    // A dict with other keys than strings, `{0: 1.5}`, is one value.
    const isNested = line[at] === '{' && /^\{\s*["']/.test(line.slice(at, at + 40))
    if (isNested && path.length < MAX_NESTING) {
      path.push(key)
      at++
      continue
    }
    const end = endOfValue(line, at)
    if (isNested) dict.isTooDeep = true
    // A value that runs to the end of the line may have been cut short.
    const printed = end < line.length ? line.slice(at, end).trim() : null
    const name = path.length === 0 ? key : [...path, key].join('/')
    const value = printed === null ? null : readValue(printed)
    if (value !== null) dict.fields.push([name, value])
    else if (printed !== null) dict.fields.push(...itemsOf(name, printed))
    at = end
  }
  dict.end = at
  return dict
}
