import './run.css'
import { useMemo, useState } from 'react'
import type { LogPlace, RunDetail } from '@shared/model'
import { useRequest } from '../api/queries'
import { useRuns } from '../api/runs'
import { createChartLink } from '../charts/chart-link'
import { useChartSettings } from '../charts/chart-settings'
import { axesOf, ChartControls } from '../charts/ChartControls'
import type { PickedPoint } from '../charts/lines'
import { CodeTab } from '../code/CodeTab'
import { EfficiencyTab } from '../efficiency/EfficiencyTab'
import { CheckpointsTab } from '../files/CheckpointsTab'
import { FilesTab } from '../files/FilesTab'
import { LayoutButtons } from '../layout/LayoutButtons'
import { LogTab } from '../log/LogTab'
import { MediaTab } from '../media/MediaTab'
import { createStepLink } from '../media/step-link'
import { openLog, openRun, useRoute, type Tab } from '../route'
import { EmptyState, Loading } from '../ui/EmptyState'
import { Tabs } from '../ui/Tabs'
import { ChartsTab } from './ChartsTab'
import { ConfigTab } from './ConfigTab'
import { Notices } from './Notices'
import { RunHeader } from './RunHeader'
import { SystemTab } from './SystemTab'
import { Tiles } from './Tiles'

const TAB_LABELS: Record<Tab, string> = {
  charts: 'Charts',
  media: 'Media',
  efficiency: 'Efficiency',
  log: 'Log',
  system: 'System',
  checkpoints: 'Checkpoints',
  files: 'Files',
  code: 'Code',
  config: 'Config',
}

/** A zoom to a finding shows this share of the run's steps on either side of it. */
const ZOOM_SHARE = 0.05
const LEAST_ZOOM_STEPS = 10
/** A stall is found from silence, which pushes no event. */
const STALL_CHECK_MS = 15_000

/** Only runs that have media, checkpoints or a record of their code get those tabs. */
function tabsOf({ media, checkpoints, hasCode }: RunDetail): Record<Tab, string> {
  const isEmpty: Partial<Record<string, boolean>> = {
    checkpoints: checkpoints.length === 0,
    media: media.length === 0,
    code: !hasCode,
  }
  return Object.fromEntries(Object.entries(TAB_LABELS).filter(([tab]) => !isEmpty[tab])) as Record<
    Tab,
    string
  >
}

function Run({ run }: { run: RunDetail }) {
  const { tab: wanted, jump } = useRoute()
  const labels = tabsOf(run)
  const tab = wanted in labels ? wanted : 'charts'
  const chosenAxis = useChartSettings((settings) => settings.axis)
  const axes = axesOf(run, chosenAxis)
  const axis = axes.includes(chosenAxis) ? chosenAxis : axes[0]!
  // A zoom on one axis means nothing on another.
  const { link } = useMemo(() => ({ axis, link: createChartLink() }), [axis])

  const [stepLink] = useState(createStepLink)
  // A point leads to its line of the log or, if it has none, to the media of its step.
  const showPoint = ({ x, place }: PickedPoint) => {
    if (axis === 'step') stepLink.setState({ step: x })
    if (place) openLog(run.id, place)
    else if (axis === 'step' && 'media' in labels) openRun(run.id, { tab: 'media' })
  }
  const showInLog = (place: LogPlace | null) => openLog(run.id, place)
  const zoomTo = (step: number, showsReplaced: boolean) => {
    const reach = Math.max(LEAST_ZOOM_STEPS, ZOOM_SHARE * (run.step ?? step))
    link.setState({ range: [Math.max(0, step - reach), step + reach], showsReplaced })
    openRun(run.id, { tab: 'charts' })
  }

  return (
    <div className="screen">
      <RunHeader run={run} />
      <Tiles run={run} />
      <Notices run={run} onShow={showInLog} onZoom={axis === 'step' ? zoomTo : null} />
      <div className="tab-bar">
        <Tabs labels={labels} selected={tab} onSelect={(next) => openRun(run.id, { tab: next })} />
        {tab === 'charts' && run.series.length > 0 && (
          <ChartControls
            axes={axes}
            timeIsApproximate={run.timeIsApproximate}
            axis={axis}
            link={link}
          >
            <LayoutButtons owner={{ project: run.project ?? '', run: run.id }} />
          </ChartControls>
        )}
      </div>
      {/* The charts stay mounted, so that a look at the log keeps their scroll and filter. */}
      <div
        className="tab-panel"
        role="tabpanel"
        aria-label="Charts"
        data-scrolls
        data-hidden={tab !== 'charts' || undefined}
      >
        <ChartsTab run={run} axis={axis} link={link} onShowInLog={showInLog} onPick={showPoint} />
      </div>
      {tab !== 'charts' && (
        <div className="tab-panel" role="tabpanel" aria-label={TAB_LABELS[tab]} data-scrolls>
          {tab === 'media' && <MediaTab run={run} link={stepLink} />}
          {tab === 'efficiency' && <EfficiencyTab run={run} axis={axis} link={link} />}
          {tab === 'log' && <LogTab run={run} jump={jump} />}
          {tab === 'system' && <SystemTab run={run} />}
          {tab === 'checkpoints' && <CheckpointsTab run={run} />}
          {tab === 'files' && <FilesTab run={run} />}
          {tab === 'code' && <CodeTab run={run} />}
          {tab === 'config' && <ConfigTab run={run} />}
        </div>
      )}
    </div>
  )
}

export function RunScreen({ id }: { id: string }) {
  const isRunning = useRuns((state) => state.byId.get(id)?.state === 'running')
  const refetchInterval = isRunning && STALL_CHECK_MS
  const { data: run, error } = useRequest('runs.get', { run: id }, { runs: [id], refetchInterval })
  if (run) return <Run run={run} />
  return error ? <EmptyState title="This run cannot be shown">{error}</EmptyState> : <Loading />
}
