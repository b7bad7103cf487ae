import type { Efficiency, Figure, TimeSplit } from '@shared/efficiency'
import { describeSource, FACT_WORDS } from '@shared/facts'
import { formatQuantity } from '@shared/figure-words'
import { isLive, type RunDetail, type RunOverview } from '@shared/model'
import type { RunView } from '../run-view'
import { factorBetween, unitOf } from '../series/units'
import { findSetting } from '../settings/settings'
import { precisionOf, type Facts } from './facts'
import { derived, factFigure, firstKnown, measured } from './figures'
import { describeLoss, sampled } from './gpu-use'
import { findGpu, peakOf, variantsOf } from './peaks'
import { runningTimeOf } from './running-time'
import { speedOf, typicalValue } from './speed'
import { doubtsAboutTime, spendingOf } from './spending'
import { stepTimesOf } from './step-times'
import { splitTime } from './time-split'

/** Of a GPU's peak, the most that a bare matrix product has been measured to reach. */
const BEST_MEASURED = 0.87
/** MFU may exceed OFU by this much through the errors of both. */
const OFU_SLACK = 0.1
const SAVE_INTERVAL = [/^(save|checkpoint(ing)?|ckpt) (steps|interval|every|freq)$/]

function peakFigures(facts: Facts): { peak: Figure; bandwidth: Figure; caution: string | null } {
  const name = String(facts.gpu?.value ?? '')
  const gpu = findGpu(name)
  const assumed = gpu?.lacksBf16 ? 'fp16' : 'bf16'
  const precision = facts.precision
    ? (precisionOf(String(facts.precision.value)) ?? String(facts.precision.value))
    : assumed
  const origin = `the GPU ${facts.gpu && describeSource(facts.gpu)}, the precision ${facts.precision ? describeSource(facts.precision) : 'assumed'}`
  const listed = measured(
    FACT_WORDS.peak_flops,
    'flopsPerSecond',
    gpu ? peakOf(gpu, precision) : null,
    `the dense ${precision} peak of the ${gpu?.names[0]}; ${origin}`,
    facts.gpu ? FACT_WORDS.peak_flops : FACT_WORDS.gpu,
  )
  const peak = firstKnown(factFigure(facts, 'peak_flops', 'flopsPerSecond'), listed)
  const variants = gpu ? [] : variantsOf(name)
  const advice =
    variants.length > 0
      ? `Say which it is (${variants.join(', ')}), or state its peak.`
      : 'State its peak.'
  const gigabytes = gpu?.gigabytesPerSecond
  return {
    peak,
    bandwidth: measured(
      'Memory bandwidth',
      'bytesPerSecond',
      gigabytes ? gigabytes * 1e9 : null,
      `of the ${gpu?.names[0]}`,
      "the GPU's exact name",
    ),
    caution:
      facts.gpu && peak.value === null
        ? `No ${precision} peak is known for "${name}". ${advice}`
        : null,
  }
}

function doubtAbout(mfu: Figure, ofu: Figure): string | null {
  const check =
    'Check the GPU count, the parameters, and whether tokens/s is for one GPU or for all.'
  const said = `An MFU of ${formatQuantity(mfu)}`
  if (mfu.value === null) return null
  if (mfu.value > 1) return `${said} is impossible. ${check}`
  if (mfu.value > BEST_MEASURED)
    return `${said} is more than a bare matrix product reaches. ${check}`
  const exceedsOfu = ofu.value !== null && mfu.value > ofu.value + OFU_SLACK
  return exceedsOfu
    ? `${said} is more than the tensor cores did (OFU ${formatQuantity(ofu)}). ${check}`
    : null
}

function goodputOf(split: TimeSplit | null): Figure {
  const whole = split && Object.values(split).reduce((sum, seconds) => sum + seconds)
  const need = 'timed lines'
  const inputs = [
    measured(
      'Training',
      'seconds',
      split?.training ?? null,
      'the steps that were kept, at their usual pace',
      need,
    ),
    measured('Wall time', 'seconds', whole, 'of its attempts, without any wait between them', need),
  ]
  return derived(
    'Goodput',
    'share',
    'training ÷ wall time',
    inputs,
    (training, all) => training / all,
  )
}

