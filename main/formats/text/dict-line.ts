// Makes one record of a line that holds a dict: `epoch 3 loss 0.5 val: {'acc': 0.9}`.
import { splitOf } from '../../model/roles'
import { aboutName } from '../placement/field-names'
import { isHeldOut, splitOfReadings } from '../placement/record'
import { findDict, type Dict } from '../structured/dict'
import { recordOfFields, type FieldRecord } from '../structured/fields'
import { readPairs } from './pairs'

export interface DictLine extends FieldRecord {
  /** The text before the first dict. */
  lead: string
}

const MAX_LEAD = 200
const MAX_DICTS = 4

const leadOf = (line: string, { start }: Dict) => line.slice(Math.max(0, start - MAX_LEAD), start)

function labelledRecord(lead: string, dict: Dict): FieldRecord {
  const split = splitOf(lead.split(/[|:]/).at(-2) ?? lead)
  return recordOfFields(dict.fields, isHeldOut(split) ? split : null)
}

export function readDictLine(line: string, first: Dict): DictLine {
  const lead = leadOf(line, first)
  const found = labelledRecord(lead, first)
  const { record } = found

  let rest = line.slice(first.end)
  for (let count = 1, dict = findDict(rest); dict && count < MAX_DICTS; count++) {
    const label = leadOf(rest, dict)
    if (splitOf(label) === null) break
    record.readings.push(...labelledRecord(label, dict).record.readings)
    record.split = splitOfReadings(record.readings)
    rest = rest.slice(dict.end)
    dict = findDict(rest)
  }

  const before = readPairs(lead)?.record
  if (!before) return { ...found, lead }
  record.counter ??= before.counter
  record.epoch ??= before.epoch
  record.globalStep ??= before.globalStep
  const isNew = (key: string) => !record.readings.some((reading) => reading.key === key)
  record.readings.unshift(
    ...before.readings.filter(({ key }) => aboutName(key).hasRole && isNew(key)),
  )
  record.split = splitOfReadings(record.readings)
  return { ...found, lead }
}
