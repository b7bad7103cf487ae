// Passes over the rows that a rewritten file held before.
import { pointAt, type Placing } from './placing'
import type { MetricRecord, Origin, Reading } from './record'
import type { Recorder } from './recorder'

interface Placer {
  recorder: Recorder
  put(readings: Reading[], origin: Origin, placing: Placing): void
}

/** Takes only the new columns of a row that was read before a rewrite. False for a new row. */
export function replay(placer: Placer, record: MetricRecord, origin: Origin): boolean {
  const { recorder } = placer
  const { globalStep, counter, epoch, readings, rank } = record
  const position = {
    step: globalStep?.value ?? null,
    epoch: epoch?.value ?? null,
    index: counter?.value ?? null,
  }
  const here = pointAt(position, origin, NaN)
  const addedKeys = recorder.addedToOldRow(here, readings)
  if (!addedKeys) return false

  // The file's restarts are known already, and must not open attempts again.
  const added = readings.filter(
    ({ key }) => addedKeys.includes(key) && !recorder.goesBack(recorder.find(key, rank), here),
  )
  const isCounted = counter !== null || globalStep !== null
  placer.put(added, origin, { position, rank, isCounted, atSamePosition: 'keep' })
  for (const { key } of added) {
    const track = recorder.find(key, rank)
    if (track) track.isAddedColumn = true
  }
  return true
}
