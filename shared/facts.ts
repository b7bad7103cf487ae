// What facts are called, and how a user writes one.
import { formatValue } from './display'
import { UsageError } from './errors'
import { FACT_KEYS, type Fact, type FactKey, type FactValues } from './model'
import { parseTypedNumber } from './typed-number'

export const FACT_WORDS: Record<FactKey, string> = {
  params: 'Parameters',
  tokens_per_step: 'Tokens per step',
  flops_per_token: 'FLOPs per token',
  layers: 'Layers',
  heads: 'Heads',
  head_dim: 'Head size',
  seq_len: 'Sequence length',
  gpus: 'GPUs',
  gpu: 'GPU',
  precision: 'Precision',
  peak_flops: 'Peak FLOP/s per GPU',
  price_per_gpu_hour: 'Price per GPU-hour',
}

const SOURCE_WORDS: Record<Fact['source'], string> = {
  user: 'stated by you',
  config: 'from a config',
  log: 'from the log',
  scheduler: 'from the scheduler',
  samples: 'from the GPU samples',
  default: 'your default, from Settings',
}

export const describeSource = ({ source, detail }: Fact): string =>
  SOURCE_WORDS[source] + (detail ? ` (${detail})` : '')

export const formatFact = ({ value }: Fact): string =>
  typeof value === 'number' ? formatValue(value, 6) : value

const TEXT_FACTS: FactKey[] = ['gpu', 'precision']
const WHOLE_FACTS: FactKey[] = ['params', 'layers', 'heads', 'head_dim', 'seq_len', 'gpus']
const EXPONENTS: Record<string, number> = { k: 3, m: 6, b: 9, g: 9, t: 12, p: 15 }

export function parsePrice(text: string): number {
  const price = parseTypedNumber(text.trim().replace(/^\$/, ''))
  if (price !== null && price >= 0) return price
  throw new UsageError('Write a number for the price, such as 2.50. It must be positive, or 0.')
}

function parseAmount(key: FactKey, text: string): number {
  const [, digits = '', magnitude = ''] = /^(.*?) ?([kmbgtp]?)$/is.exec(text) ?? []
  const number = parseTypedNumber(digits, { isLarge: true })
  // Multiplying would give 8.2M a rounding error.
  const amount = magnitude ? Number(`${number}e${EXPONENTS[magnitude.toLowerCase()]}`) : number
  if (amount === null || !(amount > 0 && amount < Infinity))
    throw new UsageError(`${key} must be a positive number, such as 8 or 124M.`)
  if (WHOLE_FACTS.includes(key) && !Number.isInteger(amount))
    throw new UsageError(`${key} must be a whole number.`)
  return amount
}

/** Numbers may be written as 124e6, 124M, 124,000,000 or 0,526. */
export function parseFact(key: FactKey, text: string): number | string {
  const written = text.trim()
  if (key === 'price_per_gpu_hour') return parsePrice(written)
  if (!TEXT_FACTS.includes(key)) return parseAmount(key, written)
  if (written === '') throw new UsageError(`${key} must be given.`)
  return written
}

/** Validates a request's facts by the same rules as typed ones. */
export const parseFacts = (values: FactValues): FactValues =>
  Object.fromEntries(
    FACT_KEYS.flatMap((key) =>
      values[key] === undefined ? [] : [[key, parseFact(key, String(values[key]))]],
    ),
  )
