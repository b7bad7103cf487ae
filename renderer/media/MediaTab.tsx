import './media.css'
import { useMemo, useState } from 'react'
import { useStore } from 'zustand'
import { formatBytes, formatCount } from '@shared/display'
import { DEFAULT_MEDIA_BUDGET, type MediaKind, type MediaSummary } from '@shared/media'
import type { RunDetail, RunStatus } from '@shared/model'
import { request } from '../api/bridge'
import { Chart } from '../charts/Chart'
import { createChartLink } from '../charts/chart-link'
import { planCharts } from '../run/chart-plan'
import { toastError } from '../ui/Toasts'
import { MediaCard } from './MediaCard'
import type { StepLink } from './step-link'
import { StepSlider } from './StepSlider'

const FILTER_FROM = 8
const BUDGETS = [1 / 16, 1 / 4, 1, 4, 16, 64].map((times) => times * DEFAULT_MEDIA_BUDGET)
const ORDER: MediaKind[] = ['image', 'audio', 'pr_curve', 'histogram', 'table', 'text']

export const inOrder = (media: MediaSummary[]): MediaSummary[] =>
  media.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind))

export const stepsPerEpochOf = ({ step, epoch }: Pick<RunStatus, 'step' | 'epoch'>): number =>
  step && epoch ? step / epoch : 1

/** The run's leading chart, on which a click chooses the step. */
function StepChart({ run, link }: { run: RunDetail; link: StepLink }) {
  const [chartLink] = useState(createChartLink)
  const step = useStore(link, (state) => state.step)
  const [chart] = useMemo(() => planCharts(run.id, run.series), [run.id, run.series])
  const marks = useMemo(() => (step === null ? [] : [{ x: step, isBest: false }]), [step])
  if (!chart || !run.axes.includes('step')) return null
  return (
    <Chart
      title={chart.title}
      lines={chart.lines}
      axis="step"
      link={chartLink}
      checkpoints={marks}
      className="step-chart"
      onPick={({ x }) => link.setState({ step: x })}
    />
  )
}

function Budget({ run: { id, media, mediaBudget } }: { run: RunDetail }) {
  const kept = media.reduce((sum, { bytes }) => sum + bytes, 0)
  const change = (bytes: number) => request('media.setBudget', { run: id, bytes }).catch(toastError)
  return (
    <label className="row muted media-budget" title="Beyond it, steps are left out evenly">
      {formatBytes(kept)} kept, {kept > mediaBudget ? 'over the budget of' : 'of at most'}
      <select
        className="field"
        aria-label="Budget for media"
        value={mediaBudget}
        onChange={(event) => change(Number(event.target.value))}
      >
        {[...new Set([...BUDGETS, mediaBudget])]
          .sort((a, b) => a - b)
          .map((bytes) => (
            <option key={bytes} value={bytes}>
              {formatBytes(bytes)}
            </option>
          ))}
      </select>
    </label>
  )
}

export function MediaTab({ run, link }: { run: RunDetail; link: StepLink }) {
  const [filter, setFilter] = useState('')
  const media = inOrder(run.media).filter(({ key }) =>
    key.toLowerCase().includes(filter.trim().toLowerCase()),
  )
  return (
    <div className="media-tab">
      <div className="row media-bar">
        {run.media.length >= FILTER_FROM && (
          <input
            className="field"
            type="search"
            aria-label="Filter media"
            placeholder={`Filter ${formatCount(run.media.length)} keys`}
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
          />
        )}
        <StepSlider link={link} />
        <Budget run={run} />
      </div>
      <div className="media-grid">
        <StepChart run={run} link={link} />
        {media.map((summary) => (
          <MediaCard
            key={`${summary.kind} ${summary.key}`}
            run={run.id}
            summary={summary}
            title={summary.key}
            link={link}
            stepsPerEpoch={stepsPerEpochOf(run)}
          />
        ))}
      </div>
    </div>
  )
}
