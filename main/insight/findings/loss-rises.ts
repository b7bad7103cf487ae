// Spikes and divergence. A jump that stays up is one finding, which keeps its id as its kind
// changes.
import { formatValue } from '@shared/display'
import type { Finding } from '@shared/model'
import type { AttemptSeries } from './attempt-series'
import { climbsOf, type Climb } from './climbs'
import type { FindingsInput } from './findings-input'
import { spikesOf, type Spike } from './spikes'
import { steadyLoss } from './steady-loss'

function describeSpike(series: AttemptSeries, { first, peak, last, usual }: Spike): string {
  const valueAt = (index: number) => `${formatValue(series.value(index))} at ${series.where(index)}`
  const top = peak === first ? '' : `, reached ${valueAt(peak)}`
  const jump = `${series.key} leapt from about ${formatValue(usual, 3)} to ${valueAt(first)}${top}`
  const isBack =
    last + 1 < series.count && series.value(last + 1) < (usual + series.value(first)) / 2
  return isBack ? `${jump}, and was back by ${series.where(last + 1)}.` : `${jump}.`
}

function describeClimb(input: FindingsInput, series: AttemptSeries, climb: Climb): string {
  const { first, lowest, highest, back } = climb
  const end = input.endOfAttempt(series)
  const stayed = end ? `stayed up until ${end}` : 'has not come back'
  const ending = back === null ? stayed : `was back by ${series.where(back)}`
  return `The running median of ${series.key} rose from about ${formatValue(lowest, 3)} to ${formatValue(highest, 3)}, from ${series.where(first)} on, and ${ending}.`
}

function risesOf(input: FindingsInput, series: AttemptSeries): Finding[] {
  const tell = (first: number, kind: 'spike' | 'divergence', text: string) => ({
    ...input.at(series, first, kind, text),
    id: `rise:${series.name(first)}`,
  })
  let spikes = spikesOf(series)
  const climbs = climbsOf(series).map((climb) => {
    const isPart = ({ first, last }: Spike) =>
      last >= climb.first && first < (climb.back ?? Infinity)
    const jump = spikes.find((spike) => isPart(spike) && spike.first <= climb.confirmedAt)
    spikes = spikes.filter((spike) => !isPart(spike))
    if (jump && climb.back !== null)
      return tell(jump.first, 'spike', describeSpike(series, { ...jump, last: climb.back - 1 }))
    const { first } = jump ?? climb
    return tell(first, 'divergence', describeClimb(input, series, { ...climb, first }))
  })
  return [
    ...climbs,
    ...spikes.map((spike) => tell(spike.first, 'spike', describeSpike(series, spike))),
  ]
}

export function lossRises(input: FindingsInput): Finding[] {
  const loss = steadyLoss(input)
  return loss ? input.attemptsOf(loss).flatMap((series) => risesOf(input, series)) : []
}
