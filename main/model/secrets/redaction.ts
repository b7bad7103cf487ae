// Keeps credentials out of what is recorded about a run.
import { REDACTED } from '@shared/model'
import { COMMAND_FORMS } from './forms'
import { isSecret, isSecretAfterWord } from './names'
import { LONGEST_SECRET, secretSpans, spansOfForms } from './spans'

const FLAG = /^--?[\w.-]+$/
const LIST_FLAG = /(keys|tokens)$/

export function redactText(text: string): string {
  const spans = [...secretSpans(text, isSecret)].map(
    ({ from, to, quote }) => [from - quote, to + quote] as const,
  )
  let redacted = ''
  let end = 0
  for (const [from, to] of spans.sort((a, b) => a[0] - b[0])) {
    if (from >= end) redacted += text.slice(end, from) + REDACTED
    end = Math.max(end, to)
  }
  return redacted + text.slice(end)
}

/** Redacts before it cuts, since half a secret would not be recognised. */
export const redactAndCut = (text: string, length: number): string =>
  redactText(text.slice(0, length + LONGEST_SECRET)).slice(0, length)

export function redactSetting<Kept>(name: string, value: Kept): Kept | string {
  if (typeof value !== 'string' && typeof value !== 'number') return value
  if (isSecret(name, String(value))) return REDACTED
  return typeof value === 'string' ? redactText(value) : value
}

/** The flag that this word is a value of: the word before it, or an earlier one that takes a list. */
function flagOf(words: string[], index: number): string | null {
  if (words[index]!.startsWith('--')) return null
  const before = words[index - 1] ?? ''
  if (FLAG.test(before)) return before
  if (words[index]!.startsWith('-')) return null
  const earlier = words.slice(0, index).findLast((word) => word.startsWith('-')) ?? ''
  return FLAG.test(earlier) && LIST_FLAG.test(earlier) ? earlier : null
}

/** Whether the words before this one, in a list of arguments, name it as a secret. */
export function isSecretArgument(words: string[], index: number): boolean {
  const word = words[index]!
  const flag = flagOf(words, index)
  if (flag !== null && isSecret(flag, word)) return true
  return !word.startsWith('-') && isSecretAfterWord(words[index - 1] ?? '', word)
}

/** Redacts the secrets that only the program's name gives away, as in `docker login -p abc`. */
function redactByProgram(words: string[]): string[] {
  const line = words.map((word) => word.replace(/[\s"';|]/g, '_')).join(' ')
  const spans = [...spansOfForms(line, COMMAND_FORMS)]
  let end = -1
  return words.map((word) => {
    const start = end + 1
    end = start + word.length
    const span = spans.find(({ from }) => from >= start && from < end)
    return span ? word.slice(0, span.from - start) + REDACTED : word
  })
}

export function redactCommand(words: string[]): string[] {
  return redactByProgram(words).map((word, index) => {
    if (isSecretArgument(words, index)) return REDACTED
    const name = /^-{0,2}[\w.+-]+=/.exec(word)?.[0]
    const isWholeValue =
      name !== undefined &&
      isSecret(name, word.slice(name.length)) &&
      (name.startsWith('-') || !/\s/.test(word))
    return isWholeValue ? name + REDACTED : redactText(word)
  })
}

export function redactEnvironment(variables: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [name, redactSetting(name, value)]),
  )
}
