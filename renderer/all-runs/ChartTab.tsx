import { useMemo } from 'react'
import { formatCount, fullName } from '@shared/display'
import { PLAIN_AXES } from '@shared/model'
import { idsOfGroup, type RunTable } from '@shared/run-table'
import { useRequest } from '../api/queries'
import { currentRuns } from '../api/runs'
import { Chart } from '../charts/Chart'
import { createChartLink } from '../charts/chart-link'
import { useChartSettings } from '../charts/chart-settings'
import { ChartControls } from '../charts/ChartControls'
import { openRun } from '../route'
import { EmptyState } from '../ui/EmptyState'
import { COLORS } from '@shared/charts/palette'
import { metricLabel } from './columns'
import { changeTableView, useTableView } from './table-view'

const MAX_LINES = 1000
const NO_MARKS: never[] = []

/** One metric of all the runs that the filter lets through, coloured by group if there are groups. */
export function ChartTab({ table: { groups, metrics } }: { table: RunTable }) {
  const charted = useTableView((view) => view.charted)
  const chosenAxis = useChartSettings((settings) => settings.axis)
  const axis = PLAIN_AXES.find((one) => one === chosenAxis) ?? 'step'
  const { link } = useMemo(() => ({ axis, link: createChartLink() }), [axis])
  const metric = metrics.find((one) => one === charted) ?? metrics[0]

  const groupOfRun = useMemo(
    () =>
      new Map(
        groups.flatMap((group, at) =>
          idsOfGroup(group).map((id) => [id, group.label === null ? null : at] as const),
        ),
      ),
    [groups],
  )
  const runs = [...groupOfRun.keys()].slice(0, MAX_LINES)
  const { data } = useRequest(
    'runs.table',
    metric ? { runs, columns: [], charted: metric } : null,
    { runs: 'all' },
  )
  const lines = useMemo(() => {
    const { byId } = currentRuns()
    return (data?.groups[0]?.rows ?? []).flatMap(({ id, line }) => {
      const run = byId.get(id)
      if (!run || !line) return []
      return {
        run: id,
        key: line.key,
        factor: line.factor,
        label: line.isTest ? `${fullName(run)} (test)` : fullName(run),
        unit: null,
        color: (groupOfRun.get(id) ?? run.color) % COLORS,
      }
    })
  }, [data, groupOfRun])

  if (!metric) return <EmptyState title="These runs have no metrics" />
  return (
    <div className="table-chart">
      <div className="row">
        <select
          aria-label="Metric"
          value={metric}
          onChange={(event) => changeTableView({ charted: event.target.value })}
        >
          {metrics.map((one) => (
            <option key={one} value={one}>
              {metricLabel(one)}
            </option>
          ))}
        </select>
        <span className="muted grow clip">
          {groupOfRun.size > MAX_LINES ? `The first ${formatCount(MAX_LINES)} runs. ` : ''}Click a
          line to open its run.
        </span>
        <ChartControls axes={[...PLAIN_AXES]} axis={axis} link={link} />
      </div>
      <Chart
        title={metricLabel(metric)}
        lines={lines}
        axis={axis}
        link={link}
        marks={NO_MARKS}
        onPick={(_point, { run }) => openRun(run)}
      />
    </div>
  )
}
