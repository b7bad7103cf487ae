import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readDecimal } from './decimal'

const read = (text) => readDecimal(Buffer.from(`7${text}7`), 1, text.length + 1)

test.each(
  '0 -0 12. 1.798674935047757e+09 2.5e-05 1e+22 1e5 1e-300 9007199254740993 4503599627370497.5 0.1.2 - 1e+0x NaN -Infinity'.split(
    ' ',
  ),
)('%s is read as Number reads it', (text) => {
  expect(read(text)).toBe(Number(text))
})

test('so are any digits, wherever their point lies', () => {
  const digits = fc.noBias(fc.bigInt(0n, 10n ** 20n)).map(String)
  const exponent = fc.constantFrom('', '', 'e-05', 'e+09')
  const property = fc.property(digits, fc.nat(20), fc.nat(20), exponent, (all, a, b, suffix) => {
    const kept = all.slice(0, 1 + Math.max(a, b))
    const text = `${kept.slice(0, Math.min(a, b)) || 0}.${kept.slice(Math.min(a, b))}${suffix}`
    return Object.is(read(text), Number(text))
  })
  expect(fc.check(property, { seed: 1, numRuns: 30_000 }).counterexample).toBeNull()
})
