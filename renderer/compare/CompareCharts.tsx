import { memo, useCallback, useMemo, useState } from 'react'
import {
  testStandsIn,
  type ComparedMetric,
  type Comparison,
  type Contender,
} from '@shared/comparison'
import { formatCount } from '@shared/display'
import type { Axis } from '@shared/model'
import { Chart } from '../charts/Chart'
import type { ChartLink } from '../charts/chart-link'
import type { DrawnLine, PickedPoint } from '../charts/lines'
import { EmptyState } from '../ui/EmptyState'
import { differences, linesOfContenders } from './derived-lines'

const FILTER_FROM = 10

interface Common {
  kind: 'overlay' | 'panes' | 'difference'
  link: ChartLink
  onPick(point: PickedPoint): void
}

interface MetricProps extends Common {
  metric: ComparedMetric
  contenders: Contender[]
  axis: Axis
}

const MetricChart = memo(function MetricChart({ metric, contenders, kind, ...rest }: MetricProps) {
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
  const title = kind === 'difference' ? `${metric.label} minus the baseline's` : metric.label
  return (
    <Chart
      {...rest}
      title={title}
      lines={lines}
      marks={marks}
      derive={derive}
      hasPanes={kind === 'panes'}
    />
  )
})

export function CompareCharts({ comparison, ...common }: Common & { comparison: Comparison }) {
  const { contenders, axis } = comparison
  const [filter, setFilter] = useState('')
  const isInBaseline = ({ run }: { run: string }) =>
    contenders[0]!.runs.some(({ id }) => id === run)
  const metrics = comparison.metrics.filter(
    ({ series }) =>
      common.kind !== 'difference' || (series.some(isInBaseline) && !series.every(isInBaseline)),
  )
  const shown = metrics.filter(({ label, series }) =>
    `${label} ${series[0]!.key}`.toLowerCase().includes(filter.trim().toLowerCase()),
  )
  if (metrics.length === 0)
    return (
      <EmptyState title="Nothing to draw">
        {common.kind === 'difference'
          ? 'A difference needs a metric that the baseline shares with another run.'
          : 'These runs have no metrics.'}
      </EmptyState>
    )
  return (
    <>
      {metrics.length >= FILTER_FROM && (
        <input
          className="field chart-filter"
          type="search"
          aria-label="Filter charts"
          placeholder={`Filter ${formatCount(metrics.length)} charts`}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      <div className="chart-grid compare-charts">
        {shown.map((metric) => (
          <MetricChart
            key={metric.id}
            {...common}
            metric={metric}
            contenders={contenders}
            axis={axis}
          />
        ))}
      </div>
    </>
  )
}
