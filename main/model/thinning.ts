// Chooses which media to leave out, so that a run's fit its budget.
import { groupBy } from './group-by'

interface Sized {
  key: string
  kind: string
  step: number
  bytes: number | null
}

const idOf = ({ kind, key }: Sized) => `${kind} ${key}`
const bytesOf = (media: Sized[]) => media.reduce((sum, { bytes }) => sum + (bytes ?? 0), 0)

/**
 * The key that takes the most keeps every second of its steps, then every fourth, and so on. So a
 * later choice keeps only what an earlier one kept. Each key's first and last step always stay.
 */
export function mediaToThin<Medium extends Sized>(media: Medium[], budget: number): Set<Medium> {
  const keys = [...groupBy(media, idOf).values()].map((own) => {
    const steps = [...groupBy(own, ({ step }) => step)]
      .sort(([a], [b]) => a - b)
      .map(([, items]) => items)
    const sizes = steps.map(bytesOf)
    const stays = (at: number, stride: number) => at % stride === 0 || at === steps.length - 1
    const bytesAt = (stride: number) =>
      sizes.reduce((sum, size, at) => sum + (stays(at, stride) ? size : 0), 0)
    return { steps, stays, bytesAt, stride: 1, bytes: bytesAt(1) }
  })
  for (let total = keys.reduce((sum, { bytes }) => sum + bytes, 0); total > budget;) {
    const open = keys.filter(({ stride, steps }) => stride < steps.length - 1)
    if (open.length === 0) break
    const largest = open.reduce((a, b) => (b.bytes > a.bytes ? b : a))
    total -= largest.bytes
    largest.stride *= 2
    total += largest.bytes = largest.bytesAt(largest.stride)
  }
  return new Set(
    keys.flatMap(({ steps, stays, stride }) => steps.filter((_, at) => !stays(at, stride)).flat()),
  )
}

/** The whole keys that must go, the largest first, for the others to fit once they are thinned. */
export function mediaToDrop<Medium extends Sized>(media: Medium[], budget: number): Set<Medium> {
  const thinnable = mediaToThin(media, 0)
  const keys = [...groupBy(media, idOf).values()]
    .map((own) => ({ own, leastBytes: bytesOf(own.filter((one) => !thinnable.has(one))) }))
    .sort((a, b) => a.leastBytes - b.leastBytes)
  let total = 0
  return new Set(keys.flatMap(({ own, leastBytes }) => ((total += leastBytes) > budget ? own : [])))
}
