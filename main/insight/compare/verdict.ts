// Says in words which run is ahead, and whether that is more than noise.
import {
  inSentence,
  type ComparedMetric,
  type Contender,
  type Direction,
  type Score,
} from '@shared/comparison'
import {
  axisName,
  describeX,
  formatCount,
  formatValue,
  formatWithUnit,
  plural,
} from '@shared/display'
import type { Axis } from '@shared/model'
import { metricName } from '../../model/roles'
import { noiseBetween } from './noise'
import { bestPoint, meanTrend, type ReducedSeries } from './scores'

/** Lower is better. A value that is not finite is the worst. */
export function badness({ value }: Score, direction: Direction): number {
  if (typeof value !== 'number') return Infinity
  return direction === 'higher' ? -value : value
}

const isLevel = (a: Score, b: Score) => formatValue(a.value) === formatValue(b.value)

export function standingOf(score: Score, other: Score, direction: Direction): Score['standing'] {
  const gap = badness(score, direction) - badness(other, direction)
  if (direction === 'neither' || Number.isNaN(gap)) return null
  if (isLevel(score, other) || Math.abs(gap) <= (noiseBetween(score, other) ?? 0))
    return 'withinNoise'
  return gap < 0 ? 'better' : 'worse'
}

export interface VerdictInput {
  metric: ComparedMetric
  contenders: Contender[]
  axis: Axis
  isFurthest: boolean
  /** For each contender, the curves of its runs. */
  curves: ReducedSeries[][]
  /** Set if each run is scored at its own best of `chooser`. */
  byBest?: { chooser: ComparedMetric; caveats: string[] }
}

const SAVINGS: Record<string, string> = {
  step: 'fewer steps',
  epoch: 'fewer epochs',
  time: 'less time',
  tokens: 'fewer tokens',
  flops: 'fewer FLOPs',
}

function describeScore({ score, isByHand }: Ranked, unit: string | null): string {
  const { value, spread, n, method } = score
  const text = formatWithUnit(value, unit)
  if (spread === null) return method === 'interpolated' ? `${text} (interpolated)` : text
  return `${text} ± ${formatValue(spread, 2)} (${plural(n, isByHand ? 'run' : 'seed')})`
}

/** A trend's x is the mean of several steps. */
const onPoint = (axis: Axis, x: number) => (axis === 'step' ? Math.round(x) : x)

/** How much sooner the leader reached the best that the other ever did. */
function headStart(
  { metric, contenders, axis, curves }: VerdictInput,
  leader: number,
  other: number,
): string {
  const best = bestPoint(meanTrend(curves[other]!), metric.direction)
  const { x, y } = meanTrend(curves[leader]!)
  if (!best || !SAVINGS[axis]) return ''
  const whose = `${contenders[other]!.name}'s best${curves[other]!.length > 1 ? ' mean' : ''}`
  const sign = metric.direction === 'lower' ? 1 : -1
  const reached = y.findIndex((value) => sign * (value - best.value) <= 0)
  if (reached < 0)
    return `It has not reached ${whose}, at ${describeX(axis, onPoint(axis, best.x))}.`
  if (reached === 0) return `It was past ${whose} from its first point.`
  const saved = 1 - x[reached]! / best.x
  if (!(saved >= 0.01)) return ''
  return `It reached ${whose} at ${describeX(axis, onPoint(axis, x[reached]!))}, with ${Math.min(99, Math.round(saved * 100))}% ${SAVINGS[axis]}.`
}

const nameOf = ({ view }: ReducedSeries) => view.stored.record.summary.name

function named(curves: ReducedSeries[]): string {
  const more = curves.length > 1 ? ` and ${formatCount(curves.length - 1)} more` : ''
  return nameOf(curves[0]!) + more
}

