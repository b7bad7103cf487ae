// Finds the counters of a kind of line whose words name none: `cycle 7 | energy 0.5`.
import { wordsOf } from '../../model/roles'
import { aboutName } from '../placement/field-names'
import { varies, type Column, type Sample } from './columns'
import type { Rounding, SlotVerdict } from './verdicts'

const LEAST_RISES = 2
/** These rise too, but measure an amount or number the parts of something else. */
const NO_COUNTER =
  /\b(time|elapsed|eta|secs?|tokens?|bytes|mem\w*|size|pid|port|line|len(gth)?|layers?|block|shards?|files?|rows|worker|gpu|rank|class|label|seed|fold|patience|best|so far|lowest|highest)\b/

function counts(column: Column): boolean {
  const { slot, values, isWhole, rises, falls } = column
  if (!isWhole || slot.isFragment || slot.unit || !/^(metric|nothing)$/.test(slot.use)) return false
  if (rises < 1 || values.some((value) => value < 0)) return false
  const { isQuality, hasRole } = aboutName(slot.name)
  if (isQuality || hasRole || NO_COUNTER.test(wordsOf(slot.name).join(' '))) return false
  // A counter falls only to start over.
  const start = Math.max(values[0]!, values[1]!)
  const startsOver = values.every((value, at) => value >= values[at - 1]! || value <= start || !at)
  return startsOver && falls * 2 <= rises
}

function described({ rises, falls, isRegular }: Column): string {
  const how = isRegular ? 'rises by even strides' : 'rises'
  return `a whole number that ${how}${falls > 0 && rises > 0 ? ' and starts over' : ''}`
}

/** By slot. Empty if nothing on the line counts. */
export function findCounters({ columns }: Sample): Record<number, SlotVerdict> {
  const firstMeasure = columns.find((column) => !column.isWhole && varies(column))?.at ?? Infinity
  // After the measurements, or without a name, a number must prove itself by even strides.
  const candidates = columns.filter(
    (column) =>
      counts(column) &&
      (column.isRegular || column.stays > column.rises || (column.at === 0 && column.slot.name)) &&
      (column.at < firstMeasure || column.isRegular),
  )
  const inner = candidates.find(({ rises, stays }) => rises >= LEAST_RISES && rises >= stays)
  const outer = candidates.find(
    ({ at, falls, stays }) => falls === 0 && stays > 0 && at < (inner?.at ?? firstMeasure),
  )
  const found: Record<number, SlotVerdict> = {}
  if (inner) found[inner.at] = { use: 'step', why: described(inner) }
  if (outer && (inner || outer.rises >= LEAST_RISES))
    found[outer.at] = { use: 'epoch', why: 'a whole number that rises every few lines' }
  return found
}

/** `20K 20K 21K 21K 21K 21K 21K 22K` is logged every 200 steps, and began at 20,200. */
export function findRounding({ values, falls }: Column): Rounding | null {
  const changes = values.flatMap((value, at) => (at > 0 && value !== values[at - 1] ? [at] : []))
  const [first, second] = changes
  if (falls > 0 || first === undefined || second === undefined || second - first < 2) return null
  const precision = values[second]! - values[first]!
  const spacing = precision / (second - first)
  const isRounded = precision >= 1000 && values.every((value) => value % precision === 0)
  if (!isRounded || !Number.isInteger(spacing)) return null
  const atChange = Math.ceil((values[first]! - precision / 2) / spacing) * spacing
  return { spacing, firstStep: atChange - first * spacing }
}
