import { labelled } from '@shared/charts/axis-words'
import { element, framedFigure, type FigureStyle, type Picture } from '@shared/charts/figure-frame'
import { limitedTo, yScale } from '@shared/charts/scales'
import type { SettingScale } from '../sweep/setting-scale'
import { printColor } from '@shared/charts/palette'
import { measuredWidth } from '../charts/text-width'

interface Dot {
  x: number
  y: number
  color: number
}

const TICK_COUNT = 5

export function scatterFigure(
  dots: Dot[],
  across: SettingScale,
  isLog: boolean,
  style: FigureStyle,
): Picture {
  const heights = yScale([dots.map(({ y }) => y)], TICK_COUNT, { isLog, ignoresOutliers: false })!
  const y = limitedTo(heights, style.yRange, TICK_COUNT, isLog)
  const { domain } = limitedTo(
    { domain: across.domain, ticks: [] },
    style.xRange,
    TICK_COUNT,
    across.isLog,
  )
  return framedFigure(
    {
      x: {
        ...across,
        domain,
        ticks: across.ticks.filter(({ at }) => at >= domain[0] && at <= domain[1]),
      },
      y: { domain: y.domain, ticks: labelled(y.ticks), isLog },
      legend: [],
      draw: (toX, toY) =>
        dots.map((dot) =>
          element('circle', {
            cx: toX(dot.x),
            cy: toY(dot.y),
            r: style.size.fontSize / 3,
            fill: printColor(dot.color),
            'fill-opacity': 0.85,
          }),
        ),
    },
    style,
    measuredWidth,
  )
}
