// Groups the points that pass a test into episodes.
import { COUNT, FINITE_COUNT, HIGHEST, LOWEST } from '../../model/outline'
import { VALUE } from '../../model/points'
import type { AttemptSeries, ValueTest } from './attempt-series'

const CALM_POINTS = 20
const CALM_SHARE = 0.1

export interface Episode {
  first: number
  /** The point at which it had lasted long enough to be told. */
  sure: number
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

function firstStreak(track: AttemptSeries, test: ValueTest, inARow: number, from: number): number {
  let first = track.find(test, from)
  while (first >= 0 && first + inARow <= track.count) {
    let index = first + inARow - 1
    while (index > first && test.holds(track.value(index))) index--
    if (index === first) return first
    first = track.find(test, index + 1)
  }
  return -1
}

/**
 * An episode begins with `inARow` points that pass. It ends only after a calm of a tenth of the run
 * so far, so that a value which hovers around a limit is one episode.
 */
export function episodesOf(
  track: AttemptSeries,
  test: ValueTest,
  inARow: number,
  from = 0,
): Episode[] {
  const episodes: Episode[] = []
  let first = firstStreak(track, test, inARow, from)
  while (first >= 0) {
    const sure = first + inARow - 1
    let last = sure
    for (let next = last; next >= 0;) {
      last = next
      const calm = Math.max(CALM_POINTS, Math.floor(last * CALM_SHARE))
      next = track.findLast(test, last + 1, last + 1 + calm)
    }
    episodes.push({ first, sure, last })
    first = firstStreak(track, test, inARow, last + 1)
  }
  return episodes
}
