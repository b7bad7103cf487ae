// Working with the reduced curves that `series.curves` returns.
import type { Trace } from './model'

export type TracePart = Pick<Trace, 'x' | 'y' | 'means' | 'nonFinite'>

export interface Points {
  x: number[]
  y: number[]
}

function continued(first: TracePart, next: TracePart): TracePart {
  return {
    x: first.x.concat(next.x),
    y: first.y.concat(next.y),
    means: {
      x: first.means.x.concat(next.means.x),
      y: first.means.y.concat(next.means.y),
      count: first.means.count.concat(next.means.count),
    },
    nonFinite: first.nonFinite.concat(next.nonFinite),
  }
}

/** A resume goes on where the last attempt stopped, so the two are one line. A restart from zero is not. */
export function unbroken(traces: Trace[]): TracePart[] {
  const segments: TracePart[] = []
  for (const trace of traces.filter(({ superseded }) => !superseded)) {
    const last = segments.at(-1)
    if (!last || trace.x[0]! < last.x.at(-1)!) segments.push(trace)
    else segments[segments.length - 1] = continued(last, trace)
  }
  return segments
}

/** The index of the last x that is at most `at`, or -1. */
export function indexUpTo(x: number[], at: number): number {
  let [low, high] = [-1, x.length]
  while (high - low > 1) {
    const middle = (low + high) >> 1
    if (x[middle]! <= at) low = middle
    else high = middle
  }
  return low
}

/** The curve's height at `at`, on the line between its two neighbours. NaN beyond its ends. */
export function interpolate({ x, y }: Points, at: number): number {
  const index = indexUpTo(x, at)
  if (x[index] === at) return y[index]!
  const share = (at - x[index]!) / (x[index + 1]! - x[index]!)
  return y[index]! + share * (y[index + 1]! - y[index]!)
}

export function scaled(trace: Trace, factor: number): Trace {
  if (factor === 1) return trace
  const times = (values: number[]) => values.map((value) => value * factor)
  return { ...trace, y: times(trace.y), means: { ...trace.means, y: times(trace.means.y) } }
}
