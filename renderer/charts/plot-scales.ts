// The scales of a plot, which its picture on the screen and its saved image share.
import { isLogAxis } from '@shared/display'
import type { Limits } from '@shared/layout'
import type { DrawnAxis } from '@shared/model'
import type { Range } from './chart-link'
import type { ChartSettings } from './chart-settings'
import { valuesIn, type DrawnLine } from './lines'
import { limitedTo, logXScale, xScale, yScale, type Scale } from '@shared/charts/scales'

const NO_VALUES: Scale = { domain: [1, 10], ticks: [] }
const TICK_SPACING = { x: 80, y: 42 }

export type ScaleOptions = Pick<ChartSettings, 'smoothing' | 'isLogScale' | 'ignoresOutliers'> & {
  includesZero: boolean
  yRange?: Limits
}

/** What one chart has in place of the screen's settings. */
export type OwnLook = Partial<Pick<ScaleOptions, 'smoothing' | 'isLogScale' | 'yRange'>> & {
  xRange?: Limits
}

/** A plain chart, such as one of memory, ignores the user's settings for metrics. */
export function lookOf(
  { smoothing, isLogScale, ignoresOutliers }: ChartSettings,
  isPlain = false,
  own: OwnLook = {},
): ScaleOptions {
  if (isPlain)
    return { smoothing: 0, isLogScale: false, ignoresOutliers: false, includesZero: true }
  return {
    smoothing: own.smoothing ?? smoothing,
    isLogScale: own.isLogScale ?? isLogScale,
    ignoresOutliers,
    includesZero: false,
    yRange: own.yRange,
  }
}

export function scaleAlong(axis: DrawnAxis, shown: Range, width: number): Scale {
  if (isLogAxis(axis)) return logXScale(shown, Math.max(3, width / TICK_SPACING.x))
  const kind = axis === 'time' ? 'seconds' : axis === 'step' || axis === 'point' ? 'whole' : 'any'
  return xScale(shown, Math.max(3, width / TICK_SPACING.x), kind)
}

/** A difference or a reward that is often negative would lose much of itself on a log scale. */
export function fitsLogScale(lines: DrawnLine[], shown: Range): boolean {
  const values = lines.flatMap((line) => valuesIn(line, shown))
  const count = (isCounted: (value: number) => boolean) => values.filter(isCounted).length
  return count((value) => value > 0) > 4 * count((value) => value < 0)
}

export function plotScales(
  lines: DrawnLine[],
  axis: DrawnAxis,
  shown: Range,
  { width, height }: { width: number; height: number },
  { isLogScale, ignoresOutliers, includesZero, yRange }: Omit<ScaleOptions, 'smoothing'>,
): { x: Scale; y: Scale; isLog: boolean } {
  const x = scaleAlong(axis, shown, width)
  const values = lines.map((line) => valuesIn(line, x.domain))
  const isLog = isLogScale && fitsLogScale(lines, x.domain)
  const tickCount = Math.max(4, height / TICK_SPACING.y)
  const y = yScale(includesZero ? [...values, [0]] : values, tickCount, { isLog, ignoresOutliers })
  return { x, y: limitedTo(y ?? NO_VALUES, yRange, tickCount, isLog), isLog }
}
