// Makes one curve of two copies of a metric, with every step that either has.
import type { Clock } from '../../model/digest'
import { traitsOf } from '../../model/format-traits'
import { COUNT, FIRST, LAST, outlineOf } from '../../model/outline'
import { OFFSET, pointAt, PointBuffer, STEP, STRIDE, VALUE, type Point } from '../../model/points'
import { CHUNK_LENGTH, type Chunk } from '../../model/series'
import { epochsDone, stepAt } from '../../model/steps'
import { chunksOfPart, type ChunksOf, type Part } from './parts'

/** How far off a step that was worked out from a rounded epoch may be, as a share of it. */
const ESTIMATE_SLACK = 0.02
const FLOAT32_DIGITS = 6

const firstStep = ({ clock, series }: Part) => stepAt(clock, series.outline, FIRST)
const lastStep = ({ clock, series }: Part) => stepAt(clock, series.outline, LAST)
const interval = (part: Part) =>
  (lastStep(part) - firstStep(part)) / (part.series.outline[COUNT]! - 1)

/** Whether the two count alike: both in steps, or both in epochs. */
export function areComparable(one: Part[], other: Part[]): boolean {
  const countsEpochs = (parts: Part[]) => parts[0]!.clock.kind === 'epochs'
  const hasSteps = (parts: Part[]) => Number.isFinite(lastStep(parts.at(-1)!))
  return countsEpochs(one) === countsEpochs(other) && hasSteps(one) && hasSteps(other)
}

/** Most copies are logged at the same steps, which their outlines show without reading a point. */
function hasStepsOf(part: Part, other: Part, upTo: number): boolean {
  const lead = firstStep(other) - firstStep(part)
  if (!(lead >= 0 && Math.min(upTo, lastStep(other)) <= lastStep(part))) return false
  const isAlone = other.series.outline[COUNT] === 1
  return interval(part) === 1 || (lead === 0 && (isAlone || interval(part) === interval(other)))
}

/** A bar's value is rounded, may be smoothed, and is often the step before's. It fills no gap in a logger's curve. */
const isFromBar = ({ stream, series }: Part) => !!stream.digest.barKeys?.includes(series.key)

/** Whether one value may be the other, rounded. */
export function agree(a: number, b: number): boolean {
  const digitsOf = (value: number) => value.toExponential().replace(/e.*|\D/g, '').length
  const digits = Math.max(3, Math.min(digitsOf(a), digitsOf(b), FLOAT32_DIGITS))
  return a.toPrecision(digits) === b.toPrecision(digits)
}

/** Gives the point the counters that mean the same step and epoch on another stream's clock. */
function moveToClock(point: Point, step: number, from: Clock, to: Clock): void {
  if (to.kind === 'perEpoch' && to.stepsPerEpoch !== null) {
    const epochsBefore = Math.max(0, Math.ceil((step - to.stepShift) / to.stepsPerEpoch) - 1)
    point.epoch = epochsBefore + to.firstEpoch
    point.index = step - to.stepShift - epochsBefore * to.stepsPerEpoch
  } else point.epoch = epochsDone(from, point.step, point.epoch, point.index)
  point.step = step
}

/** The points of a part, to be found by step and added to. */
class PartPoints {
  readonly points: Float64Array
  readonly steps: Float64Array
  /** In the order of their steps. */
  readonly added = new PointBuffer()

  constructor(
    readonly part: Part,
    chunks: Chunk[],
  ) {
    const count = chunks.reduce((sum, { outline }) => sum + outline[COUNT]!, 0)
    this.points = new Float64Array(count * STRIDE)
    let at = 0
    for (const chunk of chunks) {
      this.points.set(chunk.points(), at)
      at += chunk.outline[COUNT]! * STRIDE
    }
    this.steps = new Float64Array(count).map((_, index) =>
      stepAt(part.clock, this.points, index * STRIDE),
    )
  }

  /** The index of the last point at or before the step; -1 if there is none. */
  upTo(step: number): number {
    let low = 0
    let high = this.steps.length
    while (low < high) {
      const middle = (low + high) >> 1
      if (this.steps[middle]! > step) high = middle
      else low = middle + 1
    }
    return low - 1
  }

  has(step: number): boolean {
    return this.steps[this.upTo(step)] === step
  }

  value(index: number): number {
    return this.points[index * STRIDE + VALUE]!
  }

  /** An added point takes the offset of its neighbour, since its own is in another file. */
  chunks(): Chunk[] {
    const { points: own, steps } = this
    const added = this.added.points
    const all = new Float64Array(own.length + added.length)
    for (let to = 0, ownAt = 0, addedAt = 0; to < all.length; to += STRIDE) {
      const isAdded = ownAt === own.length || steps[ownAt / STRIDE]! > added[addedAt + STEP]!
      for (let column = 0; column < STRIDE; column++)
        all[to + column] = isAdded ? added[addedAt++]! : own[ownAt++]!
      if (isAdded) all[to + OFFSET] = own[Math.max(0, ownAt - STRIDE) + OFFSET]!
    }
    return Array.from({ length: Math.ceil(all.length / CHUNK_LENGTH) }, (_, index) => {
      const points = all.subarray(index * CHUNK_LENGTH, (index + 1) * CHUNK_LENGTH)
      return { outline: outlineOf(points), points: () => points }
    })
  }
}

