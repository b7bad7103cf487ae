// Resolves a run's stored series into the metrics that the user sees: attempts joined, repeated
// ranks folded, and a metric that two files carry shown once.
import { plural } from '@shared/display'
import { ROLES, toValue, type SeriesSummary } from '@shared/model'
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import { COUNT, FIRST, HIGHEST, joinOutlines, LAST, LOWEST } from '../../model/outline'
import { EPOCH, VALUE } from '../../model/points'
import { metricIdentity, metricName, roleOf, splitPrecedence, wordsOf } from '../../model/roles'
import type { Choices } from '../../model/run'
import type { StoredSeries } from '../../model/series'
import { known, stepAt } from '../../model/steps'
import { SYSTEM_LANE, type Stream } from '../../model/stream'
import {
  attemptsOfEarlierJobs,
  attemptsOfLane,
  supersededFrom,
  type StreamAttempt,
} from './attempts'
import { hideClutter } from './clutter'
import { inferRoles } from './inferred-roles'
import { areComparable, mergeByAttempt, withPointsOf } from './merge-parts'
import type { Metric } from './metric'
import { currentOutline, type ChunksOf, type Part } from './parts'
import { hidePrintedCopies } from './printed-copies'
import { meansOfRanks } from './rank-means'
import { pointCount, repeatsValues } from './rank-duplicates'
import { countAlike, isTrackersSample, samplesOfTrackers } from './tracker-series'

export interface RunMetrics {
  metrics: Metric[]
  /** Shown beside the ranks' own metrics. Nothing else is worked out from them. */
  means: Metric[]
  system: Metric[]
  /** Those or, failing them, a tracker's. */
  shownSystem: Metric[]
  streamAttempts: Map<string, StreamAttempt[]>
  /** Say what is not shown by itself. */
  warnings: string[]
}

const EARLIER_ROWS = "One of its files began with an earlier job's rows, which are left out."

function metricsOfLane(
  lane: string,
  streamAttempts: StreamAttempt[],
  chunksOf: ChunksOf,
): Metric[] {
  const parts = streamAttempts.flatMap(({ stream, clock, series, attempt }, index) =>
    series.map((one): Part => ({
      series: one,
      stream,
      clock,
      attempt,
      after: -Infinity,
      supersededFrom: supersededFrom(one, streamAttempts.slice(index + 1)),
    })),
  )
  return [...groupBy(parts, (part) => part.series.key).values()].flatMap((ofKey) => {
    const ranks = [...groupBy(ofKey, (part) => part.series.rank ?? -1)].sort(([a], [b]) => a - b)
    const metrics = ranks.map(([, own]): Metric => {
      const { key, split, rank } = own[0]!.series
      const role = roleOf(key, split)
      return { key, split, rank, lane, role, hidden: false, parts: own, foldedRanks: [] }
    })
    return foldRanks(metrics, chunksOf)
  })
}

/** Ranks that print the same reduced value are one series; ranks with values of their own are not. */
function foldRanks([lead, ...others]: Metric[], chunksOf: ChunksOf): Metric[] {
  const repeats: Metric[] = []
  for (const other of others) {
    const folded = [lead!, ...repeats].map(({ parts }) => parts)
    if (repeatsValues(folded, other.parts, chunksOf)) repeats.push(other)
  }
  for (const { rank, parts } of repeats) {
    if (areComparable(lead!.parts, parts)) lead!.parts = mergeByAttempt(lead!.parts, parts)
    lead!.foldedRanks.push(rank!)
  }
  return [lead!, ...others.filter((other) => !repeats.includes(other))]
}

/** The same for ranks that have a file each. */
function foldRanksOfFiles(metrics: Metric[], chunksOf: ChunksOf): Metric[] {
  const ranked = metrics.filter(({ rank }) => rank !== null)
  const folded = new Set<Metric>()
  for (const family of groupBy(ranked, ({ key, split }) => `${split} ${key}`).values()) {
    const isOnePerLane = new Set(family.map(({ lane }) => lane)).size === family.length
    if (!isOnePerLane) continue
    const kept = foldRanks(
      family.sort((a, b) => a.rank! - b.rank!),
      chunksOf,
    )
    for (const one of family) if (!kept.includes(one)) folded.add(one)
  }
  return metrics.filter((one) => !folded.has(one))
}

