// Finds the `name=value` pairs of a line such as `Namespace(lr=0.1, betas=(0.9, 0.99))`.
import { endOfString } from '../structured/dict'
import type { Field } from '../structured/fields'

const NAME = /(?<![\w.])([A-Za-z_][\w.]{0,200})=/g
const CALL_WITH_NAMES = /^([\w.]{1,80})\((?=\w{1,80}=)/
/** `<Mode.FAST: 'fast'>`; an object's address, `<Net at 0x7f00>`, is no choice of the user's. */
const OBJECT = /^<[^<>]{1,200}>/
const ADDRESS = / at 0x[\da-f]+/g
/** Each costs a scan to the end of the line. */
const MAX_UNCLOSED = 8

/** The index after the value at `start`, with its quotes and brackets; -1 if they do not close. */
function endOfValue(line: string, start: number): number {
  const object = OBJECT.exec(line.slice(start, start + 202))
  if (object) return start + object[0].length
  let depth = 0
  for (let at = start; at < line.length; at++) {
    const character = line[at]!
    if (character === '"' || character === "'") {
      at = endOfString(line, at)
      if (at === line.length) return -1
    } else if ('([{'.includes(character)) depth++
    else if (depth === 0 && /[\s)\]}]/.test(character)) return at
    else if (')]}'.includes(character)) depth--
    // `gpus=0,1` is one value, and `a=1,b=2` are two.
    else if (depth === 0 && character === ',' && !/^\d(?!\w*=)/.test(line.slice(at + 1, at + 40)))
      return at
  }
  return depth === 0 ? line.length : -1
}

/** Of `optim=Adam(lr=0.1)`, both `optim=Adam` and `lr=0.1`. */
export function assignmentsIn(line: string): Field[] {
  const fields: Field[] = []
  let unclosed = 0
  NAME.lastIndex = 0
  for (let found = NAME.exec(line); found && unclosed < MAX_UNCLOSED; found = NAME.exec(line)) {
    const start = NAME.lastIndex
    const call = CALL_WITH_NAMES.exec(line.slice(start, start + 170))
    const end = call ? start + call[1]!.length : endOfValue(line, start)
    if (end < 0) unclosed++
    if (end <= start) continue
    fields.push([found[1]!, line.slice(start, end).replace(ADDRESS, '')])
    NAME.lastIndex = end
  }
  return fields
}
