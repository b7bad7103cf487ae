// Reads a decimal number from bytes. Making a string for `Number` is a third of a W&B import, so the
// usual forms are worked out here in twice a double's precision, to the same result.

const [MINUS, PLUS, POINT, ZERO, LETTER_E] = [0x2d, 0x2b, 0x2e, 0x30, 0x65]
/** All that a double holds exactly. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`))
const EXACT_BELOW = 1e14
const SPLITTER = 2 ** 27 + 1
const TIE_MARGIN = 1e-9

/** What rounding takes from `a * b` (Dekker). */
function errorOfProduct(a: number, b: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a)
  const bHigh = b * SPLITTER - (b * SPLITTER - b)
  const aLow = a - aHigh
  const bLow = b - bHigh
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow
}

/** `(head * scale + tail) / divisor`, or NaN where it lies too near halfway between two doubles. */
function quotient(head: number, scale: number, tail: number, divisor: number): number {
  if (scale === 1) return head / divisor
  const whole = head * scale
  const rough = whole / divisor
  const left = whole - rough * divisor - errorOfProduct(rough, divisor)
  const correction = (left + errorOfProduct(head, scale) + tail) / divisor
  const result = rough + correction * (1 + TIE_MARGIN)
  return result === rough + correction * (1 - TIE_MARGIN) ? result : NaN
}

/** Of `e-05`. NaN unless it has a sign and two digits. */
function exponentOf(bytes: Buffer, at: number, end: number): number {
  const sign = bytes[at + 1] === MINUS ? -1 : bytes[at + 1] === PLUS ? 1 : NaN
  const tens = bytes[at + 2]! - ZERO
  const ones = bytes[at + 3]! - ZERO
  const isUsual = bytes[at] === LETTER_E && at + 4 === end && tens >>> 0 < 10 && ones >>> 0 < 10
  return isUsual ? sign * (10 * tens + ones) : NaN
}

export function readDecimal(bytes: Buffer, start: number, end: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start
  let head = 0
  let tail = 0
  let scale = 1
  let pointAt = -1
  let at = first
  for (; at < end; at++) {
    const digit = bytes[at]! - ZERO
    if (digit >>> 0 > 9) {
      if (bytes[at] !== POINT || pointAt >= 0 || at === first) break
      pointAt = at
    } else if (head < EXACT_BELOW) head = head * 10 + digit
    else {
      tail = tail * 10 + digit
      scale *= 10
    }
  }
  const decimals =
    (pointAt < 0 ? 0 : at - pointAt - 1) - (at < end ? exponentOf(bytes, at, end) : 0)
  const isUsual = at > first && scale <= 1e4 && decimals >= 0 && decimals < POWERS_OF_TEN.length
  const size = isUsual ? quotient(head, scale, tail, POWERS_OF_TEN[decimals]!) : NaN
  if (Number.isNaN(size)) return Number(bytes.toString('latin1', start, end))
  return first > start ? -size : size
}
