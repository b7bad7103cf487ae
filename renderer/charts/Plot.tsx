import { memo, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { CartesianGrid, LineChart, usePlotArea, YAxis } from 'recharts'
import type { Curve, DrawnAxis } from '@shared/model'
import { useIsDark } from '../ui/theme'
import { tickFormat } from '@shared/charts/axis-words'
import type { ChartLink, Range } from './chart-link'
import { draw, type CheckpointMark } from './draw'
import { frameOf, type Area } from './frame'
import { withReplaced, type DrawnLine, type PickedPoint } from './lines'
import { plotScales, type ScaleOptions } from './plot-scales'
import type { Scale } from '@shared/charts/scales'
import { Viewport } from './Viewport'

const MARGIN = { top: 8, right: 20, bottom: 24, left: 0 }
const TICK = { fontSize: 11, fill: 'var(--muted)' }
const CHARACTER_WIDTH = 6.6

function AreaReporter({ onArea }: { onArea(area: Area): void }) {
  const { x: left, y: top, width, height } = usePlotArea() ?? {}
  useLayoutEffect(() => {
    if (left !== undefined && top !== undefined && width && height)
      onArea({ left, top, width, height })
  }, [left, top, width, height, onArea])
  return null
}

interface GridProps {
  width: number
  height: number
  y: Scale
  isLog: boolean
  onArea(area: Area): void
}

/** The y axis and its lines. The x axis moves with every pan, so `Viewport` has it. */
const Grid = memo(
  function Grid({ width, height, y, isLog, onArea }: GridProps) {
    const format = tickFormat(y.ticks)
    const labelWidth =
      Math.max(4, ...y.ticks.map((tick) => format(tick).length)) * CHARACTER_WIDTH + 16
    return (
      <LineChart
        width={width}
        height={height}
        margin={MARGIN}
        data={y.domain.map((end) => ({ y: end }))}
        accessibilityLayer={false}
      >
        <CartesianGrid vertical={false} stroke="var(--grid)" syncWithTicks />
        <YAxis
          {...y}
          type="number"
          dataKey="y"
          allowDataOverflow
          axisLine={false}
          tickLine={false}
          tick={TICK}
          interval={0}
          width={labelWidth}
          scale={isLog ? 'log' : 'linear'}
          tickFormatter={format}
        />
        <AreaReporter onArea={onArea} />
      </LineChart>
    )
  },
  (before, after) => JSON.stringify(before) === JSON.stringify(after),
)

interface Props {
  title: string
  width: number
  height: number
  lines: DrawnLine[]
  /** The lines that the y axis fits, which for panes are those of all panes. */
  fitted: DrawnLine[]
  restarts: Curve['restarts']
  checkpoints: CheckpointMark[]
  axis: DrawnAxis
  shown: Range
  link: ChartLink
  look: ScaleOptions
  showsReplaced: boolean
  onPick?(point: PickedPoint, line: DrawnLine): void
}

export function Plot(props: Props) {
  const { width, height, lines, fitted, restarts, checkpoints, axis, link, showsReplaced } = props
  const [from, to] = props.shown
  const { smoothing, isLogScale, ignoresOutliers, includesZero } = props.look
  const [low = null, high = null] = props.look.yRange ?? []
  const isDark = useIsDark()
  const canvas = useRef<HTMLCanvasElement>(null)
  const [area, setArea] = useState<Area | null>(null)
  const { x, y, isLog } = useMemo(
    () =>
      plotScales(
        withReplaced(fitted, showsReplaced),
        axis,
        [from, to],
        { width, height },
        { isLogScale, ignoresOutliers, includesZero, yRange: [low, high] },
      ),
    [
      fitted,
      axis,
      from,
      to,
      width,
      height,
      isLogScale,
      ignoresOutliers,
      includesZero,
      low,
      high,
      showsReplaced,
    ],
  )

  const frame = useMemo(() => area && frameOf(area, x.domain, y.domain, isLog), [area, x, y, isLog])

  // Before the paint, or the old picture would show unstretched for a frame.
  useLayoutEffect(() => {
    if (frame)
      draw(canvas.current!, frame, {
        lines: withReplaced(lines, showsReplaced),
        restarts,
        checkpoints,
        xDomain: x.domain,
        yDomain: y.domain,
        smoothing,
      })
  }, [frame, lines, restarts, checkpoints, x, y, smoothing, isDark, showsReplaced])

  return (
    <>
      <Grid width={width} height={height} y={y} isLog={isLog} onArea={setArea} />
      {frame && (
        <Viewport
          title={props.title}
          width={width}
          axis={axis}
          canvas={canvas}
          frame={frame}
          drawn={x.domain}
          lines={lines}
          link={link}
          onPick={props.onPick}
        />
      )}
    </>
  )
}
