import fc from 'fast-check'
import { expect, test } from 'vitest'
import { compilePattern, parseNumber } from './patterns'

test.each([
  ['Dice after {} scans: {value}', 'Dice after 1,500   scans: -1e-3 (bad)', -0.001],
  ['{value} widgets made', '| 7 widgets made', 7],
  ['ratio(a+b)={value}', 'x ratio(a+b)=nan', NaN],
])('the pattern %s reads its number', (template, line, value) => {
  expect(compilePattern(template).match(line)).toBe(value)
})

test('a pattern needs one value and some text', () => {
  for (const template of ['loss', '{value} {value} x', '{} {value}'])
    expect(() => compilePattern(template)).toThrow('A pattern needs')
})

test('a pattern that would make a regular expression backtrack gives up at once', () => {
  const pattern = compilePattern(`${'{} '.repeat(40)}(a+)+{value}`)
  expect(pattern.match(`${'111 '.repeat(20_000)}${'a'.repeat(100)}`)).toBeUndefined()
})

test('a printed decimal is read exactly as Number reads it', () => {
  const isSame = (text) => Object.is(parseNumber(text), Number(text))
  fc.assert(fc.property(fc.stringMatching(/^\d{0,9}\.?\d{0,9}$/), isSame), {
    seed: 1,
    numRuns: 5000,
  })
})