function aboutFoldedRanks(metrics: Metric[]): string[] {
  const keys = new Set(metrics.filter((one) => one.foldedRanks.length > 0).map(({ key }) => key))
  if (keys.size === 0) return []
  const ranks = new Set(metrics.flatMap(({ foldedRanks }) => foldedRanks))
  const what = keys.size > 3 ? plural(keys.size, 'metric') : [...keys].join(', ')
  return [`Shown once, since ${plural(ranks.size, 'other rank')} printed the same values: ${what}.`]
}

const storedCount = (metric: Metric) => pointCount(metric.parts)

/** The lane that shows more attempts tells which points were replaced, so the other is fitted into it. */
function mergeCopies(precise: Metric, rough: Metric, attemptsOf: (lane: string) => number): Metric {
  const more = attemptsOf(rough.lane) - attemptsOf(precise.lane)
  if (more === 0) return { ...precise, parts: mergeByAttempt(precise.parts, rough.parts) }
  if (more < 0) return { ...precise, parts: withPointsOf(precise.parts, rough.parts, false) }
  return { ...precise, lane: rough.lane, parts: withPointsOf(rough.parts, precise.parts, true) }
}

/** A metric that several lanes carry gets the steps of all, and the values of the most precise. */
function mergeLanes(
  candidates: Metric[],
  attemptsOf: (lane: string) => number,
  chunksOf: ChunksOf,
): Metric[] {
  const precision = (metric: Metric) => traitsOf(metric.parts[0]!.stream).precision
  const byPrecision = candidates.toSorted(
    (a, b) => precision(b) - precision(a) || storedCount(b) - storedCount(a),
  )
  const merged = new Map<string, { metric: Metric; lanes: Set<string> }[]>()

  for (const metric of byPrecision) {
    const identity = metricIdentity(metric)
    const versions = merged.get(identity) ?? []
    merged.set(identity, versions)
    const copies = versions.filter(({ lanes }) => !lanes.has(metric.lane))
    const same = copies.find(
      (one) =>
        areComparable(one.metric.parts, metric.parts) &&
        countAlike(one.metric.parts, metric.parts, chunksOf),
    )
    if (same) {
      same.lanes.add(metric.lane)
      same.metric = mergeCopies(same.metric, metric, attemptsOf)
    } else if (copies.every((one) => storedCount(one.metric) < storedCount(metric))) {
      // A copy that counts otherwise cannot be lined up, and is shown beside the others if it has more.
      versions.push({ metric, lanes: new Set([metric.lane]) })
    }
  }
  return [...merged.values()].flat().map(({ metric }) => metric)
}

/** The lowest rank keeps the printed key. */
function makeKeysUnique(metrics: Metric[]): void {
  for (const same of groupBy(metrics, (metric) => metric.key).values()) {
    same.sort((a, b) => (a.rank ?? -1) - (b.rank ?? -1))
    for (const metric of same.slice(1)) {
      metric.key += metric.rank === null ? ` (${metric.lane})` : ` (rank ${metric.rank})`
    }
  }
}

/** Parts and extremes of a loss or a reward, which do not speak for the whole. */
const SIDE_TERM = /\b(entropy|kl|aux|z|reg|min|max|returns|rejected|chosen)\b/

/**
 * By role. Within a role validation comes before test, then the densest leads, and among equals the
 * one with the plainest name.
 */
function sortLeadersFirst(metrics: Metric[]): Metric[] {
  const qualifiers = (key: string) =>
    wordsOf(metricName(key)).filter((word) => !/^(total|mean|avg)$/.test(word)).length
  const ranked = metrics.map((metric) => ({
    metric,
    role: ROLES.indexOf(metric.role),
    split: splitPrecedence(metric),
    count: metric.role === 'other' ? 0 : storedCount(metric),
    qualifiers:
      metric.role === 'other'
        ? 0
        : qualifiers(metric.key) + (SIDE_TERM.test(metricName(metric.key)) ? 2 : 0),
  }))
  ranked.sort(
    (a, b) =>
      a.role - b.role ||
      a.split - b.split ||
      b.count - a.count ||
      a.qualifiers - b.qualifiers ||
      Number(/loss/i.test(b.metric.key)) - Number(/loss/i.test(a.metric.key)) ||
      (a.metric.key < b.metric.key ? -1 : 1),
  )
  return ranked.map(({ metric }) => metric)
}

