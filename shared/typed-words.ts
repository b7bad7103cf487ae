import { parse } from 'shell-quote'
import { UsageError } from './errors'

/** Splits a line as a shell would, for a program that gets the words without one. */
export function splitWords(line: string): string[] {
  const refuse = (what: string): never => {
    throw new UsageError(
      `No shell reads these arguments, so ${what} means nothing. If it is text, put it in single quotes.`,
    )
  }
  return parse(line, (name) => refuse(`$${name}`)).map((word) => {
    if (typeof word === 'string') return word
    if ('pattern' in word) return word.pattern
    return refuse('op' in word ? word.op : '#')
  })
}
