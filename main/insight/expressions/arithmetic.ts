// The operators and functions of formulas, over all points of a curve.
import type { Chunk } from '../../model/series'
import type { Part } from '../series/parts'

/** The series from which a result takes its times and its places in the log. */
export interface Source {
  parts: { part: Part; chunks: Chunk[] }[]
  offsets: Float64Array
}

export interface Values {
  steps: Float64Array
  values: Float64Array
  source: Source
  /** Which of the source's points is the first. */
  start: number
}

export type Operand = number | Values

export const OPERATORS = ['+', '-', '*', '/', '%', '**'] as const
const OF_EACH = ['exp', 'log', 'log2', 'log10', 'sqrt', 'abs'] as const
type Operation = (typeof OPERATORS)[number] | (typeof OF_EACH)[number] | 'min' | 'max'

const sliced = ({ steps, values, source, start }: Values, from: number, to: number): Values => ({
  steps: steps.subarray(from, to),
  values: values.subarray(from, to),
  source,
  start: start + from,
})

/** One function for all, since a callback for each would box every one of a million numbers. */
function calculate(operation: Operation, a: number, b: number): number {
  switch (operation) {
    case '+':
      return a + b
    case '-':
      return a - b
    case '*':
      return a * b
    case '/':
      return a / b
    case '%':
      return a % b
    case '**':
      return a ** b
    case 'min':
      return Math.min(a, b)
    case 'max':
      return Math.max(a, b)
    case 'exp':
      return Math.exp(a)
    case 'log':
      return Math.log(a)
    case 'log2':
      return Math.log2(a)
    case 'log10':
      return Math.log10(a)
    case 'sqrt':
      return Math.sqrt(a)
    case 'abs':
      return Math.abs(a)
  }
}

/** An array of one value stands for a constant. */
function calculated(
  operation: Operation,
  a: Float64Array,
  b: Float64Array,
  length: number,
): Float64Array {
  const values = new Float64Array(length)
  const [strideOfA, strideOfB] = [Number(a.length > 1), Number(b.length > 1)]
  for (let at = 0; at < length; at++)
    values[at] = calculate(operation, a[at * strideOfA]!, b[at * strideOfB]!)
  return values
}

/** Between two of its points a curve is read off the straight line through them. */
function readAt(steps: Float64Array, { steps: own, values }: Values): Float64Array {
  const read = new Float64Array(steps.length)
  for (let at = 0, next = 0; at < steps.length; at++) {
    const step = steps[at]!
    while (own[next]! < step) next++
    if (own[next] !== step) {
      const share = (step - own[next - 1]!) / (own[next]! - own[next - 1]!)
      read[at] = values[next - 1]! + share * (values[next]! - values[next - 1]!)
    } else {
      read[at] = values[next]!
      // Several values at one step are paired in their order.
      if (own[next + 1] === step) next++
    }
  }
  return read
}

function within(curve: Values, { steps }: Values): Values {
  const from = curve.steps.findIndex((step) => step >= steps[0]!)
  const to = curve.steps.findLastIndex((step) => step <= steps.at(-1)!) + 1
  return from < 0 ? sliced(curve, 0, 0) : sliced(curve, from, Math.max(from, to))
}

/** Where both curves reach, the one with fewer points gives the steps. */
function combined(operation: Operation, a: Operand, b: Operand): Operand {
  if (typeof a === 'number' || typeof b === 'number') {
    const curve = [a, b].find((one) => typeof one !== 'number')
    const [first, second] = [a, b].map((one) =>
      typeof one === 'number' ? Float64Array.of(one) : one.values,
    )
    const values = calculated(operation, first!, second!, curve?.values.length ?? 1)
    return curve ? { ...curve, values } : values[0]!
  }
  const [left, right] = [within(a, b), within(b, a)]
  const isLeft =
    right.steps.length === 0 || (left.steps.length > 0 && left.steps.length <= right.steps.length)
  const lead = isLeft ? left : right
  const read = readAt(lead.steps, isLeft ? b : a)
  const [first, second] = isLeft ? [lead.values, read] : [read, lead.values]
  return { ...lead, values: calculated(operation, first, second, read.length) }
}

function differences(curve: Values): Values {
  const later = sliced(curve, 1, curve.values.length)
  return { ...later, values: later.values.map((value, at) => value - curve.values[at]!) }
}

function cumulativeSums(curve: Values): Values {
  let sum = 0
  return { ...curve, values: curve.values.map((value) => (sum += value)) }
}

/**
 * A running sum would keep the rounding of a huge spike, and a NaN for good. So each window is the
 * end of one block of its length and the start of the next, and nothing is ever subtracted.
 */
function rollingMeans(curve: Values, length: number): Values {
  const { values: all } = curve
  const values = new Float64Array(all.length)
  const endsOfLast = new Float64Array(Math.min(length, all.length) + 1)
  for (let block = 0; block < all.length; block += length) {
    const end = Math.min(block + length, all.length)
    for (let at = block, sum = 0; at < end; at++) {
      sum += all[at]!
      values[at] = (sum + endsOfLast[at - block + 1]!) / Math.min(length, at + 1)
    }
    for (let at = end - 1, sum = 0; at >= block; at--) endsOfLast[at - block] = sum += all[at]!
  }
  return { ...curve, values }
}

export function operate(operator: string, [first, second]: Operand[]): Operand {
  if (second !== undefined)
    return combined(
      OPERATORS.find((one) => one === operator)!,
      first!,
      second,
    )
  return operator === '-' ? combined('*', first!, -1) : first!
}

export interface Formula {
  /** How it is written, for a call that does not fit. */
  usage: string
  /** Null if the operands do not fit. */
  apply(operands: Operand[]): Operand | null
}

const ofEach = (name: Operation): [string, Formula] => [
  name,
  {
    usage: `${name}(x)`,
    apply: (operands) => (operands.length === 1 ? combined(name, operands[0]!, 0) : null),
  },
]

const ofCurve = (name: string, change: (curve: Values) => Values): [string, Formula] => [
  name,
  {
    usage: `${name}(series)`,
    apply: ([curve, ...rest]) =>
      typeof curve === 'object' && rest.length === 0 ? change(curve) : null,
  },
]

/** Of one series, the extreme so far. A NaN is passed over there. */
function extreme(name: 'min' | 'max'): [string, Formula] {
  function soFar(curve: Values): Values {
    let best = NaN
    const next = (value: number) =>
      (best = Number.isNaN(best) ? value : Number.isNaN(value) ? best : Math[name](best, value))
    return { ...curve, values: curve.values.map(next) }
  }
  const apply = (operands: Operand[]) =>
    operands.length > 1
      ? operands.reduce((a, b) => combined(name, a, b))
      : ofCurve(name, soFar)[1].apply(operands)
  return [name, { usage: `${name}(a, b) or ${name}(series)`, apply }]
}

export const FUNCTIONS = new Map<string, Formula>([
  ...OF_EACH.map(ofEach),
  extreme('min'),
  extreme('max'),
  ofCurve('diff', differences),
  ofCurve('cumsum', cumulativeSums),
  [
    'rolling',
    {
      usage: 'rolling(series, 100), with a whole number of points',
      apply: ([curve, length, ...rest]) =>
        typeof curve === 'object' && Number.isInteger(length) && Number(length) > 0 && !rest.length
          ? rollingMeans(curve, Number(length))
          : null,
    },
  ],
])
