// Scores each run where it was at its best. That place is chosen on validation, so that the test
// numbers stay honest, and every other number is read there too.
import type { BestPlace, ComparedMetric, Score } from '@shared/comparison'
import { describeX } from '@shared/display'
import type { Axis } from '@shared/model'
import { metricName } from '../../model/roles'
import { checkpointsOf } from '../checkpoints'
import { bestPoint, combinedScore, type ReducedSeries } from './scores'

type SplitOf = (metric: ComparedMetric) => (string | null)[]

/** The validation metric that goes with the wanted one, or else any; without one, the wanted itself. */
export function choosingMetric(
  metrics: ComparedMetric[],
  wanted: ComparedMetric | undefined,
  splitsOf: SplitOf,
): ComparedMetric | undefined {
  const usable = metrics.filter(({ direction }) => direction !== 'neither')
  const ofValidation = usable.filter((metric) => splitsOf(metric).includes('eval'))
  const nameOf = (metric: ComparedMetric | undefined) => metric && metricName(metric.series[0]!.key)
  return (
    ofValidation.find((metric) => metric === wanted) ??
    ofValidation.find((metric) => nameOf(metric) === nameOf(wanted)) ??
    ofValidation[0] ??
    usable.find((metric) => metric === wanted) ??
    usable[0]
  )
}

/**
 * The places that mean the same weights. A logger that counts from 0 numbers a validation one step
 * before its checkpoint and its test, unless that next step has a validation of its own.
 */
export type Places = Map<string, number[]>

export function placesOfBests(
  curves: ReducedSeries[],
  { direction }: ComparedMetric,
  axis: Axis,
): Places {
  return new Map(
    curves.flatMap((curve) => {
      const x = bestPoint(curve.whole, direction)?.x
      if (x === undefined) return []
      const isSparse = axis === 'step' && ![x - 1, x + 1].some((near) => curve.printedAt(near))
      return [[curve.series.run, isSparse ? [x, x + 1] : [x]]]
    }),
  )
}

export function bestPlacesOf(curves: ReducedSeries[], places: Places, axis: Axis): BestPlace[] {
  return curves.flatMap(({ view, series: { run } }) => {
    const own = places.get(run)
    if (!own) return []
    const all = checkpointsOf(view)
    const [found] = own.flatMap((x) =>
      all.filter((one) => (axis === 'epoch' ? one.epoch : one.step) === x),
    )
    return {
      run,
      x: own[0]!,
      checkpoint: found ? { path: found.path, exists: found.exists } : null,
    }
  })
}

/** An evaluation of other weights says nothing of these, so it is never interpolated. */
export function scoreAtBests(curves: ReducedSeries[], places: Places): Score | null {
  return combinedScore(
    curves.flatMap((curve) => {
      const read = (x: number) => (curve.isHeldOut ? curve.printedAt(x) : curve.estimateAt(x))
      return places.get(curve.series.run)?.map(read).find(Boolean) ?? []
    }),
  )
}

/** What a reader should know before trusting the numbers. */
export function caveatsOfBests(
  chooser: ComparedMetric,
  chosen: ReducedSeries[],
  judged: ReducedSeries[],
  places: Places,
  axis: Axis,
): string[] {
  const placeOf = ({ series }: ReducedSeries) => places.get(series.run)?.[0]
  const nameOf = ({ view }: ReducedSeries) => view.stored.record.summary.name
  const flattered = chosen.find(({ split }) => split !== 'eval')
  const absent = judged.find(
    (curve) => placeOf(curve) !== undefined && !scoreAtBests([curve], places),
  )
  const canChooseWorse = flattered && (flattered.split === 'test' || chooser.role !== 'reward')
  return [
    canChooseWorse &&
      `${nameOf(flattered)} has no validation number, so its best is chosen on ${flattered.series.key}, which flatters it.`,
    absent &&
      `${nameOf(absent)} logged no ${absent.series.key} at ${describeX(axis, placeOf(absent)!)}.`,
  ].filter((sentence) => typeof sentence === 'string')
}
