// Reads a number as a person types it, with a decimal point or a decimal comma.
import { UsageError } from './errors'

const PLAIN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i
/** 124,000,000 or 1,234.5. No number that is grouped in thousands starts with 0. */
const GROUPED = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/
/** 1,250 is a thousand times more in English than in German. */
const AMBIGUOUS = /^[-+]?[1-9]\d{0,2},\d{3}$/

/**
 * Null for text that is no finite number. It throws for `1,250`, unless `isLarge` says that such a
 * comma can only part thousands.
 */
export function parseTypedNumber(text: string, { isLarge = false } = {}): number | null {
  const typed = text.trim().replace(/(?<=\d)_(?=\d{3})/g, '')
  if (!isLarge && AMBIGUOUS.test(typed))
    throw new UsageError(
      `${typed} can be read in two ways. Write ${typed.replace(',', '.')} or ${typed.replace(',', '')}.`,
    )
  const plain = GROUPED.test(typed) ? typed.replaceAll(',', '') : typed.replace(',', '.')
  return PLAIN.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : null
}
