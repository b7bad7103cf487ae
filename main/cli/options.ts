// Parsers for option values. They throw commander's error, which makes the exit status 2.
import { InvalidArgumentError } from 'commander'
import { messageOf } from '@shared/errors'
import { parseFact } from '@shared/facts'
import { MAX_RULES, type Condition } from '@shared/findings'
import {
  FACT_KEYS,
  PLAIN_AXES,
  ROLES,
  type Axis,
  type FactKey,
  type FactValues,
  type Role,
} from '@shared/model'
import { parseCondition, parseDuration } from '@shared/stop-rules'
import { parseTypedNumber } from '@shared/typed-number'

function asArgument<Value>(parse: () => Value): Value {
  try {
    return parse()
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error))
  }
}

export function seconds(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('It must be a number of seconds.')
  return Number(text)
}

export function number(text: string): number {
  const value = asArgument(() => parseTypedNumber(text))
  if (value === null) throw new InvalidArgumentError('It must be a number.')
  return value
}

export const duration = (text: string): number => asArgument(() => parseDuration(text))

export function conditions(text: string, earlier: Condition[] = []): Condition[] {
  if (earlier.length >= MAX_RULES)
    throw new InvalidArgumentError(`There can be at most ${MAX_RULES} rules.`)
  return [...earlier, asArgument(() => parseCondition(text))]
}

export const wholeNumber =
  (lowest: number, highest = Number.MAX_SAFE_INTEGER) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= lowest && Number(text) <= highest) return Number(text)
    const range =
      highest === Number.MAX_SAFE_INTEGER ? `, ${lowest} or more` : ` from ${lowest} to ${highest}`
    throw new InvalidArgumentError(`It must be a whole number${range}.`)
  }

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text]

export function fact(text: string, earlier: FactValues = {}): FactValues {
  const [, name, value = ''] = /^([^=]*)=(.*)$/s.exec(text) ?? []
  const key = FACT_KEYS.find((known) => known === name)
  if (!key) throw new InvalidArgumentError(`Write KEY=VALUE, with one of: ${FACT_KEYS.join(', ')}.`)
  return { ...earlier, [key]: asArgument(() => parseFact(key, value)) }
}

/** Anything but a plain axis names another series. */
export const axis = (text: string): Axis =>
  PLAIN_AXES.find((plain) => plain === text) ?? `series:${text.replace(/^series:/, '')}`

export function factKeys(text: string, earlier: FactKey[] = []): FactKey[] {
  const key = FACT_KEYS.find((known) => known === text)
  if (!key) throw new InvalidArgumentError(`It must be one of: ${FACT_KEYS.join(', ')}.`)
  return [...earlier, key]
}

export function roles(text: string, earlier: [string, Role][] = []): [string, Role][] {
  const [, key, name] = /^(.+)=(\w+)$/s.exec(text) ?? []
  const role = ROLES.find((known) => known === name)
  if (!role) throw new InvalidArgumentError(`Write KEY=ROLE, with one of: ${ROLES.join(', ')}.`)
  return [...earlier, [key!, role]]
}

export function numberPlace(text: string): { kind: string; slot: number } {
  const [, kind, slot] = /^(.+):(\d+)$/.exec(text) ?? []
  if (!kind) throw new InvalidArgumentError('Write it as "corrections show" lists it.')
  return { kind, slot: Number(slot) }
}

/** A comma inside parentheses or double quotes belongs to its name: `lr,ema(loss, 0.9)`. */
export function names(text: string, earlier: string[] = []): string[] {
  const found = ['']
  let depth = 0
  for (const [piece] of text.matchAll(/"[^"]*"|./gs)) {
    depth += Number(piece === '(') - Number(piece === ')')
    if (piece === ',' && depth <= 0) found.push('')
    else found[found.length - 1] += piece
  }
  const own = found.map((name) => name.trim().replace(/^"([^"]*)"$/, '$1'))
  if (own.includes('')) throw new InvalidArgumentError('Write names with commas between them.')
  return [...earlier, ...own]
}

/** A shell's variable that is not set must not come to mean every run. */
export function filters(text: string, earlier?: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('The filter is empty.')
  return earlier ? `${earlier} ${text}` : text
}
