// Gathers the numbers of a line that holds a dict: `epoch 3 loss 0.5 val: {'acc': 0.9}, lr 0.1`.
import { splitOf } from '../../model/roles'
import type { DateOrder } from '../../model/digest'
import { isPositionUse } from '../evidence/template'
import { aboutName } from '../placement/field-names'
import { isHeldOut } from '../placement/record'
import { findDict, type Dict } from '../structured/dict'
import { numbersOfFields, type FieldNumbers, type NamedNumber } from '../structured/fields'
import { findNumbers, parseScaled } from './numbers'

export interface DictLine extends FieldNumbers {
  /** The text before the first dict. */
  lead: string
}

const MAX_LEAD = 200
const MAX_TRAIL = 2000
const MAX_DICTS = 4

const leadOf = (line: string, { start }: Dict) => line.slice(Math.max(0, start - MAX_LEAD), start)

function labelledNumbers(lead: string, dict: Dict, order: DateOrder): FieldNumbers {
  if (lead === '') return numbersOfFields(dict.fields, null, order)
  const split = splitOf(lead.split(/[|:]/).at(-2) ?? lead)
  const found = numbersOfFields(dict.fields, isHeldOut(split) ? split : null, order)
  // `loss: {'pixel': 0.5}` holds the terms of a loss.
  const name = /(\p{L}[\p{L}\d_]*)\s?[:=]\s*$/u.exec(lead)?.[1]
  if (!name || !aboutName(name).isQuality) return found
  for (const number of found.numbers)
    if (number.use === 'metric' && !aboutName(number.name).hasRole)
      number.name = `${name}/${number.name}`
  return found
}

/** The positions and metrics that the words of a piece of text name. */
function numbersOfText(text: string): NamedNumber[] {
  const found = /\d/.test(text) ? findNumbers(text) : null
  if (!found) return []
  const valueAt = (slot: number) => parseScaled(found.printed[slot + 1]!)
  return found.shape.template.slots.flatMap(({ name, use, total, unit, split, isRemark }, at) => {
    if (isRemark || !(use === 'metric' || isPositionUse(use))) return []
    const amounts = { value: valueAt(at), total: total === undefined ? null : valueAt(total) }
    return [{ name, use, unit: unit ?? null, split: split ?? null, ...amounts }]
  })
}

export function readDictLine(line: string, first: Dict, order: DateOrder): DictLine {
  const lead = leadOf(line, first)
  const found = labelledNumbers(lead, first, order)
  const { numbers } = found

  let rest = line.slice(first.end)
  if (lead === '' && rest.length <= 1) return Object.assign(found, { lead })
  for (let count = 1, dict = findDict(rest); dict && count < MAX_DICTS; count++) {
    const label = leadOf(rest, dict)
    if (splitOf(label) === null) break
    const other = labelledNumbers(label, dict, order)
    for (const number of other.numbers) numbers.push({ ...number, outerSplit: other.split })
    rest = rest.slice(dict.end)
    dict = findDict(rest)
  }

  // The dict's own fields stand. What another writer glued to it has no separator before it.
  const isNew = ({ name, use }: NamedNumber) =>
    !numbers.some((one) => (use === 'metric' ? one.name === name : one.use === use))
  const isKnown = ({ name, use }: NamedNumber) =>
    use !== 'metric' || aboutName(name).hasRole || aboutName(name).isQuality
  const [trail = ''] = /^\}[,; |][^{]*$/.exec(rest.slice(0, MAX_TRAIL)) ?? []
  const before = numbersOfText(lead).filter((one) => isKnown(one) && isNew(one))
  const after = numbersOfText(trail).filter(isNew)
  const beside = (number: NamedNumber) => ({ ...number, outerSplit: null })
  return { ...found, lead, numbers: [...before.map(beside), ...numbers, ...after.map(beside)] }
}
