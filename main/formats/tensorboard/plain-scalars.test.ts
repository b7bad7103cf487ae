import { expect, test } from 'vitest'
import { double, float, framed, integer, nested } from '../../testing/event-files'
import { seeded } from '../../testing/loss-curves'
import { chooser } from '../../testing/mutations'
import { NO_READER } from '../../model/stream'
import { SURROUNDINGS } from '../../sources/files/sniff'
import { formatById } from '../registry'
import { StreamReader } from '../stream-reader'

const TAGS = ['loss', 'lose', 'val/acc', 'epoch', 'lr', 'train/train_runtime']
/** Just below where a step takes one more byte, and past what 32 bits hold. */
const FIRST_STEPS = [0, 100, 2 ** 14 - 20, 2 ** 28 - 20, 2 ** 42 - 20]

/** The same events twice. With the step before the time, none is taken for a plain one. */
function twoFiles(seed) {
  const { below, pick } = chooser(seeded(seed).uniform)
  const files = { plain: [], other: [] }
  let step = pick(FIRST_STEPS)
  for (let row = 0; row < 80; row++) {
    step = Math.max(0, step + (below(20) === 0 ? pick([0, -5, 40]) : 1))
    for (const tag of TAGS.filter((_, at) => below(at < 5 ? 15 : 2) > 0)) {
      const time = double(1, 1_900_000_000 + row * pick([1, 1, 60]))
      const value = float(2, pick([row, row / 3, NaN]))
      const summary = nested(5, nested(1, nested(1, tag), value))
      const records = [
        framed(Buffer.concat([time, integer(2, step), summary])),
        framed(Buffer.concat([integer(2, step), time, summary])),
      ]
      const spoilt = below(40) === 0 ? below(records[0].length) : null
      if (spoilt !== null) for (const record of records) record[spoilt] ^= 0x10
      files.plain.push(records[0])
      files.other.push(records[1])
    }
  }
  return files
}

function resultOf(records) {
  const reader = new StreamReader(formatById('events'), NO_READER)
  return structuredClone(reader.read(Buffer.concat(records), 0, SURROUNDINGS))
}

test('plain events give what any others do, through restarts, gaps and damage', () => {
  for (let seed = 1; seed <= 60; seed++) {
    const { plain, other } = twoFiles(seed)
    const [got, wanted] = [resultOf(plain), resultOf(other)]
    expect(got.updates.length).toBeGreaterThan(4)
    expect(got.updates, `seed ${seed}`).toEqual(wanted.updates)
    expect(got.digest, `seed ${seed}`).toEqual(wanted.digest)
  }
})
