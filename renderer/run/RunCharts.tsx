// A run's charts: its project's own, and then all that follow from its series.
import { memo, useMemo, useState, type ReactNode } from 'react'
import type { Section } from '@shared/layout'
import type { SeriesSummary } from '@shared/model'
import type { Range } from '../charts/chart-link'
import { ChartFilter } from '../charts/ChartFilter'
import { useChartSettings } from '../charts/chart-settings'
import { FamilyChart } from '../charts/FamilyChart'
import type { LayoutOwner } from '../layout/layout'
import { titleOf, type SharedAxis } from '../layout/own-look'
import { OwnChart } from '../layout/OwnChart'
import { Sections } from '../layout/Sections'
import { EmptyState } from '../ui/EmptyState'
import { Icon } from '../ui/Icon'
import { useGrowingCount } from '../ui/use-growing-count'
import { groupCharts, MAIN_GROUP, type ChartGroup, type PlannedChart } from './chart-plan'

const UNSMOOTHED = { smoothing: 0 }

export function stepExtent(series: SeriesSummary[]): Range | null {
  const steps = series
    .filter((one) => !one.byEpoch && !one.hidden)
    .flatMap((one) => [one.firstStep ?? [], one.lastStep ?? []].flat())
  return steps.length === 0 ? null : [Math.min(...steps), Math.max(...steps)]
}

interface CardProps {
  chart: PlannedChart
  shared: SharedAxis
  className?: string
  toolsOf?(chart: PlannedChart): ReactNode
}

export const PlannedCard = memo(function PlannedCard({
  chart,
  shared,
  className,
  toolsOf,
}: CardProps) {
  return (
    <FamilyChart
      {...shared}
      title={chart.title}
      lines={chart.lines}
      series={chart.isFamily ? chart.series : []}
      look={chart.isSteady ? UNSMOOTHED : undefined}
      className={className ?? (chart.isLeading ? 'leading' : '')}
      tools={toolsOf?.(chart)}
    />
  )
})

interface Props extends Pick<CardProps, 'shared' | 'toolsOf'> {
  run: string
  series: SeriesSummary[]
  charts: PlannedChart[]
  sections: Section[]
  owner?: LayoutOwner
}

export function RunCharts({ run, series, charts, sections, owner, shared, toolsOf }: Props) {
  const pinned = useChartSettings((settings) => settings.pinned)
  const [filter, setFilter] = useState('')
  const [folded, setFolded] = useState<string[]>([])
  const { count, more } = useGrowingCount()
  const all = useMemo(() => {
    const replaced = new Set(
      sections.flatMap((section) => section.charts.map(({ replaces }) => replaces)),
    )
    return groupCharts(
      charts.filter(({ id }) => !replaced.has(id)),
      pinned,
    )
  }, [charts, sections, pinned])

  const groups = useMemo(() => {
    const words = filter.toLowerCase().split(/\s+/)
    const matches = ({ title, series: own }: PlannedChart) =>
      words.every(
        (word) =>
          title.toLowerCase().includes(word) ||
          own.some(({ key }) => key.toLowerCase().includes(word)),
      )
    return all
      .map((group) => ({ ...group, charts: group.charts.filter(matches) }))
      .filter((group) => group.charts.length > 0)
  }, [all, filter])
  const ownSections = filter
    ? sections
        .map((one) => ({
          ...one,
          charts: one.charts.filter((spec) =>
            titleOf(spec).toLowerCase().includes(filter.toLowerCase().trim()),
          ),
        }))
        .filter((one) => one.charts.length > 0)
    : sections
  const hasOwn = ownSections.some((section) => section.charts.length > 0)

  // A run may have thousands, so they come as the page is scrolled. A heading counts as one.
  const shown: (ChartGroup & { visible: PlannedChart[] })[] = []
  let room = count
  for (const group of groups) {
    if (room <= 0) break
    const visible = folded.includes(group.name) ? [] : group.charts.slice(0, room)
    shown.push({ ...group, visible })
    room -= visible.length + 1
  }

  return (
    <>
      <ChartFilter count={charts.length} noun="charts" value={filter} onChange={setFilter} />
      <Sections
        sections={ownSections}
        owner={owner}
        chartOf={(spec, tools) => (
          <OwnChart spec={spec} run={run} series={series} shared={shared} tools={tools} />
        )}
      />
      {filter && groups.length === 0 && !hasOwn && <EmptyState title="No chart matches" />}
      {shown.map(({ name, charts: own, visible }) => {
        const isOpen = !folded.includes(name)
        return (
          <section key={name}>
            {(groups.length > 1 || name !== MAIN_GROUP || !isOpen || hasOwn) && (
              <button
                className="row group-title"
                aria-expanded={isOpen}
                onClick={() =>
                  setFolded(isOpen ? [...folded, name] : folded.filter((one) => one !== name))
                }
              >
                <Icon name={isOpen ? 'down' : 'right'} /> {name}{' '}
                <span className="muted">{own.length}</span>
              </button>
            )}
            <div className="chart-grid">
              {visible.map((chart) => (
                <PlannedCard key={chart.id} chart={chart} shared={shared} toolsOf={toolsOf} />
              ))}
            </div>
          </section>
        )
      })}
      {room <= 0 && more}
    </>
  )
}
