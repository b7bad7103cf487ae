// Groups the points that pass a test into episodes.
import { COUNT, FINITE_COUNT, HIGHEST, LOWEST } from '../../model/outline'
import { VALUE } from '../../model/points'
import type { AttemptSeries, ValueTest } from './attempt-series'

const CALM_POINTS = 20
const CALM_SHARE = 0.1

export interface Episode {
  first: number
  /** The point at which it had lasted long enough to be reported. */
  confirmedAt: number
  last: number
}

export const above = (limit: number): ValueTest => ({
  holds: (value) => value > limit,
  // An outline's extremes leave out infinities.
  mayHold: (outline) => outline[HIGHEST + VALUE]! > limit || NOT_FINITE.mayHold(outline),
})

export const below = (limit: number): ValueTest => ({
  holds: (value) => value < limit,
  mayHold: (outline) => outline[LOWEST + VALUE]! < limit || NOT_FINITE.mayHold(outline),
})

export const NOT_FINITE: ValueTest = {
  holds: (value) => !Number.isFinite(value),
  mayHold: (outline) => outline[FINITE_COUNT] !== outline[COUNT],
}

function firstStreak(series: AttemptSeries, test: ValueTest, inARow: number, from: number): number {
  let first = series.find(test, from)
  while (first >= 0 && first + inARow <= series.count) {
    let index = first + inARow - 1
    while (index > first && test.holds(series.value(index))) index--
    if (index === first) return first
    first = series.find(test, index + 1)
  }
  return -1
}

/**
 * An episode begins with `inARow` points that pass. It ends only when none has passed for a tenth
 * of the run so far, so that a value which hovers around a limit is one episode.
 */
export function episodesOf(
  series: AttemptSeries,
  test: ValueTest,
  inARow: number,
  from = 0,
): Episode[] {
  const episodes: Episode[] = []
  let first = firstStreak(series, test, inARow, from)
  while (first >= 0) {
    const confirmedAt = first + inARow - 1
    let last = confirmedAt
    for (let next = last; next >= 0;) {
      last = next
      const calm = Math.max(CALM_POINTS, Math.floor(last * CALM_SHARE))
      next = series.findLast(test, last + 1, last + 1 + calm)
    }
    episodes.push({ first, confirmedAt, last })
    first = firstStreak(series, test, inARow, last + 1)
  }
  return episodes
}
