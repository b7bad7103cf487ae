import './compare.css'
import { useCallback, useEffect, useMemo, useState } from 'react'
import type { ComparedBy, Comparison } from '@shared/comparison'
import type { Axis, RunSummary } from '@shared/model'
import { useRequest } from '../api/queries'
import { useRuns } from '../api/runs'
import { createChartLink } from '../charts/chart-link'
import { useChartSettings } from '../charts/chart-settings'
import { ChartControls } from '../charts/ChartControls'
import type { PickedPoint } from '../charts/lines'
import { CodeComparison } from '../code/CodeComparison'
import { useLayout } from '../layout/layout'
import { LayoutButtons } from '../layout/LayoutButtons'
import { CompareMedia } from '../media/CompareMedia'
import { createStepLink } from '../media/step-link'
import { openScreen, useRoute } from '../route'
import { EmptyState } from '../ui/EmptyState'
import { FormError } from '../ui/FormError'
import { Tabs } from '../ui/Tabs'
import { changeCompareChoices, useCompareChoices, type CompareTab } from './compare-store'
import { CompareCharts } from './CompareCharts'
import { CompareHeader } from './CompareHeader'
import { MetricsTable, SettingsTable } from './CompareTables'
import { groupsAmong } from './hand-groups'
import { LockedLogs } from './LockedLogs'
import { ranked, withDistinctColors } from './presenting'
import { Scatter } from './Scatter'
import { TableDialog } from './TableDialog'
import { Verdict } from './Verdict'

const TAB_LABELS: Record<CompareTab, string> = {
  overlay: 'Overlay',
  panes: 'Side by side',
  difference: 'Difference',
  media: 'Media',
  logs: 'Logs',
  scatter: 'Scatter',
  code: 'Code',
}
const FIRST_METRICS = 8

function Details({ comparison, runs }: { comparison: Comparison; runs: RunSummary[] }) {
  const ids = runs.map(({ id }) => id)
  const media = useRequest('media.keys', { runs: ids }, { runs: ids }).data ?? []
  const hasMedia = media.some((own) => own.length > 0)
  const labels = Object.fromEntries(
    Object.entries(TAB_LABELS).filter(([one]) => hasMedia || one !== 'media'),
  )
  const tab = useCompareChoices((choices) => (choices.tab in labels ? choices.tab : 'overlay'))
  const [stepLink] = useState(createStepLink)
  const { axis, axes, at } = comparison
  const { link } = useMemo(() => ({ axis, link: createChartLink() }), [axis])
  const [pickedStep, setPickedStep] = useState<number | null>(null)
  const onPick = useCallback(
    ({ x, place }: PickedPoint) => {
      if (axis !== 'step') return
      setPickedStep(Math.round(x))
      stepLink.setState({ step: x })
      changeCompareChoices({ tab: place || !hasMedia ? 'logs' : 'media' })
    },
    [axis, hasMedia, stepLink],
  )
  // The baseline's project gives the layout.
  const owner = { project: runs[0]!.project ?? '', run: runs[0]!.id }
  const layout = useLayout(owner.project)
  const hasCharts = tab === 'overlay' || tab === 'panes' || tab === 'difference'
  return (
    <>
      <div className="tab-bar">
        <Tabs
          labels={labels as typeof TAB_LABELS}
          selected={tab}
          onSelect={(next) => changeCompareChoices({ tab: next })}
        />
        {hasCharts && (
          <ChartControls axes={axes} axis={axis} link={link}>
            <LayoutButtons owner={owner} />
          </ChartControls>
        )}
      </div>
      <div className="compare-panel" role="tabpanel" aria-label={TAB_LABELS[tab]}>
        {hasCharts && layout && (
          <CompareCharts
            sections={layout.sections}
            owner={owner}
            comparison={comparison}
            kind={tab}
            link={link}
            onPick={onPick}
          />
        )}
        {tab === 'logs' && (
          <LockedLogs runs={runs} firstStep={pickedStep ?? (axis === 'step' ? (at ?? 0) : 0)} />
        )}
        {tab === 'media' && <CompareMedia runs={runs} media={media} link={stepLink} />}
        {tab === 'code' && <CodeComparison runs={runs} />}
        {tab === 'scatter' && <Scatter runs={ids} />}
      </div>
    </>
  )
}

function Compared({ runs }: { runs: RunSummary[] }) {
  const ids = runs.map(({ id }) => id)
  const axis = useChartSettings((settings) => settings.axis)
  const groupsSeeds = useCompareChoices((choices) => choices.groupsSeeds) ?? undefined
  const [metric, setMetric] = useState<string>()
  const [chosenAt, setChosenAt] = useState<{ axis: Axis; at: number | undefined }>()
  const at = chosenAt?.axis === axis ? chosenAt.at : undefined
  const [by, setBy] = useState<ComparedBy>('step')
  const [isCopying, setIsCopying] = useState(false)
  const [showsAll, setShowsAll] = useState(false)
  const groups = groupsAmong(
    ids,
    useCompareChoices((choices) => choices.groupOfRun),
  )
  const limit = showsAll ? undefined : FIRST_METRICS
  const compared = { runs: ids, axis, at, by, metric, groupsSeeds, groups, limit }
  const { data, error } = useRequest('runs.compare', compared, { runs: ids })
  const comparison = useMemo(() => data && withDistinctColors(data), [data])
  const judging = {
    onMetric: setMetric,
    onAt: (next: number | undefined) => setChosenAt({ axis, at: next }),
    onBy: setBy,
    onCopy: () => setIsCopying(true),
  }

  return (
    <>
      <CompareHeader compared={compared} comparison={comparison} />
      {isCopying && <TableDialog compared={compared} onClose={() => setIsCopying(false)} />}
      {!comparison && (
        <EmptyState title={error ? 'These runs cannot be compared' : 'Comparing…'}>
          {error}
        </EmptyState>
      )}
      {comparison && (
        <>
          <Verdict comparison={comparison} />
          <FormError error={error} />
          {comparison.whyNotGrouped && (
            <p className="muted name why-not-grouped">{comparison.whyNotGrouped}</p>
          )}
          <div className="compare-tables">
            <SettingsTable comparison={ranked(comparison)} />
            <MetricsTable
              comparison={ranked(comparison)}
              showsAll={showsAll}
              onShowAll={setShowsAll}
              judging={judging}
            />
          </div>
          <Details comparison={comparison} runs={runs} />
        </>
      )}
    </>
  )
}

export function CompareScreen() {
  const byId = useRuns((state) => state.byId)
  const compared = useRoute((route) => route.compared)
  const runs = [...new Set(compared)].flatMap((id) => byId.get(id) ?? [])
  useEffect(() => changeCompareChoices({ runs: compared }), [compared])
  return (
    <div className="screen compare-screen" data-scrolls>
      {runs.length > 0 ? (
        <Compared
          key={runs
            .map(({ id }) => id)
            .sort()
            .join()}
          runs={runs}
        />
      ) : (
        <>
          <CompareHeader compared={{ runs: [] }} comparison={undefined} />
          <EmptyState title="Choose runs to compare">
            <p>Add them here, or select them in the table. The first is the baseline.</p>
            <button className="button" onClick={() => openScreen('runs')}>
              Open the table
            </button>
          </EmptyState>
        </>
      )}
    </div>
  )
}
