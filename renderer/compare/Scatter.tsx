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
import { tickFormat } from '../charts/axis-words'
import { useChartSettings } from '../charts/chart-settings'
import { FigureDialog } from '../charts/FigureDialog'
import { yScale } from '../charts/scales'
import { openRun } from '../route'
import { EmptyState } from '../ui/EmptyState'
import { useSize } from '../ui/hooks'
import { IconButton } from '../ui/Icon'
import { paletteColor } from '../ui/palette'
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
/** A setting that spans this factor was most likely swept in powers. */
const LOG_SPAN = 20
const FEW_VALUES = 10

/** Texts take the places 0, 1, 2 and so on. */
function settingAxis(values: Setting[]) {
  const distinct = [...new Set(values)]
  if (!distinct.every((value) => typeof value === 'number')) {
    const names = distinct.map(formatSetting).sort()
    const axis = {
      domain: [-0.5, names.length - 0.5],
      ticks: names.map((_, index) => index),
      tickFormatter: (tick: number) => names[tick] ?? '',
    }
    return { axis, place: (value: Setting) => names.indexOf(formatSetting(value)) }
  }
  const isLog =
    Math.min(...distinct) > 0 && Math.max(...distinct) >= LOG_SPAN * Math.min(...distinct)
  const scale = yScale([distinct], 8, { isLog, ignoresOutliers: false })!
  const ticks = distinct.length <= FEW_VALUES ? distinct : scale.ticks
  const axis = {
    domain: scale.domain,
    ticks,
    scale: isLog ? 'log' : 'linear',
    tickFormatter: (tick: number) => formatValue(tick),
  } as const
  return { axis, place: Number }
}

function DotPlot({ dots, x, y }: { dots: Omit<Dot, 'x'>[]; x: string; y: string }) {
  const box = useRef<HTMLDivElement>(null)
  const size = useSize(box)
  const isLog =
    useChartSettings((settings) => settings.isLogScale) && dots.every((dot) => dot.y > 0)
  const { axis, place } = settingAxis(dots.map((dot) => dot.setting))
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
          <XAxis {...AXIS} dataKey="x" {...axis} />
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
          <Points
            data={dots.map((dot) => ({ ...dot, x: place(dot.setting) }))}
            shape={shape}
            isAnimationActive={false}
          />
        </ScatterChart>
      )}
    </div>
  )
}

/** Any setting against any metric, with a dot for each run. */
export function Scatter({ runs }: { runs: string[] }) {
  const byId = useRuns((state) => state.byId)
  const chosen = useCompareChoices((choices) => choices.scatter)
  const root = useRef<HTMLDivElement>(null)
  const [saving, setSaving] = useState<SVGSVGElement | null>(null)
  const offer = useRequest('runs.table', { runs, columns: [] }, { runs }).data
  const [settings, metrics] = offer ? [settingColumns(offer), metricColumns(offer)] : [[], []]
  const x = settings.find((one) => one === chosen.x) ?? settings[0]
  const y = [chosen.y, ...PREFERRED].find((one) => one && metrics.includes(one)) ?? metrics[0]
  const { data } = useRequest('runs.table', x && y ? { runs, columns: [x, y] } : null, { runs })
  if (!offer) return null
  if (!x || !y)
    return (
      <EmptyState title="Nothing to plot">
        A scatter plot needs runs with settings, from their command, log or config, and a metric.
      </EmptyState>
    )

  const dots = (data?.groups[0]?.rows ?? []).flatMap(({ id, cells, testColumns = [] }) => {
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
  })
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
    <div ref={root} className="scatter">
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
          onClick={() => setSaving(root.current!.querySelector('.scatter-plot svg'))}
        />
      </div>
      {saving && (
        <FigureDialog
          title={lookOfColumn(y).label}
          render={(name) => scatterFigure(saving, lookOfColumn(x).label, name)}
          onClose={() => setSaving(null)}
        />
      )}
      {dots.length > 0 && (
        <DotPlot dots={dots} x={lookOfColumn(x).label} y={lookOfColumn(y).label} />
      )}
    </div>
  )
}
