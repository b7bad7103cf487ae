import { describe, expect, test } from 'vitest'
import { emptyProfileState, PROFILES, respelled } from './profiles'

describe.each(PROFILES)('$trainer', ({ spellings, samples }) => {
  test.each(samples)('%s', (printed, plain) => {
    expect(respelled(emptyProfileState(), printed)).toBe(plain)
  })

  test('each spelling has a sample', () => {
    const unproven = spellings.filter(([pattern]) => !samples.some(([line]) => pattern.test(line)))
    expect(unproven).toEqual([])
  })
})
