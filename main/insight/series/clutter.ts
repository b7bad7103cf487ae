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
const SHARE_OF_RESETS = 0.02
const NAMES_A_TALLY =
  /\b(elapsed|total time|runtime|wall|kimg|progress|percent|done|tokens?|samples|steps|updates?|frames)\b|epo?chs?$/
const NAMES_BOOKKEEPING =
  /\b(batch ?size|bsz?|img ?size|imgsz|support|counter|patience)$|^((eval|test|total|num) )*(instances|images|labels|targets|examples)$|^((time|total) )*elapsed( time)?$|^((eval|test) )?size$/
const NAMES_A_RECORD = /\bbest\b|^((eval|test) )?so far$/

const aboutKey = memoized((key) => {
  const words = wordsOf(key).join(' ')
  return {
    isQuality: measuresQuality(key),
    isTally: NAMES_A_TALLY.test(words) && !/\bper\b|\/s/.test(`${words} ${key}`),
    isTime: /\btime\b/.test(words),
    isMemory: /mem|allocated|reserved/.test(words),
    isBookkeeping: NAMES_BOOKKEEPING.test(words),
    isRecord: NAMES_A_RECORD.test(words),
  }
})

const valuesOf = (outline: Outline) =>
  [FIRST, LAST, LOWEST, HIGHEST].map((slot) => outline[slot + VALUE]!)

/** The outline rules out most series, so that few are decoded, and of those only the start. */
function onlyCountsUp({ parts, key }: Metric, chunksOf: ChunksOf): boolean {
  const { series } = parts.reduce((a, b) =>
    b.series.outline[COUNT]! > a.series.outline[COUNT]! ? b : a,
  )
  const [first, last, lowest, highest] = valuesOf(series.outline)
  const about = aboutKey(key)
  // A time that is summed up grows many times over, and memory that grows is a finding.
  const isTally = about.isTally || (about.isTime && last! > 3 * first!)
  if (about.isMemory) return false
  const fits = (value: number | undefined) => isTally || Number.isInteger(value)
  if (series.outline[COUNT]! <= LEAST_POINTS || !fits(first) || !fits(last)) return false
  if (first !== lowest || (last !== highest && !isTally)) return false
  const values = chunksOf(series.id)[0]!
    .points()
    .filter((_, at) => at % STRIDE === VALUE)
  const falls = values.filter((value, at) => value < values[at - 1]!).length
  return values.every(fits) && falls <= values.length * SHARE_OF_RESETS
}

function clutterOf(
  metric: Metric,
  outline: Outline,
  longest: number,
  chunksOf: ChunksOf,
): Clutter | null {
  const { isQuality, isBookkeeping, isRecord, isMemory } = aboutKey(metric.key)
  const [first, last, lowest, highest] = valuesOf(outline)
  if (isRecord && longest > 1) return 'record'
  // A loss that stands still is news, and a learning rate that does is still looked for.
  const isRunningClock = /^time$/i.test(metric.key) && last! > (first! * outline[COUNT]!) / 2
  if (isRunningClock && onlyCountsUp(metric, chunksOf)) return 'counter'
  if (metric.role !== 'other') return null
  const isEvaluation = isQuality && metric.split !== null
  if (outline[COUNT] === 1 && (longest >= LONG_CURVE || isMemory) && !isEvaluation) return 'single'
  if (isQuality) return null
  if (outline[COUNT]! >= LEAST_POINTS && lowest === highest && first === lowest) return 'constant'
  return isBookkeeping || onlyCountsUp(metric, chunksOf) ? 'counter' : null
}

/** Of two equal series the earlier stays. What a trainer logs to a table or a tracker is all meant. */
export function hideClutter(metrics: Metric[], chunksOf: ChunksOf): void {
  const printed = metrics
    .filter(({ parts }) =>
      parts.every(
        ({ stream, series }) =>
          traitsOf(stream).keepsText && !stream.digest.taught?.includes(series.key),
      ),
    )
    .map((metric) => ({
      metric,
      outline: metric.parts.map(({ series }) => series.outline).reduce(joinOutlines),
    }))
  const longest = printed.reduce((most, { outline }) => Math.max(most, outline[COUNT]!), 0)
  const roleByValues = new Map<string, string>()
  for (const { metric, outline } of printed) {
    const values = valuesOf(outline)
    const identity = [metric.split ?? 'train', metric.rank, outline[COUNT], ...values].join()
    const twin =
      outline[COUNT]! >= LONG_CURVE && values[2] !== values[3] && roleByValues.get(identity)
    const isDuplicate = twin && (twin === metric.role || metric.role === 'other')
    const clutter = isDuplicate ? 'duplicate' : clutterOf(metric, outline, longest, chunksOf)
    if (clutter) Object.assign(metric, { hidden: true, hiddenAs: clutter })
    else roleByValues.set(identity, metric.role)
  }
}