/** One file may count from 0 and the other from 1, or have steps that are only estimates. */
function twinOf(index: number, source: PartPoints, target: PartPoints): number {
  const step = source.steps[index]!
  const before = target.upTo(step)
  if (target.steps[before] === step) return before
  // The ranks of one lane count alike.
  if (source.part.stream.lane === target.part.stream.lane) return -1
  const isEstimate =
    source.part.clock.kind === 'fractional' || target.part.clock.kind === 'fractional'
  const isTwin = (near: number) =>
    Math.abs(target.steps[near]! - step) <= 1 + (isEstimate ? step * ESTIMATE_SLACK : 0) &&
    !source.has(target.steps[near]!) &&
    agree(target.value(near), source.value(index))
  if (isTwin(before)) return before
  return isTwin(before + 1) ? before + 1 : -1
}

/** A restart from zero takes over nothing: it is another training. */
function isTakenOver(
  { part, steps }: PartPoints,
  next: PartPoints | undefined,
  step: number,
): boolean {
  if (!next) return false
  return step >= part.supersededFrom || (step >= next.steps[0]! && next.steps[0]! > steps.at(-1)!)
}

/**
 * Of several attempts that reach a step, a point belongs to the one that has its value. Without
 * such a match it stays with the point before it, until that attempt has ended or was resumed.
 */
function addPoints(
  source: PartPoints,
  targets: PartPoints[],
  end: number,
  isMorePrecise: boolean,
): void {
  let home = targets.findLastIndex(({ steps }) => steps[0]! <= source.steps[0]!)
  let isReplaced = false
  source.steps.forEach((step, index) => {
    if (!(step <= end)) return
    const value = source.value(index)
    const hasValue = (one: PartPoints) => one.has(step) && agree(one.value(one.upTo(step)), value)
    const match = targets.length > 1 ? targets.findLastIndex(hasValue) : -1
    home = Math.max(0, match < 0 ? home : match)
    if (match >= 0) isReplaced = step >= targets[home]!.part.supersededFrom
    else if (step > targets[home]!.steps.at(-1)!) isReplaced = false
    while (!isReplaced && isTakenOver(targets[home]!, targets[home + 1], step)) home++

    const target = targets[home]!
    const twin = twinOf(index, source, target)
    if (twin < 0) {
      const point = pointAt(source.points, index * STRIDE)
      moveToClock(point, step, source.part.clock, target.part.clock)
      target.added.push(point)
    } else if (isMorePrecise) target.points[twin * STRIDE + VALUE] = value
  })
}

/**
 * Adds the points of a copy that shows no more attempts than `parts`. They are merged when first
 * asked for, and what lies past the end stays a part of its own.
 */
export function withPointsOf(parts: Part[], others: Part[], isMorePrecise: boolean): Part[] {
  const end = Math.max(...parts.map(lastStep))
  const tails = others
    .filter((other) => lastStep(other) > end)
    .map((other) => ({
      ...other,
      after: Math.max(other.after, end),
      attempt: parts.at(-1)!.attempt,
    }))
  const addsNothing = (other: Part) =>
    firstStep(other) > end ||
    (!isMorePrecise && isFromBar(other) && !parts.some((part) => traitsOf(part.stream).isLog)) ||
    (!isMorePrecise && !other.merged && parts.some((part) => hasStepsOf(part, other, end)))
  if (others.every(addsNothing)) return [...parts, ...tails]

  let merged: Chunk[][] | undefined
  function merge(chunksOf: ChunksOf): Chunk[][] {
    const read = (part: Part, supersededFrom: number) =>
      new PartPoints(part, chunksOfPart({ ...part, supersededFrom }, chunksOf, 'current'))
    const targets = parts.map((part) => read(part, Infinity))
    for (const other of others)
      addPoints(read(other, other.supersededFrom), targets, end, isMorePrecise)
    return targets.map((target) => target.chunks())
  }
  const filled = parts.map((part, index) => ({
    ...part,
    merged: (chunksOf: ChunksOf) => (merged ??= merge(chunksOf))[index]!,
  }))
  return [...filled, ...tails]
}

/** For two copies that show the same attempts. Where both have a step, `precise` gives the value. */
export function mergeByAttempt(precise: Part[], rough: Part[]): Part[] {
  const attempts = [...new Set([...precise, ...rough].map(({ attempt }) => attempt))]
  return attempts
    .sort((a, b) => a - b)
    .flatMap((attempt) => {
      const [own, others] = [precise, rough].map((parts) =>
        parts.filter((part) => part.attempt === attempt),
      ) as [Part[], Part[]]
      if (own.length === 0 || others.length === 0) return [...own, ...others]
      // The copy that is logged more often shows better where the next attempt took up.
      const cut = Math.min(own.at(-1)!.supersededFrom, others.at(-1)!.supersededFrom)
      const whole = others.map((part) => ({ ...part, supersededFrom: Infinity }))
      return withPointsOf(own, whole, false).map((part) => ({
        ...part,
        supersededFrom: Math.min(part.supersededFrom, cut),
      }))
    })
}
