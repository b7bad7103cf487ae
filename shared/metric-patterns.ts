// Which series the entries of a chart stand for.
import { messageOf } from './errors'
import type { ChartSpec } from './layout'
import type { Axis, DrawnAxis, SeriesSummary } from './model'
import { matcherOf } from './regular-expression'
import { fitsWildcard } from './wildcard'

type Named = Pick<SeriesSummary, 'key' | 'role' | 'hidden'>

const REGULAR = /^\/(.+)\/(i?)$/
/** A star beside a space or a bracket, or two stars, are arithmetic. */
const WILDCARD = /^(?!.*\*\*)[^\s()"'+^]*\*[^\s()"'+^]*$/

/** Null unless the entry is a pattern. Throws a `SyntaxError` for a faulty regular expression. */
export function patternOf(entry: string): ((key: string) => boolean) | null {
  const [, source, flags] = REGULAR.exec(entry) ?? []
  if (source === undefined) return WILDCARD.test(entry) ? (key) => fitsWildcard(entry, key) : null
  return matcherOf(new RegExp(source, flags))
}

/** Why the entry's regular expression cannot be used; null if it can, or if it is none. */
export function faultOfPattern(entry: string): string | null {
  try {
    patternOf(entry)
    return null
  } catch (error) {
    return messageOf(error)
  }
}

/** `series` has the leader of each role first. Null for an entry that can only be an expression. */
export function seriesOfEntry<Series extends Named>(
  entry: string,
  series: Series[],
): Series[] | null {
  const named =
    series.find(({ key }) => key === entry) ??
    series.find(({ role }) => role === entry && role !== 'other')
  if (named) return [named]
  try {
    const fits = patternOf(entry)
    const matches = fits && series.filter(({ key, hidden }) => !hidden && fits(key))
    // `loss*2` is a product where no key fits it.
    return matches?.length === 0 && /^[^*/].*\*.*[^*]$/.test(entry) ? null : matches
  } catch {
    return []
  }
}

/** An expression is its own key. */
export const keysOfChart = ({ metrics }: ChartSpec, series: Named[]): string[] => [
  ...new Set(metrics.flatMap((one) => seriesOfEntry(one, series)?.map(({ key }) => key) ?? one)),
]

export const axisOfChart = ({ axis, isLogX }: ChartSpec, usual: Axis): DrawnAxis =>
  isLogX ? `log:${axis ?? usual}` : (axis ?? usual)

/** The x range as the chart's axis counts it. Undefined if the chart has none. */
export function rangeOfChart({
  xRange,
  isLogX,
}: Pick<ChartSpec, 'xRange' | 'isLogX'>): ChartSpec['xRange'] {
  const placed = (end: number | null) =>
    end === null || !isLogX ? end : end > 0 ? Math.log10(end) : null
  return xRange && [placed(xRange[0]), placed(xRange[1])]
}
