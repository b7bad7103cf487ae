import { memo, useCallback, useMemo, useState } from 'react'
import { testStandsIn, type ComparedMetric, type Contender } from '@shared/comparison'
import { Chart, type ChartProps } from '../charts/Chart'
import { memberNames } from '@shared/families'
import type { DrawnLine } from '../charts/lines'
import { isSteady } from '../charts/steady'
import { differences, linesOfContenders } from './derived-lines'

export type ChartKind = 'overlay' | 'panes' | 'difference'
export type DrawnMetric = Pick<ComparedMetric, 'id' | 'label' | 'role' | 'unit' | 'series' | 'at'>

export interface MetricChartProps extends Omit<ChartProps, 'title' | 'lines'> {
  /** Of several, the user chooses one. */
  metrics: DrawnMetric[]
  title?: string
  contenders: Contender[]
  kind: ChartKind
}

const UNSMOOTHED = { smoothing: 0 }

export const isSteadyMetric = ({ role, series }: DrawnMetric): boolean =>
  isSteady({ role, key: series[0]!.key })

/** One metric, with a line for each contender. */
export const MetricChart = memo(function MetricChart({
  metrics,
  title,
  contenders,
  kind,
  ...rest
}: MetricChartProps) {
  const [chosen, setChosen] = useState('')
  const metric = metrics.find(({ id }) => id === chosen) ?? metrics[0]!
  const lines = useMemo(
    () =>
      metric.series.map((series) => {
        const { name, color } = contenders.find(({ runs }) =>
          runs.some(({ id }) => id === series.run),
        )!
        return { ...series, label: name, color, unit: metric.unit }
      }),
    [metric, contenders],
  )
  const marks = useMemo(
    () => (metric.at === null ? [] : [{ x: metric.at, label: '' }]),
    [metric.at],
  )
  const derive = useCallback(
    (fetched: DrawnLine[]) => {
      const named = contenders.map((one) =>
        testStandsIn(metric, one) ? { ...one, name: `${one.name} (test)` } : one,
      )
      const own = linesOfContenders(fetched, named)
      return kind === 'difference' ? differences(own) : own
    },
    [metric, contenders, kind],
  )
  const names = useMemo(() => memberNames(metrics.map(({ series }) => series[0]!.key)), [metrics])
  const name = metrics.length > 1 ? metric.label : title || metric.label
  const chooser = metrics.length > 1 && (
    <label className="row chart-note muted">
      <span className="clip name">
        {title}, one of {metrics.length}:
      </span>
      <select value={metric.id} onChange={({ target }) => setChosen(target.value)}>
        {metrics.map(({ id }, at) => (
          <option key={id} value={id}>
            {names[at]}
          </option>
        ))}
      </select>
    </label>
  )
  return (
    <Chart
      look={isSteadyMetric(metric) ? UNSMOOTHED : undefined}
      {...rest}
      title={kind === 'difference' ? `${name} minus the baseline's` : name}
      lines={lines}
      marks={rest.marks ?? marks}
      derive={derive}
      note={chooser}
      hasPanes={kind === 'panes'}
    />
  )
})
