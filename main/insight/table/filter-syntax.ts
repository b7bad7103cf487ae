// Takes a filter apart: words, "quoted words", name:a,b and name<number, each negated by a minus.
import { UsageError } from '@shared/errors'
import type { FilterProblem } from '@shared/run-table'

export type Operator = ':' | '=' | '!=' | '<' | '<=' | '>' | '>='

export interface FilterToken {
  text: string
  from: number
  to: number
}

export interface Term {
  isNegated: boolean
  /** Null for a bare word. */
  name: FilterToken | null
  operator: Operator
  value: FilterToken
}

export class FilterError extends UsageError {
  readonly problem: FilterProblem

  constructor(text: string, { from, to }: Pick<FilterToken, 'from' | 'to'>, isUnknownName = false) {
    super(text)
    this.problem = { text, from, to, ...(isUnknownName && { isUnknownName }) }
  }
}

const NAME = /"[^"]*"|[^\s"<>=!:]+/y
const VALUE = /"[^"]*"|[^\s"<>=]+/y
const OPERATOR = /:(?![<>])|:?\s*(<=|>=|!=|==|<|>|=)\s*/y

export function parseFilter(filter: string): Term[] {
  let at = 0
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at
    const found = pattern.exec(filter)
    if (found) at = pattern.lastIndex
    return found
  }
  const takeText = (pattern: RegExp, wanted: string): FilterToken => {
    const from = at
    const text = take(pattern)?.[0]
    // An empty value would be found in every run, and is mostly a shell's variable that is not set.
    if (text !== undefined && /^"?\s*"?$/.test(text))
      throw new FilterError('This is empty.', { from, to: at })
    if (text !== undefined) return { text: text.replace(/^"|"$/g, ''), from, to: at }
    if (filter[at] === '"')
      throw new FilterError('This quote is not closed.', { from, to: filter.length })
    throw new FilterError(wanted, { from, to: from + 1 })
  }

  const terms: Term[] = []
  for (take(/\s*/y); at < filter.length; take(/\s*/y)) {
    const isNegated = take(/[-!](?=[^\s=])/y) !== null
    const first = takeText(NAME, 'A name must come before this, as in lr<1e-3.')
    const operator = take(OPERATOR)
    if (!operator) {
      terms.push({ isNegated, name: null, operator: ':', value: first })
      continue
    }
    const sign = (operator[1] ?? ':').replace('==', '=') as Operator
    const value = takeText(VALUE, `A value must follow "${first.text}${sign}".`)
    if (value.text.split(',').some((one) => one.trim() === ''))
      throw new FilterError('A value is missing beside a comma.', value)
    terms.push({ isNegated, name: first, operator: sign, value })
  }
  return terms
}
