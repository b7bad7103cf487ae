import { formatCount, formatValue, formatWithUnit } from '@shared/display'
import { isLive, toValue, type Role, type RunDetail, type SeriesSummary } from '@shared/model'
import { roleLabel } from '@shared/role-label'
import { mean, median } from '@shared/statistics'
import { LEAST_MEMBERS } from '@shared/families'
import { familiesOfRun } from './chart-plan'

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

/** One member must not pass for the whole: many are summed up, and one of a few goes by its own key. */
function tileOf(series: SeriesSummary, all: SeriesSummary[], goesOn: boolean) {
  const { key, last, unit } = series
  const peers = all.filter((one) => one.role === series.role && !one.hidden)
  const tile = {
    label: roleLabel(series),
    title: key,
    value: formatWithUnit(last, unit),
    isBad: typeof last !== 'number',
    note: noteOn(series, goesOn),
  }
  const ranks = peers.filter(
    (one) =>
      one.rank !== null &&
      one.metric.replace(/ rank \d+$/, '') === series.metric &&
      one.split === series.split,
  )
  const ofRanks = series.rank !== null && ranks.length > 1
  const family = familiesOfRun(peers, 2).find((one) =>
    one.members.some((member) => member.key === key),
  )
  const members = ofRanks ? ranks : (family?.members ?? [])
  if (members.length === 0) return tile
  if (members.length < LEAST_MEMBERS && !ofRanks) return { ...tile, label: key }
  const values = members.flatMap((one) => (typeof one.last === 'number' ? one.last : []))
  const count = formatCount(members.length)
  const broken = members.length - values.length
  return {
    label: ofRanks
      ? `${tile.label}, mean of ${count} ranks`
      : `Median of ${count} ${family!.pattern}`,
    title: ofRanks ? key : family!.pattern,
    value: formatWithUnit(toValue((ofRanks ? mean : median)(values)), unit),
    isBad: broken > 0,
    note:
      broken > 0
        ? `without ${formatCount(broken)} not finite`
        : `${formatValue(Math.min(...values))} to ${formatValue(Math.max(...values))}`,
  }
}

export function Tiles({
  run,
}: {
  run: Pick<RunDetail, 'headline' | 'series' | 'results' | 'state'>
}) {
  const curves = ORDER.flatMap((role) => run.headline.filter((series) => series.role === role)).map(
    (series) => tileOf(series, run.series, isLive(run.state)),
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