/** What a reader should know before trusting the numbers. */
function caveats({ metric, axis, curves }: VerdictInput, at: number): string[] {
  const all = curves.flat()
  const broken = all.filter((curve) => curve.brokenSince(at) !== undefined)
  const isLeftOut = curves.some(
    (own) => own.includes(broken[0]!) && own.some((one) => !broken.includes(one)),
  )
  const absent = all.filter((one) => (at < one.from || at > one.to) && !broken.includes(one))
  const standIns = all.filter((curve) => curve.series.isTest)
  const keys = [...new Map(metric.series.map(({ key }) => [metricName(key), key])).values()]
  const sentences = [
    broken[0] &&
      `${named(broken)} became NaN or infinite at ${describeX(axis, broken[0].brokenSince(at)!)}${isLeftOut ? ", and is left out of its group's mean" : ''}.`,
    absent[0] &&
      `${named(absent)} has no value there; it goes from ${describeX(axis, absent[0].from)} to ${describeX(axis, absent[0].to)}.`,
    standIns[0] &&
      standIns.length < all.length &&
      `For ${named(standIns)} it is the test number, since there is no validation one.`,
    keys.length > 1 &&
      `These series are named differently (${keys.slice(0, 3).join(', ')}), and may not be on one scale.`,
  ]
  return sentences.filter((sentence) => typeof sentence === 'string')
}

function describePlace({ axis, curves, isFurthest }: VerdictInput, at: number): string {
  const all = curves.flat()
  const place = `At ${describeX(axis, at)}`
  if (!isFurthest || all.length < 2 || all.some(({ from }) => from > at)) return place
  if (all.length === 2) return `${place}, the furthest both have reached`
  const shortest = all.filter(({ to }) => to === at)
  return shortest.length < all.length / 2
    ? `${place}, where ${named(shortest)} ends`
    : `${place}, the furthest all have reached`
}

interface Ranked {
  score: Score
  index: number
  name: string
  isByHand: boolean
}

function describeTie(first: Score, second: Score, direction: Direction): string {
  if (standingOf(first, second, direction) === null) return ''
  if (isLevel(first, second)) return 'They are level.'
  return `The gap is within the noise of ±${formatValue(noiseBetween(first, second), 2)}, so neither is shown to be better.`
}

function describeRace(facts: VerdictInput, label: string, [first, second, ...rest]: Ranked[]) {
  const { direction, unit, scores } = facts.metric
  const lead = describeScore(first!, unit)
  if (!second) return { sentences: [`${first!.name} has ${label} ${lead}.`], winner: null }
  const next = describeScore(second, unit)
  if (standingOf(first!.score, second.score, direction) !== 'better') {
    const values = `${label} is ${lead} for ${first!.name} and ${next} for ${second.name}.`
    return { sentences: [values, describeTie(first!.score, second.score, direction)], winner: null }
  }

  const degree = rest.length === 0 ? direction : direction.replace('er', 'est')
  const against = rest.length === 0 ? next : `${next} for ${second.name}, the next best`
  const isJudged =
    noiseBetween(first!.score, second.score) !== null || typeof second.score.value !== 'number'
  const sentences = [
    `${first!.name} has the ${degree} ${label}: ${lead} against ${against}.`,
    isJudged ? '' : 'There are too few points to tell that gap from noise.',
    facts.byBest
      ? ''
      : headStart(facts, first!.index, first!.index !== 0 && scores[0] ? 0 : second.index),
  ]
  return { sentences, winner: first!.index }
}

export function verdictOn(facts: VerdictInput): { text: string; winner: number | null } {
  const { metric, byBest } = facts
  const { scores, direction, at } = metric
  const label = inSentence(metric)
  const ranked = scores
    .flatMap((score, index) => (score ? [{ ...facts.contenders[index]!, score, index }] : []))
    .sort((a, b) => badness(a.score, direction) - badness(b.score, direction) || 0)
  if (byBest) {
    const { sentences = [`no ${label} was logged.`], winner = null } =
      ranked.length > 0 ? describeRace(facts, label, ranked) : {}
    const text = [...sentences, ...byBest.caveats].filter(Boolean).join(' ')
    return { text: `At each run's best ${inSentence(byBest.chooser)}, ${text}`, winner }
  }
  if (ranked.length === 0 || at === null)
    return {
      text: `The runs have no ${label} at that ${axisName(facts.axis).toLowerCase()}.`,
      winner: null,
    }

  const { sentences, winner } = describeRace(facts, label, ranked)
  const text = [...sentences, ...caveats(facts, at)].filter(Boolean).join(' ')
  return { text: `${describePlace(facts, at)}, ${text}`, winner }
}
