import { formatValue, plural } from '@shared/display'
import { toValue, type Finding } from '@shared/model'
import { FINITE_COUNT } from '../../model/outline'
import type { Metric } from '../series/metrics'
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
  track: AttemptSeries
}

function describe(input: FindingsInput, { track, first, last }: SeriesEpisode): string {
  const before = first > 0 ? `, after ${formatValue(toValue(track.value(first - 1)))}` : ''
  const opening = `${track.key} was ${formatValue(toValue(track.value(first)))} at ${track.where(first)}${before}`
  if (last + 1 < track.count) return `${opening}; it is finite again from ${track.where(last + 1)}.`
  if (last === first) return `${opening}.`
  if (track.find(FINITE, first) >= 0)
    return `${opening}, and on and off up to ${track.where(last)}.`
  const end = input.endOfAttempt(track)
  return end
    ? `${opening}, and was not finite again before ${end}.`
    : `${opening}, and has not been finite in the ${plural(last - first, 'point')} since.`
}

/** Whether `later` is only the trouble of `earlier`, seen in another series. */
function follows(later: SeriesEpisode, earlier: SeriesEpisode): boolean {
  if (later.track === earlier.track) return false
  if (later.track.attempt(later.first) !== earlier.track.attempt(earlier.first)) return false
  const isOver = earlier.last + 1 < earlier.track.count
  return !isOver || later.track.step(later.first) <= earlier.track.step(earlier.last + 1)
}

export function notFinite(input: FindingsInput): Finding[] {
  const [training, evaluation] = [input.withRole('train_loss'), input.withRole('eval_loss')]
  const leaders = [training[0], evaluation[0]]
  const isLeader = (metric: Metric) =>
    leaders.some((leader) => leader?.parts[0]!.series.key === metric.parts[0]!.series.key)

  const cases = [...training, ...evaluation, ...input.withRole('grad_norm')]
    .filter(({ parts }) => parts.some(({ series }) => NOT_FINITE.mayHold(series.outline)))
    .flatMap((metric) =>
      input.attemptsOf(metric).flatMap((track) => {
        // A term that has never had a value is one that this run does not use.
        const from = isLeader(metric) || metric.role === 'grad_norm' ? 0 : track.find(FINITE, 0)
        const inARow = isLeader(metric) ? 1 : LASTING
        const episodes = from < 0 ? [] : episodesOf(track, NOT_FINITE, inARow, from)
        return episodes.map((episode): SeriesEpisode => ({ ...episode, track }))
      }),
    )
    .sort((a, b) => a.track.step(a.sure) - b.track.step(b.sure) || 0)

  const told: SeriesEpisode[] = []
  for (const one of cases) if (!told.some((earlier) => follows(one, earlier))) told.push(one)
  return told.map((one) => input.at(one.track, one.first, 'nan', describe(input, one)))
}
