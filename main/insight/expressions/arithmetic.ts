// The operators and functions of formulas, over all points of a curve.
import type { Part } from '../series/parts'

/** The points of a series, from which a result takes its times and its places in the log. */
export interface Source {
  points: Float64Array
  /** Each with the number of points up to its end. */
  parts: { part: Part; end: number }[]
}

export interface Values {
  steps: Float64Array
  values: Float64Array
  source: Source
  /** Which of the source's points is the first. */
  start: number
}

export type Operand = number | Values

const sliced = ({ steps, values, source, start }: Values, from: number, to: number): Values => ({
  steps: steps.subarray(from, to),
  values: values.subarray(from, to),
  source,
  start: start + from,
})

function mapped(operand: Operand, change: (value: number) => number): Operand {
  if (typeof operand === 'number') return change(operand)
  const { values: before } = operand
  const values = new Float64Array(before.length)
  for (let at = 0; at < values.length; at++) values[at] = change(before[at]!)
  return { ...operand, values }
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
function combined(a: Operand, b: Operand, combine: (a: number, b: number) => number): Operand {
  if (typeof a === 'number') return mapped(b, (value) => combine(a, value))
  if (typeof b === 'number') return mapped(a, (value) => combine(value, b))
  const [left, right] = [within(a, b), within(b, a)]
  const isLeft =
    right.steps.length === 0 || (left.steps.length > 0 && left.steps.length <= right.steps.length)
  const lead = isLeft ? left : right
  const values = readAt(lead.steps, isLeft ? b : a)
  for (let at = 0; at < values.length; at++) {
    const own = lead.values[at]!
    values[at] = isLeft ? combine(own, values[at]!) : combine(values[at]!, own)
  }
  return { ...lead, values }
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

const OPERATORS: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
}

export function operate(operator: string, [first, second]: Operand[]): Operand {
  if (second !== undefined) return combined(first!, second, OPERATORS[operator]!)
  return operator === '-' ? mapped(first!, (value) => -value) : first!
}

export interface Formula {
  /** How it is written, for a call that does not fit. */
  usage: string
  /** Null if the operands do not fit. */
  apply(operands: Operand[]): Operand | null
}

const ofEach = (name: string, change: (value: number) => number): [string, Formula] => [
  name,
  {
    usage: `${name}(x)`,
    apply: (operands) => (operands.length === 1 ? mapped(operands[0]!, change) : null),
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
function extreme(name: string, pick: (a: number, b: number) => number): [string, Formula] {
  function soFar(curve: Values): Values {
    let best = NaN
    const next = (value: number) =>
      (best = Number.isNaN(best) ? value : Number.isNaN(value) ? best : pick(best, value))
    return { ...curve, values: curve.values.map(next) }
  }
  const apply = (operands: Operand[]) =>
    operands.length > 1
      ? operands.reduce((a, b) => combined(a, b, pick))
      : ofCurve(name, soFar)[1].apply(operands)
  return [name, { usage: `${name}(a, b) or ${name}(series)`, apply }]
}

export const FUNCTIONS = new Map<string, Formula>([
  ofEach('exp', Math.exp),
  ofEach('log', Math.log),
  ofEach('log2', Math.log2),
  ofEach('log10', Math.log10),
  ofEach('sqrt', Math.sqrt),
  ofEach('abs', Math.abs),
  extreme('min', Math.min),
  extreme('max', Math.max),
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
