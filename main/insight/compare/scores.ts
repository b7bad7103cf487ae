// Scores one run's curve for a comparison, and combines the scores of a group of seeds.
import type { Best, ComparedMetric, Direction, Score } from '@shared/comparison'
import { toValue, type Axis, type Split } from '@shared/model'
import { brokenSince, heightsOfSeeds, spanOf } from '@shared/seed-mean'
import { smooth } from '@shared/smoothing'
import { deviation, mean } from '@shared/statistics'
import {
  indexUpTo,
  interpolate,
  scaled,
  unbroken,
  type Points,
  type TracePart,
} from '@shared/traces'
import type { RunView } from '../run-view'
import { fitEnd, jitterOf } from './noise'

const COLUMNS = 500
/** With fewer points, as evaluations have, values are used as printed, without fitting or smoothing. */
const DENSE_POINTS = 100
const FITTED_SHARE = 0.05
const MIN_FITTED = 10
const SPARSE_WINDOW = 8
/** Scatter below this share of the value is rounding, not noise. */
const NEGLIGIBLE = 1e-3
const SMOOTHING = 0.5

const EMPTY: TracePart = { x: [], y: [], means: { x: [], y: [], count: [] }, nonFinite: [] }
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0)

type Estimate = Pick<Score, 'error' | 'method'> & { value: number }

/** A run's series, read through its reduced curves, so that a long run costs no more than a short one. */
export class ReducedSeries {
  readonly whole: TracePart
  /** The first and last x, NaN values included. */
  readonly from: number
  readonly to: number

  constructor(
    readonly view: RunView,
    readonly series: ComparedMetric['series'][number],
    private readonly axis: Axis,
  ) {
    this.whole = this.read(null)
    const [from, to] = spanOf(this.whole)
    this.from = from
    this.to = to
  }

  /** Null where the curve does not reach. */
  estimateAt(at: number): Estimate | null {
    if (!(at >= this.from && at <= this.to)) return null
    const { means } = this.whole
    const count = sum(means.count.slice(0, indexUpTo(means.x, at) + 1))
    const isDense = count >= DENSE_POINTS
    const share = isDense ? Math.max(FITTED_SHARE, MIN_FITTED / count) : 1
    const near = this.read([at - (at - this.from) * share, at])

    const lastFinite = near.x[indexUpTo(near.x, at)] ?? -Infinity
    const broken = near.nonFinite.at(-1)
    const exact = interpolate(near, at)
    if ((broken && broken.x > lastFinite) || Number.isNaN(exact))
      return { value: Number(broken?.value ?? NaN), error: null, method: 'printed' }

    const window = isDense ? 0 : -SPARSE_WINDOW
    const recent = { x: near.means.x.slice(window), y: near.means.y.slice(window) }
    const jitter = jitterOf(recent)
    // A learning rate has no noise, only rounding.
    const isNoisy = isDense && this.view.metric(this.series.key).role !== 'lr'
    if (isNoisy && jitter !== null && jitter > NEGLIGIBLE * Math.abs(exact))
      return { ...fitEnd(recent, at), method: 'fitted' }
    if (lastFinite === at) return { value: exact, error: jitter, method: 'printed' }

    // The true curve may bend between its two points, and the fewer there are, the less is known of how.
    const before = indexUpTo(near.x, at)
    const part = (at - lastFinite) / (near.x[before + 1]! - lastFinite)
    const bend = Math.abs(near.y[before + 1]! - near.y[before]!) * part * (1 - part)
    return {
      value: exact,
      error: jitter === null ? bend : Math.hypot(jitter, bend / 4),
      method: 'interpolated',
    }
  }

  get split(): Split | null {
    return this.view.metric(this.series.key).split
  }

  get isHeldOut(): boolean {
    return this.split === 'eval' || this.split === 'test'
  }

  /** Null unless it has a point there. */
  printedAt(at: number): Estimate | null {
    const near = this.read([at, at + 1])
    const index = near.x.indexOf(at)
    if (index < 0) return null
    return {
      value: near.y[index]!,
      error: this.estimateAt(at)?.error ?? null,
      method: 'printed',
    }
  }

  /** Where the span of non-finite values began, if `at` lies in one. */
  brokenSince(at: number): number | undefined {
    return brokenSince(this.whole, at)
  }

  /** The curve, smoothed if it is dense and noisy. */
  get trend(): Points {
    const { means } = this.whole
    const isDense = sum(means.count) >= DENSE_POINTS
    const isNoisy = (jitterOf(means) ?? 0) > NEGLIGIBLE * Math.abs(means.y.at(-1)!)
    return (isDense && isNoisy && smooth(means, this.to - this.from, SMOOTHING)) || this.whole
  }

  /** After a restart from zero, the latest training counts. */
  private read(range: [number, number] | null): TracePart {
    const { traces } = this.view.curve(this.series.key, this.axis, range, COLUMNS)
    return unbroken(traces.map((trace) => scaled(trace, this.series.factor))).at(-1) ?? EMPTY
  }
}

export function bestPoint(
  { x, y }: Points,
  direction: Direction,
): { value: number; x: number } | null {
  if (y.length === 0 || direction === 'neither') return null
  const value = direction === 'lower' ? Math.min(...y) : Math.max(...y)
  return { value, x: x[y.indexOf(value)]! }
}

/**
 * The mean of each seed's best. Seeds peak at different places, so their mean curve would
 * understate it.
 */
export function bestOfGroup(curves: ReducedSeries[], direction: Direction): Best | null {
  const bests = curves.flatMap(({ whole }) => bestPoint(whole, direction) ?? [])
  if (bests.length === 0) return null
  const values = bests.map(({ value }) => value)
  return {
    value: mean(values),
    x: mean(bests.map(({ x }) => x)),
    n: bests.length,
    spread: bests.length > 1 ? deviation(values) : null,
  }
}

/** The mean of the seeds' smoothed curves. */
export function meanTrend(curves: ReducedSeries[]): Points {
  const { rows } = heightsOfSeeds(curves.map(({ whole, trend }) => ({ curve: whole, line: trend })))
  return { x: rows.map(({ at }) => at), y: rows.map(({ values }) => mean(values)) }
}

export const scoreOf = (curves: ReducedSeries[], at: number): Score | null =>
  combinedScore(curves.flatMap((curve) => curve.estimateAt(at) ?? []))

/** A group's error comes from the spread between its seeds. */
export function combinedScore(all: Estimate[]): Score | null {
  const finite = all.filter(({ value }) => Number.isFinite(value))
  const estimates = finite.length > 0 ? finite : all
  if (estimates.length === 0) return null
  const values = estimates.map(({ value }) => value)
  const spread = deviation(values)
  const hasSpread = Number.isFinite(spread)
  return {
    value: toValue(mean(values)),
    error: hasSpread ? spread / Math.sqrt(values.length) : estimates[0]!.error,
    n: values.length,
    spread: hasSpread ? spread : null,
    method: estimates.find(({ method }) => method !== 'printed')?.method ?? 'printed',
    change: null,
    standing: null,
  }
}
