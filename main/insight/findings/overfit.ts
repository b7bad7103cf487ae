import { formatValue } from '@shared/display'
import type { Finding } from '@shared/model'
import { median } from '@shared/statistics'
import { metricName } from '../../model/roles'
import type { AttemptSeries } from './attempt-series'
import type { FindingsInput } from './findings-input'
import { levelsOf, noiseOf, type Level } from './levels'
import { steadyLoss } from './steady-loss'

const IN_A_ROW = 3
const LEAST_RISE = 0.05
/** A rise of a loss that is nearly zero does not matter, whatever its ratio. */
const LEAST_SHARE_OF_START = 0.01
const DEVIATIONS = 4
const NOISE_LEVELS = 30
const LEAST_FALL = 0.03
const MOST_TRAINING_POINTS = 200

/** The training loss shortly before an evaluation: as last logged, and as a median. */
function lossBefore(training: AttemptSeries, evaluation: AttemptSeries, index: number) {
  const measure = Number.isNaN(evaluation.step(index)) ? 'offset' : 'step'
  if (measure === 'offset' && training.stream(0) !== evaluation.stream(index))
    return { logged: NaN, median: NaN }
  const last = training.lastUpTo(measure, evaluation[measure](index))
  const to = Math.max(0, last) + 1
  const count = Math.min(MOST_TRAINING_POINTS, Math.ceil(to / 8))
  const isBeside = last >= 0 && training.where(last) === evaluation.where(index)
  return {
    logged: isBeside ? training.value(last) : NaN,
    median: median(training.values(to - count, to)),
  }
}

/** Null unless the training loss fell between two evaluations. */
function describeFall(
  training: AttemptSeries,
  evaluation: AttemptSeries,
  from: number,
  to: number,
): string | null {
  const before = lossBefore(training, evaluation, from)
  const after = lossBefore(training, evaluation, to)
  if (!(after.median < before.median * (1 - LEAST_FALL))) return null
  // The loss of a single batch says little, so only one that is logged as rarely is quoted.
  return training.count <= 2 * evaluation.count && after.logged < before.logged
    ? `${training.key} fell from ${formatValue(before.logged)} to ${formatValue(after.logged)}`
    : `the running median of ${training.key} fell from ${formatValue(before.median, 3)} to ${formatValue(after.median, 3)}`
}

/** The point of a block whose value is nearest to the block's median. */
function typicalPoint(series: AttemptSeries, { from, to, value }: Level): number {
  const distance = (index: number) => Math.abs(series.value(index) - value)
  let best = to - 1
  for (let index = from; index < to; index++)
    if (distance(index) < distance(best) || Number.isNaN(distance(best))) best = index
  return best
}

/** A rise counts only after the best evaluation of all, and only while the loss stays up. */
function overfitOf(
  input: FindingsInput,
  training: AttemptSeries,
  evaluation: AttemptSeries,
): Finding[] {
  const levels = levelsOf(evaluation, 1)
  const values = levels.map(({ value }) => value)
  const best = values.reduce((least, value, index) => (value < values[least]! ? index : least), 0)
  // The lowest value is partly noise, so the rise is measured from halfway to its lower neighbour.
  const floor = (values[best]! + Math.min(values[best - 1] ?? Infinity, values[best + 1]!)) / 2
  const limit = floor + Math.max(LEAST_RISE * Math.abs(floor), LEAST_SHARE_OF_START * values[0]!)
  if (!(Math.max(...values.slice(-IN_A_ROW)) >= limit)) return []

  const from = evaluation.lowest()
  for (let index = best + IN_A_ROW; index < levels.length; index++) {
    const first = index + 1 - IN_A_ROW
    const latest = values.slice(first, index + 1)
    if (levels[first]!.from <= from) continue
    if (Math.min(...latest) < limit || latest.at(-1)! <= latest[0]!) continue
    const noise = noiseOf(values.slice(Math.max(0, index - NOISE_LEVELS), index + 1))
    if (median(latest) - floor < DEVIATIONS * noise) continue

    const to = typicalPoint(evaluation, levels[index]!)
    const fall = describeFall(training, evaluation, from, to)
    if (!fall) continue
    const valueAt = (at: number) =>
      `${formatValue(evaluation.value(at))} at ${evaluation.where(at)}`
    const text = `${evaluation.key} rose from ${valueAt(from)} to ${valueAt(to)}, while ${fall}.`
    return [input.at(evaluation, from, 'overfit', text)]
  }
  return []
}

export function overfit(input: FindingsInput): Finding[] {
  const loss = steadyLoss(input)
  const candidates = input.withRole('eval_loss')
  if (!loss || candidates.length === 0) return []
  const held = candidates.find(
    ({ key, split }) => split === candidates[0]!.split && metricName(key) === metricName(loss.key),
  )
  const trainings = input.trainingsOf(loss)
  return input.trainingsOf(held ?? candidates[0]!).flatMap((evaluation) => {
    const training = trainings.findLast((series) => series.attempt(0) <= evaluation.attempt(0))
    return training ? overfitOf(input, training, evaluation) : []
  })
}
