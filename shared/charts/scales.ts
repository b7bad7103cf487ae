// Chooses what part of each axis a chart shows, and where its ticks go.
import type { Limits } from '../layout'

export type Range = [from: number, to: number]

export interface Scale {
  domain: Range
  ticks: number[]
}

/** Values further from the central range than this many times its width are outliers. */
const OUTLIER_DISTANCE = 2.5
const BULK = 0.05
/** With fewer values, none counts as an outlier. */
const MIN_VALUES = 8
/**
 * A curve that diverges for good has too many high values for them to be outliers. It is known by
 * rising far above its middle half.
 */
const DIVERGED = 100

function niceStep(rough: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(rough))
  return magnitude * [1, 2, 5, 10].find((factor) => factor * magnitude >= rough * 0.999)!
}

function multiples(step: number, [from, to]: Range): number[] {
  const first = Math.ceil(from / step - 1e-9)
  const count = Math.min(50, Math.floor(to / step + 1e-9) - first + 1)
  return Array.from({ length: Math.max(0, count) }, (_, index) =>
    Number(((first + index) * step).toPrecision(14)),
  )
}

const TIME_STEPS = [
  1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400,
]

export function xScale(
  [from, to]: Range,
  tickCount: number,
  kind: 'whole' | 'seconds' | 'any',
): Scale {
  const domain: Range = from === to ? [from - 1, to + 1] : [from, to]
  const rough = (domain[1] - domain[0]) / tickCount
  if (kind === 'seconds' && rough > 1) {
    return {
      domain,
      ticks: multiples(
        TIME_STEPS.find((step) => step >= rough) ?? niceStep(rough / 86_400) * 86_400,
        domain,
      ),
    }
  }
  return { domain, ticks: multiples(Math.max(niceStep(rough), kind === 'whole' ? 1 : 0), domain) }
}

function withoutOutliers(sorted: Float64Array, last: number): Range {
  const at = (share: number, values = sorted) => values[Math.round(share * (values.length - 1))]!
  const reach = DIVERGED * Math.max(at(0.4) - at(BULK), Math.abs(at(0.4)))
  const hasDiverged = reach > 0 && last > at(0.4) + reach
  const sane = hasDiverged ? sorted.filter((value) => value <= at(0.4) + reach) : sorted
  const inset = Math.max(BULK, 1 / (sane.length - 1))
  const [low, high] = [at(inset, sane), at(1 - inset, sane)]
  const margin = OUTLIER_DISTANCE * (high - low || Math.abs(high))
  if (!(margin > 0)) return [sorted[0]!, sorted.at(-1)!]
  return [
    sane.find((value) => value >= low - margin)!,
    sane.findLast((value) => value <= high + margin)!,
  ]
}

function rangeOf(curves: number[][], ignoresOutliers: boolean): Range | null {
  const ranges = curves
    .filter((values) => values.length > 0)
    .map((values): Range => {
      const sorted = Float64Array.from(values).sort()
      const hasBulk = ignoresOutliers && sorted.length >= MIN_VALUES
      return hasBulk ? withoutOutliers(sorted, values.at(-1)!) : [sorted[0]!, sorted.at(-1)!]
    })
  if (ranges.length === 0) return null
  // A run that is far off from start to end has no outliers of its own, but is one among the runs.
  const [low, high] = ranges.toSorted((a, b) => a[1] - b[1])[Math.floor((ranges.length - 1) / 2)]!
  const reach = ignoresOutliers ? DIVERGED * Math.max(high - low, Math.abs(high)) : 0
  const highs = ranges.map((range) => range[1]).filter((one) => !reach || one <= high + reach)
  return [Math.min(...ranges.map((range) => range[0])), Math.max(...highs)]
}

function linearScale([low, high]: Range, tickCount: number): Scale {
  const isFlat = high - low <= Math.abs(high) * 1e-9
  const padding = isFlat ? Math.abs(high) * 0.1 || 1 : (high - low) * 0.04
  const isNearZero = low >= 0 && low < (high - low) * 0.2 + padding * Number(low === 0)
  const domain: Range = [isNearZero ? 0 : low - padding, high + padding]
  return { domain, ticks: multiples(niceStep((domain[1] - domain[0]) / tickCount), domain) }
}

function logScale([low, high]: Range, tickCount: number): Scale {
  const padding = (high - low) * 0.04 || 0.1
  const domain: Range = [10 ** (low - padding), 10 ** (high + padding)]
  if (high - low < 1)
    return { domain, ticks: multiples(niceStep((domain[1] - domain[0]) / tickCount), domain) }
  const exponents = multiples(Math.ceil((high - low) / tickCount), [
    Math.floor(low),
    Math.ceil(high),
  ])
  const factors = high - low < tickCount / 2 ? [1, 3] : [1]
  const ticks = exponents.flatMap((exponent) =>
    factors.map((factor) => Number(`${factor}e${exponent}`)),
  )
  return { domain, ticks: ticks.filter((tick) => tick >= domain[0] && tick <= domain[1]) }
}

/** Puts the user's ends in the place of the scale's own. */
export function limitedTo(
  scale: Scale,
  limits: Limits | undefined,
  tickCount: number,
  isLog: boolean,
): Scale {
  const [from = null, to = null] = (limits ?? []).map((end) => (isLog && !(end! > 0) ? null : end))
  const domain: Range = [from ?? scale.domain[0], to ?? scale.domain[1]]
  if ((from === null && to === null) || !(domain[0] < domain[1])) return scale
  const ticks = isLog
    ? logScale(domain.map(Math.log10) as Range, tickCount).ticks
    : multiples(niceStep((domain[1] - domain[0]) / tickCount), domain)
  return { domain, ticks: ticks.filter((tick) => tick >= domain[0] && tick <= domain[1]) }
}

/** For an x that is a power of ten. */
export function logXScale([from, to]: Range, tickCount: number): Scale {
  const domain: Range = from === to ? [from - 1, to + 1] : [from, to]
  const ticks = logScale(domain, tickCount).ticks.map(Math.log10)
  return { domain, ticks: ticks.filter((tick) => tick >= domain[0] && tick <= domain[1]) }
}

/** Each curve's outliers are judged among its own values. Null when there is nothing to show. */
export function yScale(
  curves: number[][],
  tickCount: number,
  options: { isLog: boolean; ignoresOutliers: boolean },
): Scale | null {
  const drawable = options.isLog
    ? curves.map((values) => values.filter((value) => value > 0).map(Math.log10))
    : curves
  const range = rangeOf(drawable, options.ignoresOutliers)
  if (!range || !Number.isFinite(range[1] - range[0])) return null
  return options.isLog ? logScale(range, tickCount) : linearScale(range, tickCount)
}
