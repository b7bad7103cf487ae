import { expect, test } from 'vitest'
import { parseFact, parseFacts } from './facts'
import { parseTypedNumber } from './typed-number'

test.each([
  ['price_per_gpu_hour', '0,526', 0.526],
  ['price_per_gpu_hour', '$2,50', 2.5],
  ['price_per_gpu_hour', '0', 0],
  ['params', '124,000,000', 124e6],
  ['params', '124_000_000', 124e6],
  ['params', '8.2M', 8_200_000],
  ['params', '1,5B', 1.5e9],
  ['params', '0,125 B', 125e6],
  ['seq_len', '1,024', 1024],
  ['peak_flops', '1,979T', 1979e12],
  ['peak_flops', '9.89e14', 989e12],
] as const)('%s=%s is %s', (key, text, value) => expect(parseFact(key, text)).toBe(value))

test.each([
  ['gpus', '2.5', 'whole number'],
  ['gpus', '2,5', 'whole number'],
  ['layers', '1.5', 'whole number'],
  ['gpus', '0', 'positive'],
  ['gpus', '0x10', 'positive'],
  ['params', 'M', 'positive'],
  ['params', '12,34,567', 'positive'],
  ['price_per_gpu_hour', '-1', 'positive'],
  ['price_per_gpu_hour', '1,250', 'Write 1.250 or 1250'],
  ['gpu', ' ', 'must be given'],
] as const)('%s=%s is refused', (key, text, why) => expect(() => parseFact(key, text)).toThrow(why))

test('a threshold may be negative, tiny or have a decimal comma', () => {
  const typed = ['-0,5', '1e-4', '1,5e-4', '1,234.5', '', '1e999', '1.2.3']
  const numbers = [-0.5, 1e-4, 1.5e-4, 1234.5, null, null, null]
  expect(typed.map((text) => parseTypedNumber(text))).toEqual(numbers)
})

test("a request's facts follow the same rules", () => {
  expect(parseFacts({ params: '124M', gpus: 8 })).toEqual({ params: 124e6, gpus: 8 })
  expect(() => parseFacts({ gpus: 2.5 })).toThrow('whole number')
})
