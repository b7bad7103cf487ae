// Reads named numbers with any separator: `loss 3.2`, `loss=3.2`, `Loss: 2.33 (2.21)`, `4621 ms`.
import { parseNumber } from '@shared/patterns'
import { emptyRecord, type MetricRecord } from '../placement/record'
import { placeCount, promotePlurals } from '../structured/fields'
import { findNumbers } from './numbers'
import type { Shape } from './shape'

export interface NamedNumbers {
  record: MetricRecord
  shape: Shape
  task: { text: string; done: number; total: number } | null
}

/** Null for a line without numbers. */
export function readPairs(line: string): NamedNumbers | null {
  const found = findNumbers(line)
  if (!found) return null
  const { shape, printed } = found
  const numberAt = (number: number) => parseNumber(printed[number + 1]!)

  const record = emptyRecord()
  record.split = shape.split
  for (const { meaning, number, total } of shape.positions) {
    placeCount(record, meaning, numberAt(number), total === null ? null : numberAt(total))
  }
  for (const { key, number, unit, exponent, split } of shape.values) {
    const value = numberAt(number)
    // Multiplying would turn 2.22k into 2220.0000000000005.
    const scaled = exponent === 0 ? value : Number(`${value}e${exponent}`) || value * 10 ** exponent
    record.readings.push({ key, value: scaled, unit, split })
  }
  promotePlurals(record)
  const { task } = shape
  return {
    record,
    shape,
    task: task && {
      text: task.text,
      done: numberAt(task.number),
      total: numberAt(task.number + 1),
    },
  }
}
