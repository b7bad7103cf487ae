// Decides which runs a filter means. docs/comparing.md describes the language.
import type { Directions } from '@shared/comparison'
import { ENDING_WORDS, STATE_WORDS } from '@shared/display'
import { isLive, type RunSummary, type Setting } from '@shared/model'
import { suggestion } from '@shared/suggestion'
import { FilterError, parseFilter, type FilterToken, type Term } from './filter-syntax'
import { namedValue } from './named-values'
import type { ListedRun } from './run-cells'

type Test = (run: ListedRun) => boolean
type Reader = (run: ListedRun) => Setting | undefined

/** `name:x` looks for x anywhere in these. */
const TEXTS: Record<string, (run: RunSummary) => string> = {
  name: (run) => run.name,
  id: (run) => run.id,
  cause: (run) => run.cause ?? '',
  path: (run) => run.source.path,
  folder: (run) => run.source.path,
  note: (run) => run.notes,
}

/** `tag:x` wants one of these to be x. Where the possible words are known, others are a mistake. */
const WORDS: Record<string, { of(run: RunSummary): string[]; all?: string[] }> = {
  state: { of: (run) => [run.state], all: Object.keys(STATE_WORDS) },
  ending: { of: (run) => [run.ending ?? ''], all: Object.keys(ENDING_WORDS) },
  host: { of: (run) => [run.host] },
  project: { of: (run) => [run.project ?? ''] },
  tag: { of: (run) => run.tags },
  is: {
    of: (run) => [run.archived ? 'archived' : '', isLive(run.state) ? 'live' : ''],
    all: ['archived', 'live'],
  },
}

const MAGNITUDES: Record<string, number> = { k: 1e3, m: 1e6, b: 1e9, '%': 0.01 }
const DURATIONS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 }
const own = <Entry>(table: Record<string, Entry>, name: string) =>
  Object.hasOwn(table, name) ? table[name] : undefined

function numberOf(text: string, suffixes: Record<string, number>): number {
  const [, digits, suffix] = /^([-+]?[\d.]+(?:e[-+]?\d+)?)(\D?)$/.exec(text.toLowerCase()) ?? []
  const value = Number(digits) * (suffix ? (suffixes[suffix] ?? NaN) : 1)
  return suffix ? Number(value.toPrecision(12)) : value
}

const LABEL_FIELDS = Object.keys({ ...TEXTS, ...WORDS })

function readerOf(name: FilterToken, runs: ListedRun[], directions: Directions): Reader {
  const value = namedValue(name.text, runs, directions, LABEL_FIELDS)
  if (typeof value === 'string') throw new FilterError(value, name, true)
  return value.read
}

function valueTest({ name, operator, value }: Term, read: Reader): Test {
  const suffixes = name!.text === 'duration' ? DURATIONS : MAGNITUDES
  if (operator === ':' || operator === '=' || operator === '!=') {
    const wanted = value.text.toLowerCase().split(',')
    const numbers = new Map(wanted.map((text) => [text, numberOf(text, suffixes)]))
    const equals = (found: Setting, text: string) => {
      if (typeof found === 'number') return found === numbers.get(text)
      const printed = String(found).toLowerCase()
      return operator === ':' ? printed.includes(text) : printed === text
    }
    return (run) => {
      const found = read(run)
      return (
        found !== undefined && wanted.some((text) => equals(found, text)) !== (operator === '!=')
      )
    }
  }
  const limit = numberOf(value.text, suffixes)
  if (Number.isNaN(limit)) throw new FilterError(`"${value.text}" is not a number.`, value)
  return (run) => {
    const cell = read(run)
    const found = cell === 'Infinity' || cell === '-Infinity' ? Number(cell) : cell
    if (typeof found !== 'number') return false
    if (found === limit) return operator.endsWith('=')
    return operator.startsWith('<') ? found < limit : found > limit
  }
}

function labelTest({ name, operator, value }: Term): Test | null {
  const field = name!.text.toLowerCase()
  const [text, words] = [own(TEXTS, field), own(WORDS, field)]
  if (!text && !words) return null
  if (/[<>]/.test(operator))
    throw new FilterError(`"${field}" is not a number. Write ${field}:${value.text}.`, name!)

  const wanted = value.text.toLowerCase().split(',')
  const stranger = words?.all && wanted.find((one) => !words.all!.includes(one))
  if (stranger !== undefined) {
    const hint = suggestion(stranger, words!.all!) || ` It is one of: ${words!.all!.join(', ')}.`
    throw new FilterError(`"${stranger}" does not fit "${field}".${hint}`, value)
  }
  const fits = (found: string) =>
    wanted.some((one) => (text && operator === ':' ? found.includes(one) : found === one))
  return ({ summary }) => {
    const found = text ? [text(summary)] : words!.of(summary)
    return found.some((one) => fits(one.toLowerCase())) !== (operator === '!=')
  }
}

function wordTest({ text }: FilterToken): Test {
  const word = text.toLowerCase()
  return ({ summary: { name, id, state, ending, host, cause, notes, tags } }) =>
    id.startsWith(word) ||
    [name, state, ending, host, cause, notes, ...tags].some((one) =>
      one?.toLowerCase().includes(word),
    )
}

/** The names of the numbers and settings that a filter tests. */
export const valueNamesIn = (filter: string): string[] =>
  parseFilter(filter).flatMap(({ name }) =>
    name && !LABEL_FIELDS.includes(name.text.toLowerCase()) ? name.text : [],
  )

/** Archived runs are left out unless the filter asks for them. Throws a `FilterError`. */
export function filterRuns(
  filter: string,
  runs: ListedRun[],
  directions: Directions,
  takesArchived = false,
): ListedRun[] {
  const terms = parseFilter(filter)
  const tests = terms.map((term): Test => {
    const test = term.name
      ? (labelTest(term) ?? valueTest(term, readerOf(term.name, runs, directions)))
      : wordTest(term.value)
    return term.isNegated ? (run) => !test(run) : test
  })
  const asksForArchived = terms.some(
    ({ name, value }) => name?.text.toLowerCase() === 'is' && /archived/i.test(value.text),
  )
  return runs.filter(
    (run) =>
      (takesArchived || asksForArchived || !run.summary.archived) &&
      tests.every((test) => test(run)),
  )
}
