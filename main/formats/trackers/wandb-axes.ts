// Where W&B's metrics lie. `define_metric` lets a script plot any of them against any other, and a
// run has one step, so only an axis that counts becomes that step.
import type { Point } from '../../model/points'
import { wordsOf } from '../../model/roles'
import { aboutName } from '../placement/field-names'

export interface AxesState {
  /** From a metric's name, or a pattern that ends in `*`, to the metric that is its axis. */
  declared: Map<string, string>
  axes: Map<string, Axis>
}

export interface Axis {
  /** A `side` axis, such as a recall or a threshold, stays a series, and says nothing of progress. */
  kind: 'step' | 'epoch' | 'side'
  last: number | null
}

const MAX_DECLARED = 50_000
const MEASURES = /^(recall|precision|threshold|fpr|tpr|lr|loss|time|seconds|minutes|hours)$/

function kindOfName(name: string): Axis['kind'] {
  if (aboutName(name).meaning === 'epoch') return 'epoch'
  return MEASURES.test(wordsOf(name).at(-1) ?? '') ? 'side' : 'step'
}

export class WandbAxes {
  constructor(private readonly state: AxesState) {}

  /** W&B's own keys, as `_runtime`, are axes that every chart has. */
  declare(pattern: string, axis: string): void {
    const { declared, axes } = this.state
    if (axis.startsWith('_') || declared.size >= MAX_DECLARED) return
    declared.set(pattern, axis)
    if (!axes.has(axis)) axes.set(axis, { kind: kindOfName(axis), last: null })
  }

  /** Set if the metric is an axis itself. */
  named(name: string): Axis | undefined {
    return this.state.axes.get(name)
  }

  /** The axis that the metric is declared against. The longest pattern wins. */
  of(name: string): Axis | undefined {
    const { declared } = this.state
    const fits = ([pattern]: [string, string]) =>
      pattern.endsWith('*') && name.startsWith(pattern.slice(0, -1))
    const [longest] = [...declared].filter(fits).sort(([a], [b]) => b.length - a.length)
    return this.named(declared.get(name) ?? longest?.[1] ?? '')
  }

  /** Only the run's leading axis may go back, which is a restart. */
  note(axis: Axis, value: number): void {
    const falls = axis.last !== null && value < axis.last && axis !== this.leading()
    if (axis.kind === 'step' && (falls || !Number.isInteger(value))) axis.kind = 'side'
    axis.last = value
  }

  /** `row` is W&B's own count of calls. */
  place(point: Point, axis: Axis | undefined, row: number): void {
    point.epoch = axis?.kind === 'epoch' ? (axis.last ?? NaN) : NaN
    if (axis?.kind === 'step') point.step = axis.last ?? 0
    else point.step = axis?.kind === 'epoch' ? (this.leading()?.last ?? row) : row
  }

  private leading(): Axis | undefined {
    for (const axis of this.state.axes.values())
      if (axis.kind === 'step' && axis.last !== null) return axis
    return undefined
  }
}
