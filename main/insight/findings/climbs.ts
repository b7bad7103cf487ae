// Finds climbs: spans in which a loss stays far above the lowest level that it had reached.
import type { AttemptSeries } from './attempt-series'
import { levelsOf, noiseOf, type Level } from './levels'

const SHORTEST_BLOCK = 3
const SHORTEST_BLOCK_OF_EPOCHS = 10
const BLOCKS_IN_A_ROW = 3
const LEAST_RISE = 0.5
/** A climb must also undo this share of the loss's fall so far. */
const LEAST_SHARE_OF_GAIN = 0.2
/** The least rise, in standard deviations of the noise in a block's level. */
const DEVIATIONS = 5
const LEAST_HISTORY = 4
const NOISE_POINTS = 100

export interface Climb {
  first: number
  /** The point at which it had lasted long enough to be reported. */
  confirmedAt: number
  lowest: number
  highest: number
  /** The point from which the loss was down again. */
  back: number | null
}

/** Within an epoch many trainers print a running mean, whose points are no separate evidence. */
function shortestBlock(series: AttemptSeries): number {
  const most = Math.min(series.count, SHORTEST_BLOCK_OF_EPOCHS)
  let count = 0
  while (count < most && series.epoch(count) === series.epoch(0)) count++
  const restartsCount = series.stream(0).digest.clock.kind === 'perEpoch'
  return Math.max(SHORTEST_BLOCK, restartsCount ? count : 0)
}

export function climbsOf(series: AttemptSeries): Climb[] {
  const levels = levelsOf(series, shortestBlock(series))
  const climbs: Climb[] = []
  let lowest = Infinity
  let pointsOfLowest = 0
  let open: { climb: Climb; limit: number } | null = null
  let high: Level[] = []

  for (const [index, level] of levels.entries()) {
    if (open) {
      open.climb.highest = Math.max(open.climb.highest, level.value)
      if (level.value > (lowest + open.limit) / 2) continue
      open.climb.back = level.from
      open = null
    }
    const gain = levels[0]!.value - lowest
    const limit = lowest + Math.max(LEAST_RISE * lowest, LEAST_SHARE_OF_GAIN * gain)
    if (index < LEAST_HISTORY || !(level.value > limit)) {
      high = []
      // The lowest level must hold for two blocks in a row, since one may be noise.
      const held = Math.max(level.value, levels[index - 1]?.value ?? Infinity)
      if (held < lowest) [lowest, pointsOfLowest] = [held, level.to - level.from]
      continue
    }
    high.push(level)
    if (high.length < BLOCKS_IN_A_ROW) continue

    const latest = high.slice(-BLOCKS_IN_A_ROW).map(({ value }) => value)
    const { from, to } = high[0]!
    const before = series.values(from - NOISE_POINTS, from).filter((value) => value > 0)
    const noise = noiseOf(before.map(Math.log)) / Math.sqrt(pointsOfLowest)
    if (lowest <= 0 || Math.log(Math.min(...latest) / lowest) < DEVIATIONS * noise) continue
    let first = from
    while (first + 1 < to && !(series.value(first) > limit)) first++
    const climb = {
      first,
      confirmedAt: level.to - 1,
      lowest,
      highest: Math.max(...latest),
      back: null,
    }
    climbs.push(climb)
    open = { climb, limit }
    high = []
  }
  return climbs
}
