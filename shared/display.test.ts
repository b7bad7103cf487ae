import { expect, test } from 'vitest'
import { formatBytes, formatCommand, formatCount, formatDuration, formatValue } from './display'

test('values, counts, durations and commands read well', () => {
  expect(
    [3.20412, 1_210_484, 0.0003, -0.5, 1000, 0, 'NaN', '-Infinity', null].map((value) =>
      formatValue(value),
    ),
  ).toEqual(['3.204', '1.21M', '3e-4', '-0.5', '1000', '0', 'NaN', '-∞', '–'])
  expect([13_310, 2.5, 1e6].map(formatCount)).toEqual(['13,310', '2.5', '1,000,000'])
  expect([59.6, 14_460, 90_000].map(formatDuration)).toEqual(['1m 00s', '4h 01m', '1d 01h'])
  expect(formatCommand(['sh', '-c', "echo 'a'", ''])).toBe(`sh -c 'echo '\\''a'\\''' ''`)
})

test('sizes read as nvidia-smi and df count them', () => {
  const sizes = [0, 1023, 1024, 81_559 * 2 ** 20, 1000 * 2 ** 30]
  expect(sizes.map(formatBytes)).toEqual(['0 B', '1,023 B', '1 KiB', '79.6 GiB', '1,000 GiB'])
})
