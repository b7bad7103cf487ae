import { useState } from 'react'
import { axisName, isLogAxis } from '@shared/display'
import type { Limits } from '@shared/layout'
import { rangeOfChart } from '@shared/metric-patterns'
import { figureOf } from './figure'
import { FigureDialog, figureStyle } from './FigureDialog'
import { withReplaced } from './lines'
import type { ScaleOptions } from './plot-scales'
import { useCurves, type CurveSource } from './use-curves'

const COLUMNS = 1000

interface Props {
  title: string
  source: CurveSource
  /** As the chart's axis counts it. */
  range: Limits | null
  look: ScaleOptions
  showsReplaced: boolean
  onClose(): void
}

/** It fetches the curves anew, since the figure may have another range than the screen. */
export function ChartFigureDialog({ title, source, range, look, showsReplaced, onClose }: Props) {
  const { axis } = source
  const isLogX = isLogAxis(axis)
  const [style, setStyle] = useState(() => {
    const { unit } = source.lines[0]!
    const typed = (end: number | null = null) =>
      end === null ? null : Number((isLogX ? 10 ** end : end).toPrecision(8))
    return figureStyle({
      xLabel: axisName(axis),
      yLabel: unit ? `${title} (${unit})` : title,
      xRange: [typed(range?.[0]), typed(range?.[1])],
      yRange: look.yRange ?? [null, null],
      hasLegend: source.lines.length > 1,
    })
  })
  const { drawn, shown } = useCurves(
    source,
    rangeOfChart({ xRange: style.xRange, isLogX })!,
    COLUMNS,
  )
  const lines = withReplaced(drawn, showsReplaced)
  return (
    <FigureDialog
      fileName={style.yLabel || title}
      style={style}
      picture={shown && figureOf({ lines, axis, shown, look }, style)}
      entries={lines.map(({ label }) => label)}
      onChange={setStyle}
      onClose={onClose}
    />
  )
}
