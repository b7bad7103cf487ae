import { useCallback, useMemo, useState } from 'react'
import type { ChartSpec } from '@shared/layout'
import { patternOf } from '@shared/metric-patterns'
import { isLive, type Axis, type LogPlace, type RunDetail } from '@shared/model'
import type { Checkpoint } from '@shared/run-files'
import type { ChartLink } from '../charts/chart-link'
import { togglePin, useChartSettings } from '../charts/chart-settings'
import type { CheckpointMark } from '../charts/draw'
import type { PickedPoint } from '../charts/lines'
import { newId, openLayoutDialog, useLayout } from '../layout/layout'
import { LogTail } from '../log/LogTail'
import { Waiting } from '../queue/Waiting'
import { openRun } from '../route'
import { Dialog } from '../ui/Dialog'
import { EmptyState } from '../ui/EmptyState'
import { IconButton } from '../ui/Icon'
import { planCharts, type PlannedChart } from './chart-plan'
import { PlannedCard, RunCharts, stepExtent } from './RunCharts'
import { SeriesTable } from './SeriesTable'

interface Props {
  run: RunDetail
  axis: Axis
  link: ChartLink
  onShowInLog(place: LogPlace | null): void
  onPick(point: PickedPoint): void
}

/** The start of a chart of the user's own, which takes the automatic one's place. */
function specOf({ id, title, isFamily, series }: PlannedChart): ChartSpec {
  const asRegular = title.split('*').map((part) => part.replace(/[^\w/ ]/g, '\\$&'))
  const pattern = title.endsWith(' (rank *)')
    ? `/^${asRegular[0]!.replace(/ \\\(rank $/, '')}( \\(rank \\d+\\))?$/`
    : patternOf(title)
      ? title
      : `/^${asRegular.join('.*')}$/`
  return {
    id: newId(),
    title,
    replaces: id,
    metrics: isFamily ? [pattern] : series.map(({ key }) => key),
  }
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
  if (run.state === 'queued') return <Waiting run={run} />
  if (run.launch?.schedule && run.startedAt === null && !isLive(run.state))
    return <EmptyState title="It never started" />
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
  const { id, series, checkpoints } = run
  const pinned = useChartSettings((settings) => settings.pinned)
  const [enlargedId, setEnlargedId] = useState<string | null>(null)
  const owner = useMemo(() => ({ project: run.project ?? '', run: id }), [run.project, id])
  const layout = useLayout(owner.project)
  const charts = useMemo(() => planCharts(id, series), [id, series])
  const enlarged = charts.find((chart) => chart.id === enlargedId)
  const clutter = series.filter(({ hiddenAs }) => hiddenAs)

  const hasMedia = run.media.length > 0
  const shared = useMemo(
    () => ({
      checkpoints: marksOf(checkpoints, axis),
      axis,
      link,
      extent: axis === 'step' ? stepExtent(series) : null,
      onPick(point: PickedPoint) {
        if (point.place || hasMedia) setEnlargedId(null)
        onPick(point)
      },
    }),
    [checkpoints, axis, link, series, hasMedia, onPick],
  )
  const toolsOf = useCallback(
    (chart: PlannedChart) => (
      <>
        <IconButton
          icon="pin"
          label={`Pin ${chart.title}`}
          isPressed={pinned.includes(chart.id)}
          onClick={() => togglePin(chart.id)}
        />
        <IconButton
          icon="edit"
          label={`Edit ${chart.title}`}
          onClick={() => openLayoutDialog(owner, specOf(chart))}
        />
        <IconButton
          icon="enlarge"
          label={`Enlarge ${chart.title}`}
          onClick={() => setEnlargedId(chart.id)}
        />
      </>
    ),
    [pinned, owner],
  )

  return (
    <div className="charts-tab">
      {charts.length === 0 && <NoCharts run={run} />}
      {charts.length > 0 && layout && (
        <RunCharts
          run={id}
          series={series}
          charts={charts}
          sections={layout.sections}
          owner={owner}
          shared={shared}
          toolsOf={toolsOf}
        />
      )}
      {clutter.length > 0 && charts.length > 0 && (
        <p className="muted clip">
          Not charted (Config says why): {clutter.map(({ key }) => key).join(', ')}
        </p>
      )}
      {run.logs[0] && <LogTail log={run.logs[0].id} run={id} onOpen={() => onShowInLog(null)} />}
      {enlarged && (
        <Dialog title={enlarged.title} isWide onClose={() => setEnlargedId(null)}>
          <PlannedCard chart={enlarged} shared={shared} className="tall" />
          <p className="muted">
            Drag to zoom, Shift-drag to pan, double-click to see it all. Click a point to see its
            line in the log.
          </p>
          <SeriesTable runId={id} series={enlarged.series} />
        </Dialog>
      )}
    </div>
  )
}
