import './compare.css'
import { useRef, useState, type ReactNode } from 'react'
import { CartesianGrid, Scatter as Points, ScatterChart, Tooltip, XAxis, YAxis } from 'recharts'
import { formatSetting, formatValue, plural, fullName } from '@shared/display'
import type { Setting } from '@shared/model'
import type { Column } from '@shared/run-table'
import { lookOfColumn } from '../all-runs/columns'
import { metricColumns, settingColumns } from '../all-runs/ColumnsDialog'
import { useRequest } from '../api/queries'
import { useRuns } from '../api/runs'
import { tickFormat } from '@shared/charts/axis-words'
import { useChartSettings } from '../charts/chart-settings'
import type { FigureStyle } from '@shared/charts/figure-frame'
import { FigureDialog, figureStyle } from '../charts/FigureDialog'
import { yScale } from '@shared/charts/scales'
import { openRun } from '../route'
import { settingScale, type SettingScale } from '../sweep/setting-scale'
import { EmptyState } from '../ui/EmptyState'
import { useSize } from '../ui/hooks'
import { IconButton } from '../ui/Icon'
import { paletteColor } from '@shared/charts/palette'
import { changeCompareChoices, useCompareChoices } from './compare-store'
import { scatterFigure } from './scatter-figure'

interface Dot {
  id: string
  name: string
  color: number
  setting: Setting
  x: number
  y: number
  isTest: boolean
}

const AXIS = {
  type: 'number',
  axisLine: false,
  tickLine: false,
  interval: 0,
  tick: { fontSize: 11, fill: 'var(--muted)' },
} as const
const PREFERRED: Column[] = ['best:reward', 'best:eval_loss', 'best:accuracy', 'last:train_loss']

interface PlotProps {
  dots: Dot[]
  across: SettingScale
  isLog: boolean
  x: string
  y: string
}

function DotPlot({ dots, across, isLog, x, y }: PlotProps) {
  const box = useRef<HTMLDivElement>(null)
  const size = useSize(box)
  const heights = yScale([dots.map((dot) => dot.y)], 7, { isLog, ignoresOutliers: false })!
  const describe = (dot: Dot) =>
    `${x} ${formatSetting(dot.setting)} · ${y} ${formatValue(dot.y)}${dot.isTest ? ' (test)' : ''}`

  function shape({ cx, cy, payload }: { cx?: number; cy?: number; payload?: Dot }) {
    const dot = payload!
    return (
      <circle
        cx={cx}
        cy={cy}
        r={5.5}
        fill={paletteColor(dot.color)}
        role="button"
        tabIndex={0}
        aria-label={`${dot.name}: ${describe(dot)}`}
        onClick={() => openRun(dot.id)}
        onKeyDown={({ key }) => key === 'Enter' && openRun(dot.id)}
      />
    )
  }
  const tip = (dot: Dot | undefined): ReactNode =>
    dot && (
      <div className="card scatter-tip">
        <strong className="name">{dot.name}</strong>
        <div>{describe(dot)}</div>
      </div>
    )

  return (
    <div ref={box} className="card scatter-plot">
      {size.width > 0 && (
        <ScatterChart
          {...size}
          margin={{ top: 16, right: 28, bottom: 8, left: 8 }}
          accessibilityLayer={false}
        >
          <CartesianGrid stroke="var(--grid)" syncWithTicks />
          <XAxis
            {...AXIS}
            dataKey="x"
            domain={across.domain}
            ticks={across.ticks.map(({ at }) => at)}
            scale={across.isLog ? 'log' : 'linear'}
            tickFormatter={(tick) => across.ticks.find(({ at }) => at === tick)?.label ?? ''}
          />
          <YAxis
            {...AXIS}
            dataKey="y"
            {...heights}
            scale={isLog ? 'log' : 'linear'}
            tickFormatter={tickFormat(heights.ticks)}
          />
          <Tooltip
            cursor={false}
            isAnimationActive={false}
            content={({ payload }) => tip(payload[0]?.payload)}
          />
          <Points data={dots} shape={shape} isAnimationActive={false} />
        </ScatterChart>
      )}
    </div>
  )
}

