import { useMemo } from 'react'
import type { Limits } from '@shared/layout'
import type { DrawnAxis } from '@shared/model'
import { unpackCurves } from '@shared/packed-curves'
import { useRequest } from '../api/queries'
import type { Range } from './chart-link'
import { extentOf, withTraces, type ChartLine, type DrawnLine } from './lines'

export interface CurveSource {
  lines: ChartLine[]
  axis: DrawnAxis
  /** What the x axis covers at least, so that the charts of a run line up. */
  extent?: Range | null
  /** Makes the lines to draw, such as means, from those that were fetched. */
  derive?(lines: DrawnLine[]): DrawnLine[]
}

/** With hundreds of lines, none can be told from its neighbours pixel by pixel. */
const MAX_COLUMNS_IN_ALL = 20_000
const MIN_COLUMNS = 60

/** Fetches the lines for so many pixels, or nothing for none. `curves` is undefined until they come. */
export function useCurves(
  { lines, axis, extent, derive }: CurveSource,
  range: Limits | null,
  width: number,
) {
  const columns = Math.min(
    width,
    Math.max(MIN_COLUMNS, Math.floor(MAX_COLUMNS_IN_ALL / lines.length)),
  )
  const wanted = { curves: lines.map(({ run, key }) => ({ run, key })), axis, range, columns }
  const { data, asked, error } = useRequest('series.packedCurves', width > 0 ? wanted : null, {
    runs: lines.map(({ run }) => run),
  })
  const packed = asked?.axis === axis ? data : undefined
  const curves = useMemo(() => packed && unpackCurves(packed), [packed])
  const drawn = useMemo(() => {
    const fetched = withTraces(lines, curves ?? [])
    return derive ? derive(fetched) : fetched
  }, [lines, curves, derive])

  const own = extentOf(drawn)
  const from = asked?.range?.[0] ?? (own && Math.min(own[0], extent?.[0] ?? Infinity))
  const to = asked?.range?.[1] ?? (own && Math.max(own[1], extent?.[1] ?? -Infinity))
  const shown: Range | null = from !== null && to !== null && from <= to ? [from, to] : null
  return { curves, drawn, shown, error }
}
