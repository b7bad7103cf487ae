// Scores each run where it was at its best. That place is chosen on validation, so that the test
// numbers stay honest, and every other number is read there too.
import type { BestPlace, ComparedMetric, Score } from '@shared/comparison'
import { describeX } from '@shared/display'
import type { Axis } from '@shared/model'
import { metricName } from '../../model/roles'
import { checkpointsOf } from '../checkpoints'
import type { RunView } from '../run-view'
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

/** A logger that counts from 0 has the last value before a checkpoint one step earlier. */
function checkpointAt(view: RunView, axis: Axis, x: number): BestPlace['checkpoint'] {
  const all = checkpointsOf(view)
  const found =
    axis === 'epoch'
      ? all.find(({ epoch }) => epoch === x)
      : (all.find(({ step }) => step === x) ?? all.find(({ step }) => step === x + 1))
  return found ? { path: found.path, exists: found.exists } : null
}

export function bestPlacesOf(
  curves: ReducedSeries[],
  { direction }: ComparedMetric,
  axis: Axis,
): BestPlace[] {
  return curves.flatMap(({ whole, view, series }) => {
    const x = bestPoint(whole, direction)?.x
    return x === undefined ? [] : { run: series.run, x, checkpoint: checkpointAt(view, axis, x) }
  })
}

/** An evaluation of other weights says nothing of these, so it is never interpolated. */
export function scoreAtBests(curves: ReducedSeries[], places: BestPlace[]): Score | null {
  return combinedScore(
    curves.flatMap((curve) => {
      const x = places.find(({ run }) => run === curve.series.run)?.x
      if (x === undefined) return []
      return (curve.isHeldOut ? curve.printedAt(x) : curve.estimateAt(x)) ?? []
    }),
  )
}

/** What a reader should know before trusting the numbers. */
export function caveatsOfBests(
  chooser: ComparedMetric,
  chosen: ReducedSeries[],
  judged: ReducedSeries[],
  { places, axis }: { places: BestPlace[]; axis: Axis },
): string[] {
  const placeOf = ({ series }: ReducedSeries) => places.find(({ run }) => run === series.run)?.x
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
