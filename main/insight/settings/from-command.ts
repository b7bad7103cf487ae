// Reads the settings that a command line gives.
import type { Setting } from '@shared/model'
import { parseSetting, valueKey } from '../../model/settings/values'

const ASSIGNMENT = /^(?:--|\+{0,2})([A-Za-z_][\w./@-]*)=(.*)$/s
const LONG_FLAG = /^--([A-Za-z\d][\w.+-]*)$/
const SHORT_FLAG = /^-([A-Za-z][\w.-]*)(?:=(.*))?$/s
const SCRIPT = /\.(py|sh|[cm]?js)$/
const SHELL_WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g
const OPERATOR = /^[|&;<>]|^\d>/

const isValue = (word = '-') =>
  !OPERATOR.test(word) && (!word.startsWith('-') || /^-[\d.]/.test(word))

/** The values after a flag. A word of another kind is an argument: `--lr 0.1 data/`. */
function valuesFrom(words: string[], start: number, mayBeSeveral: boolean): Setting[] {
  if (!isValue(words[start])) return []
  const values = [parseSetting(words[start]!)]
  for (let at = start + 1; mayBeSeveral && isValue(words[at]); at++) {
    const value = parseSetting(words[at]!)
    const isOtherKind = typeof values[0] === 'number' && typeof value !== 'number'
    if (isOtherKind || ASSIGNMENT.test(words[at]!)) break
    values.push(value)
  }
  return values
}

/** Short flags and bare arguments count only after the script: before it, they are the launcher's. */
function* namedValues(words: string[]): Generator<[string, Setting]> {
  let followsScript = false
  let argumentCount = 0
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!
    const assignment = ASSIGNMENT.exec(word)
    const shortFlag = followsScript ? SHORT_FLAG.exec(word) : null
    const flag = LONG_FLAG.exec(word)?.[1] ?? shortFlag?.[1]
    if (assignment) yield [assignment[1]!, parseSetting(assignment[2]!)]
    else if (shortFlag?.[2] !== undefined) yield [shortFlag[1]!, parseSetting(shortFlag[2])]
    else if (flag) {
      // `torchrun --standalone train.py`
      const isSwitch =
        !followsScript && isLauncher(words[0]!) && SCRIPT.test(words[index + 1] ?? '')
      const values = isSwitch ? [] : valuesFrom(words, index + 1, followsScript)
      index += values.length
      if (values.length > 1) yield [flag, JSON.stringify(values)]
      else yield [flag, values.length === 0 ? true : values[0]!]
    } else if (OPERATOR.test(word)) followsScript = false
    else if (followsScript && isValue(word)) yield [`arg${++argumentCount}`, parseSetting(word)]
    else if (/^-[ce]$/.test(word)) index++
    else if (word === '-m') followsScript = !isLauncher(words[++index] ?? '')
    else followsScript ||= SCRIPT.test(word)
  }
}

const isLauncher = (word: string) =>
  /(^|\/)(torchrun|accelerate|deepspeed|srun|uv|python[\d.]*|node)$|^torch\.distributed\./.test(
    word,
  )

/**
 * Reads `--lr 3e-4`, `--lr=3e-4`, `-b 32`, `--flag`, `--betas 0.9 0.99`, Hydra's `optim.lr=3e-4`,
 * and bare arguments as `arg1`, `arg2`. Of a flag given twice the last value counts; since the flag
 * may also append, the others are kept as `NAME (earlier)`.
 */
export function settingsOfCommand(words: string[]): Record<string, Setting> {
  const isShell = /^(.*\/)?(ba|z|da|fi)?sh$/.test(words[0] ?? '') && /^-\w*c$/.test(words[1] ?? '')
  if (isShell && words[2])
    return settingsOfCommand(words[2].replace(/\\\r?\n/g, ' ').match(SHELL_WORD) ?? [])

  const given = new Map<string, Setting[]>()
  for (const [name, value] of namedValues(words))
    given.set(name, [...(given.get(name) ?? []), value])
  const settings = new Map<string, Setting>()
  for (const [name, values] of given) {
    const last = values.at(-1)!
    const earlier = values.filter((value) => valueKey(value) !== valueKey(last))
    settings.set(name, last)
    if (earlier.length > 0) settings.set(`${name} (earlier)`, earlier.join(' '))
  }
  return Object.fromEntries(settings)
}