/** Any setting against any metric, with a dot for each run. */
export function Scatter({ runs }: { runs: string[] }) {
  const byId = useRuns((state) => state.byId)
  const chosen = useCompareChoices((choices) => choices.scatter)
  const [style, setStyle] = useState<FigureStyle | null>(null)
  const wantsLog = useChartSettings((settings) => settings.isLogScale)
  const offer = useRequest('runs.table', { runs, columns: [], firstRows: 0 }, { runs }).data
  const [settings, metrics] = offer ? [settingColumns(offer), metricColumns(offer)] : [[], []]
  const y = [chosen.y, ...PREFERRED].find((one) => one && metrics.includes(one)) ?? metrics[0]
  const sweep = useRequest('runs.sweep', y ? { runs, column: y } : null, { runs }).data
  // It starts on the setting that matters most.
  const x =
    [chosen.x, `setting:${sweep?.settings[0]}` as const].find(
      (one) => one && settings.includes(one),
    ) ?? settings[0]
  const { data, asked } = useRequest(
    'runs.table',
    x && y && sweep ? { runs, columns: [x, y] } : null,
    { runs },
  )
  if (!offer || (y && !sweep)) return null
  if (!x || !y)
    return (
      <EmptyState title="Nothing to plot">
        A scatter plot needs runs with settings, from their command, log or config, and a metric.
      </EmptyState>
    )

  const dots = ((asked?.columns?.[0] === x && data?.groups[0]?.rows) || []).flatMap(
    ({ id, cells, testColumns = [] }) => {
      const [setting = null, value] = cells
      const run = byId.get(id)
      return run && setting !== null && typeof value === 'number'
        ? {
            id,
            name: fullName(run),
            color: run.color,
            setting,
            y: value,
            isTest: testColumns.includes(y),
          }
        : []
    },
  )
  const across = settingScale(dots.map(({ setting }) => setting))
  const placed = dots.map((dot) => ({ ...dot, x: across.place(dot.setting) }))
  const isLog = wantsLog && dots.every((dot) => dot.y > 0)
  const [xLabel, yLabel] = [lookOfColumn(x).label, lookOfColumn(y).label]
  const chooser = (which: 'x' | 'y', label: string, value: Column, columns: Column[]) => (
    <select
      aria-label={label}
      value={value}
      onChange={(event) =>
        changeCompareChoices({ scatter: { ...chosen, [which]: event.target.value } })
      }
    >
      {columns.map((column) => (
        <option key={column} value={column}>
          {lookOfColumn(column).label}
        </option>
      ))}
    </select>
  )
  return (
    <div className="scatter">
      <div className="row">
        {chooser('y', 'Metric', y, metrics)}
        <span className="muted">against</span>
        {chooser('x', 'Setting', x, settings)}
        {data && dots.length < runs.length && (
          <span className="muted">
            Left out, for lack of one or the other: {plural(runs.length - dots.length, 'run')}
          </span>
        )}
        <IconButton
          icon="save"
          label="Save the scatter plot as an image"
          isDisabled={dots.length === 0}
          onClick={() => setStyle(figureStyle({ xLabel, yLabel }))}
        />
      </div>
      {style && (
        <FigureDialog
          fileName={style.yLabel}
          style={style}
          picture={dots.length > 0 ? scatterFigure(placed, across, isLog, style) : null}
          entries={[]}
          onChange={setStyle}
          onClose={() => setStyle(null)}
        />
      )}
      {dots.length > 0 && (
        <DotPlot dots={placed} across={across} isLog={isLog} x={xLabel} y={yLabel} />
      )}
    </div>
  )
}
