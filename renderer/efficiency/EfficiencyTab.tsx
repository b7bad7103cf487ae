import './efficiency.css'
import { formatDuration } from '@shared/display'
import {
  TIME_USES,
  type Efficiency,
  type Figure,
  type FigureId,
  type TimeSplit,
} from '@shared/efficiency'
import { describeMissing, formatQuantity } from '@shared/figure-words'
import { isLive, type Axis, type RunDetail } from '@shared/model'
import { useRequest } from '../api/queries'
import type { ChartLink } from '../charts/chart-link'
import { EmptyState, Loading } from '../ui/EmptyState'
import { paletteColor } from '@shared/charts/palette'
import { Explained } from './Explained'
import { FactsEditor } from './FactsEditor'
import { MfuChart } from './MfuChart'

const REFRESH_MS = 500
const TILES: FigureId[] = ['mfu', 'ofu', 'goodput', 'tokensPerSecond', 'stepSeconds', 'cost']
const LADDER: FigureId[] = ['gpuBusy', 'smActive', 'tensorActive', 'mfu']
const WORK: FigureId[] = [
  'tokens',
  'flopsPerToken',
  'flops',
  'peakFlops',
  'mfuWithoutAttention',
  'trainersMfu',
]
const HARDWARE: FigureId[] = ['ofuLessMfu', 'observedFlops', 'intensity', 'ridge']
const SPENT: FigureId[] = ['gpuHours', 'energy', 'cost']
const AT_END: FigureId[] = ['gpuHoursAtEnd', 'energyAtEnd', 'costAtEnd']
const USE_COLORS: Record<keyof TimeSplit, number> = {
  startUp: 7,
  training: 0,
  evaluation: 2,
  checkpoints: 5,
  stalls: 1,
  redone: 3,
}

function noteOn(id: FigureId, { figures }: Efficiency, isRunning: boolean): string {
  const [figure, other] = [
    figures[id],
    { mfu: figures.trainersMfu, cost: isRunning && figures.costAtEnd }[id as string],
  ]
  if (figure.value === null) return describeMissing(figure)
  if (other && other.value !== null)
    return id === 'mfu'
      ? `the trainer says ${formatQuantity(other)}`
      : `${formatQuantity(other)} at the end`
  return figure.source!
}

function Rows({ title, figures }: { title: string; figures: Figure[] }) {
  return (
    <section className="card efficiency-card" aria-label={title}>
      <h2>{title}</h2>
      {figures.map((figure) => (
        <Explained key={figure.label} figure={figure} className="row figure-row">
          <span className="muted grow clip">{figure.label}</span>
          {formatQuantity(figure)}
        </Explained>
      ))}
    </section>
  )
}

function Ladder({
  efficiency: { figures, loss },
  gpuNote,
}: {
  efficiency: Efficiency
  gpuNote: string | null
}) {
  return (
    <section className="card efficiency-card" aria-label="Where the GPU time goes">
      <h2>Where the GPU time goes</h2>
      {LADDER.map((id) => figures[id]).map((figure) => (
        <Explained key={figure.label} figure={figure} className="rung">
          <span className="muted">{figure.label}</span>
          <div className="use-bar">
            <div
              style={{
                width: `${Math.min(1, figure.value ?? 0) * 100}%`,
                background: 'var(--accent)',
              }}
            />
          </div>
          <span>{formatQuantity(figure)}</span>
        </Explained>
      ))}
      <p className={loss ? undefined : 'muted'}>
        {loss ??
          gpuNote ??
          'This run has no GPU samples. Runs that Stepwatch starts, and jobs, get them.'}
      </p>
    </section>
  )
}

function WallTime({ split, waited }: { split: TimeSplit | null; waited: number }) {
  const uses = Object.keys(TIME_USES) as (keyof TimeSplit)[]
  const whole = uses.reduce((sum, use) => sum + (split?.[use] ?? 0), 0)
  return (
    <section className="card efficiency-card" aria-label="Wall time">
      <h2>Wall time</h2>
      <div className="use-bar">
        {split &&
          uses.map((use) => (
            <div
              key={use}
              style={{
                width: `${(split[use] / whole) * 100}%`,
                background: paletteColor(USE_COLORS[use]),
              }}
            />
          ))}
      </div>
      {split ? (
        <div className="time-uses">
          {uses.map((use) => (
            <div key={use} className="row">
              <span className="dot" style={{ background: paletteColor(USE_COLORS[use]) }} />
              <span className="muted grow clip">{TIME_USES[use]}</span>
              {formatDuration(split[use])}
            </div>
          ))}
        </div>
      ) : (
        <p className="muted">
          Its lines carry no times. A run that Stepwatch starts or watches live has them.
        </p>
      )}
      {waited >= 1 && (
        <p className="muted">
          It also waited {formatDuration(waited)} between attempts, which is not billed.
        </p>
      )}
    </section>
  )
}

export function EfficiencyTab({
  run,
  axis,
  link,
}: {
  run: RunDetail
  axis: Axis
  link: ChartLink
}) {
  const { data, error } = useRequest(
    'runs.efficiency',
    { run: run.id },
    { runs: [run.id], minAgeMs: REFRESH_MS },
  )
  if (error && !data) return <EmptyState title="Its efficiency cannot be shown">{error}</EmptyState>
  if (!data) return <Loading />
  const { figures } = data
  const isRunning = isLive(run.state)
  const of = (ids: FigureId[]) => ids.map((id) => figures[id])
  return (
    <div className="efficiency-tab">
      {data.cautions.map((text) => (
        <p key={text} className="card notice warning" role="alert">
          {text}
        </p>
      ))}
      <div className="tiles">
        {TILES.map((id) => (
          <Explained key={id} figure={figures[id]} className="card">
            <div className="muted clip">{figures[id].label}</div>
            <div className="tile-value clip">{formatQuantity(figures[id])}</div>
            <div className="muted tile-note">{noteOn(id, data, isRunning)}</div>
          </Explained>
        ))}
      </div>
      <div className="efficiency-cards wide">
        <Ladder efficiency={data} gpuNote={run.gpuNote} />
        <WallTime split={data.timeSplit} waited={data.waitedSeconds} />
      </div>
      <div className="efficiency-cards">
        <Rows title="Work" figures={of(WORK)} />
        <Rows title="From the counters" figures={of(HARDWARE)} />
        <Rows title="Spending" figures={of(isRunning ? [...SPENT, ...AT_END] : SPENT)} />
      </div>
      {data.mfuCurve && <MfuChart run={run} curve={data.mfuCurve} axis={axis} link={link} />}
      <FactsEditor run={run} />
    </div>
  )
}
