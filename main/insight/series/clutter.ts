// A log prints many numbers that are no metrics. They are kept, and hidden until the user asks.
import { memoized } from '@shared/memoized'
import type { Clutter } from '@shared/model'
import { traitsOf } from '../../model/format-traits'
import {
  COUNT,
  FIRST,
  HIGHEST,
  joinOutlines,
  LAST,
  LOWEST,
  type Outline,
} from '../../model/outline'
import { STRIDE, VALUE } from '../../model/points'
import { measuresQuality, wordsOf } from '../../model/roles'
import type { Metric } from './metric'
import type { ChunksOf } from './parts'

const LEAST_POINTS = 3
/** Beside a curve this long, a number that came once is no curve yet. */
const LONG_CURVE = 10
/** A time past this is a reading of the clock. */
const SECONDS_SINCE_1970 = 1e9
const SHARE_OF_EVEN = 0.8
const SHARE_OF_RESETS = 0.02
const NAMES_A_TALLY =
  /\b(elapsed|total time|runtime|wall|kimg|progress|percent|done|tokens?|samples|smpl|steps|updates?|frames|episodes|iterations|seen|consumed)\b|epo?chs?$/
const NAMES_BOOKKEEPING =
  /\b(batch ?size|bsz?|img ?size|imgsz|support|counter|patience)$|^((eval|test|total|num) )*(instances|images|labels|targets|examples)$|^((time|total) )*elapsed( time)?$|^((eval|test) )?size$/
const NAMES_A_RECORD = /\bbest\b|^((eval|test) )?so far$/

const aboutKey = memoized((key) => {
  const words = wordsOf(key).join(' ')
  return {
    isQuality: measuresQuality(key),
    isTally: NAMES_A_TALLY.test(words) && !/\bper\b|\/s/.test(`${words} ${key}`),
    isTime: /\btime(stamp)?\b/.test(words),
    isMemory: /mem|allocated|reserved/.test(words),
    isBookkeeping: NAMES_BOOKKEEPING.test(words),
    isRecord: NAMES_A_RECORD.test(words),
  }
})

const valuesOf = (outline: Outline) =>
  [FIRST, LAST, LOWEST, HIGHEST].map((slot) => outline[slot + VALUE]!)

const longestPart = ({ parts }: Metric) =>
  parts.reduce((a, b) => (b.series.outline[COUNT]! > a.series.outline[COUNT]! ? b : a)).series

/** Of the first chunk, which is enough to tell. */
function changesOf(metric: Metric, chunksOf: ChunksOf): number[] {
  const [chunk] = chunksOf(longestPart(metric).id)
  const values = Array.from(chunk!.points()).filter((_, at) => at % STRIDE === VALUE)
  return values.slice(1).map((value, at) => value - values[at]!)
}

function movesOneWay(metric: Metric, chunksOf: ChunksOf): boolean {
  const changes = changesOf(metric, chunksOf)
  return changes.every((change) => change >= 0) || changes.every((change) => change <= 0)
}

/** A score may be a whole number that only rises, but then by uneven strides and under another name. */
function onlyCountsUp(metric: Metric, chunksOf: ChunksOf): boolean {
  const { outline } = longestPart(metric)
  const [first, last, lowest, highest] = valuesOf(outline)
  const about = aboutKey(metric.key)
  const isTimeSoFar = /^total$/i.test(metric.key) && /^m?s$/.test(longestPart(metric).unit ?? '')
  // A time that is summed up grows many times over, and memory that grows is a finding.
  const isTally = about.isTally || (about.isTime && last! > 3 * first!) || isTimeSoFar
  if (about.isMemory || outline[COUNT]! <= LEAST_POINTS || first !== lowest) return false
  if (!isTally && !(last === highest && Number.isInteger(first) && Number.isInteger(last)))
    return false

  const changes = changesOf(metric, chunksOf)
  if (
    changes.filter((change) => change < 0).length >
    Math.max(isTally ? 1 : 0, changes.length * SHARE_OF_RESETS)
  )
    return false
  const usual = changes.toSorted((a, b) => a - b)[changes.length >> 1]!
  const even = changes.filter((change) => change === usual).length
  return isTally || (Number.isInteger(usual) && usual > 0 && even >= changes.length * SHARE_OF_EVEN)
}

function clutterOf(
  metric: Metric,
  outline: Outline,
  { longest, hasScore }: { longest: number; hasScore: boolean },
  chunksOf: ChunksOf,
): Clutter | null {
  const { isQuality, isBookkeeping, isRecord, isMemory, isTime } = aboutKey(metric.key)
  const [first, last, lowest, highest] = valuesOf(outline)
  if (isRecord && hasScore && movesOneWay(metric, chunksOf)) return 'record'
  // A loss that stands still is news, and a learning rate that does is still looked for.
  const isRunningClock = /^time$/i.test(metric.key) && last! > (first! * outline[COUNT]!) / 2
  if (isRunningClock && onlyCountsUp(metric, chunksOf)) return 'counter'
  if (metric.role !== 'other') return null
  if (outline[COUNT] === 1 && (longest >= LONG_CURVE || isMemory) && !isQuality) return 'single'
  if (isQuality) return null
  if (isTime && lowest! > SECONDS_SINCE_1970) return 'counter'
  if (outline[COUNT]! >= LEAST_POINTS && lowest === highest && first === lowest) return 'constant'
  return isBookkeeping || onlyCountsUp(metric, chunksOf) ? 'counter' : null
}

/** An evaluation may put its split before the name that the user gave. */
const isTaught = (key: string, names: string[] = []) =>
  names.some((name) => key === name || key === `eval/${name}` || key === `test/${name}`)

/** Of two equal series the earlier stays. What a trainer logs to a table or a tracker is all meant. */
export function hideClutter(metrics: Metric[], chunksOf: ChunksOf): void {
  const printed = metrics
    .filter(({ parts }) =>
      parts.every(
        ({ stream, series }) =>
          traitsOf(stream).keepsText && !isTaught(series.key, stream.digest.taught),
      ),
    )
    .map((metric) => ({
      metric,
      outline: metric.parts.map(({ series }) => series.outline).reduce(joinOutlines),
    }))
  const longest = printed.reduce((most, { outline }) => Math.max(most, outline[COUNT]!), 0)
  // A best value is all that a search may print.
  const hasScore = metrics.some(
    ({ key, role }) =>
      !aboutKey(key).isRecord && (aboutKey(key).isQuality || role === 'train_loss'),
  )
  const roleByValues = new Map<string, string>()
  for (const { metric, outline } of printed) {
    const values = valuesOf(outline)
    const identity = [metric.split ?? 'train', metric.rank, outline[COUNT], ...values].join()
    const twin =
      outline[COUNT]! >= LONG_CURVE && values[2] !== values[3] && roleByValues.get(identity)
    const isDuplicate = twin && (twin === metric.role || metric.role === 'other')
    const clutter = isDuplicate
      ? 'duplicate'
      : clutterOf(metric, outline, { longest, hasScore }, chunksOf)
    if (clutter) Object.assign(metric, { hidden: true, hiddenAs: clutter })
    else roleByValues.set(identity, metric.role)
  }
}
