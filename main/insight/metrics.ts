// Resolves a run's stored series into the metrics that the user sees: attempts joined, repeated
// ranks folded, and a metric that two files carry shown once.
import { ROLES, toValue, type Role, type SeriesSummary, type Split } from '@shared/model'
import type { Clock } from '../catalog/digest'
import {
  COUNT,
  emptyOutline,
  FIRST,
  HIGHEST,
  joinOutlines,
  LAST,
  LOWEST,
  outlineOf,
  type Outline,
} from '../catalog/outline'
import { EPOCH, PointBuffer, pointAt, STRIDE, VALUE } from '../catalog/points'
import type { Choices } from '../catalog/runs'
import type { Chunk, StoredSeries } from '../catalog/series'
import type { Stream } from '../catalog/streams'
import { stretchesOfLane, supersededFrom, type Stretch } from './attempts'
import { metricIdentity, metricName, roleOf, splitPrecedence, wordsOf } from './roles'
import { known, stepAt } from './steps'

export const SYSTEM_LANE = 'system'

/** Logs print rounded values and event files hold 32 bits; other files keep every digit. */
const precisionOf = (stream: Stream): number => ({ text: 0, events: 1 })[stream.format] ?? 2

export type ChunksOf = (seriesId: number) => Chunk[]

/** A stored series, and which of its steps count towards the metric. */
export interface Part {
  series: StoredSeries
  stream: Stream
  clock: Clock
  attempt: number
  /** Steps up to here are left to a more precise stream. */
  after: number
  supersededFrom: number
  /** Its points with those that another file or rank adds, in place of the stored ones. */
  merged?: (chunksOf: ChunksOf) => Chunk[]
}

export interface Metric {
  key: string
  role: Role
  split: Split | null
  rank: number | null
  hidden: boolean
  lane: string
  parts: Part[]
}

export interface RunMetrics {
  metrics: Metric[]
  system: Metric[]
  stretches: Map<string, Stretch[]>
  /** Say what is not shown by itself. */
  warnings: string[]
}

export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>()
  for (const item of items) {
    const group = groups.get(keyOf(item))
    if (group) group.push(item)
    else groups.set(keyOf(item), [item])
  }
  return groups
}

function metricsOfLane(lane: string, stretches: Stretch[]): Metric[] {
  const parts = stretches.flatMap(({ stream, series, attempt }, index) =>
    series.map((one): Part => ({
      series: one,
      stream,
      clock: stream.digest.clock,
      attempt,
      after: -Infinity,
      supersededFrom: supersededFrom(one, stretches.slice(index + 1)),
    })),
  )
  return [...groupBy(parts, (part) => part.series.key).values()]
    .flatMap(separateRanks)
    .map((own) => {
      const { key, split, rank } = own[0]!.series
      return { key, split, rank, lane, role: roleOf(key, split), hidden: false, parts: own }
    })
}

/** Ranks that print the same reduced value are one series; ranks with values of their own are not. */
function separateRanks(parts: Part[]): Part[][] {
  const ranks = [...groupBy(parts, (part) => part.series.rank ?? -1)]
    .sort(([a], [b]) => a - b)
    .map(([, own]) => own)
  const lead = ranks[0]![0]!.series.outline
  const repeatsLead = (own: Part[]) => {
    const { outline } = own[0]!.series
    const same = (slot: number) => Object.is(outline[slot + VALUE], lead[slot + VALUE])
    return (
      same(FIRST) &&
      (same(LAST) || (outline[COUNT] !== lead[COUNT] && (same(LOWEST) || same(HIGHEST))))
    )
  }
  return ranks.filter((own, index) => index === 0 || !repeatsLead(own))
}

const storedCount = (metric: Metric) =>
  metric.parts.reduce((sum, part) => sum + part.series.outline[COUNT]!, 0)

function lastStep({ parts }: Metric): number {
  const { clock, series } = parts.at(-1)!
  return stepAt(clock, series.outline, LAST)
}

