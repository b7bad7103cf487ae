// An outline stands in for many points: their first, last, lowest and highest point, laid out as
// points are, followed by three totals. Charts and summaries read outlines wherever those suffice.
import { STRIDE, VALUE } from './points'

export type Outline = Float64Array

export const FIRST = 0
export const LAST = STRIDE
/** The lowest and highest finite point; all NaN when there is none. */
export const LOWEST = 2 * STRIDE
export const HIGHEST = 3 * STRIDE
export const COUNT = 4 * STRIDE
export const FINITE_COUNT = COUNT + 1
export const FINITE_SUM = COUNT + 2
const LENGTH = COUNT + 3

export function emptyOutline(): Outline {
  return new Float64Array(LENGTH).fill(NaN, 0, COUNT)
}

function copyPoint(outline: Outline, slot: number, points: Float64Array, at: number): void {
  for (let column = 0; column < STRIDE; column++) outline[slot + column] = points[at + column]!
}

export function outlineOf(points: Float64Array): Outline {
  const outline = emptyOutline()
  if (points.length === 0) return outline
  let lowest = -1
  let highest = -1
  let finiteCount = 0
  let sum = 0
  for (let at = 0; at < points.length; at += STRIDE) {
    const value = points[at + VALUE]!
    if (!Number.isFinite(value)) continue
    if (lowest < 0 || value < points[lowest + VALUE]!) lowest = at
    if (highest < 0 || value > points[highest + VALUE]!) highest = at
    finiteCount++
    sum += value
  }
  copyPoint(outline, FIRST, points, 0)
  copyPoint(outline, LAST, points, points.length - STRIDE)
  if (finiteCount > 0) {
    copyPoint(outline, LOWEST, points, lowest)
    copyPoint(outline, HIGHEST, points, highest)
  }
  outline.set([points.length / STRIDE, finiteCount, sum], COUNT)
  return outline
}

export function joinOutlines(earlier: Outline, later: Outline): Outline {
  if (earlier[COUNT] === 0) return later
  if (later[COUNT] === 0) return earlier
  const joined = earlier.slice()
  const hadNone = earlier[FINITE_COUNT] === 0
  copyPoint(joined, LAST, later, LAST)
  if (hadNone || later[LOWEST]! < earlier[LOWEST]!) copyPoint(joined, LOWEST, later, LOWEST)
  if (hadNone || later[HIGHEST]! > earlier[HIGHEST]!) copyPoint(joined, HIGHEST, later, HIGHEST)
  for (const total of [COUNT, FINITE_COUNT, FINITE_SUM]) joined[total]! += later[total]!
  return joined
}

export const encodeOutline = (outline: Outline): Buffer =>
  Buffer.from(outline.buffer, outline.byteOffset, outline.byteLength)

/** Of outlines that lie side by side. */
export function decodeOutlines(bytes: Buffer): Outline[] {
  const { buffer, byteOffset } = bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes)
  const outlines: Outline[] = []
  for (let at = 0; at < bytes.length; at += LENGTH * 8)
    outlines.push(new Float64Array(buffer, byteOffset + at, LENGTH))
  return outlines
}

export const decodeOutline = (bytes: Buffer): Outline => decodeOutlines(bytes)[0]!