export function efficiencyOf(view: RunView, run: RunOverview, now: number): Efficiency {
  const { facts } = run
  const { chunksOf, logText, secondsBetween } = view.stored
  const { work, tokensPerStep, counter } = view.scale
  const gpus = factFigure(facts, 'gpus')
  const { peak, bandwidth, caution } = peakFigures(facts)

  const running = runningTimeOf(view, run, now)
  const stepTimes = stepTimesOf(view.attempts(), chunksOf, run.startedAt)
  const timeSplit =
    stepTimes &&
    splitTime(stepTimes, {
      end: running.seconds,
      secondsAt: running.secondsAt,
      secondsBetween,
      isLive: isLive(run.state),
      hasSucceeded: run.state === 'succeeded',
      saveInterval: findSetting(run.settings, SAVE_INTERVAL)?.[1] ?? null,
      logText,
    })
  const { stepSeconds, tokensPerSecond, curve } = speedOf(view, run, stepTimes, tokensPerStep, gpus)

  const steps = measured(
    'Steps',
    'count',
    run.axes.includes('step') ? run.step : null,
    'from the log',
  )
  const tokens = firstKnown(
    measured('Tokens', 'count', counter?.max ?? null, `the last ${counter?.key}`),
    derived('Tokens', 'count', 'steps × tokens per step', [steps, tokensPerStep], (a, b) => a * b),
  )
  const utilization = (label: string, perToken: Figure) =>
    derived(
      label,
      'share',
      'tokens/s × FLOPs per token ÷ (GPUs × peak)',
      [tokensPerSecond, perToken, gpus, peak],
      (rate, flops, count, each) => (rate * flops) / (count * each),
    )
  const mfu = utilization('MFU', work.flopsPerToken)
  const printedMfu = run.headline.find(({ role }) => role === 'mfu')
  const trainersMfu = printedMfu
    ? typicalValue(view, printedMfu) * factorBetween(unitOf(printedMfu), 'share')
    : null

  const training =
    stepTimes &&
    ([
      stepTimes.timedAttempts[0]!.moments[0]!.time,
      stepTimes.timedAttempts.at(-1)!.moments.at(-1)!.time,
    ] as [number, number])
  const [gpuBusy, smActive, tensorActive, dramActive, clock, maxClock] = (
    ['busy', 'sm_active', 'tensor_active', 'dram_active', 'clock', 'max_clock'] as const
  ).map((measure) => sampled(view, measure, training)) as [
    Figure,
    Figure,
    Figure,
    Figure,
    Figure,
    Figure,
  ]
  const ofu = derived(
    'OFU',
    'share',
    'tensor activity × SM clock ÷ highest SM clock',
    [tensorActive, clock, maxClock],
    (active, actual, highest) => (active * actual) / highest,
  )
  const observedFlops = derived(
    'Observed FLOP/s per GPU',
    'flopsPerSecond',
    'OFU × peak',
    [ofu, peak],
    (a, b) => a * b,
  )

  return {
    figures: {
      tokensPerSecond,
      stepSeconds,
      flopsPerToken: work.flopsPerToken,
      tokens,
      flops: derived(
        'FLOPs spent',
        'flops',
        'tokens × FLOPs per token',
        [tokens, work.flopsPerToken],
        (a, b) => a * b,
      ),
      peakFlops: peak,
      mfu,
      mfuWithoutAttention: utilization(
        'MFU by 6N alone',
        work.withoutAttention ??
          (facts.flops_per_token ? measured('6N', 'flops', null, '') : work.flopsPerToken),
      ),
      trainersMfu: measured(
        "Trainer's own MFU",
        'share',
        trainersMfu,
        `the median of ${printedMfu?.key}; the trainer may assume another peak`,
        'a trainer that prints it',
      ),
      ofu,
      ofuLessMfu: derived('OFU less MFU', 'points', 'OFU − MFU', [ofu, mfu], (a, b) => a - b),
      observedFlops,
      intensity: derived(
        'FLOPs per byte',
        'count',
        'observed FLOP/s ÷ (DRAM activity × bandwidth)',
        [observedFlops, dramActive, bandwidth],
        (flops, active, bytes) => flops / (active * bytes),
      ),
      ridge: derived(
        'FLOPs per byte to saturate',
        'count',
        'peak ÷ bandwidth',
        [peak, bandwidth],
        (a, b) => a / b,
      ),
      gpuBusy,
      smActive,
      tensorActive,
      goodput: goodputOf(timeSplit),
      ...spendingOf(run, running, gpus, sampled(view, 'power', null)),
    },
    loss: describeLoss([gpuBusy, smActive, tensorActive, mfu]),
    timeSplit,
    waitedSeconds: running.waitedSeconds,
    cautions: [
      doubtAbout(mfu, ofu),
      work.caution,
      caution,
      ...doubtsAboutTime(running, stepTimes, timeSplit),
    ].filter((text) => text !== null),
    mfuCurve:
      curve && mfu.value
        ? { ...curve, factor: (curve.factor * 100 * mfu.value) / tokensPerSecond.value! }
        : null,
  }
}

export function efficiencyInBrief(
  view: RunView,
  run: RunOverview,
  now: number,
): RunDetail['efficiency'] {
  const { figures, cautions } = efficiencyOf(view, run, now)
  const values = Object.entries(figures).map(([id, { value }]) => [id, value])
  return { ...Object.fromEntries(values), cautions }
}
