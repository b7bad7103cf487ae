// A run's step time and throughput: as it prints them, or else from the times of its points.
import type { Figure } from '@shared/efficiency'
import type { RunOverview, SeriesSummary } from '@shared/model'
import { median } from '@shared/statistics'
import { wordsOf } from '../../model/roles'
import type { RunView } from '../run-view'
import { factorBetween, unitOf } from '../series/units'
import { derived, firstKnown, measured } from './figures'
import type { StepTimes } from './step-times'

const COLUMNS = 400

export interface Speed {
  stepSeconds: Figure
  tokensPerSecond: Figure
  /** Tokens per second are `factor` times this series, or divided by it. */
  curve: { key: string; factor: number; isInverse: boolean } | null
}

/** The median leaves out the slow first steps, and those with an evaluation in them. */
export function typicalValue(view: RunView, { key }: SeriesSummary): number {
  return median(view.curve(key, 'point', null, COLUMNS).traces.flatMap(({ means }) => means.y))
}

/** torchtitan, known by printing `tps` or `wps` beside its memory and MFU, counts for one device. */
function isPerDevice({ key }: SeriesSummary, all: SeriesSummary[]): boolean {
  const isTitan =
    /^[tw]ps$/.test(key) &&
    all.some(({ role }) => role === 'mfu') &&
    all.some((one) => one.key.startsWith('memory'))
  return isTitan || wordsOf(key).some((word) => /^(gpu|device|tgs|rank)$/.test(word))
}

export function speedOf(
  view: RunView,
  run: RunOverview,
  stepTimes: StepTimes | null,
  tokensPerStep: Figure,
  gpus: Figure,
): Speed {
  const leader = (role: string) =>
    run.headline.find((series) => series.role === role && !series.byEpoch)
  const [stepTime, rate] = [leader('step_time'), leader('tokens_per_s')]
  const pace = stepTimes && run.axes.includes('step') ? stepTimes.pace : null

  const printed = stepTime ? typicalValue(view, stepTime) : NaN
  // A step time without a unit is in seconds, unless the clock shows it to be in milliseconds.
  const unit = (stepTime && unitOf(stepTime)) ?? (pace && printed / pace > 100 ? 'ms' : 's')
  const toSeconds = factorBetween(unit, 's')
  const clock = run.timeIsApproximate ? 'arrival' : 'time'
  const stepSeconds = firstKnown(
    measured(
      'Step time',
      'seconds',
      printed > 0 ? printed * toSeconds : null,
      `the median of ${stepTime?.key}`,
    ),
    measured(
      'Step time',
      'seconds',
      pace,
      `the median ${clock} from one logged step to the next`,
      'a step time or timed lines',
    ),
  )

  const label = 'Tokens/s'
  if (!rate) {
    const tokensPerSecond = derived(
      label,
      'count',
      'tokens per step ÷ step time',
      [tokensPerStep, stepSeconds],
      (tokens, seconds) => tokens / seconds,
    )
    const curve =
      stepTime && tokensPerStep.value
        ? { key: stepTime.key, factor: tokensPerStep.value / toSeconds, isInverse: true }
        : null
    return { stepSeconds, tokensPerSecond, curve }
  }
  const perDevice = isPerDevice(rate, run.series)
  const own = measured(
    perDevice ? 'Tokens/s per GPU' : label,
    'count',
    typicalValue(view, rate),
    `the median of ${rate.key}`,
  )
  return {
    stepSeconds,
    tokensPerSecond: perDevice
      ? derived(
          label,
          'count',
          'tokens/s per GPU × GPUs',
          [own, gpus],
          (each, count) => each * count,
        )
      : own,
    curve: { key: rate.key, factor: perDevice ? (gpus.value ?? NaN) : 1, isInverse: false },
  }
}