/** Keeps the more precise of two lanes' versions of a metric, with the newer tail of the other. */
function mergeLanes(candidates: Metric[]): Metric[] {
  const precision = (metric: Metric) => precisionOf(metric.parts[0]!.stream)
  const byPrecision = candidates.toSorted(
    (a, b) => precision(b) - precision(a) || storedCount(b) - storedCount(a),
  )
  const merged = new Map<string, { metric: Metric; lanes: Set<string> }[]>()

  for (const metric of byPrecision) {
    const identity = metricIdentity(metric)
    const versions = merged.get(identity) ?? []
    merged.set(identity, versions)
    const same = versions.find(({ lanes }) => !lanes.has(metric.lane))
    if (!same) {
      versions.push({ metric, lanes: new Set([metric.lane]) })
      continue
    }
    same.lanes.add(metric.lane)
    const after = lastStep(same.metric)
    const countsEpochs = ({ parts }: Metric) => parts[0]!.clock.kind === 'epochs'
    if (lastStep(metric) > after && countsEpochs(metric) === countsEpochs(same.metric)) {
      same.metric.parts.push({ ...metric.parts.at(-1)!, after })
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
      (a.metric.key < b.metric.key ? -1 : 1),
  )
  return ranked.map(({ metric }) => metric)
}

export function resolveMetrics(
  streams: Stream[],
  series: StoredSeries[],
  choices: Choices,
  _chunksOf?: ChunksOf,
): RunMetrics {
  const seriesByStream = groupBy(series, (one) => one.streamId)
  const stretches = new Map<string, Stretch[]>()
  for (const [lane, own] of groupBy(streams, (stream) => stream.lane)) {
    stretches.set(
      lane,
      stretchesOfLane(own, (stream) => seriesByStream.get(stream.id) ?? [], choices.splitOff ?? []),
    )
  }
  const all = [...stretches].flatMap(([lane, own]) => metricsOfLane(lane, own))
  const metrics = mergeLanes(all.filter((metric) => metric.lane !== SYSTEM_LANE))
  makeKeysUnique(metrics)
  for (const { key, role, hidden } of choices.series) {
    const metric = metrics.find((one) => one.key === key)
    if (metric) Object.assign(metric, { role: role ?? metric.role, hidden: hidden ?? false })
  }
  return {
    metrics: sortLeadersFirst(metrics),
    system: all.filter((metric) => metric.lane === SYSTEM_LANE),
    stretches,
    warnings: [],
  }
}

/** The part's chunks, cut down to its current points, or to those that a later attempt replaced. */
export function chunksOfPart(
  part: Part,
  chunksOf: ChunksOf,
  which: 'current' | 'superseded',
): Chunk[] {
  if (which === 'superseded' && part.supersededFrom === Infinity) return []
  const chunks = chunksOf(part.series.id)
  if (isWhole(part)) return chunks

  const standing = (points: Float64Array, at: number) => {
    const step = stepAt(part.clock, points, at)
    if (step <= part.after) return 'elsewhere'
    return step >= part.supersededFrom ? 'superseded' : 'current'
  }
  return chunks.flatMap((chunk) => {
    const first = standing(chunk.outline, FIRST)
    if (first === standing(chunk.outline, LAST)) return first === which ? [chunk] : []
    const all = chunk.points()
    const kept = new PointBuffer()
    for (let at = 0; at < all.length; at += STRIDE) {
      if (standing(all, at) === which) kept.push(pointAt(all, at))
    }
    return kept.points.length > 0
      ? [{ outline: outlineOf(kept.points), points: () => kept.points }]
      : []
  })
}

const isWhole = (part: Part) => part.after === -Infinity && part.supersededFrom === Infinity

function currentOutline(part: Part, chunksOf: ChunksOf): Outline {
  if (isWhole(part)) return part.series.outline
  return chunksOfPart(part, chunksOf, 'current').reduce(
    (all, chunk) => joinOutlines(all, chunk.outline),
    emptyOutline(),
  )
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
  const { key, role, split, rank, hidden } = metric
  return {
    key,
    metric: metricName(key),
    role,
    split,
    rank,
    unit,
    hidden,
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
