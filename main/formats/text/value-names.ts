// Names a value by the words before or after it, and finds its unit.
import { aboutName } from '../placement/field-names'
import { subjectOf, type Lead } from './lead'

const MAX_WORDS = { explicit: 6, spaced: 4 }
const UNIT =
  /^(?:\s?(%|[KMGT]i?[Bb]|ms|µs|us|secs?|seconds?|mins?|minutes?|hours?|dB|[TG]FLOP[Ss]?)|(s|m|h|G)|\s(s))(?![\p{L}\d_/])|^\s?([\p{L}]{1,12}\/(?:s|sec|it|iter|step|batch|epoch)(?:\/\w+)?)(?![\p{L}\d_/])(?!\s?[:=])/u
const STOP_WORD =
  /(?:^|\s)(?:a|an|the|at|in|on|to|for|from|with|by|of|and|or|is|are|was|took|takes|than|after|every|each|over|under|using|into|about|found|has|have|got|only|top|x)$/i
const DAY_OR_MONTH =
  /(?:^|\s)(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec),?$/
/** A sentence that ends in the name of an environment variable. */
const VARIABLE = /[a-z] [A-Z]+(?:_[A-Z]+){2,}$/
const PATH = /\.(?:py|cc|cpp)$|[/\\]$/
/** Between two items of a list, which may each be wrapped: `0.5), np.float32(`. */
const ITEM_GAP = /^\.?%?['"]?\)?(?:,\s*|\s+)['"]?(?:[\w.]+\()?$/

/** The unit that opens the text after a number, and the rest of that text. */
export function readUnit(text: string): { unit: string | null; trail: string } {
  const [printed = '', ...alternatives] = UNIT.exec(text) ?? []
  return { unit: alternatives.find(Boolean) ?? null, trail: text.slice(printed.length) }
}

/** `29.2% bf16 MFU` and `113446 tok/s` are named by what follows them. */
export function nameFromTrail(unit: string | null, trail: string, isLast: boolean): string | null {
  // In `99 loss 0.5` the word names the next number.
  const closed = isLast ? `${trail},` : trail
  const words = /^ ([\p{L}][\p{L}\d_]*(?: [\p{L}][\p{L}\d_]*)?)\s*[|,;]/u.exec(closed)?.[1]
  // `0.2ms loss` is how long it took.
  if (words && unit === 'ms' && aboutName(words).isQuality) return null
  if (words && (aboutName(words).hasRole || aboutName(words).isQuality)) return words
  if (unit === 'ms') return 'time'
  return unit?.includes('/') ? unit : null
}

/** Null where the words before a number do not name it. */
export function keyOf({ name, isExplicit }: Lead): string | null {
  const words = name.split(' ')
  if (PATH.test(name) || DAY_OR_MONTH.test(name) || VARIABLE.test(name)) return null
  if (STOP_WORD.test(name) && !(isExplicit && words.length === 1)) return null
  if (!isExplicit && /^(?:from|to) /.test(name) && !aboutName(name).isQuality) return null
  if (words.length <= MAX_WORDS[isExplicit ? 'explicit' : 'spaced']) return name
  const ending = subjectOf(name) ?? words.slice(-2).join(' ')
  return isExplicit && aboutName(ending).isQuality ? ending : null
}

/** How many numbers the list has whose first is `number`. `texts` lie between the line's numbers. */
export function lengthOfList(texts: string[], number: number): number {
  let last = number
  while (last + 2 < texts.length && ITEM_GAP.test(texts[last + 1]!)) last++
  return last - number + 1
}
