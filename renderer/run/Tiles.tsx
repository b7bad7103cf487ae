import { formatCount, formatValue, formatWithUnit } from '@shared/display'
import { isLive, type Role, type RunDetail, type SeriesSummary } from '@shared/model'
import { roleLabel } from '@shared/role-label'

const MAX_TILES = 6
const ORDER: Role[] = [
  'reward',
  'train_loss',
  'eval_loss',
  'accuracy',
  'tokens_per_s',
  'mfu',
  'step_time',
  'grad_norm',
  'lr',
]
const BEST: Partial<Record<Role, 'min' | 'max'>> = {
  train_loss: 'min',
  eval_loss: 'min',
  reward: 'max',
  accuracy: 'max',
}
/** A trainer's bookkeeping is listed under Config, but is no headline. */
const ROUTINE_RESULT = /runtime|per_second|flos|^train_loss$|^(?:n|num)_/

function noteOn(series: SeriesSummary, goesOn: boolean): string {
  const end = BEST[series.role]
  if (series.min === null) return 'never finite'
  if (!end)
    return series.min === series.max
      ? 'constant'
      : `${formatValue(series.min)} to ${formatValue(series.max)}`
  if (series[end] === series.last) return goesOn ? 'best so far' : 'its best'
  const step = series[`${end}Step`]
  return `best ${formatValue(series[end])}${step === null ? '' : ` at ${series.byEpoch ? 'epoch ' : ''}${formatCount(step)}`}`
}

export function Tiles({ run }: { run: RunDetail }) {
  const curves = ORDER.flatMap((role) => run.headline.filter((series) => series.role === role)).map(
    (series) => ({
      label: roleLabel(series),
      title: series.key,
      value: formatWithUnit(series.last, series.unit),
      isBad: typeof series.last !== 'number',
      note: noteOn(series, isLive(run.state)),
    }),
  )
  const results = Object.entries(run.results)
    .filter(
      ([name]) => !ROUTINE_RESULT.test(name) && !run.headline.some((series) => series.key === name),
    )
    .map(([name, value]) => ({
      label: name,
      title: name,
      value: formatValue(value),
      isBad: false,
      note: 'result',
    }))
  const tiles = [...curves.slice(0, MAX_TILES - Math.min(2, results.length)), ...results].slice(
    0,
    MAX_TILES,
  )
  if (tiles.length === 0) return null

  return (
    <dl className="tiles">
      {tiles.map(({ label, title, value, isBad, note }) => (
        <div key={label} className="card" title={title}>
          <dt className="muted clip">{label}</dt>
          <dd className={`tile-value clip ${isBad ? 'bad' : ''}`}>{value}</dd>
          <dd className="muted clip">{note}</dd>
        </div>
      ))}
    </dl>
  )
}
