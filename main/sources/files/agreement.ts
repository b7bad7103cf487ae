// Tells whether two files hold the same curve, one of them perhaps rounded.

export interface SampledCurve {
  steps: number[]
  values: number[]
  /** The significant digits of each value, and how far rounding may have moved it. */
  digits: number[]
  slack: number[]
  isQuality: boolean
}

const FLOAT32_DIGITS = 6
const TELLING_DIGITS = 3
/** The digits that must agree in all, in values that differ from each other: 3 of 3, or 2 of 5. */
const ENOUGH_DIGITS = 9
/** A bar may show one step's value beside the next step. */
const LEAST_SHARE = 0.8
const MAX_COMPARED = 50
const MAX_EARLY_MISSES = 3

/** Null for a curve that never changes, which many jobs may share. */
export function curveOf(
  steps: number[],
  values: number[],
  isQuality: boolean,
): SampledCurve | null {
  if (new Set(values).size < 2) return null
  const digits = values.map((value) =>
    Math.min(FLOAT32_DIGITS, value.toExponential().replace(/e.*|\D/g, '').length),
  )
  const slack = values.map(
    (value, index) => 0.51 * 10 ** (Math.floor(Math.log10(Math.abs(value))) - digits[index]! + 1),
  )
  return { steps, values, digits, slack, isQuality }
}

const isEqual = (a: SampledCurve, at: number, b: SampledCurve, other: number) =>
  Math.abs(a.values[at]! - b.values[other]!) <= Math.max(a.slack[at]!, b.slack[other]!)

/** `twinOf` gives the index in `b` that has the value, -1 if none does, and null if `b` cannot tell. */
function shareOfTwins(a: SampledCurve, b: SampledCurve, twinOf: (at: number) => number | null) {
  const digitsByValue = new Map<number, number>()
  let [matches, misses] = [0, 0]
  for (let at = 0; at < a.values.length && matches + misses < MAX_COMPARED; at++) {
    const twin = twinOf(at)
    if (twin === null) continue
    if (twin < 0 && ++misses > MAX_EARLY_MISSES + matches) return 0
    if (twin < 0) continue
    matches++
    const digits = Math.min(a.digits[at]!, b.digits[twin]!)
    if (digits >= TELLING_DIGITS) digitsByValue.set(a.values[at]!, digits)
  }
  const digits = [...digitsByValue.values()].reduce((sum, count) => sum + count, 0)
  const share = matches / (matches + misses)
  return digits >= ENOUGH_DIGITS && share >= LEAST_SHARE ? share : 0
}

/** One file may count from 0 and the other from 1. */
function byStep(a: SampledCurve, b: SampledCurve): number {
  let from = 0
  return shareOfTwins(a, b, (at) => {
    const step = a.steps[at]!
    while (b.steps[from]! < step - 1) from++
    if (!(b.steps[from]! <= step + 1)) return null
    for (let near = from; b.steps[near]! <= step + 1; near++)
      if (isEqual(a, at, b, near)) return near
    return -1
  })
}

/** For files that count differently, as in epochs and in steps. */
function inOrder(a: SampledCurve, b: SampledCurve): number {
  if (!isEqual(a, 0, b, 0)) return 0
  return shareOfTwins(a, b, (at) =>
    at >= b.values.length ? null : isEqual(a, at, b, at) ? at : -1,
  )
}

/**
 * The share of values that agree in the best pair of curves; 0 if too few do. One of the pair must
 * measure quality, since unrelated jobs share their schedules.
 */
export function agreementOf(first: SampledCurve[], second: SampledCurve[]): number {
  let best = 0
  for (const a of first) {
    for (const b of second) {
      if (!a.isQuality && !b.isQuality) continue
      const [sparse, dense] = a.values.length <= b.values.length ? [a, b] : [b, a]
      best = Math.max(best, byStep(sparse, dense), inOrder(a, b))
    }
  }
  return best
}
