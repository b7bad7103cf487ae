import { isLogAxis, plainAxis } from '@shared/display'
import type { Axis, DrawnAxis } from '@shared/model'
import type { Clock } from '../../model/digest'
import { LAST } from '../../model/outline'
import { EPOCH, INDEX, isDate, STEP, STRIDE, TIME, VALUE } from '../../model/points'
import { epochsDone, stepAt } from '../../model/steps'
import type { Metric } from './metric'
import { chunksOfPart, type ChunksOf } from './parts'

/** Gives the x of the point at `at`, or NaN. `ordinal` counts the metric's points from 1. */
export type PlaceOnAxis = (
  clock: Clock,
  points: Float64Array,
  at: number,
  ordinal: number,
) => number

export interface AxisContext {
  startedAt: number | null
  findMetric(key: string): Metric
  chunksOf: ChunksOf
  /** What a step and a token amount to, where that is known. */
  scale(): { counter: string | null; tokensPerStep: number | null; flopsPerToken: number | null }
}

export function placeOnAxis(axis: DrawnAxis, context: AxisContext): PlaceOnAxis {
  if (isLogAxis(axis)) {
    const place = placeOnAxis(plainAxis(axis), context)
    return (clock, points, at, ordinal) => Math.log10(place(clock, points, at, ordinal) || NaN)
  }
  switch (axis) {
    case 'step':
      return stepAt
    case 'epoch':
      return (clock, points, at) =>
        epochsDone(clock, points[at + STEP]!, points[at + EPOCH]!, points[at + INDEX]!)
    case 'time':
      return (_clock, points, at) => {
        const time = points[at + TIME]!
        return (isDate(time) ? time - (context.startedAt ?? NaN) : time) / 1000
      }
    case 'tokens':
    case 'flops': {
      const { counter, tokensPerStep, flopsPerToken } = context.scale()
      const factor = axis === 'flops' ? (flopsPerToken ?? NaN) : 1
      const place = counter
        ? valueAtSameStep(context.findMetric(counter), context.chunksOf)
        : stepAt
      const perUnit = factor * (counter ? 1 : (tokensPerStep ?? NaN))
      return (clock, points, at, ordinal) =>
        clock.kind === 'epochs' ? NaN : place(clock, points, at, ordinal) * perUnit
    }
    case 'point':
      return (_clock, _points, _at, ordinal) => ordinal
    default:
      return valueAtSameStep(context.findMetric(axis.slice('series:'.length)), context.chunksOf)
  }
}

/** Between two of the other metric's points its value is interpolated; outside them it is unknown. */
function valueAtSameStep(other: Metric, chunksOf: ChunksOf): PlaceOnAxis {
  const steps: number[] = []
  const values: number[] = []
  for (const part of other.parts) {
    for (const chunk of chunksOfPart(part, chunksOf, 'current')) {
      const points = chunk.points()
      for (let at = 0; at < points.length; at += STRIDE) {
        const step = stepAt(part.clock, points, at)
        if (!(step > (steps.at(-1) ?? -Infinity))) continue
        steps.push(step)
        values.push(points[at + VALUE]!)
      }
    }
  }
  return (clock, points, at) => {
    const step = stepAt(clock, points, at)
    let low = 0
    let high = steps.length - 1
    if (!(step >= steps[low]! && step <= steps[high]!)) return NaN
    while (high - low > 1) {
      const middle = (low + high) >> 1
      if (steps[middle]! <= step) low = middle
      else high = middle
    }
    if (step === steps[low]) return values[low]!
    if (step === steps[high]) return values[high]!
    const share = (step - steps[low]!) / (steps[high]! - steps[low]!)
    return values[low]! + share * (values[high]! - values[low]!)
  }
}

/** The plain axes on which any of the metrics has a place, the most useful first. */
export function usableAxes(metrics: Metric[], context: AxisContext): Axis[] {
  const parts = metrics.flatMap((metric) => metric.parts)
  const isUsable = (axis: Axis) => {
    const place = placeOnAxis(axis, context)
    return parts.some(({ clock, series }) => {
      const stepsAreEpochs = axis === 'step' && clock.kind === 'epochs'
      return !stepsAreEpochs && Number.isFinite(place(clock, series.outline, LAST, 1))
    })
  }
  return [...(['step', 'epoch', 'time'] as const).filter(isUsable), 'point']
}

/** With tokens and FLOPs, where steps can be turned into them. */
export function withWorkAxes(axes: Axis[], context: AxisContext): Axis[] {
  const { counter, tokensPerStep, flopsPerToken } = context.scale()
  if (!axes.includes('step') || !(counter || tokensPerStep)) return axes
  return [...axes.slice(0, -1), 'tokens', ...(flopsPerToken ? (['flops'] as const) : []), 'point']
}
