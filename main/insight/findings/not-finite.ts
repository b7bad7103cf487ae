import { formatValue, plural } from '@shared/display'
import { toValue, type Finding } from '@shared/model'
import { FINITE_COUNT } from '../../model/outline'
import type { Metric } from '../series/metric'
import type { AttemptSeries, ValueTest } from './attempt-series'
import { episodesOf, NOT_FINITE, type Episode } from './episodes'
import type { FindingsInput } from './findings-input'

/** Loss scaling overflows the gradients now and then, and up to 16 times in a row at the start. */
const LASTING = 20

const FINITE: ValueTest = {
  holds: Number.isFinite,
  mayHold: (outline) => outline[FINITE_COUNT]! > 0,
}

interface SeriesEpisode extends Episode {
  series: AttemptSeries
}

function describe(input: FindingsInput, { series, first, last }: SeriesEpisode): string {
  const before = first > 0 ? `, after ${formatValue(toValue(series.value(first - 1)))}` : ''
  const opening = `${series.key} was ${formatValue(toValue(series.value(first)))} at ${series.where(first)}${before}`
  if (last + 1 < series.count)
    return `${opening}; it is finite again from ${series.where(last + 1)}.`
  if (last === first) return `${opening}.`
  if (series.find(FINITE, first) >= 0)
    return `${opening}, and on and off up to ${series.where(last)}.`
  const end = input.endOfAttempt(series)
  return end
    ? `${opening}, and was not finite again before ${end}.`
    : `${opening}, and has not been finite in the ${plural(last - first, 'point')} since.`
}

/** Whether `later` is the same event as `earlier`, seen in another series. */
function follows(later: SeriesEpisode, earlier: SeriesEpisode): boolean {
  if (later.series === earlier.series) return false
  if (later.series.attempt(later.first) !== earlier.series.attempt(earlier.first)) return false
  const isOver = earlier.last + 1 < earlier.series.count
  return !isOver || later.series.step(later.first) <= earlier.series.step(earlier.last + 1)
}

export function notFinite(input: FindingsInput): Finding[] {
  const [training, evaluation] = [input.withRole('train_loss'), input.withRole('eval_loss')]
  const leaders = [training[0], evaluation[0]]
  const isLeader = (metric: Metric) =>
    leaders.some((leader) => leader?.parts[0]!.series.key === metric.parts[0]!.series.key)

  const cases = [...training, ...evaluation, ...input.withRole('grad_norm')]
    .filter(({ parts }) => parts.some(({ series }) => NOT_FINITE.mayHold(series.outline)))
    .flatMap((metric) =>
      input.attemptsOf(metric).flatMap((series) => {
        // A term that has never had a value is one that this run does not use.
        const from = isLeader(metric) || metric.role === 'grad_norm' ? 0 : series.find(FINITE, 0)
        const inARow = isLeader(metric) ? 1 : LASTING
        const episodes = from < 0 ? [] : episodesOf(series, NOT_FINITE, inARow, from)
        return episodes.map((episode): SeriesEpisode => ({ ...episode, series }))
      }),
    )
    .sort((a, b) => a.series.step(a.confirmedAt) - b.series.step(b.confirmedAt) || 0)

  const told: SeriesEpisode[] = []
  for (const one of cases) if (!told.some((earlier) => follows(one, earlier))) told.push(one)
  return told.map((one) => input.at(one.series, one.first, 'nan', describe(input, one)))
}
