// Which series the entries of a chart stand for.
import type { ChartSpec } from './layout'
import type { Axis, DrawnAxis, SeriesSummary } from './model'

type Named = Pick<SeriesSummary, 'key' | 'role' | 'hidden'>

const REGULAR = /^\/(.+)\/(i?)$/
/** A star beside a space or a bracket, or two stars, are arithmetic. */
const WILDCARD = /^(?!.*\*\*)[^\s()"'+^]*\*[^\s()"'+^]*$/

/** `*` stands for any text, slashes too. */
export function fitsWildcard(pattern: string, key: string): boolean {
  const [first, ...parts] = pattern.split('*')
  const last = parts.pop()!
  if (!key.startsWith(first!)) return false
  let at = first!.length
  for (const part of parts) {
    const found = key.indexOf(part, at)
    if (found < 0) return false
    at = found + part.length
  }
  return key.slice(at).endsWith(last)
}

/** Null unless the entry is a pattern. Throws a `SyntaxError` for a faulty regular expression. */
export function patternOf(entry: string): ((key: string) => boolean) | null {
  const [, source, flags] = REGULAR.exec(entry) ?? []
  if (source === undefined) return WILDCARD.test(entry) ? (key) => fitsWildcard(entry, key) : null
  const pattern = new RegExp(source, flags)
  return (key) => pattern.test(key)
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
