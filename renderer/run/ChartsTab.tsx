import { useMemo, useState } from 'react'
import { formatCount } from '@shared/display'
import { isLive, type Axis, type LogPlace, type RunDetail } from '@shared/model'
import type { Checkpoint } from '@shared/run-files'
import { Chart } from '../charts/Chart'
import type { ChartLink, Range } from '../charts/chart-link'
import { togglePin, useChartSettings } from '../charts/chart-settings'
import type { CheckpointMark } from '../charts/draw'
import type { PickedPoint } from '../charts/lines'
import { LogTail } from '../log/LogTail'
import { openRun } from '../route'
import { Dialog } from '../ui/Dialog'
import { EmptyState } from '../ui/EmptyState'
import { Icon, IconButton } from '../ui/Icon'
import { groupCharts, MAIN_GROUP, planCharts, type PlannedChart } from './chart-plan'
import { SeriesTable } from './SeriesTable'

const FILTER_FROM = 10

interface Props {
  run: RunDetail
  axis: Axis
  link: ChartLink
  onShowInLog(place: LogPlace | null): void
  onPick(point: PickedPoint): void
}

function stepExtent({ series }: RunDetail): Range | null {
  const steps = series
    .filter((one) => !one.byEpoch && !one.hidden)
    .flatMap((one) => [one.firstStep ?? [], one.lastStep ?? []].flat())
  return steps.length === 0 ? null : [Math.min(...steps), Math.max(...steps)]
}

/** Those that can still be loaded, on the axes that they have a place on. */
function marksOf(checkpoints: Checkpoint[], axis: Axis): CheckpointMark[] {
  return checkpoints.flatMap((one) => {
    const x = axis === 'step' || axis === 'epoch' ? one[axis] : null
    return x === null || one.exists === false ? [] : { x, isBest: one.best }
  })
}

function NoCharts({ run }: { run: RunDetail }) {
  if (run.importing !== null) return <EmptyState title="Reading…" />
  if (run.series.length > 0)
    return <EmptyState title="Every series is hidden">Show them again under Config.</EmptyState>
  return (
    <EmptyState
      title={isLive(run.state) ? 'Waiting for the first metric' : 'No metrics were found'}
    >
      {run.candidateFiles.length > 0 && (
        <p>
          Some files were written while it ran, which may be its own.{' '}
          <button className="link-button" onClick={() => openRun(run.id, { tab: 'files' })}>
            See them
          </button>
        </p>
      )}
      {run.logs.some((log) => log.bytes > 0) && (
        <p>
          If the log shows a number that belongs here, select it in the Log tab and choose Metric.
        </p>
      )}
    </EmptyState>
  )
}

export function ChartsTab({ run, axis, link, onShowInLog, onPick }: Props) {
  const pinned = useChartSettings((settings) => settings.pinned)
  const [filter, setFilter] = useState('')
  const [folded, setFolded] = useState<string[]>([])
  const [enlargedId, setEnlargedId] = useState<string | null>(null)
  const charts = useMemo(
    () =>
      planCharts(
        run.id,
        run.series.filter((series) => !series.hidden),
      ),
    [run.id, run.series],
  )

  const words = filter.toLowerCase().split(/\s+/)
  const matches = (chart: PlannedChart) =>
    words.every((word) => chart.series.some(({ key }) => key.toLowerCase().includes(word)))
  const groups = groupCharts(charts, pinned)
    .map((group) => ({ ...group, charts: group.charts.filter(matches) }))
    .filter((group) => group.charts.length > 0)
  const enlarged = charts.find((chart) => chart.id === enlargedId)
  const clutter = run.series.filter(({ hiddenAs }) => hiddenAs)
  const checkpoints = useMemo(() => marksOf(run.checkpoints, axis), [run.checkpoints, axis])
  const common = {
    checkpoints,
    axis,
    link,
    extent: axis === 'step' ? stepExtent(run) : null,
    onPick(point: PickedPoint) {
      if (point.place || run.media.length > 0) setEnlargedId(null)
      onPick(point)
    },
  }
  const tail = run.logs[0] && (
    <LogTail log={run.logs[0].id} run={run.id} onOpen={() => onShowInLog(null)} />
  )

  const card = (chart: PlannedChart) => (
    <Chart
      key={chart.id}
      {...common}
      title={chart.title}
      lines={chart.lines}
      className={chart.isLeading ? 'leading' : ''}
      tools={
        <>
          <IconButton
            icon="pin"
            label={`Pin ${chart.title}`}
            isPressed={pinned.includes(chart.id)}
            onClick={() => togglePin(chart.id)}
          />
          <IconButton
            icon="enlarge"
            label={`Enlarge ${chart.title}`}
            onClick={() => setEnlargedId(chart.id)}
          />
        </>
      }
    />
  )

  return (
    <div className="charts-tab">
      {charts.length === 0 && <NoCharts run={run} />}
      {charts.length >= FILTER_FROM && (
        <input
          className="field chart-filter"
          type="search"
          aria-label="Filter charts"
          placeholder={`Filter ${formatCount(charts.length)} charts`}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      {charts.length > 0 && groups.length === 0 && <EmptyState title="No chart matches" />}
      {groups.map(({ name, charts: own }) => {
        const isOpen = !folded.includes(name)
        return (
          <section key={name}>
            {(groups.length > 1 || name !== MAIN_GROUP || !isOpen) && (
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
            {isOpen && <div className="chart-grid">{own.map(card)}</div>}
          </section>
        )
      })}
      {clutter.length > 0 && charts.length > 0 && (
        <p className="muted clip">
          Not charted (Config says why): {clutter.map(({ key }) => key).join(', ')}
        </p>
      )}
      {tail}
      {enlarged && (
        <Dialog title={enlarged.title} isWide onClose={() => setEnlargedId(null)}>
          <Chart {...common} title={enlarged.title} lines={enlarged.lines} className="tall" />
          <p className="muted">
            Drag to zoom, Shift-drag to pan, double-click to see it all. Click a point to see its
            line in the log.
          </p>
          <SeriesTable runId={run.id} series={enlarged.series} />
        </Dialog>
      )}
    </div>
  )
}
