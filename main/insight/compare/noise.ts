// How far a curve's value can be trusted. docs/comparing.md states these rules.
import { mean, median } from '@shared/statistics'
import type { Points } from '@shared/traces'

/** Turns the median size of normal errors into their standard deviation. */
const MEDIAN_TO_DEVIATION = 1.4826
const MIN_POINTS = 5
const MAX_ORDER = 5
const WILD_DEVIATIONS = 6

/**
 * How far each run of `order + 1` points lies off a polynomial of a lower order: off a line for 2,
 * off a parabola for 3. Scaled so that noise gives offsets of its own size at any order.
 */
function offsetsOf({ x, y }: Points, order: number): number[] {
  return x.slice(order).map((_, start) => {
    const places = x.slice(start, start + order + 1)
    const weights = places.map(
      (at, own) =>
        1 / places.reduce((all, other, index) => (index === own ? all : all * (at - other)), 1),
    )
    // The weights add up to 0, so a constant comes out as exactly 0.
    const terms = weights.map((weight, index) => weight * (y[start + index]! - y[start]!))
    return terms.reduce((sum, term) => sum + term) / Math.hypot(...weights)
  })
}

/** The share of neighbouring offsets that have opposite signs: about 3 in 4 for noise. */
function zigzagOf(offsets: number[]): number {
  const signs = offsets.filter((offset) => offset !== 0).map(Math.sign)
  return mean(signs.slice(1).map((sign, before) => Number(sign !== signs[before]))) || 0
}

/**
 * The noise of single points. Noise alternates in sign and curvature does not, so polynomials of
 * rising order are removed until the rest alternates. A few spikes do not count. Null with too few
 * points.
 */
export function jitterOf(points: Points): number | null {
  const { x, y } = points
  if (x.length < MIN_POINTS) return null
  // Fewer than three offsets cannot show a zigzag.
  const highest = Math.min(MAX_ORDER, x.length - 3)
  let signed = offsetsOf(points, 2)
  for (let order = 3; order <= highest && zigzagOf(signed) <= 0.5; order++)
    signed = offsetsOf(points, order)
  if (zigzagOf(signed) === 0) return 0
  const offsets = signed.map(Math.abs)
  // A reward that is mostly 0 and sometimes 1 has no median offset, and is noisy all the same.
  const jitter = MEDIAN_TO_DEVIATION * median(offsets)
  const isCoarse = offsets.filter((offset) => offset > 1e-9 * Math.abs(y[0]!)).length > 3
  return jitter === 0 && isCoarse ? Math.sqrt(mean(offsets.map((one) => one ** 2))) : jitter
}

function lineThrough({ x, y }: Points): (at: number) => number {
  const [centreX, centreY] = [mean(x), mean(y)]
  const covariance = mean(x.map((at, index) => (at - centreX) * (y[index]! - centreY)))
  const slope = covariance / mean(x.map((at) => (at - centreX) ** 2)) || 0
  return (at) => centreY + slope * (at - centreX)
}

/** The height at `at` of a straight line through the points, less their spikes, and its error. */
export function fitEnd(points: Points, at: number): { value: number; error: number } {
  const centre = median(points.y)
  const limit =
    WILD_DEVIATIONS * MEDIAN_TO_DEVIATION * median(points.y.map((y) => Math.abs(y - centre)))
  const isCalm = (_: number, index: number) =>
    limit === 0 || Math.abs(points.y[index]! - centre) <= limit
  const { x, y } = { x: points.x.filter(isCalm), y: points.y.filter(isCalm) }

  const line = lineThrough({ x, y })
  const residuals = x.map((one, index) => y[index]! - line(one))
  const variance = mean(residuals.map((one) => one ** 2))
  // Autocorrelated points, such as running means, count as fewer independent ones.
  const together = mean(residuals.slice(1).map((one, index) => one * residuals[index]!)) / variance
  const correlation = Math.min(0.95, Math.max(0, together || 0))
  const independent = (x.length * (1 - correlation)) / (1 + correlation)
  return { value: line(at), error: Math.sqrt(variance * Math.min(1, 4 / independent)) }
}

/** Student's t at 95%, for 1 to 10 degrees of freedom. */
const CRITICAL_T = [12.71, 4.3, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23]

interface Estimate {
  error: number | null
  n: number
}

/** The largest gap that noise alone explains: Welch's test at 95%. Null if neither error is known. */
export function noiseBetween(a: Estimate, b: Estimate): number | null {
  if (a.error === null && b.error === null) return null
  const variances = [a.error ?? b.error!, b.error ?? a.error!].map((error) => error ** 2)
  const total = variances[0]! + variances[1]!
  const doubts = [a, b].map(({ n }, index) => (n > 1 ? variances[index]! ** 2 / (n - 1) : 0))
  const freedom = Math.floor(total ** 2 / (doubts[0]! + doubts[1]!) + 1e-9)
  return (CRITICAL_T[freedom - 1] ?? 2) * Math.sqrt(total)
}
