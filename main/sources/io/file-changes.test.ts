import { expect, test } from 'vitest'
import { UNREAD_FILE } from '../../model/stream'
import { fingerprintOfMiddle } from './file-changes'

test('256 zeros in a binary file are a hole wherever they lie, and 255 are not', () => {
  for (let start = 0; start <= 600; start++) {
    const holesOf = (length) => {
      const bytes = Buffer.alloc(856, 1).fill(0, start, start + length)
      return fingerprintOfMiddle(UNREAD_FILE, bytes, 0, true).holes
    }
    expect(holesOf(256)).toEqual([[start, start + 256]])
    expect(holesOf(255)).toEqual([])
  }
})
