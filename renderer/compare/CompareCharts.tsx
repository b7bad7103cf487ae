import { useMemo, useState, type ReactNode } from 'react'
import type { Comparison } from '@shared/comparison'
import type { ChartSpec, Section } from '@shared/layout'
import { faultOfPattern, seriesOfEntry } from '@shared/metric-patterns'
import type { ChartLink } from '../charts/chart-link'
import { ChartFilter } from '../charts/ChartFilter'
import { familiesOf } from '@shared/families'
import type { PickedPoint } from '../charts/lines'
import type { LayoutOwner } from '../layout/layout'
import { titleOf, useOwnLook } from '../layout/own-look'
import { Sections } from '../layout/Sections'
import { EmptyState } from '../ui/EmptyState'
import { useGrowingCount } from '../ui/use-growing-count'
import { isSteadyMetric, MetricChart, type ChartKind, type DrawnMetric } from './MetricChart'

interface Common {
  comparison: Comparison
  kind: ChartKind
  link: ChartLink
  onPick?(point: PickedPoint): void
}

/** An entry that is no metric of these runs is an expression, which each run works out for itself. */
function metricsOfChart(
  { metrics: entries }: ChartSpec,
  { metrics, contenders }: Comparison,
): DrawnMetric[] {
  const named = metrics.flatMap((metric) =>
    [...new Set(metric.series.map(({ key }) => key))].map((key) => ({
      key,
      role: metric.role,
      hidden: false,
      metric,
    })),
  )
  const runs = contenders.flatMap((contender) => contender.runs)
  const ofFormula = (key: string): DrawnMetric => ({
    id: key,
    label: key,
    role: 'other',
    unit: null,
    at: null,
    series: runs.map(({ id }) => ({ run: id, key, factor: 1, isTest: false })),
  })
  return [
    ...new Set(
      entries.flatMap(
        (entry) => seriesOfEntry(entry, named)?.map(({ metric }) => metric) ?? ofFormula(entry),
      ),
    ),
  ]
}

function OwnChart({
  spec,
  comparison,
  kind,
  tools,
  ...shared
}: Common & { spec: ChartSpec; tools: ReactNode }) {
  const metrics = useMemo(() => metricsOfChart(spec, comparison), [spec, comparison])
  const { axis, contenders } = comparison
  const own = useOwnLook(spec, { ...shared, axis }, metrics.every(isSteadyMetric))
  const title = titleOf(spec)
  const fault = useMemo(() => spec.metrics.map(faultOfPattern).find(Boolean), [spec])
  const emptyText = fault ?? 'These runs have no points for it.'
  if (metrics.length === 0)
    return (
      <section className="card chart" aria-label={title}>
        <header className="row">
          <h2 className="clip name">{title}</h2>
          <div className="chart-tools">{tools}</div>
        </header>
        <div className="plot">
          <p className="muted">{emptyText}</p>
        </div>
      </section>
    )
  return (
    <MetricChart
      {...own}
      // A range that fits the values would hide their differences.
      look={kind === 'difference' ? { ...own.look, yRange: undefined } : own.look}
      marks={own.axis === axis ? undefined : []}
      metrics={metrics}
      title={title}
      contenders={contenders}
      kind={kind === 'panes' ? 'overlay' : kind}
      tools={tools}
      emptyText={emptyText}
    />
  )
}

/** A family is one chart, in the place of its first member. */
function cardsOf(metrics: DrawnMetric[]): { title?: string; metrics: DrawnMetric[] }[] {
  const keyed = metrics.map((metric) => ({ key: metric.series[0]!.key, metric }))
  const familyOf = new Map(
    familiesOf(keyed).flatMap((family) => family.members.map((one) => [one, family])),
  )
  const firsts = new Set(keyed.map((one) => familyOf.get(one) ?? one))
  return [...firsts].map((one) =>
    'members' in one
      ? { title: one.pattern, metrics: one.members.map(({ metric }) => metric) }
      : { metrics: [one.metric] },
  )
}

interface Props extends Common {
  sections: Section[]
  owner?: LayoutOwner
}

export function CompareCharts({ sections, owner, ...common }: Props) {
  const { comparison, kind, ...shared } = common
  const { contenders, axis } = comparison
  const [filter, setFilter] = useState('')
  const { count, more } = useGrowingCount()
  const metrics = useMemo(() => {
    const isInBaseline = ({ run }: { run: string }) =>
      contenders[0]!.runs.some(({ id }) => id === run)
    return comparison.metrics.filter(
      ({ series }) =>
        kind !== 'difference' || (series.some(isInBaseline) && !series.every(isInBaseline)),
    )
  }, [comparison, contenders, kind])
  const cards = useMemo(() => {
    const wanted = filter.trim().toLowerCase()
    return cardsOf(
      metrics.filter(({ label, series }) =>
        `${label} ${series[0]!.key}`.toLowerCase().includes(wanted),
      ),
    )
  }, [metrics, filter])
  if (metrics.length === 0)
    return (
      <EmptyState title="Nothing to draw">
        {kind === 'difference'
          ? 'A difference needs a metric that the baseline shares with another run.'
          : 'These runs have no metrics.'}
      </EmptyState>
    )
  const hasOwn = !filter && sections.some(({ charts }) => charts.length > 0)
  return (
    <>
      <ChartFilter count={metrics.length} noun="metrics" value={filter} onChange={setFilter} />
      {hasOwn && (
        <>
          <Sections
            sections={sections}
            owner={owner}
            chartOf={(spec, tools) => <OwnChart {...common} spec={spec} tools={tools} />}
          />
          <h2 className="group-title">All metrics</h2>
        </>
      )}
      <div className="chart-grid compare-charts">
        {cards.slice(0, count).map((card) => (
          <MetricChart
            key={card.metrics[0]!.id}
            {...shared}
            {...card}
            contenders={contenders}
            kind={kind}
            axis={axis}
          />
        ))}
      </div>
      {count < cards.length && more}
    </>
  )
}
