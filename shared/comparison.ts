// A comparison of runs, as the API returns it. docs/comparing.md has the rules behind it.
import type { Axis, Role, RunState, Setting, Value } from './model'

export const MAX_COMPARED = 50
export const DIRECTIONS = ['lower', 'higher', 'neither'] as const
export const COMPARED_BY = ['step', 'best'] as const
export const TABLE_FORMATS = ['markdown', 'latex', 'csv'] as const
export type ComparedBy = (typeof COMPARED_BY)[number]
export type TableFormat = (typeof TABLE_FORMATS)[number]
export type Direction = (typeof DIRECTIONS)[number]
/** The user's choice of which way is better, by a metric's id. */
export type Directions = Record<string, Direction>

export interface HandGroup {
  name: string
  runs: string[]
}

/** One run, or several that differ only in their seed or were grouped by hand. The first is the baseline. */
export interface Contender {
  name: string
  color: number
  isByHand: boolean
  runs: { id: string; name: string; state: RunState }[]
}

/** How a contender does in one metric. For a group, the mean of those of its runs that are finite there. */
export interface Score {
  value: Value
  /** How far the value may be off through noise alone: one standard error. Null with too few points. */
  error: number | null
  /** The number of runs behind it, and their sample standard deviation. */
  n: number
  spread: number | null
  /** `fitted` is read off a line through the last points, because single ones are noisy. */
  method: 'printed' | 'interpolated' | 'fitted'
  /** Relative to the baseline: -0.04 is 4% lower. */
  change: number | null
  standing: 'better' | 'worse' | 'withinNoise' | null
}

/** A run's best over its whole curve. For a group, the mean of its runs' bests and of their places. */
export interface Best extends Pick<Score, 'n' | 'spread'> {
  value: number
  x: number
}

export interface ComparedMetric {
  /** The role for a role's leading series, and otherwise the key. */
  id: string
  label: string
  role: Role
  unit: string | null
  direction: Direction
  /** Each run's series, with the factor that brings it to `unit`. */
  series: { run: string; key: string; factor: number; isTest: boolean }[]
  /** The furthest x that all runs with this metric have reached. */
  at: number | null
  /** One for each contender. Empty for metrics beyond the limit. */
  scores: (Score | null)[]
  /** One for each contender. */
  bests: (Best | null)[]
}

export interface ComparedSetting {
  name: string
  /** One for each contender; a group's seeds are joined into one text. */
  values: Setting[]
}

/** Where a run was at its best, and the checkpoint that it saved there. */
export interface BestPlace {
  run: string
  x: number
  checkpoint: { path: string; exists: boolean | null } | null
}

export interface Comparison {
  /** Set if each run is scored at its own best point, which the metric with this id has chosen. */
  byBest: { metric: string; axis: Axis; places: BestPlace[] } | null
  verdict: string
  /** The index of the contender that is ahead by more than the noise. */
  winner: number | null
  /** The id of the metric that the verdict is about. */
  metric: string | null
  axis: Axis
  /** The axes that all runs have. */
  axes: Axis[]
  at: number | null
  /** Whether some of the runs differ only in their seed. */
  hasSeeds: boolean
  /** Why some runs are in no group of seeds, where a sweep may have been meant. */
  whyNotGrouped: string | null
  contenders: Contender[]
  metrics: ComparedMetric[]
  settings: { differing: ComparedSetting[]; same: ComparedSetting[] }
  /** How far the settings agree, as far as they are known. */
  aboutSettings: string
}

/** Whether a contender's number is from the test split, while others in its row are not. */
export function testStandsIn(
  { series }: Pick<ComparedMetric, 'series'>,
  { runs }: Contender,
): boolean {
  const isOwnTest = (one: ComparedMetric['series'][number]) =>
    one.isTest && runs.some(({ id }) => id === one.run)
  return series.some(isOwnTest) && !series.every(({ isTest }) => isTest)
}

/** A role's label loses its capital, and a key stays as it is. */
export const inSentence = ({ id, role, label }: ComparedMetric): string =>
  id === role ? label.replace(/^./, (first) => first.toLowerCase()) : label