export function resolveMetrics(
  streams: Stream[],
  series: StoredSeries[],
  choices: Choices,
  chunksOf: ChunksOf,
): RunMetrics {
  const seriesByStream = groupBy(series, (one) => one.streamId)
  const streamAttempts = new Map<string, StreamAttempt[]>()
  const allOf = (stream: Stream) => seriesByStream.get(stream.id) ?? []
  const seriesOf = (stream: Stream) => allOf(stream).filter((one) => !isTrackersSample(stream, one))
  const ofEarlierJobs = streams.flatMap((stream) => attemptsOfEarlierJobs(stream, seriesOf))
  const leftOut = [...(choices.splitOff ?? []), ...ofEarlierJobs]
  for (const [lane, own] of groupBy(streams, (stream) => stream.lane))
    streamAttempts.set(lane, attemptsOfLane(own, seriesOf, leftOut))
  const all = [...streamAttempts].flatMap(([lane, own]) => metricsOfLane(lane, own, chunksOf))
  const merged = mergeLanes(
    all.filter((metric) => metric.lane !== SYSTEM_LANE),
    (lane) => streamAttempts.get(lane)!.at(-1)!.attempt,
    chunksOf,
  )
  const metrics = foldRanksOfFiles(merged, chunksOf)
  makeKeysUnique(metrics)
  inferRoles(metrics)
  hidePrintedCopies(metrics)
  const chosen = choices.series.flatMap((choice) => {
    const metric = metrics.find(({ key }) => key === choice.key)
    return metric ? [{ ...choice, metric }] : []
  })
  for (const { metric, role } of chosen) metric.role = role ?? metric.role
  const sorted = sortLeadersFirst(metrics)
  hideClutter(sorted, chunksOf)
  for (const { metric, hidden } of chosen)
    if (hidden !== undefined) Object.assign(metric, { hidden, hiddenAs: undefined })
  const system = all.filter((metric) => metric.lane === SYSTEM_LANE)
  const means = meansOfRanks(sorted)
  for (const mean of means)
    mean.hidden = choices.series.find(({ key }) => key === mean.key)?.hidden ?? false
  return {
    metrics: sorted,
    means,
    system,
    shownSystem: system.length > 0 ? system : samplesOfTrackers(streams, allOf),
    streamAttempts,
    warnings: [
      ...aboutFoldedRanks([...all, ...metrics]),
      ...(ofEarlierJobs.length > 0 ? [EARLIER_ROWS] : []),
    ],
  }
}

/** Null for a metric of which every point has been superseded. */
export function summarize(metric: Metric, chunksOf: ChunksOf): SeriesSummary | null {
  const outlines = metric.parts
    .map((part) => ({ part, outline: currentOutline(part, chunksOf) }))
    .filter(({ outline }) => outline[COUNT]! > 0)
  if (outlines.length === 0) return null

  const whole = outlines.map(({ outline }) => outline).reduce(joinOutlines)
  const { unit } = outlines[0]!.part.series
  const byEpoch = outlines.every(({ part }) => part.series.byEpoch)
  const stepOf = (slot: number) => {
    const holders = outlines.filter(({ outline }) =>
      Object.is(outline[slot + VALUE], whole[slot + VALUE]),
    )
    const { part, outline } = (slot === LAST ? holders.at(-1) : holders[0]) ?? outlines[0]!
    return known(byEpoch ? outline[slot + EPOCH] : stepAt(part.clock, outline, slot))
  }
  const min = known(whole[LOWEST + VALUE])
  const { key, role, split, rank, hidden, hiddenAs, meanOf, formula } = metric
  return {
    key,
    metric: metricName(key),
    role,
    split,
    rank,
    ...(meanOf && { meanOf }),
    ...(formula && { formula }),
    unit,
    hidden,
    ...(hiddenAs && { hiddenAs }),
    count: whole[COUNT]!,
    first: toValue(whole[FIRST + VALUE]!),
    last: toValue(whole[LAST + VALUE]!),
    min,
    max: known(whole[HIGHEST + VALUE]),
    byEpoch,
    firstStep: stepOf(FIRST),
    lastStep: stepOf(LAST),
    minStep: min === null ? null : stepOf(LOWEST),
    maxStep: min === null ? null : stepOf(HIGHEST),
  }
}
