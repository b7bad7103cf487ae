// A pattern is a piece of a log line with `{value}` where the wanted number stands and `{}` for any
// other number, as in `Dice after {} scans: {value}`. It is not a regular expression, so no pattern
// can backtrack: matching takes time in proportion to the line.
import { UsageError } from './errors'

const VALUE = '{value}'
const NUMBER = String.raw`[-+]?(?:\d{1,3}(?:,\d{3}){1,6}(?:\.\d{1,30})?|\d{1,30}(?:\.\d{1,30})?|\.\d{1,30}|nan\b|inf\b)(?:e[-+]?\d{1,3})?`

const EXACT_DIGITS = 15
const POWERS_OF_TEN = Array.from({ length: EXACT_DIGITS }, (_, power) => Number(`1e${power}`))
const ZERO = '0'.charCodeAt(0)
const POINT = '.'.charCodeAt(0)

/**
 * Several times faster than `Number`, and the same: both the digits and the power of ten are exact,
 * so their quotient is rounded once. NaN for anything but a few digits with at most one point.
 */
function shortDecimal(text: string): number {
  if (text.length > EXACT_DIGITS || text === '' || text === '.') return NaN
  let digits = 0
  let decimals = 0
  let hasPoint = false
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code >= ZERO && code <= ZERO + 9) digits = digits * 10 + (code - ZERO)
    else if (code !== POINT || hasPoint) return NaN
    else {
      hasPoint = true
      decimals = text.length - at - 1
    }
  }
  return digits / POWERS_OF_TEN[decimals]!
}

/** Reads numbers as trainers print them, including `1,052`, `nan` and `-inf`. */
export function parseNumber(text: string): number {
  let value = shortDecimal(text)
  if (Number.isNaN(value)) value = Number(text)
  if (!Number.isNaN(value)) return value
  if (/inf/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity
  return Number(text.replace(/[,_]/g, ''))
}

export interface CompiledPattern {
  /** The wanted number, or undefined when the line does not match. */
  match(line: string): number | undefined
}

export function compilePattern(template: string): CompiledPattern {
  const pieces = template
    .trim()
    .split(/(\{value\}|\{\}|\s+)/)
    .filter(Boolean)
  if (pieces.filter((piece) => piece === VALUE).length !== 1) {
    throw new UsageError(`A pattern needs ${VALUE} exactly once, where the number stands.`)
  }
  if (pieces.every((piece) => /^(\{value\}|\{\}|\s+)$/.test(piece))) {
    throw new UsageError(
      'A pattern needs some text beside the number, or it would match every line.',
    )
  }
  // A look-ahead with a back-reference never gives characters back, as an atomic group would not.
  const source = pieces.map((piece, index) => {
    const name = piece === VALUE ? 'value' : `piece${index}`
    if (piece === VALUE || piece === '{}') return `(?<![\\d.])(?=(?<${name}>${NUMBER}))\\k<${name}>`
    if (piece.trim() === '') return `(?=(?<${name}>\\s{1,200}))\\k<${name}>`
    return piece.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  })
  const expression = new RegExp(source.join(''), 'i')
  return {
    match(line) {
      const printed = expression.exec(line)?.groups?.value
      return printed === undefined ? undefined : parseNumber(printed)
    },
  }
}
