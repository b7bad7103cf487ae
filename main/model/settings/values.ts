// Reads a setting's value, and tells whether two are the same, whichever way each was written.
import type { Setting } from '@shared/model'

export function parseSetting(text: string): Setting {
  const unquoted = /^(["']).*\1$/s.test(text) ? text.slice(1, -1) : null
  if (unquoted !== null) return unquoted
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true'
  if (/^(null|None)$/.test(text)) return null
  const isNumber = /^[-+]?(?!0\d)(\d{1,15}(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?$/i.test(text)
  return isNumber ? Number(text) : text
}

/** A float32 that was widened, such as 0.0010000000474974513, is the 0.001 that it was made from. */
function decimalOf(value: number): number {
  if (Number.isInteger(value)) return value
  const short = Number(value.toPrecision(7))
  return Math.fround(short) === value ? short : Number(value.toPrecision(15))
}

const PYTHON_WORDS = new Map([
  ['None', 'null'],
  ['True', 'true'],
  ['False', 'false'],
  ['(', '['],
  [')', ']'],
])
const LIST_PART = /"[^"]*"|'[^']*'|,\s*|[()]|[\w.+-]+/g

function listPartKey(part: string): string {
  if (/^["']/.test(part)) return `"${part.slice(1, -1)}"`
  if (part.startsWith(',')) return ','
  const isFloat = /^-?\d+(\.\d*)?(e[-+]?\d+)?$/.test(part) && /[.e]/.test(part)
  return isFloat ? String(Number(part)) : (PYTHON_WORDS.get(part) ?? part)
}

/** Equal for equal values: Python's `(0.9, None)` is JSON's `[0.9,null]`. */
export function valueKey(value: Setting): string {
  if (typeof value !== 'string') return String(typeof value === 'number' ? decimalOf(value) : value)
  return /^[[(]/.test(value)
    ? value.replace(LIST_PART, listPartKey)
    : (PYTHON_WORDS.get(value) ?? value)
}
