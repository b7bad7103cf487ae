import fc from 'fast-check'
import { expect, test } from 'vitest'
import { STRIDE } from '../model/points'
import { decodePoints, encodePoints } from './columns'

test('points come back exactly as they went in', () => {
  const column = (length) =>
    fc.oneof(
      ...[fc.double(), fc.float(), fc.nat(70_000), fc.maxSafeInteger(), fc.constant(NaN)].map(
        (value) => fc.array(value, { minLength: length, maxLength: length }),
      ),
      fc
        .tuple(fc.integer(), fc.integer())
        .map(([start, stride]) => Array.from({ length }, (_, row) => start + row * stride)),
    )
  const chunk = fc
    .integer({ min: 1, max: 20 })
    .chain((length) => fc.array(column(length), { minLength: STRIDE, maxLength: STRIDE }))
  const property = fc.property(chunk, (columns) => {
    const points = Float64Array.from(
      columns[0].flatMap((_, row) => columns.map((values) => values[row])),
    )
    expect([...decodePoints(encodePoints(points))]).toEqual([...points])
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('evenly spaced steps and absent columns take no room per point', () => {
  const points = Float64Array.from(
    Array.from({ length: 512 }, (_, row) => [
      Math.fround(Math.sin(row)),
      row * 10,
      NaN,
      NaN,
      NaN,
      row * 40,
    ]).flat(),
  )
  expect(encodePoints(points).length / 512).toBeLessThan(4.2)
})
