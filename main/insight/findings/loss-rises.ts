// Spikes and divergence. A leap that stays up is one episode, which keeps its id as its kind changes.
import { formatValue } from '@shared/display'
import type { Finding } from '@shared/model'
import type { AttemptSeries } from './attempt-series'
import { climbsOf, type Climb } from './climbs'
import type { FindingsInput } from './findings-input'
import { spikesOf, type Spike } from './spikes'
import { steadyLoss } from './steady-loss'

function describeSpike(track: AttemptSeries, { first, peak, last, usual }: Spike): string {
  const reading = (index: number) => `${formatValue(track.value(index))} at ${track.where(index)}`
  const top = peak === first ? '' : `, reached ${reading(peak)}`
  const leap = `${track.key} leapt from about ${formatValue(usual, 3)} to ${reading(first)}${top}`
  const isBack = last + 1 < track.count && track.value(last + 1) < (usual + track.value(first)) / 2
  return isBack ? `${leap}, and was back by ${track.where(last + 1)}.` : `${leap}.`
}

function describeClimb(input: FindingsInput, track: AttemptSeries, climb: Climb): string {
  const { first, lowest, highest, back } = climb
  const end = input.endOfAttempt(track)
  const stayed = end ? `stayed up until ${end}` : 'has not come back'
  const ending = back === null ? stayed : `was back by ${track.where(back)}`
  return `The running median of ${track.key} rose from about ${formatValue(lowest, 3)} to ${formatValue(highest, 3)}, from ${track.where(first)} on, and ${ending}.`
}

function risesOf(input: FindingsInput, track: AttemptSeries): Finding[] {
  const tell = (first: number, kind: 'spike' | 'divergence', text: string) => ({
    ...input.at(track, first, kind, text),
    id: `rise:${track.name(first)}`,
  })
  let spikes = spikesOf(track)
  const climbs = climbsOf(track).map((climb) => {
    const isPart = ({ first, last }: Spike) =>
      last >= climb.first && first < (climb.back ?? Infinity)
    const leap = spikes.find((spike) => isPart(spike) && spike.first <= climb.sure)
    spikes = spikes.filter((spike) => !isPart(spike))
    if (leap && climb.back !== null)
      return tell(leap.first, 'spike', describeSpike(track, { ...leap, last: climb.back - 1 }))
    const { first } = leap ?? climb
    return tell(first, 'divergence', describeClimb(input, track, { ...climb, first }))
  })
  return [
    ...climbs,
    ...spikes.map((spike) => tell(spike.first, 'spike', describeSpike(track, spike))),
  ]
}

export function lossRises(input: FindingsInput): Finding[] {
  const loss = steadyLoss(input)
  return loss ? input.attemptsOf(loss).flatMap((track) => risesOf(input, track)) : []
}
