import './compare.css'
import { useCallback, useEffect, useMemo, useState } from 'react'
import type { ComparedSetting, Comparison } from '@shared/comparison'
import type { Axis, RunSummary } from '@shared/model'
import { useRequest } from '../api/queries'
import { useRuns } from '../api/runs'
import { createChartLink } from '../charts/chart-link'
import { useChartSettings } from '../charts/chart-settings'
import { ChartControls } from '../charts/ChartControls'
import type { PickedPoint } from '../charts/lines'
import { CodeComparison } from '../code/CodeComparison'
import { CompareMedia } from '../media/CompareMedia'
import { createStepLink } from '../media/step-link'
import { openScreen, useRoute } from '../route'
import { EmptyState } from '../ui/EmptyState'
import { distinctColors } from '../ui/palette'
import { Tabs } from '../ui/Tabs'
import { changeCompareChoices, useCompareChoices, type CompareTab } from './compare-store'
import { CompareCharts } from './CompareCharts'
import { CompareHeader } from './CompareHeader'
import { MetricsTable, SettingsTable } from './CompareTables'
import { groupsAmong } from './hand-groups'
import { LockedLogs } from './LockedLogs'
import { Scatter } from './Scatter'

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
const FEW_CONTENDERS = 3

/** With its columns in order for a table: the baseline, and then from the best to the worst. */
function ranked(comparison: Comparison): Comparison {
  const { contenders, metrics, settings } = comparison
  const lead = metrics.find(({ id }) => id === comparison.metric)
  if (!lead || contenders.length <= FEW_CONTENDERS) return comparison
  const badness = (index: number) => {
    const value = lead.scores[index]?.value
    return typeof value !== 'number'
      ? Number.MAX_VALUE
      : lead.direction === 'higher'
        ? -value
        : value
  }
  const order = [0, ...[...contenders.keys()].slice(1).sort((a, b) => badness(a) - badness(b))]
  const inOrder = <Item,>(items: Item[]) =>
    items.length === 0 ? items : order.map((index) => items[index]!)
  const rows = (own: ComparedSetting[]) =>
    own.map((row) => ({ ...row, values: inOrder(row.values) }))
  return {
    ...comparison,
    contenders: inOrder(contenders),
    metrics: metrics.map((one) => ({
      ...one,
      scores: inOrder(one.scores),
      bests: inOrder(one.bests),
    })),
    settings: { differing: rows(settings.differing), same: rows(settings.same) },
  }
}

function Verdict({ comparison: { verdict, winner, contenders } }: { comparison: Comparison }) {
  const name = contenders[winner ?? -1]?.name
  const at = name ? verdict.indexOf(`, ${name} has the `) + 2 : 0
  return (
    <p className="card verdict name" role="status">
      {verdict.slice(0, at)}
      {name && <strong>{name}</strong>}
      {verdict.slice(at + (name?.length ?? 0))}
    </p>
  )
}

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
  const hasCharts = tab === 'overlay' || tab === 'panes' || tab === 'difference'
  return (
    <>
      <div className="tab-bar">
        <Tabs
          labels={labels as typeof TAB_LABELS}
          selected={tab}
          onSelect={(next) => changeCompareChoices({ tab: next })}
        />
        {hasCharts && <ChartControls axes={axes} axis={axis} link={link} />}
      </div>
      <div className="compare-panel" role="tabpanel" aria-label={TAB_LABELS[tab]}>
        {hasCharts && (
          <CompareCharts comparison={comparison} kind={tab} link={link} onPick={onPick} />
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
  const [showsAll, setShowsAll] = useState(false)
  const groups = groupsAmong(
    ids,
    useCompareChoices((choices) => choices.groupOfRun),
  )
  const limit = showsAll ? undefined : FIRST_METRICS
  const { data, error } = useRequest(
    'runs.compare',
    { runs: ids, axis, at, metric, groupsSeeds, groups, limit },
    { runs: ids },
  )

  const comparison = useMemo(() => {
    const colors = distinctColors(data?.contenders.map(({ color }) => color) ?? [])
    return (
      data && {
        ...data,
        contenders: data.contenders.map((one, index) => ({ ...one, color: colors[index]! })),
      }
    )
  }, [data])

  return (
    <>
      <CompareHeader ids={ids} comparison={comparison} />
      {!comparison && (
        <EmptyState title={error ? 'These runs cannot be compared' : 'Comparing…'}>
          {error}
        </EmptyState>
      )}
      {comparison && (
        <>
          <Verdict comparison={comparison} />
          {comparison.whyNotGrouped && (
            <p className="muted name why-not-grouped">{comparison.whyNotGrouped}</p>
          )}
          <div className="compare-tables">
            <SettingsTable comparison={ranked(comparison)} />
            <MetricsTable
              comparison={ranked(comparison)}
              showsAll={showsAll}
              onShowAll={setShowsAll}
              onJudgeBy={setMetric}
              onJudgeAt={(next) => setChosenAt({ axis, at: next })}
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
          <CompareHeader ids={[]} comparison={undefined} />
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
