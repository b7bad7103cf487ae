import fc from 'fast-check'
import { expect, test } from 'vitest'
import { range } from '../../testing/workspace'
import { findNumbers } from './numbers'

const text = fc.constantFrom(
  '',
  ' ',
  'loss ',
  'a=',
  ',',
  ', ',
  '/',
  '-',
  '.',
  'e',
  'lr(',
  '): ',
  's ',
  'x-',
  'K',
  '_',
  '[',
)
const number = fc.constantFrom(
  '1',
  '250',
  '-3',
  '0.5',
  '1e-4',
  '-1.2345678e+10',
  '1,000',
  '2K',
  '1_000',
  'nan',
)

test('a line is taken apart the same way once its shape is well known', () => {
  const fields = fc.array(fc.tuple(text, number, number), { minLength: 1, maxLength: 3 })
  let unique = 0
  const property = fc.property(fields, text, (parts, last) => {
    const opening = `run${++unique} `
    const [usual, other] = [1, 2].map(
      (which) => opening + parts.map((part) => part[0] + part[which]).join('') + last,
    )
    const apart = () => {
      const found = findNumbers(other)
      return found && { shape: found.shape, printed: found.printed.slice(1) }
    }
    const atFirstSight = apart()
    range(1, 50).forEach(() => findNumbers(usual))
    expect(apart()).toEqual(atFirstSight)
  })
  fc.assert(property, { seed: 1, numRuns: 3000 })
})
