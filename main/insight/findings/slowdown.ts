import { formatPercent, formatValue } from '@shared/display'
import type { Finding } from '@shared/model'
import { median, quantile } from '@shared/statistics'
import type { AttemptSeries } from './attempt-series'
import type { FindingsInput } from './findings-input'
import { levelsOf, type Level, type LevelMeasure } from './levels'

const SHORTEST_BLOCK = 4
const BLOCKS_IN_A_ROW = 3
const LEAST_HISTORY = 3
const HISTORY = 30
/** Shares of the usual speed. */
const SLOW = 0.75
const RECOVERED = 0.9
const DEVIATIONS = 5
const SHORTEST_MS = 30_000
/** Many logs stamp whole seconds, which cannot time anything shorter. */
const SHORTEST_TIMED_MS = 5000

interface Speeds {
  series: AttemptSeries
  /** Higher is faster. */
  levels: Level[]
  describe(usual: number, slow: number): string
}

/** A time that only grows is the time so far, whatever its name suggests. */
function isRunningTotal(series: AttemptSeries): boolean {
  const values = series.values(0, 12)
  return values.slice(1).every((value, index) => value > values[index]!)
}

/** Steps a second, leaving out the block's longest pause, which may be an evaluation. */
const speedByClock = (series: AttemptSeries): LevelMeasure => ({
  rough: ({ from, to }) =>
    (1000 * (series.step(to - 1) - series.step(from))) / (series.time(to - 1) - series.time(from)),
  exact(from, to) {
    const start = Math.max(0, from - 1)
    const span = series.time(to - 1) - series.time(start)
    if (!(span >= SHORTEST_TIMED_MS)) return NaN
    let pause = { ms: 0, steps: 0 }
    for (let index = start + 1; index < to; index++) {
      const ms = series.time(index) - series.time(index - 1)
      if (ms > pause.ms) pause = { ms, steps: series.step(index) - series.step(index - 1) }
    }
    const steps = series.step(to - 1) - series.step(start) - pause.steps
    // Lines that came in one burst say when a buffer was flushed, not how fast training went.
    return span - pause.ms < SHORTEST_TIMED_MS / 2 ? NaN : (1000 * steps) / (span - pause.ms)
  },
})

const fromTo = (from: number, to: number) =>
  `from about ${formatValue(from, 3)} to ${formatValue(to, 3)}`

/** The trainer's own throughput if it prints one, or else its step time, or else the clock. */
function speedsOf(input: FindingsInput): Speeds[] {
  const [throughput] = input.withRole('tokens_per_s')
  if (throughput) {
    return input.attemptsOf(throughput).map((series) => ({
      series,
      levels: levelsOf(series, SHORTEST_BLOCK),
      describe: (usual, slow) => `The running median of ${series.key} fell ${fromTo(usual, slow)}`,
    }))
  }
  const stepTime = input
    .withRole('step_time')
    .find((metric) => !input.attemptsOf(metric).every(isRunningTotal))
  if (stepTime) {
    return input.attemptsOf(stepTime).map((series) => ({
      series,
      levels: levelsOf(series, SHORTEST_BLOCK).map((one) => ({ ...one, value: 1 / one.value })),
      describe: (usual, slow) =>
        `The running median of ${series.key} rose ${fromTo(1 / usual, 1 / slow)}`,
    }))
  }
  const timed = input
    .densestAttempts()
    .filter((series) => !series.isTimedByArrival)
    .filter((series) => Number.isFinite(series.time(series.count - 1)))
  return timed.map((series) => ({
    series,
    levels: levelsOf(series, SHORTEST_BLOCK, speedByClock(series)),
    describe: (usual, slow) =>
      `The mean seconds per ${series.stream(0).digest.clock.kind === 'epochs' ? 'epoch' : 'step'} rose ${fromTo(1 / usual, 1 / slow)}`,
  }))
}

/** The speed below which a block is slow, given those of the blocks before it. */
function slowLimit(history: number[]): number {
  const usual = median(history)
  const deviation = 1.48 * median(history.map((value) => Math.abs(Math.log(value / usual))))
  const beyondNoise = usual * Math.exp(-DEVIATIONS * deviation)
  return Math.min(SLOW * usual, beyondNoise, RECOVERED * quantile(history, 0.2))
}

function slowdownsOf(input: FindingsInput, { series, levels: all, describe }: Speeds): Finding[] {
  const levels = all.filter(({ value }) => value > 0 && value < Infinity)
  const findings: Finding[] = []
  const history: number[] = []
  for (let index = 0; index < levels.length; index++) {
    const { from, value } = levels[index]!
    const lately = Math.max(history.at(-1) ?? 0, history.at(-2) ?? 0, history.at(-8) ?? 0)
    const mayBeSlow = history.length >= LEAST_HISTORY && value < RECOVERED * lately
    const limit = mayBeSlow ? slowLimit(history.slice(-HISTORY)) : 0
    let end = index
    while (end < levels.length && levels[end]!.value < limit) end++
    const isBrief = () => series.time(levels[end - 1]!.to - 1) - series.time(from) < SHORTEST_MS
    if (end - index < BLOCKS_IN_A_ROW || isBrief()) {
      history.push(value)
      continue
    }

    const usual = median(history.slice(-HISTORY))
    const slow = median(levels.slice(index, end).map((level) => level.value))
    const isBack = (at: number) =>
      levels.slice(at, at + BLOCKS_IN_A_ROW).every((level) => level.value >= RECOVERED * usual)
    while (end < levels.length && !(levels[end]!.value >= limit && isBack(end))) end++
    const ending = end < levels.length ? `, until ${series.where(levels[end]!.from)}` : ''
    const text = `${describe(usual, slow)} at ${series.where(from)}: ${formatPercent(1 - slow / usual)} slower${ending}.`
    findings.push(input.at(series, from, 'slowdown', text))
    index = end - 1
  }
  return findings
}

export const slowdown = (input: FindingsInput): Finding[] =>
  speedsOf(input).flatMap((speeds) => slowdownsOf(input, speeds))
