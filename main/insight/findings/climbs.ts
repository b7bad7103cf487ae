// Stretches in which a loss stays far above the lowest level that it had reached.
import type { AttemptSeries } from './attempt-series'
import { levelsOf, noiseOf, type Level } from './levels'

const SHORTEST_BLOCK = 3
const SHORTEST_BLOCK_OF_EPOCHS = 10
const BLOCKS_IN_A_ROW = 3
const LEAST_RISE = 0.5
/** It must also give back this share of what training had gained. */
const LEAST_SHARE_OF_GAIN = 0.2
/** Of the noise in a block's level. */
const DEVIATIONS = 5
const LEAST_HISTORY = 4
const NOISE_POINTS = 100

export interface Climb {
  first: number
  /** The point at which it had lasted long enough to be told. */
  sure: number
  lowest: number
  highest: number
  /** The point from which the loss was down again. */
  back: number | null
}

/** Within an epoch many trainers print a running mean, whose points are no separate evidence. */
function shortestBlock(track: AttemptSeries): number {
  const most = Math.min(track.count, SHORTEST_BLOCK_OF_EPOCHS)
  let count = 0
  while (count < most && track.epoch(count) === track.epoch(0)) count++
  const restartsCount = track.stream(0).digest.clock.kind === 'perEpoch'
  return Math.max(SHORTEST_BLOCK, restartsCount ? count : 0)
}

export function climbsOf(track: AttemptSeries): Climb[] {
  const levels = levelsOf(track, shortestBlock(track))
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
      // One lucky block is no level to measure from.
      const held = Math.max(level.value, levels[index - 1]?.value ?? Infinity)
      if (held < lowest) [lowest, pointsOfLowest] = [held, level.to - level.from]
      continue
    }
    high.push(level)
    if (high.length < BLOCKS_IN_A_ROW) continue

    const latest = high.slice(-BLOCKS_IN_A_ROW).map(({ value }) => value)
    const { from, to } = high[0]!
    const before = track.values(from - NOISE_POINTS, from).filter((value) => value > 0)
    const noise = noiseOf(before.map(Math.log)) / Math.sqrt(pointsOfLowest)
    if (lowest <= 0 || Math.log(Math.min(...latest) / lowest) < DEVIATIONS * noise) continue
    let first = from
    while (first + 1 < to && !(track.value(first) > limit)) first++
    const climb = { first, sure: level.to - 1, lowest, highest: Math.max(...latest), back: null }
    climbs.push(climb)
    open = { climb, limit }
    high = []
  }
  return climbs
}
