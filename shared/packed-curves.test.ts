import { expect, test } from 'vitest'
import { packCurves, unpackCurves } from './packed-curves'

test('packed curves come back exactly, from any place in a buffer', () => {
  const trace = {
    attempt: 2,
    superseded: true,
    log: 7,
    x: [1, 2 ** 53],
    y: [0.1 + 0.2, -1e-300],
    offset: [],
    means: { x: [1.5], y: [0.15], count: [2] },
    nonFinite: [{ x: 3, value: 'NaN', offset: 9 }],
  }
  const curves = [
    {
      run: 'a',
      key: '損失',
      traces: [trace, { ...trace, x: [], y: [] }],
      restarts: [{ x: 1, label: 'é' }],
    },
    { run: 'b', key: 'loss', traces: [], restarts: [] },
  ]
  expect(unpackCurves(Uint8Array.of(0, ...packCurves(curves)).subarray(1))).toEqual(curves)
})
