// What a line's words alone say. It lets the first point of a familiar line show at once, and
// stands until the evidence or the user says otherwise.
import { wordsOf } from '../../model/roles'
import { idOf, isPositionUse, type Slot, type Template } from '../evidence/template'
import { aboutName } from '../placement/field-names'

type Words = Pick<Template, 'slots' | 'wordCount' | 'startsWithPosition' | 'isClosing'>

const MAX_WORDS_PER_READING = 8
/** A file's name, a path, or a numbered name such as `checkpoint-500`. */
const NUMBERED_NAME = /\.[a-z]{2}|[/\\].*[/\\]|-\d\d|\d{5}/
const MAX_TOKEN = 400

const metricsIn = (slots: Slot[]) => slots.filter((one) => one.use === 'metric' && !one.isRemark)

/** `iter 5 residual 0.1` is, and `Step 1: load 500 files` is a sentence. */
export function isTerse(slots: Slot[], wordCount: number): boolean {
  const values = metricsIn(slots)
  const positions = slots.filter(({ use }) => isPositionUse(use) || use === 'rank').length
  const [only] = values
  if (only && values.length === 1 && !only.isExplicit)
    return wordCount <= wordsOf(only.name).length + positions + (only.unit ? 1 : 0)
  return wordCount <= 3 * (values.length + positions)
}

export const isWordy = (wordCount: number, readings: number): boolean =>
  wordCount > MAX_WORDS_PER_READING * readings + 4

export function isFamiliarLine({
  slots,
  wordCount,
  startsWithPosition,
  isClosing,
}: Words): boolean {
  const names = metricsIn(slots).map(({ name }) => aboutName(name))
  if (isClosing || names.length === 0) return false
  const hasQuality = names.some(({ isQuality }) => isQuality)
  if (!slots.some(({ use, isRemark }) => isPositionUse(use) && !isRemark))
    return hasQuality && !isWordy(wordCount, names.length)
  const isPlain = isTerse(slots, wordCount) || names.some(({ hasRole }) => hasRole)
  return hasQuality || (startsWithPosition && isPlain)
}

/** The digits of a numbered name change from line to line, as numbers do. */
const withoutSerials = (text: string): string =>
  !/\d/.test(text)
    ? text
    : text.replace(/\S+/g, (token) =>
        NUMBERED_NAME.test(token.slice(0, MAX_TOKEN)) ? token.replace(/\d+/g, '') : token,
      )

/** Only words count, so that padding, a star or the length of a drawn bar makes no new kind. */
export const kindIdOf = (texts: string[]): string =>
  idOf(texts.map((text) => withoutSerials(text).replace(/[^\p{L}\d]+/gu, '')).join('\0'))
