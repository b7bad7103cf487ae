// Takes a line apart into its numbers and its shape. Shapes are remembered only for speed: a line
// gives the same result whatever was read before it.
import { parseNumber } from '@shared/patterns'
import { shapeOf, type Shape } from './shape'

/** `k` of `50.8k`. It belongs to the number, so that a count keeps its kind of line as it grows. */
const SUFFIX = String.raw`(?:[kKMBT](?![\w/]))?`
const EXPONENTS: Record<string, number> = { k: 3, K: 3, M: 6, B: 9, T: 12 }
/** Three digits after the comma would group thousands, unless a lone 0 stands before it. */
const DECIMAL_COMMA = String.raw`-?(?:0,\d{2,20}|\d{1,6},(?:\d\d|\d{4,20}))(?:[eE][-+]?\d+)?`
const ONLY_DECIMAL_COMMA = new RegExp(`^${DECIMAL_COMMA}$`)
/** Digits inside a name (`top1`, `Acc@5`, `mAP50-95`, `lr(1e-4):`) are not numbers. */
const NUMBER = new RegExp(
  String.raw`(?:(?<![\w.@]|\w-)|(?<=\b(?:[Ee]poch|EPOCH|Ep|[Ss]tep|[Ii]ter|[Bb]atch|[Ee]pisode|[Rr]ound))|(?<=\.\.)|(?<=[Ll]oss|[Aa]cc)(?=\d+\.\d))` +
    String.raw`((?<=[ :=])${DECIMAL_COMMA}(?=$|[\s;|%])|[-+]?(?:(?:\d{1,3}(?:[,_]\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d+)?${SUFFIX}|(?<!\.)\.\d+|(?:nan|NaN|NAN|inf|Inf|Infinity)(?=ms\b|z\)|\b(?![ _-]?(?:iterations|[a-z]+s\b(?![:=]))))))` +
    String.raw`(?![\d.e+-]{0,8}\)[:=](?<=\w\([^()]{1,12}\)[:=]))`,
)
const PLAIN_NUMBER = String.raw`-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?`
/** Between such texts, any plain number is found just as `NUMBER` would find it. */
const SAFE_BEFORE = /(?:^|[\s:=/[(|])$/
const UNSAFE_AFTER = /^(?:[.,_]\d|[eEkKMBT]|\)[:=])/

const NINE = '9'.charCodeAt(0)
const MAX_NUMBERS = 4000
const CACHED_SHAPES = 2000
const MAX_CACHED_LENGTH = 8000
const MAX_TEMPLATE_NUMBERS = 100
/** A shape earns a pattern of its own by coming this often. */
const USES_FOR_TEMPLATE = 50
const MAX_TEMPLATES = 4

export interface LineNumbers {
  shape: Shape
  /** As printed, from index 1, as a match has its groups. */
  printed: string[]
}

interface CachedShape {
  shape: Shape
  uses: number
  /** Null where no pattern would find the same numbers. Unset until it is needed. */
  pattern?: RegExp | null
}

const shapes = new Map<string, CachedShape>()
const templates: CachedShape[] = []

function patternOf(texts: string[]): RegExp | null {
  const isSafe = texts.every(
    (text, at) =>
      (at === 0 || !UNSAFE_AFTER.test(text)) &&
      (at === texts.length - 1 || (SAFE_BEFORE.test(text) && (at === 0 || text !== ''))),
  )
  if (!isSafe || texts.length > MAX_TEMPLATE_NUMBERS) return null
  const literals = texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
  return new RegExp(`^${literals.join(`(${PLAIN_NUMBER}${SUFFIX})`)}$`)
}

function addTemplate(entry: CachedShape, texts: string[]): void {
  if (entry.pattern === undefined) entry.pattern = patternOf(texts)
  if (entry.pattern === null || templates.includes(entry)) return
  templates.unshift(entry)
  templates.splice(MAX_TEMPLATES)
}

function cachedShape(texts: string[]): Shape {
  const identity = texts.join('\0')
  const entry = shapes.get(identity) ?? { shape: shapeOf(texts), uses: 0, pattern: undefined }
  if (entry.uses === 0) {
    if (shapes.size >= CACHED_SHAPES) shapes.clear()
    if (identity.length <= MAX_CACHED_LENGTH) shapes.set(identity, entry)
  }
  if (++entry.uses % USES_FOR_TEMPLATE === 0) addTemplate(entry, texts)
  return entry.shape
}

/** The power of ten of a number's suffix. Null if it has none. */
export const magnitudeOf = (printed: string): number | null =>
  printed.charCodeAt(printed.length - 1) > NINE ? (EXPONENTS[printed.at(-1)!] ?? null) : null

export const hasDecimalComma = (printed: string): boolean =>
  printed.includes(',') && ONLY_DECIMAL_COMMA.test(printed)

export function parseScaled(printed: string): number {
  if (hasDecimalComma(printed)) return Number(printed.replace(',', '.'))
  const exponent = magnitudeOf(printed)
  if (exponent === null) return parseNumber(printed)
  const value = parseNumber(printed.slice(0, -1))
  // Multiplying would turn 2.22k into 2220.0000000000005.
  return Number(`${value}e${exponent}`) || value * 10 ** exponent
}

/** Each number of a line, with the columns that it spans. */
export const numbersWithPlaces = (line: string): { value: number; from: number; to: number }[] =>
  [...line.matchAll(new RegExp(NUMBER, 'g'))].map(({ 0: printed, index }) => ({
    value: parseScaled(printed),
    from: index,
    to: index + printed.length,
  }))

/** Null unless the line is of one of the few kinds that have come most lately. */
export function findKnownNumbers(line: string): LineNumbers | null {
  for (const { pattern, shape } of templates) {
    const printed = pattern!.exec(line)
    if (printed) return { shape, printed }
  }
  return null
}

/** Null for a line without numbers. */
export function findNumbers(line: string): LineNumbers | null {
  if (line === '') return null
  const known = findKnownNumbers(line)
  if (known) return known
  const pieces = line.split(NUMBER, 2 * MAX_NUMBERS + 1)
  if (pieces.length === 1) return null
  const texts: string[] = []
  const printed = [line]
  pieces.forEach((piece, at) => (at % 2 === 0 ? texts : printed).push(piece))
  return { shape: cachedShape(texts), printed }
}
