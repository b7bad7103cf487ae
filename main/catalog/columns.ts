// The stored form of a chunk of points: a 32-bit count, then each column in the smallest encoding
// that gives back exactly the same numbers. All numbers are little-endian.
import { NO_POINTS, STRIDE } from '../model/points'

/** One float64 for every point; NaN for a column that was never printed. */
const CONSTANT = 0
/** Two float64s: the first integer and the distance between neighbours. */
const EVEN = 1
/** A float64 base, then each integer's distance from it. */
const ABOVE_BASE_16 = 2
const ABOVE_BASE_32 = 3
const FLOAT_32 = 4
const FLOAT_64 = 5

interface ColumnEncoding {
  encoding: number
  base: number
}

function isConstant(points: Float64Array, column: number): boolean {
  const first = points[column]!
  for (let at = column; at < points.length; at += STRIDE)
    if (!Object.is(points[at], first)) return false
  return true
}

function fitsFloat32(points: Float64Array, column: number): boolean {
  for (let at = column; at < points.length; at += STRIDE) {
    const value = points[at]!
    if (Math.fround(value) !== value && !Number.isNaN(value)) return false
  }
  return true
}

/** Null unless every number is a whole one. */
function encodingOfIntegers(points: Float64Array, column: number): ColumnEncoding | null {
  const first = points[column]!
  const distance = points[column + STRIDE]! - first
  let isEven = true
  let low = first
  let high = first
  for (let at = column, expected = first; at < points.length; at += STRIDE, expected += distance) {
    const value = points[at]!
    if (Math.floor(value) !== value || Object.is(value, -0)) return null
    if (value !== expected) isEven = false
    if (value < low) low = value
    if (value > high) high = value
  }
  if (![low, high, high - low].every(Number.isSafeInteger)) return null
  if (isEven) return { encoding: EVEN, base: first }
  if (high - low < 2 ** 16) return { encoding: ABOVE_BASE_16, base: low }
  return high - low < 2 ** 32 ? { encoding: ABOVE_BASE_32, base: low } : null
}

function chooseEncoding(points: Float64Array, column: number): ColumnEncoding {
  if (isConstant(points, column)) return { encoding: CONSTANT, base: points[column]! }
  return (
    encodingOfIntegers(points, column) ?? {
      encoding: fitsFloat32(points, column) ? FLOAT_32 : FLOAT_64,
      base: 0,
    }
  )
}

const COLUMNS = Array.from({ length: STRIDE }, (_, column) => column)

const headerBytes = (encoding: number) => (encoding === EVEN ? 17 : encoding < FLOAT_32 ? 9 : 1)

export function encodePoints(points: Float64Array): Buffer {
  if (points.length === 0) return Buffer.alloc(0)
  const count = points.length / STRIDE
  const choices = COLUMNS.map((column) => chooseEncoding(points, column))
  const bytes = Buffer.allocUnsafe(
    choices.reduce(
      (sum, { encoding }) => sum + headerBytes(encoding) + count * widthOf(encoding),
      4,
    ),
  )
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  view.setUint32(0, count, true)
  let to = 4
  choices.forEach(({ encoding, base }, column) => {
    view.setUint8(to, encoding)
    if (encoding < FLOAT_32) view.setFloat64(to + 1, base, true)
    if (encoding === EVEN) view.setFloat64(to + 9, points[column + STRIDE]! - base, true)
    to += headerBytes(encoding)
    if (widthOf(encoding) > 0) writeColumn(points, column, encoding, base, view, to)
    to += count * widthOf(encoding)
  })
  return bytes
}

function writeColumn(
  points: Float64Array,
  column: number,
  encoding: number,
  base: number,
  view: DataView,
  start: number,
): void {
  const width = widthOf(encoding)
  for (let at = column, to = start; at < points.length; at += STRIDE, to += width) {
    if (encoding === ABOVE_BASE_16) view.setUint16(to, points[at]! - base, true)
    else if (encoding === ABOVE_BASE_32) view.setUint32(to, points[at]! - base, true)
    else if (encoding === FLOAT_32) view.setFloat32(to, points[at]!, true)
    else view.setFloat64(to, points[at]!, true)
  }
}

/** `into` is used if it has the right length, by a caller who is done with the last points. */
export function decodePoints(bytes: Buffer, into?: Float64Array): Float64Array {
  if (bytes.length === 0) return NO_POINTS
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const count = view.getUint32(0, true)
  const points = into?.length === count * STRIDE ? into : new Float64Array(count * STRIDE)
  for (let column = 0, from = 4; column < STRIDE; column++) {
    const encoding = view.getUint8(from)
    const base = encoding < FLOAT_32 ? view.getFloat64(from + 1, true) : 0
    if (encoding === CONSTANT)
      for (let at = column; at < points.length; at += STRIDE) points[at] = base
    else if (encoding === EVEN) countUp(points, column, base, view.getFloat64(from + 9, true))
    else readColumn(points, column, encoding, base, view, from + headerBytes(encoding))
    from += headerBytes(encoding) + count * widthOf(encoding)
  }
  return points
}

function countUp(points: Float64Array, column: number, base: number, distance: number): void {
  for (let at = column, row = 0; at < points.length; at += STRIDE, row++)
    points[at] = base + row * distance
}

function readColumn(
  points: Float64Array,
  column: number,
  encoding: number,
  base: number,
  view: DataView,
  start: number,
): void {
  const width = widthOf(encoding)
  for (let at = column, from = start; at < points.length; at += STRIDE, from += width) {
    if (encoding === ABOVE_BASE_16) points[at] = base + view.getUint16(from, true)
    else if (encoding === ABOVE_BASE_32) points[at] = base + view.getUint32(from, true)
    else if (encoding === FLOAT_32) points[at] = view.getFloat32(from, true)
    else points[at] = view.getFloat64(from, true)
  }
}

function widthOf(encoding: number): number {
  if (encoding === CONSTANT || encoding === EVEN) return 0
  if (encoding === ABOVE_BASE_16) return 2
  return encoding === FLOAT_64 ? 8 : 4
}
