// Ranks that print without a label arrive out of order, which must not look like a restart.
import type { MetricRecord } from './record'

export interface RankDuplicateState {
  /** The last few counted records, by which a late copy from another rank is known. */
  recent: { epoch: number | null; count: number; key: string; value: number }[]
  ranksShareLines: boolean
}

export const emptyRankDuplicateState = (): RankDuplicateState => ({
  recent: [],
  ranksShareLines: false,
})

const RECENT_RECORDS = 6

/** Whether the record is another rank's line for a position that the log has already left. */
export function isRankDuplicate(
  state: RankDuplicateState,
  record: MetricRecord,
  lastEpoch: number | null,
): boolean {
  const { counter, globalStep, readings, rank } = record
  const ownCount = globalStep?.value ?? counter?.value
  if ((ownCount === undefined && !record.epoch) || readings.length === 0 || rank !== null)
    return false
  const { recent } = state
  const { key, value } = readings[0]!
  const epoch = record.epoch?.value ?? lastEpoch
  const count = ownCount ?? 0

  const index = recent.findLastIndex(
    (one) => one.count === count && one.epoch === epoch && one.key === key,
  )
  if (index < 0) {
    if (recent.push({ epoch, count, key, value }) > RECENT_RECORDS) recent.shift()
    return false
  }
  const isLatest = !recent.slice(index + 1).some((one) => one.key === key)
  if (isLatest) {
    state.ranksShareLines ||= ownCount !== undefined
    return false
  }
  return state.ranksShareLines || (index > 0 && Object.is(recent[index]!.value, value))
}
