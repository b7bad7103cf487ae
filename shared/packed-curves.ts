// Curves as bytes: the length of a JSON head, that head, and then all numbers as doubles. Printing and
// parsing the numbers would take longer than finding them.
import type { Curve, Trace } from './model'

// Node and browsers both have these, and this folder has the types of neither.
declare const TextEncoder: new () => { encode(text: string): Uint8Array }
declare const TextDecoder: new () => { decode(bytes: Uint8Array): string }

const LENGTH_BYTES = 4
const DOUBLE_BYTES = 8

type Head = (Omit<Curve, 'traces'> & {
  traces: (Omit<Trace, 'x' | 'y' | 'offset' | 'means'> & { lengths: number[] })[]
})[]

const listsOf = ({ x, y, offset, means }: Trace) => [x, y, offset, means.x, means.y, means.count]

const startOfNumbers = (headBytes: number) =>
  Math.ceil((LENGTH_BYTES + headBytes) / DOUBLE_BYTES) * DOUBLE_BYTES

export function packCurves(curves: Curve[]): Uint8Array<ArrayBuffer> {
  const head: Head = curves.map(({ traces, ...curve }) => ({
    ...curve,
    traces: traces.map((trace) => {
      const { attempt, superseded, log, nonFinite } = trace
      const lengths = listsOf(trace).map(({ length }) => length)
      return { attempt, superseded, log, nonFinite, lengths }
    }),
  }))
  const text = new TextEncoder().encode(JSON.stringify(head))
  const lists = curves.flatMap(({ traces }) => traces.flatMap(listsOf))
  const count = lists.reduce((sum, { length }) => sum + length, 0)
  const bytes = new Uint8Array(startOfNumbers(text.length) + count * DOUBLE_BYTES)
  new DataView(bytes.buffer).setUint32(0, text.length, true)
  bytes.set(text, LENGTH_BYTES)
  const numbers = new Float64Array(bytes.buffer, startOfNumbers(text.length))
  let at = 0
  for (const list of lists) {
    numbers.set(list, at)
    at += list.length
  }
  return bytes
}

export function unpackCurves(packed: Uint8Array): Curve[] {
  // A copy starts at a multiple of eight bytes, as doubles must.
  const { buffer } = new Uint8Array(packed)
  const headBytes = new DataView(buffer).getUint32(0, true)
  const text = new TextDecoder().decode(new Uint8Array(buffer, LENGTH_BYTES, headBytes))
  const numbers = new Float64Array(buffer, startOfNumbers(headBytes))
  let at = 0
  const take = (length: number) => {
    const list: number[] = []
    while (list.length < length) list.push(numbers[at++]!)
    return list
  }
  return (JSON.parse(text) as Head).map((curve) => ({
    ...curve,
    traces: curve.traces.map(({ lengths, ...trace }) => {
      const [x = [], y = [], offset = [], meanX = [], meanY = [], count = []] = lengths.map(take)
      return { ...trace, x, y, offset, means: { x: meanX, y: meanY, count } }
    }),
  }))
}
